package lsp_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"agentd/test/rig"
)

func failureOf(t *testing.T, e *rig.Editor, command string, arguments ...any) *jsonrpc2.Error {
	failure, ok := errors.AsType[*jsonrpc2.Error](e.Try("workspace/executeCommand", rig.Command{Command: command, Arguments: arguments}, nil))
	if !ok {
		t.Fatalf("%s did not fail", command)
	}
	return failure
}

func TestAProblemSaysWhereTheSettingsAreFaulty(t *testing.T) {
	p, e := start(t, rig.EditorOptions{View: true})
	for content, line := range map[string]int{"\nnonsense = 1": 2, "\n\napproval = ": 3} {
		place := fmt.Sprintf(`"source":"file","path":%q,"line":%d}`, p.Write(".agentd.toml", content), line)
		rig.Contains(t, result(e, "agentd.configure"), `"kind":"settings"`, place)
		rig.Equal(t, string(failureOf(t, e, "agentd.ask", "go").Data), `{"kind":"settings",`+place)
	}
	_, e = start(t, rig.EditorOptions{Settings: rig.Object{"approval": "never"}})
	rig.Contains(t, result(e, "agentd.configure"), `"source":"editor"}`)
}

func TestAListOfModelsSaysThatTheKeyIsWrong(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<html><body><h1>Sign in first</h1></body></html>", http.StatusUnauthorized)
	}))
	defer server.Close()
	_, e := start(t, rig.EditorOptions{View: true, Settings: rig.Object{"model.base_url": server.URL}})
	failure := failureOf(t, e, "agentd.models")
	rig.Equal(t, string(failure.Data), `{"kind":"auth"}`)
	rig.Contains(t, failure.Message, `401: a web page that says "Sign in first"`)
}
