package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"agentd/test/rig"
)

var longReason = "Incorrect API key. " + strings.Repeat("See the guide. ", 50) + "The end of the reason"

// keyedServer returns the address of the project's model behind a check of the key.
func keyedServer(t *testing.T, p *rig.Project) string {
	p.Env = append(p.Env, "WRONG=made-up-wrong-key", "RIGHT=made-up-right-key", "NO_COLOR=1")
	rig.Must(t, os.Remove(p.Config))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer made-up-right-key":
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, longReason), http.StatusUnauthorized)
		case r.Method == http.MethodGet:
			fmt.Fprint(w, `{"data":[{"id":"large"}]}`)
		default:
			p.Model.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestSetupStopsAtAWrongKeyAndRemembersTheAddress(t *testing.T) {
	p := rig.NewProject(t)
	address := keyedServer(t, p)
	term := inTerminal(t, p, "setup")
	term.press("other\n" + address + "\nWRONG\n")
	shown := term.await("Try again?", 1)
	rig.Contains(t, shown, longReason, "The key came from WRONG")
	rig.Lacks(t, shown, "The model's number", "made-up-wrong-key")
	term.press("\n")
	term.await("["+address+"]", 1)
	term.press("\nRIGHT\n1\n\n")
	rig.Equal(t, term.status(), 0)
	rig.Contains(t, p.Read("../settings/config.toml"), address, `"RIGHT"`, `"large"`)
}

func TestSetupWithNobodyToAskEndsAtAWrongKey(t *testing.T) {
	p := rig.NewProject(t)
	address := keyedServer(t, p)
	got := typing(p, "other\n"+address+"\nWRONG\nlarge\n", "setup")
	rig.Equal(t, []any{got.status, p.Has("../settings/config.toml")}, []any{1, false})
	rig.Contains(t, got.stderr, longReason, "agentd setup --base-url "+address+" --api-key-env WRONG\n")
	rig.Equal(t, agentd(p, "setup", "--base-url", address, "--api-key-env", "WRONG", "--model", "large", "--no-check").status, 0)
}

func TestSetupDoesNotGiveANewModelTheOldOnesPrices(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("model.input_price = 3", "model.output_price = 15")
	rig.Contains(t, agentd(p, "setup", "--base-url", p.URL, "--model", "other").stdout, "whether its price is known")
	rig.Contains(t, agentd(p, "run", "go").stderr, "The price of other is unknown")
}

func TestSetupAsksForTheBudgetAndSaysWhatItBuys(t *testing.T) {
	p := rig.NewProject(t)
	address := keyedServer(t, p)
	got := typing(p, "other\n"+address+"\nRIGHT\n1\nlots\n$2.50\n", "setup")
	rig.Contains(t, got.stderr, "price is unknown", "$0.50 buys about", "$5.00 buys about", "Type an amount")
	rig.Contains(t, got.stdout, "$2.50 buys about")
	rig.Contains(t, p.Read("../settings/config.toml"), "[auto]\ncost = 2.5\n")

	rig.Equal(t, agentd(p, "setup", "--provider", "ollama", "--model", "m", "--no-check", "--max-cost", "3").status, 0)
	rig.Contains(t, p.Read("../settings/config.toml"), "[auto]\ncost = 3.0\n")
	rig.Lacks(t, typing(p, "\nm\n", "setup", "--provider", "vllm", "--base-url", p.URL, "--no-check").stderr, "budget")
}

func TestSetupGivesANewServerNoneOfTheOldOnesSecrets(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("../settings/config.toml", `[model]
name = "old"
base_url = "http://127.0.0.1:1/v1"
api_key_command = [
  "echo", # the vault
  "made-up-key-of-the-old",
]
effort = "low"

[model.headers]
X-Gate = "made-up-gate-pass"

[limits]
steps = 7
`)
	rig.Equal(t, agentd(p, "setup", "--base-url", p.URL, "--model", "new").status, 0)
	rig.Equal(t, agentd(p, "run", "go").status, 0)
	rig.Equal(t, len(p.Model.Requests()), 2)
	for _, request := range p.Model.Requests() {
		rig.Lacks(t, fmt.Sprint(request.Header), "made-up")
	}
	rig.Contains(t, p.Read("../settings/config.toml"), "# api_key_command = [\n", "\neffort = \"low\"", "# X-Gate", "\n[limits]\nsteps = 7")

	rig.Equal(t, agentd(p, "setup", "--base-url", p.URL, "--model", "new", "--api-key-command", `sh -c 'echo made-up-new-key'`).status, 0)
	rig.Equal(t, agentd(p, "setup", "--base-url", p.URL, "--model", "newer").status, 0)
	rig.Equal(t, p.Model.Requests()[3].Header.Get("Authorization"), "Bearer made-up-new-key")
	rig.Contains(t, agentd(p, "setup", "--base-url", p.URL, "--model", "new", "--api-key-command", "vault | head").stderr, "sh -c")
}

func TestAWebPageIsNeverPrintedAsMarkup(t *testing.T) {
	const page = "<!DOCTYPE html>\n<html\nlang=en><head><title>Router</title><style>p { color: red }</style></head>\n" +
		"<body><script>track()</script><p>Please\nsign in</p></body></html>"
	for _, answer := range []struct {
		status int
		body   string
	}{
		{http.StatusOK, page},
		{http.StatusNotFound, page},
		{http.StatusBadGateway, fmt.Sprintf(`{"error":{"message":"Upstream failed","metadata":{"raw":%q}}}`, page)},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, answer.body, answer.status) }))
		defer server.Close()
		p := rig.NewProject(t)
		p.Env = append(p.Env, "AGENTD_BASE_URL="+server.URL)
		for _, args := range [][]string{{"setup", "--base-url", server.URL}, {"doctor"}, {"run", "go"}} {
			got := typing(p, "", args...)
			rig.Contains(t, got.stdout+got.stderr, `a web page that says "Router: Please sign in"`)
			rig.Lacks(t, got.stdout+got.stderr, "<", "track()", "color")
		}
	}
}
