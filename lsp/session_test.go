package lsp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// result returns what a command gives, as JSON.
func result(e *rig.Editor, command string, arguments ...any) string {
	var raw json.RawMessage
	e.Call("workspace/executeCommand", rig.Command{Command: command, Arguments: arguments}, &raw)
	return string(raw)
}

func TestAnAutonomousRunShowsItsPlanAndItsReport(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, `auto.approval = "edits"`)
	p.Model.Play(
		MakePlan("sweep", "dust"),
		Mark(1, "done"), Mark(2, "in_progress"),
		Mark(2, "done"), Say("Tidy."), Say("Tidy."),
	)
	rig.Equal(t, e.AwaitState(e.Execute("agentd.auto", "tidy up").Session, "ended").Stop, "completed")
	e.AwaitMessage("window/showMessage", "50 turns")
	rig.Contains(t, e.AwaitMessage("$/progress", "1 of 2 tasks: dust"), `"percentage":50`)
	var shown struct{ URI uri.URI }
	rig.Must(t, json.Unmarshal([]byte(e.AwaitMessage("window/showDocument", "answer")), &shown))
	for _, page := range []uri.URI{shown.URI, uri.URI(e.Execute("agentd.transcript").URI)} {
		data, err := os.ReadFile(page.FsPath())
		rig.Must(t, err)
		rig.Contains(t, string(data), "Tidy.", "## Report: completed", "sweep")
	}
}

func TestSendStartsSteersAndFollowsUp(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true}, rig.Asking)
	a, b := open(p, e, "a.txt", "alpha\n"), open(p, e, "b.txt", "beta\ngamma\n")
	other := newEditor(p, rig.EditorOptions{})
	p.Model.Play(Bash("touch made"))
	session := e.Execute("agentd.send", rig.Object{"prompt": "begin", "context": []rig.Object{{"uri": a.URI}}}).Session
	e.AwaitMessage("window/showMessageRequest", "touch made")
	rig.Contains(t, lastRequest(p, ""), "alpha")

	selection := []rig.Object{{"uri": b.URI, "range": b.RangeOf("gamma")}}
	rig.Equal(t, e.Execute("agentd.send", rig.Object{"prompt": "by send", "session": session, "context": selection}).Session, session)
	e.Execute("agentd.steer", "by steer")
	other.Execute("agentd.steer", rig.Object{"prompt": "from afar", "uri": a.URI})
	rig.Contains(t, execute(e, "agentd.choose", rig.Object{"choice": "Give Guidance…"}), "needs a prompt")
	rig.Contains(t, execute(e, "agentd.choose", rig.Object{"choice": "Give Guidance…", "question": "gone", "prompt": "my words"}), "not sent: my words")
	e.Execute("agentd.choose", rig.Object{"choice": "Give Guidance…", "prompt": "make nothing"})
	e.AwaitState(session, "ended")
	rig.Contains(t, lastRequest(p, ""), "by send", "gamma", "by steer", "from afar", "a.txt:1-1", "make nothing")
	rig.Equal(t, p.Has("made"), false)
	rig.Contains(t, execute(e, "agentd.steer", "too late"), "no run is going on")

	rig.Equal(t, e.Execute("agentd.send", rig.Object{"prompt": "and then", "session": session}).Session, session)
	e.AwaitState(session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "begin", "and then")
	rig.Contains(t, result(other, "agentd.sessions"), `[{"id":"`+session, `"title":"begin"`, `"state":"completed"`)
	rig.Contains(t, result(other, "agentd.replay", rig.Object{"session": session}), `"state":"completed"`, `[{"type":"start"`, `{"type":"prompt","text":"and then"`)
}

func TestStopReachesARunOfAnotherServer(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	p.Model.Play(silence)
	session := e.Execute("agentd.ask", "go").Session
	newEditor(p, rig.EditorOptions{}).Execute("agentd.stop")
	rig.Equal(t, e.AwaitState(session, "ended").Stop, "cancelled")
}

func TestARunThatAnEditorCutShortIsOffered(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, rig.Asking)
	p.Model.Play(Bash("touch made"), Say("Resumed."))
	e.Execute("agentd.ask", "the long task")
	e.AwaitMessage("window/showMessageRequest", "touch made")
	e.Quit()
	newEditor(p, rig.EditorOptions{Answer: "Not Now"}).AwaitMessage("window/showMessageRequest", `[{"title":"Resume"},{"title":"Not Now"}]`)
	newEditor(p, rig.EditorOptions{Answer: rig.Unsupported}).AwaitMessage("window/showMessage", "agentd.resume")
	rig.Equal(t, len(p.Model.Requests()), 1)
	newEditor(p, rig.EditorOptions{Answer: "Resume"}).AwaitMessage("window/showMessage", "Resumed.")
}

