package lsp_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/uri"
	"go.uber.org/goleak"

	. "agentd/internal/scripted"
	"agentd/lsp"
	"agentd/test/rig"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

func newEditor(p *rig.Project, options rig.EditorOptions) *rig.Editor {
	return p.NewEditor(func(conn io.ReadWriter) error {
		return lsp.Serve(context.Background(), conn, conn, lsp.Options{Env: p.Env})
	}, options)
}

func start(t testing.TB, options rig.EditorOptions, settings ...string) (*rig.Project, *rig.Editor) {
	p := rig.NewProject(t)
	p.Configure(settings...)
	return p, newEditor(p, options)
}

func open(p *rig.Project, e *rig.Editor, name, content string) *rig.Buffer {
	p.Write(name, content)
	return e.Open(name)
}

func lastRequest(p *rig.Project, role string) string {
	requests := p.Model.Requests()
	return strings.Join(requests[len(requests)-1].Texts(role), "\n")
}

func execute(e *rig.Editor, command string, arguments ...any) string {
	return fmt.Sprint(e.Try("workspace/executeCommand", rig.Command{Command: command, Arguments: arguments}, nil))
}

var silence = Reply{Raw: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}

func TestEachCodeActionWorksWhenSentBack(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a b/é.go", "one\n// agent: make this retry\nf(🚀, x)\n")
	at := b.RangeOf("🚀, x")
	rig.Equal(t, len(e.Actions(b, at)), 3)
	actions := e.Actions(b, at, rig.Object{"range": at, "message": "undefined: x", "source": "compiler"})
	for title, prompt := range map[string]string{
		"Ask agent": "Look at this code", "Fix with agent": "Fix the problems", "Explain with agent": "Explain this", "Write tests with agent": "Write tests",
	} {
		p.Model.Play(Write(title, ""))
		e.AwaitState(e.Pick(actions[title]).Session, "ended")
		rig.Contains(t, lastRequest(p, "user"), prompt)
		rig.Contains(t, lastRequest(p, "user"), "selected a b/é.go:3:\n```plaintext\n🚀, x\n```", "line 3: undefined: x (compiler)")
		rig.Equal(t, p.Has(title), title != "Explain with agent")
	}
	e.AwaitState(e.Pick(e.Actions(b, b.RangeOf("retry"))["Ask agent"]).Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "make this retry\n\nThe user has selected")
}

func TestPromptsAndSessions(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	rig.Equal(t, e.Execute("agentd.status").State, "idle")
	first := e.AwaitState(e.Execute("agentd.ask", "count", "the", 2, "gulls").Session, "ended")
	rig.Lacks(t, lastRequest(p, "user"), "cursor")
	rig.Equal(t, e.AwaitState(e.Execute("agentd.ask", rig.Object{"prompt": "again", "session": first.Session}).Session, "ended").Session, first.Session)
	rig.Equal(t, lastRequest(p, "user"), "count the 2 gulls\nagain")

	b := e.OpenText("untitled:Untitled-1", "a draft")
	e.AwaitState(e.Execute("agentd.ask", rig.Object{"prompt": "look", "uri": b.URI}).Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "a draft", "not in the workspace")

	restarted := newEditor(p, rig.EditorOptions{})
	rig.Equal(t, restarted.Execute("agentd.status", rig.Object{"session": first.Session}), first)
	e.AwaitState(e.Execute("agentd.resume", rig.Object{"session": first.Session}).Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "gulls", "resumed")

	rig.Contains(t, execute(e, "agentd.ask"), "needs a prompt")
	rig.Contains(t, execute(e, "agentd.fix"), "needs the uri")
	rig.Contains(t, execute(e, "agentd.ask", true), "takes one argument")
	rig.Contains(t, execute(e, "agentd.status", rig.Object{"session": "zz"}), "no session")
	rig.Contains(t, execute(e, "agentd.dance"), "no command")
}

