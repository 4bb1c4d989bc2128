package lsp_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.lsp.dev/uri"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

var withPanel = rig.EditorOptions{Plugin: true, View: true}

// isolate plays a script to its end in a new isolated session, and returns that.
func isolate(p *rig.Project, e *rig.Editor, task string, script ...Reply) string {
	p.Model.Play(script...)
	return e.AwaitState(e.Execute("agentd.ask", "--isolated "+task).Session, "ended").Session
}

// awaitAction returns the command of a code action, once that is offered.
func awaitAction(t *testing.T, e *rig.Editor, b *rig.Buffer, title string) (command rig.Command) {
	t.Helper()
	rig.Await(t, "the action "+title, func() bool {
		command = e.Actions(b, rig.Range{})[title]
		return command.Command != ""
	})
	return command
}

// awaitPage returns the text of the document that the editor is asked to show under a name with some end.
func awaitPage(t *testing.T, e *rig.Editor, end string) string {
	t.Helper()
	var shown struct{ URI uri.URI }
	rig.Must(t, json.Unmarshal([]byte(e.AwaitMessage("window/showDocument", end+`"`)), &shown))
	data, err := os.ReadFile(shown.URI.FsPath())
	rig.Must(t, err)
	return string(data)
}

func TestACopyStartsFromUnsavedTextAndIsAppliedIntoIt(t *testing.T) {
	p, e := start(t, withPanel)
	const saved = "first\n\n\nmiddle\n\n\nlast\n"
	b := open(p, e, "a.txt", saved)
	b.Type("first", "before")
	id := isolate(p, e, "change it",
		Bash("cat a.txt").After(func() { b.Type("last", "during") }), Edit("a.txt", "middle", "the agent's"), Write("new.txt", "new\n"))
	rig.Contains(t, p.Results()[0], "before", "last")
	const typed = "before\n\n\nmiddle\n\n\nduring\n"
	rig.Equal(t, []any{b.Text(), p.Has("new.txt"), pending(e, rig.Object{"session": id})}, []any{typed, false, ""})
	rig.Equal(t, e.Received("workspace/applyEdit"), nil)
	diff := result(e, "agentd.diff")
	rig.Contains(t, diff, `+the agent's`, `+new`)
	rig.Lacks(t, diff, "+before", "during")

	rig.Contains(t, result(e, "agentd.apply"), `"conflicts":[]`, "Applied")
	_, status := drawn(t, e)
	rig.Equal(t, status.Copy.State, "applied")
	rig.Equal(t, []string{b.Text(), p.Read("a.txt"), p.Read("new.txt")}, []string{"before\n\n\nthe agent's\n\n\nduring\n", saved, "new\n"})
	rig.Equal(t, pending(e), "a.txt:3-4:middle new.txt:0-1:")
	e.AwaitMessage("agentd/review", `"removed":"middle\n"`)
	rig.Contains(t, result(e, "agentd.apply"), "nothing to apply")

	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "Undid the apply")
	rig.Equal(t, []any{b.Text(), p.Has("new.txt"), pending(e)}, []any{typed, false, ""})
}

func TestAConflictChangesNothingUntilItIsResolved(t *testing.T) {
	p, e := start(t, withPanel)
	b := open(p, e, "a.txt", "old\n")
	id := isolate(p, e, "change it", Edit("a.txt", "old", "theirs"), Write("b.txt", "b\n"))
	b.Type("old", "mine")
	rig.Contains(t, result(e, "agentd.apply"), `"conflicts":["a.txt"]`)
	rig.Equal(t, []any{b.Text(), p.Has("b.txt")}, []any{"mine\n", false})
	e.AwaitMessage("agentd/runs", `"state":"conflict"`)

	p.Model.Play(Read("a.txt"), Write("a.txt", "mine and theirs\n"))
	rig.Equal(t, e.AwaitState(e.Execute("agentd.resolve").Session, "ended").Session, id)
	rig.Contains(t, lastRequest(p, "tool"), "<<<<<<<", "mine", "theirs")
	rig.Equal(t, b.Text(), "mine\n")
	rig.Contains(t, result(e, "agentd.apply"), `"conflicts":[]`)
	rig.Equal(t, []string{b.Text(), p.Read("b.txt")}, []string{"mine and theirs\n", "b\n"})
}