func TestConfigureSwitchesForOneEditor(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, rig.Asking)
	rig.Contains(t, result(e, "agentd.configure"), `"model":"scripted"`, `"approval":"edits"`, `{"name":"ollama"`)
	rig.Contains(t, execute(e, "agentd.configure", rig.Object{"model": "unused", "approval": "never"}), "read-only, ask, edits, contained, auto")
	e.Execute("agentd.configure", rig.Object{"approval": "read-only"})
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"model": "other"}), `"model":"other"`, `"approval":"read-only"`)
	rig.Failed(t, e.Complete(Write("a.txt", ""))[0], "denied")
	rig.Contains(t, string(p.Model.Requests()[0].Body), `"model":"other"`)
	rig.Contains(t, result(newEditor(p, rig.EditorOptions{}), "agentd.configure"), `"model":"scripted"`)

	p.Configure("nonsense = 1")
	rig.Contains(t, result(e, "agentd.configure"), `"kind":"settings"`, "nonsense")
}

func TestModelsAreListedBeforeOneIsChosen(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"large","context_length":200000},{"id":"small"}]}`)
	}))
	defer server.Close()
	p := rig.NewProject(t)
	rig.Must(t, os.Remove(p.Config))
	e := newEditor(p, rig.EditorOptions{Settings: rig.Object{"model.base_url": server.URL}})
	rig.Contains(t, result(e, "agentd.configure"), `"kind":"no_model"`)
	rig.Equal(t, result(e, "agentd.models"), `["large","small"]`)
	rig.Contains(t, result(e, "agentd.models", rig.Object{"details": true}), `{"name":"large","context_tokens":200000,"caption":"200k context"}`, `{"name":"small","caption":""}`)
}

func TestAQuestionStandsAtItsCodeInTheRunsOwnDocument(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true}, `approval = "ask"`)
	own := open(p, e, "own.txt", strings.Repeat("line\n", 9)+"last\n")
	open(p, e, "other.txt", strings.Repeat("line\n", 9)+"end\n")
	p.Model.Play(Edit("own.txt", "last", "final"), Edit("other.txt", "end", "close"))
	e.Execute("agentd.ask", rig.Object{"prompt": "go", "uri": own.URI})
	rig.Contains(t, e.AwaitMessage(diagnostics, "+final"), own.URI, `"start":{"line":9,`)
	e.Execute("agentd.choose", "Deny")
	rig.Contains(t, e.AwaitMessage(diagnostics, `"start":{"line":0,`), own.URI, "+close")
}

func TestAPluginAlsoGetsAQuestionAtItsCodeInAnotherDocument(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Plugin: true}, `approval = "ask"`)
	about, last := open(p, e, "about.txt", "one\ntwo\n"), open(p, e, "last.txt", "")
	p.Model.Play(Edit("about.txt", "two", "2"))
	session := e.Execute("agentd.ask", "go").Session
	e.AwaitMessage(diagnostics, last.URI)
	rig.Contains(t, e.AwaitMessage(diagnostics, about.URI), `"start":{"line":1,`)
	e.Pick(e.Actions(about, rig.Range{})["Allow"])
	e.AwaitState(session, "ended")
	rig.Equal(t, about.Text(), "one\n2\n")
}

func TestAnEditorCanLetTheCheckChange(t *testing.T) {
	p, e := start(t, rig.EditorOptions{}, "sandbox.enabled = false", `auto.check = "sh test.sh"`)
	for _, c := range []struct {
		argument any
		stop     string
	}{
		{"mend the test", "unverified"},
		{"--check-may-change mend the test", "completed"},
		{rig.Object{"prompt": "mend the test", "check_may_change": true}, "completed"},
	} {
		p.Write("test.sh", "exit 1")
		p.Model.Play(MakePlan("Mend"), Edit("test.sh", "1", "0"), Mark(1, "done"))
		rig.Equal(t, e.AwaitState(e.Execute("agentd.auto", c.argument).Session, "ended").Stop, c.stop)
	}
}
