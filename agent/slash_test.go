package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/slash"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// A typist gives commands as a door does.
type typist struct {
	*harness
	state slash.State
}

func (y *typist) try(line string) (outcome slash.Outcome, err error) {
	y.with(func(a *agent.Agent) { outcome, err = slash.Interpret(y.t.Context(), a, y.state, line) })
	y.state = outcome.State
	return outcome, err
}

func (y *typist) enter(line string, script ...Reply) slash.Outcome {
	y.t.Helper()
	outcome, err := y.try(line)
	rig.Must(y.t, err)
	if outcome.Request != nil {
		y.state.Session = y.run(*outcome.Request, script...).Session
	}
	return outcome
}

func TestAMistypedCommandStartsNothing(t *testing.T) {
	y := &typist{harness: newAuto(t)}
	y.Write(".agentd/commands/deploy.md", "Deploy.")
	for line, want := range map[string]string{
		"/hlep": "Did you mean /help?", "/depoly now": "Did you mean /deploy?", "/rew": "Did you mean", "/xyzzy": "/help lists", "/": "/help lists",
		"/new and fix it": "takes nothing", "/model a b": "one name", "/effort huge": "not one of", "/mode wild": "not one of",
		"/start": "no plan", "/rewind": "no message", "/rewind 1": "no message", "/fork": "no message", "/compact": "no message", "/resume zz": "no session",
	} {
		outcome, err := y.try(line)
		rig.Contains(t, fmt.Sprint(err), want)
		rig.Equal(t, outcome, slash.Outcome{})
	}
	for _, line := range []string{"/usr/bin/env is missing", "/tmp is full", "// a comment", "/deploy"} {
		outcome, _ := y.try(line)
		rig.Equal(t, outcome.Request.Prompt, line)
	}
}

func TestTheCommandsOfAConversation(t *testing.T) {
	y := &typist{harness: newAuto(t, `model.effort = "low"`, "model.context_tokens = 100000")}
	rig.Contains(t, y.enter("/help").Text, "/model", "/rewind", "/review")
	rig.Contains(t, y.enter("/EFFORT default").Text, "effort default")
	y.enter("/model other")
	rig.Equal(t, y.enter("/mode").Pick.Items[4].Line, "/mode auto")

	y.enter("/plan add a", MakePlan("Write a"))
	rig.Equal(t, []any{y.state.Kind, y.view.Status().Model, y.view.Status().Effort}, []any{slash.Plan, "other", ""})
	y.enter("/start", Write("a", "gull\n"), Write(".gitkeep", ""), Mark(1, "done"))
	rig.Equal(t, y.state.Kind, slash.Chat)
	diff := y.enter("/diff")
	rig.Contains(t, diff.Diff+diff.Text, "+gull", ".gitkeep (new and empty)")
	rig.Contains(t, y.enter("/cost").Text, "This session: ", "of 100.0k tokens")

	part := y.enter(y.enter("/rewind").Pick.Items[0].Line).Pick
	back := y.enter(part.Items[0].Line)
	rig.Equal(t, []any{back.Input, back.Reload, y.Has("a"), y.state.Kind}, []any{agent.StartPlan, true, false, slash.Plan})
	y.enter("/redo")
	y.enter("/undo")
	rig.Contains(t, y.enter("/undo").Text, "nothing to undo")

	first := y.state.Session
	rig.Equal(t, y.enter("/fork 1").Input, "/plan add a")
	y.enter("/clear")
	rig.Equal(t, y.state.Session, "")
	y.enter(y.enter("/resume").Pick.Items[1].Line)
	rig.Equal(t, y.state.Session, first)
	rig.Equal(t, y.enter("/exit").Exit, true)
}

func TestAUsersCommandWinsOverABuiltInOne(t *testing.T) {
	y := &typist{harness: newAuto(t)}
	y.Write(".agentd/commands/Undo.md", "---\ndescription: Mine\n---\nMy own way.")
	y.enter("/undo")
	rig.Equal(t, y.lastRequest("user"), "My own way.")
	rig.Equal(t, strings.Count(strings.ToLower(y.enter("/help").Text), "/undo"), 1)
}

func TestFilesAreFoundByAPartOfTheirNames(t *testing.T) {
	h := newAuto(t)
	for _, name := range []string{"src/domain/mast.go", "src/main.go", "docs/Main Sail.md", "built/main.o", ".env"} {
		h.Write(name, "API_TOKEN=x")
	}
	h.Write(".gitignore", "built/\n")
	h.with(func(a *agent.Agent) {
		rig.Equal(t, a.FindFiles(t.Context(), "main", 9), []string{"src/main.go", "docs/Main Sail.md", "src/domain/mast.go"})
		rig.Equal(t, a.FindFiles(t.Context(), "sdm", 9), []string{"src/domain/mast.go"})
		rig.Equal(t, a.FindFiles(t.Context(), "env", 9), []string{})
	})
}