func TestTheEditorIsServedWhileAnApplyWaitsForIt(t *testing.T) {
	arrived, release := make(chan struct{}, 10), make(chan struct{})
	options := withPanel
	options.OnEdit = func() {
		arrived <- struct{}{}
		<-release
	}
	p, e := start(t, options)
	b := open(p, e, "a.txt", "one\n\n\ntwo\n")
	isolate(p, e, "change it", Edit("a.txt", "one", "ONE"))
	applied := make(chan string)
	go func() { applied <- result(e, "agentd.apply") }()
	<-arrived
	b.Type("two", "typed")
	rig.Contains(t, result(e, "agentd.runs"), "change it")
	close(release)
	rig.Contains(t, <-applied, `"conflicts":[]`)
	rig.Equal(t, b.Text(), "ONE\n\n\ntyped\n")
}

func TestTheSwitchHoldsUnlessACommandSaysOtherwise(t *testing.T) {
	p, e := start(t, withPanel)
	rig.Contains(t, execute(e, "agentd.apply"), "no session of this workspace has a copy")
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"isolated": true}), `"switched":{"isolated":true}`)
	e.Complete(Write("a", "a\n"))
	p.Model.Play(Write("b", "b\n"))
	e.AwaitState(e.Execute("agentd.send", rig.Object{"prompt": "go", "isolated": false}).Session, "ended")
	rig.Equal(t, []bool{p.Has("a"), p.Has("b")}, []bool{false, true})

	rig.Contains(t, result(e, "agentd.discard"), "Discarded the copy")
	rig.Equal(t, result(e, "agentd.runs"), "[]")
	rig.Contains(t, result(e, "agentd.configure", rig.Object{"reset": []string{"isolated"}}), `"switched":{}`)
	rig.Contains(t, execute(e, "agentd.auto", "--attempts many do it"), "not a number of attempts")
	rig.Contains(t, execute(e, "agentd.apply", "--force"), "--markers or --branch NAME")
}

func TestWithoutAPluginAPopUpOffersToApply(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: "Apply"})
	b := open(p, e, "a.txt", "old\n")
	isolate(p, e, "change it", Edit("a.txt", "old", "new"))
	rig.Lacks(t, lastRequest(p, "user"), "--isolated")
	e.AwaitMessage("window/showMessageRequest", `[{"title":"Apply"},{"title":"Show diff"},{"title":"Discard"}]`)
	e.AwaitMessage("window/showMessage", "agentd: Applied")
	rig.Equal(t, []string{b.Text(), pending(e)}, []string{"new\n", "a.txt:0-1:old"})

	isolate(p, e, "again", Edit("a.txt", "new", "newer").After(func() { b.Type("new", "mine") }))
	rig.Contains(t, e.AwaitMessage("window/showMessageRequest", "Resolve with agent"), "conflict", "a.txt")
	rig.Equal(t, b.Text(), "mine\n")
}

func TestACopyWithNoChangeIsNotOffered(t *testing.T) {
	p, e := start(t, rig.EditorOptions{})
	isolate(p, e, "only look", Say("Nothing to do."))
	e.AwaitMessage("window/showMessage", "Nothing to do.")
	isolate(p, e, "write", Write("a", "a\n"))
	e.AwaitMessage("window/showMessageRequest", "“write”")
	e.Quit()
	rig.Equal(t, len(e.Received("window/showMessageRequest")), 1)
}

func TestWithoutPopUpsCodeActionsSettleACopy(t *testing.T) {
	p, e := start(t, rig.EditorOptions{Answer: rig.Unsupported})
	b := open(p, e, "a.txt", "old\n")
	isolate(p, e, "spare", Write("spare.txt", "spare\n"))
	isolate(p, e, "change", Edit("a.txt", "old", "theirs"))
	e.AwaitMessage("window/showMessage", "“change” is in a copy: apply it with a code action")
	result(e, "agentd.runs")
	rig.Contains(t, awaitPage(t, e, "runs.txt"), "spare\n", "change\n", "not applied")
	e.Pick(awaitAction(t, e, b, "Show diff: “change”"))
	rig.Contains(t, awaitPage(t, e, ".diff"), "-old\n+theirs\n")

	b.Type("old", "mine")
	e.Pick(awaitAction(t, e, b, "Apply: “change”"))
	e.AwaitMessage("window/showMessage", `Pick the code action \"Resolve with agent\"`)
	awaitAction(t, e, b, "Resolve with agent: “change”")
	e.Execute("agentd.apply", "--markers")
	e.AwaitMessage("window/showMessage", "for you to settle")
	rig.Contains(t, b.Text(), "<<<<<<<", "mine", "theirs")

	e.Pick(awaitAction(t, e, b, "Discard: “spare”"))
	confirm := awaitAction(t, e, b, "Discard for good: “spare”")
	rig.Contains(t, result(e, "agentd.runs"), "spare")
	e.Pick(confirm)
	rig.Equal(t, []any{result(e, "agentd.runs"), p.Has("spare.txt")}, []any{"[]", false})
}

