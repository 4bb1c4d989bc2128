//go:build unix

package agent_test

import (
	"fmt"
	"net/http"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// countingVault prints another key each time, and keeps its count in the folder that it runs in.
const countingVault = `model.api_key_command = ["sh", "-c", "echo >> count; echo made-up-key-number-$(wc -l < count | tr -d ' '); echo more"]`

func (h *harness) keysSent() (keys []string) {
	for _, request := range h.Model.Requests() {
		keys = append(keys, request.Header.Get("Authorization")[len("Bearer made-up-key-number-"):])
	}
	return keys
}

func TestAKeyIsFetchedOnceAndAgainWhenItIsRefused(t *testing.T) {
	h := newHarness(t, countingVault)
	h.Write("notes.txt", "made-up-key-number-1 and made-up-key-number-2")
	expired := refuse(http.StatusUnauthorized, "made-up-key-number-2 has expired")
	h.Model.Play(expired, Read("notes.txt"), Say("Read."), expired, expired)
	h.with(func(a *agent.Agent) {
		for _, want := range []event.Stop{event.Completed, event.Auth} {
			run, err := a.Start(t.Context(), agent.Request{Prompt: "read"})
			rig.Must(t, err)
			result := resultOf(run)
			rig.Equal(t, result.Stop, want)
			rig.Lacks(t, result.Detail, "made-up")
		}
	})
	rig.Equal(t, h.keysSent(), []string{"1", "2", "2", "2", "3"})
	rig.Contains(t, h.body(2), "[key] and [key]")
	rig.Equal(t, []bool{h.Has("count"), h.Has("../settings/count")}, []bool{false, true})
}

func TestAKeyCommandThatFailsSaysWhyAndSendsNothing(t *testing.T) {
	for command, want := range map[string]string{
		`["sh", "-c", "echo >> count; echo Vault is locked >&2; exit 3"]`: "exit status 3: Vault is locked",
		`["true"]`:                        "printed nothing",
		`["no-such-vault"]`:               "not on PATH",
		`["vault read key"]`:              "each word on its own",
		`["echo", "Please log in first"]`: "not a key alone",
	} {
		h := newHarness(t, "model.api_key_command = "+command)
		result := h.run(agent.Request{})
		rig.Equal(t, []any{result.Stop, len(h.Model.Requests())}, []any{event.Auth, 0})
		rig.Contains(t, result.Detail, "model.api_key_command", want)
		rig.Equal(t, h.Has("../settings/count") && h.Read("../settings/count") != "\n", false)
	}
}

func TestAGatewaysSecretsGoToItAlone(t *testing.T) {
	const pass, code = "made-up-gate-pass-123", "made-up-query-key-456"
	h := newHarness(t)
	h.URL += "?api-version=7&key=" + code
	h.Configure(`model.headers = { Proxy-Authorization = "Bearer ${GATE}", X-Team = "harbour" }`, "model.extra_body.top_k = 7")
	h.with(func(a *agent.Agent) {
		_, err := a.Start(t.Context(), agent.Request{Prompt: "go"})
		rig.Contains(t, fmt.Sprint(err), "model.headers.Proxy-Authorization needs ${GATE}")
	})

	h.Env = append(h.Env, "GATE="+pass)
	h.Write("notes.txt", pass+" "+code+" harbour")
	result := h.run(agent.Request{}, Read("notes.txt"), Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "No way to "+r.URL.String()+" with "+r.Header.Get("Proxy-Authorization"), http.StatusBadRequest)
	}})
	rig.Equal(t, h.Model.Requests()[0].Header.Get("Proxy-Authorization"), "Bearer "+pass)
	rig.Contains(t, result.Detail, "/v1/chat/completions?api-version=7&key=")
	rig.Contains(t, h.body(1), `"top_k":7`, "harbour")
	rig.Lacks(t, fmt.Sprint(h.events)+h.body(1), pass, code)
}

func TestExtraFieldsCannotGetPastTheLimit(t *testing.T) {
	for line, want := range map[string]string{
		"model.extra_body.max_tokens = 999999": "model.max_output_tokens",
		"model.extra_body.n = 9":               "agentd must set itself",
		"model.extra_body.top_k = nan":         "JSON",
		`model.headers."Two Words" = "x"`:      "no name for a header",
		`model.headers.X = "a\r\nY: b"`:        "one line",
	} {
		newHarness(t, line).with(func(a *agent.Agent) {
			_, err := a.Start(t.Context(), agent.Request{Prompt: "go"})
			rig.Contains(t, fmt.Sprint(err), want)
		})
	}
}