func TestProgressAndStopping(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a.txt", "")
	p.Model.Play(Read("[a](command:x)"), silence, silence)
	first := e.Execute("agentd.ask", "one").Session
	e.AwaitMessage("$/progress", "step 2: thinking")
	rig.Lacks(t, e.AwaitMessage("$/progress", "step 1: read "), "](command")
	rig.Await(t, "the second request", func() bool { return len(p.Model.Requests()) == 2 })
	second := e.Execute("agentd.ask", "two").Session
	rig.Equal(t, len(e.Actions(b, rig.Range{})), 3)

	e.Execute("agentd.stop")
	rig.Equal(t, e.AwaitState(second, "ended").Stop, "cancelled")
	e.AwaitState(first, "running")
	token := strings.Split(e.Received("window/workDoneProgress/create")[0], `"`)[3]
	e.Notify("window/workDoneProgress/cancel", rig.Object{"token": token})
	rig.Equal(t, e.AwaitState(first, "ended").Stop, "cancelled")
	e.AwaitMessage("$/progress", token+`","value":{"kind":"end"`)
}

func TestAnEditorThatAgreesLateStillGetsTheProgress(t *testing.T) {
	asked := make(chan struct{})
	p, e := start(t, rig.EditorOptions{OnProgress: func() { <-asked }}, rig.Asking)
	p.Model.Play(Bash("touch made"))
	e.Execute("agentd.ask", "go")
	e.AwaitMessage("window/showMessageRequest", "touch made")
	close(asked)
	e.AwaitMessage("$/progress", `"kind":"begin"`)
	e.AwaitMessage("$/progress", "step 1: waiting for your answer")
}

func TestARunEndsWithTheEditor(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	t.Run("the editor goes away", func(t *testing.T) {
		inner := rig.NewProject(t)
		inner.Env, inner.Dir = p.Env, p.Dir
		p.Model.Play(Bash("touch x"))
		e := newEditor(inner, rig.EditorOptions{})
		e.AwaitState(e.Execute("agentd.ask", "go").Session, "waiting")
	})
	rig.Equal(t, newEditor(p, rig.EditorOptions{}).Execute("agentd.status").Stop, "cancelled")
}

func TestAnswersAreReadableHoweverLong(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	page := func(params string) string {
		data, err := os.ReadFile(uri.URI(strings.Split(params, `"`)[3]).FsPath())
		rig.Must(t, err)
		return string(data)
	}
	e.Complete(Say("It is short."))
	e.AwaitMessage("window/showMessage", "It is short. [no file changed, no check seen to pass]")

	long := strings.Repeat("A line of a long answer.\n", 500)
	p.Write("a.txt", "old\n")
	e.Complete(Edit("a.txt", "old", "```").Saying("Editing."), Say(long))
	rig.Equal(t, page(e.AwaitMessage("window/showDocument", "-answer.md")), long+"\n---\n\n1 file changed, no check seen to pass since.\n")

	session := e.Execute("agentd.transcript").Session
	rig.Equal(t, page(e.AwaitMessage("window/showDocument", session+".md")), "# Session "+session+"\n\n## You\n\n> do the task\n\n## Agent\n\n> Editing.\n\n"+
		"**Edit** `a.txt`\n\n``````diff\n--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-old\n+```\n``````\n\n"+strings.ReplaceAll(long, "A line", "> A line")+"\n*completed in 2 steps; 1 file changed, no check seen to pass since*\n")
}

func TestAPluginGetsTheEvents(t *testing.T) {
	_, e := start(t, rig.EditorOptions{Plugin: true})
	e.Complete(Say("For the plugin."))
	e.AwaitMessage("agentd/event", `"event":{"type":"result"`)
	rig.Equal(t, e.Received("window/showMessage"), nil)
}

func TestBadMessagesCostOnlyThemselves(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	for _, body := range []string{`{"jsonrpc":"2.0","method":`, `[]`, ``, `{"jsonrpc":"2.0","id":99,"result":1}`} {
		_, err := fmt.Fprintf(e.Conn, "Content-Length: %d\r\n\r\n%s", len(body), body)
		rig.Must(t, err)
	}
	e.Notify("$/unheardOf", nil)
	e.Notify("$/cancelRequest", rig.Object{"id": true})
	e.Notify("textDocument/didOpen", 7)
	e.Notify("textDocument/didChange", rig.Object{"textDocument": rig.Object{"uri": "file:///never/opened", "version": 2}, "contentChanges": []any{}})
	rig.Contains(t, fmt.Sprint(e.Try("textDocument/unheardOf", rig.Object{}, nil)), "no method")
	rig.Contains(t, fmt.Sprint(e.Try("initialize", rig.Object{"capabilities": rig.Object{}}, nil)), "already")
	p.Write("a.txt", "fine\n")
	rig.Equal(t, e.Complete(Read("a.txt")), []string{"1|fine\n"})
}