func TestAPopUpThatHasOutlivedItsOfferAppliesNothing(t *testing.T) {
	release := make(chan struct{})
	p, e := start(t, rig.EditorOptions{Answer: "Apply", OnQuestion: func() { <-release }})
	id := isolate(p, e, "write", Write("a", "a\n"))
	e.AwaitMessage("window/showMessageRequest", "Show diff")
	p.Model.Play(silence)
	e.Execute("agentd.send", rig.Object{"session": id, "prompt": "more"})
	close(release)
	e.AwaitMessage("window/showMessage", "has moved on")
	rig.Equal(t, p.Has("a"), false)
}

func TestTheLinesOfACopyMarkNothingInTheEditor(t *testing.T) {
	p, e := start(t, withPanel, `approval = "ask"`)
	open(p, e, "a.txt", "one\ntwo\nthree\n")
	origin := open(p, e, "origin.txt", "")
	p.Model.Play(Edit("a.txt", "three", "3"))
	id := e.Execute("agentd.ask", rig.Object{"prompt": "go", "uri": origin.URI, "isolated": true}).Session
	e.AwaitState(id, "waiting")
	e.Execute("agentd.choose", "Allow")
	e.AwaitState(id, "ended")
	awaitCleared(t, e)
	for _, published := range e.Received(diagnostics) {
		rig.Contains(t, published, `"uri":"`+origin.URI+`"`)
	}
}

func TestTheFindingsInACopyAreNoDiagnostics(t *testing.T) {
	p, e := start(t, withPanel)
	git := exec.Command(rig.Need(t, "git"), "init", "-q", p.Dir)
	git.Env = p.Env
	rig.Must(t, git.Run())
	open(p, e, "a.txt", "one\ntwo\n")
	id := isolate(p, e, "change it", Edit("a.txt", "two", "too"))
	p.Model.Play(Say("- a.txt:2: high: A typo."))
	e.AwaitState(e.Execute("agentd.slash", rig.Object{"prompt": "/review", "session": id}).Session, "ended")
	e.AwaitMessage("agentd/event", `"type":"findings"`)
	e.Execute("agentd.view") // which waits until all of the run has been passed on
	rig.Equal(t, e.Received(diagnostics), nil)
}

func TestAnIsolatedRunOutlivesItsEditorAndIsAppliedFromTheNext(t *testing.T) {
	p := rig.NewProject(t)
	attach := newHub(t, p)
	e := attach()
	open(p, e, "a.txt", "old\n")
	open(p, e, "unwanted.txt", "old\n")
	e.Complete(Edit("unwanted.txt", "old", "new"))
	e.AwaitMessage("window/showMessage", "1 file changed")
	closed := make(chan struct{})
	p.Model.Play(Edit("a.txt", "old", "new").After(func() { <-closed }))
	e.Execute("agentd.ask", "--isolated change")
	e.AwaitMessage("$/progress", "in a copy")
	e.Quit()
	close(closed)
	rig.Await(t, "the notes on the unsaved edit and the ending", func() bool {
		notes, _ := filepath.Glob(filepath.Join(p.State, "notes", "*", "*"))
		return len(notes) == 2
	})
	// The copy has its own text, so it is no reason to save what the user has quit without saving.
	rig.Equal(t, []string{p.Read("a.txt"), p.Read("unwanted.txt")}, []string{"old\n", "old\n"})

	e = attach()
	b := e.Open("a.txt")
	e.AwaitMessage("window/showMessage", "Its work waits in a copy")
	e.Pick(awaitAction(t, e, b, "Apply: “change”"))
	e.AwaitMessage("window/showMessage", "agentd: Applied")
	rig.Equal(t, b.Text(), "new\n")
}
