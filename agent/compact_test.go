package agent_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// withWindow puts a server before the model that writes summaries, and refuses a request
// of more than so many bytes in these words. It returns a count of those.
func (h *harness) withWindow(size int, refusal string, settings ...string) (refused *int) {
	refused = new(0)
	summaries := &Model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.Body = io.NopCloser(bytes.NewReader(body)); {
		case len(body) > size:
			*refused++
			http.Error(w, refusal, http.StatusBadRequest)
		case !bytes.Contains(body, []byte(`"tools":`)):
			summaries.Play(Say("The notes of the model."))
			summaries.ServeHTTP(w, r)
		default:
			h.Model.ServeHTTP(w, r)
		}
	}))
	h.t.Cleanup(server.Close)
	h.URL = server.URL + "/v1"
	h.Configure(settings...)
	return refused
}

func bigReads(h *harness, n int) (script []Reply) {
	for i := range n {
		h.Write(fmt.Sprint(i), strings.Repeat(fmt.Sprintf("text of file %d\n", i), 400))
		script = append(script, Read(fmt.Sprint(i)))
	}
	return script
}

func TestOldOutputIsDroppedBeforeTheContextIsFull(t *testing.T) {
	h := newHarness(t)
	refused := h.withWindow(48000, "", "model.context_tokens = 12000")
	results := h.complete(bigReads(h, 20)...)
	rig.Contains(t, results[0], "dropped")
	rig.Contains(t, results[19], "text of file 19")
	rig.Equal(t, *refused, 0)
	rig.Lacks(t, h.lastRequest("user"), "summarised")
	h.with(func(a *agent.Agent) {
		session, _ := a.Session("last")
		events, _ := a.Events(session)
		rig.Contains(t, fmt.Sprint(events), "text of file 0")
	})
}

func TestASummaryKeepsWhatTheUserSaid(t *testing.T) {
	h := newHarness(t)
	refused := h.withWindow(32000, "", "model.context_tokens = 8000")
	h.run(agent.Request{Prompt: "the first task"}, Write("early.txt", ""))
	var script []Reply
	for i := range 40 {
		script = append(script, Read(fmt.Sprint(i)).Saying(strings.Repeat("Thinking aloud. ", 150)))
	}
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "and always use tabs"}, script...).Stop, event.Completed)
	rig.Contains(t, h.lastRequest("user"), "the first task", "and always use tabs", "early.txt", "The notes of the model.")
	rig.Equal(t, *refused, 0)

	before := h.lastRequest("")
	h.Configure()
	h.run(agent.Request{Session: "last", Prompt: "more"})
	rig.Equal(t, strings.HasPrefix(h.lastRequest(""), before), true)
}

func TestAnOverflowIsCompactedAway(t *testing.T) {
	for _, refusal := range []string{
		`{"error":{"code":"context_length_exceeded","message":"Too much."}}`,
		`{"error":{"message":"prompt is too long: 12345 tokens > 10000 maximum"}}`,
		`{"error":{"code":500,"message":"the request exceeds the available context size","n_ctx":10000}}`,
		`[{"error":{"message":"The input token count (12345) exceeds the maximum number of tokens allowed (10000)"}}]`,
	} {
		h := newHarness(t)
		refused := h.withWindow(40000, refusal)
		rig.Contains(t, h.complete(bigReads(h, 20)...)[19], "text of file 19")
		rig.Equal(t, 1 <= *refused && *refused <= 2, true)

		result := h.run(agent.Request{Prompt: strings.Repeat("long ", 10000)})
		rig.Equal(t, result.Stop, "provider")
		rig.Contains(t, result.Detail, "shorter task")
	}
}

func TestOneHugeMessageDoesNotEndASession(t *testing.T) {
	const refusal = `{"error":{"message":"prompt is too long: 12345 tokens > 10000 maximum"}}`
	huge := strings.Repeat("long ", 10000)
	for _, first := range []struct {
		prompt string
		script []Reply
	}{{huge, nil}, {"task", []Reply{Say(huge)}}, {"task", []Reply{Write("a", huge)}}} {
		h := newHarness(t)
		h.withWindow(40000, refusal)
		h.run(agent.Request{Prompt: first.prompt}, first.script...)
		rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "short"}).Stop, event.Completed)
	}
}

func TestASummaryDoesNotRepeatTheNewestPrompt(t *testing.T) {
	h := newHarness(t)
	h.withWindow(40000, "", "model.context_tokens = 10000")
	h.complete(Read("a").Saying(strings.Repeat("Thinking aloud. ", 900)), Read("b"))
	prompt := strings.Repeat("new,", 3000)
	h.run(agent.Request{Session: "last", Prompt: prompt})
	rig.Contains(t, h.lastRequest("user"), "summarised", "do the task")
	rig.Equal(t, strings.Count(h.lastRequest("user"), "new,"), 3000)
}