func TestWrongSettingsRefuseRunsUntilTheyAreMended(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Settings: rig.Object{"limits": rig.Object{"steps": 1}}, Answer: rig.Dismiss})
	e.Execute("agentd.status")
	p.Write("new.toml", "\n[limits]\nstepz = 3\n")
	rig.Must(t, os.Rename(p.Path("new.toml"), p.Path(".agentd.toml")))
	e.AwaitMessage("window/showMessage", ".agentd.toml:3: limits.stepz")
	rig.Contains(t, execute(e, "agentd.ask", "go"), "stepz")

	p.Write(".agentd.toml", "")
	e.AwaitMessage("window/showMessage", "in order again")
	p.Model.Play(Read("a"))
	rig.Equal(t, e.AwaitState(e.Execute("agentd.ask", "go").Session, "ended").Stop, "step_limit")

	rig.Must(t, os.RemoveAll(filepath.Dir(p.Config)))
	rig.Contains(t, execute(e, "agentd.ask", "go"), "agentd setup")
	p.Write("../settings/config.toml", "approval = 1")
	e.AwaitMessage("window/showMessage", "config.toml:1: approval")
}

func TestFoldersComeAndGo(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "../second/b.txt", "second\n")
	folders := []rig.Object{{"uri": uri.File(p.Path("../second")), "name": "second"}}
	rig.Failed(t, e.Complete(Read("../second/b.txt"))[0], "outside_workspace")

	e.Notify("workspace/didChangeWorkspaceFolders", rig.Object{"event": rig.Object{"added": folders, "removed": []any{}}})
	p.Model.Play(Read("b.txt"))
	e.AwaitState(e.Execute("agentd.ask", rig.Object{"prompt": "go", "uri": b.URI}).Session, "ended")
	rig.Equal(t, p.Results(), []string{"1|second\n"})

	e.Notify("workspace/didChangeWorkspaceFolders", rig.Object{"event": rig.Object{"removed": folders, "added": []any{}}})
	rig.Failed(t, e.Complete(Read("../second/b.txt"))[0], "outside_workspace")
	rig.Contains(t, execute(newEditor(p, rig.EditorOptions{Folders: []string{}}), "agentd.ask", "go"), "no folder is open")
}

func TestAnotherServersOddDiagnosticDoesNoHarm(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, "a.txt", "x\n")
	odd := rig.Object{"message": "odd", "severity": nil, "code": 1 << 40, "range": rig.Object{
		"start": rig.Object{"line": -1, "character": 0}, "end": rig.Object{"line": 0, "character": 1.7e308},
	}}
	rig.Equal(t, e.Actions(b, rig.Range{}, odd)["Fix with agent"].Command, "agentd.fix")
	e.AwaitState(e.Execute("agentd.fix", rig.Object{"uri": b.URI, "diagnostics": []any{odd}}).Session, "ended")
	rig.Contains(t, lastRequest(p, "user"), "line 1: odd")
}

func TestASecretIsSentOnlyIfItWasSelected(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	b := open(p, e, ".env", "A=picked\nB=made-up\n")
	for _, at := range []any{nil, rig.Range{}, b.RangeOf("A=picked")} {
		e.AwaitState(e.Execute("agentd.ask", rig.Object{"prompt": "look", "uri": b.URI, "range": at}).Session, "ended")
		rig.Lacks(t, lastRequest(p, ""), "made-up")
	}
	rig.Contains(t, lastRequest(p, ""), "picked")
}

func TestAResumedExplanationStaysReadOnly(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	p.Model.Play(silence, Write("made", ""))
	session := e.Execute("agentd.explain", rig.Object{"uri": open(p, e, "a.txt", "x").URI}).Session
	rig.Await(t, "the request", func() bool { return len(p.Model.Requests()) == 1 })
	e.Execute("agentd.stop", rig.Object{"session": session[:6]})
	e.AwaitState(session, "ended")
	e.AwaitState(e.Execute("agentd.resume").Session, "ended")
	rig.Failed(t, p.Results()[0], "denied")
}

func TestAWaitShowsInTheProgress(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	p.Model.Play(Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "120")
		http.Error(w, "Slow down", http.StatusTooManyRequests)
	}})
	e.Execute("agentd.ask", "go")
	rig.Contains(t, e.AwaitMessage("$/progress", "trying again in 1:"), "429: Slow down", "agentd.stop")
}
