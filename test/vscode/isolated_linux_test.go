package vscode

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// TestIsolated checks runs in a copy of the workspace. Each part can run alone.
func TestIsolated(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, true)
	e.enterFolder()
	e.newSession()
	e.do("click", "panelToggle", "Isolated")
	e.do("see", "panelToggleOn", "Isolated")
	e.do("reload")
	e.do("see", "status", "· isolated")
	e.do("see", "panelToggleOn", "Isolated")
	e.sit([]part{
		{"two at once", twoAtOnce},
		{"a conflict", conflictOnApply},
		{"attempts", attempts},
	})
}

// beginHeld starts a session whose first reply waits for release. It returns once the model
// has been asked, so that the next script is another run's.
func (e *editor) beginHeld(prompt string, first scripted.Reply) (release func()) {
	e.t.Helper()
	reply, release := e.held(first)
	asked := len(e.Model.Requests())
	e.begin(prompt, reply)
	rig.Await(e.t, "the request", func() bool { return len(e.Model.Requests()) > asked })
	e.do("see", "panelHeader", prompt)
	return release
}

// switchTo turns the panel to a run by its list.
func (e *editor) switchTo(title string) {
	e.t.Helper()
	e.do("click", "panelRun", title)
	e.do("see", "panelHeader", title)
}

func twoAtOnce(t *testing.T, e *editor) {
	const (
		before = "top\n1\n2\n3\nmiddle\n4\n5\n6\nbottom\n"
		first  = "Reword the <b>top</b> $(bug)"
		second = "Reword the bottom"
	)
	e.priced(askAboutCommands)
	e.Write("list.txt", before)
	releaseFirst := e.beginHeld(first, scripted.Edit("list.txt", "top", "SUMMIT").And(scripted.Bash("mkdir first")))
	releaseSecond := e.beginHeld(second, scripted.Edit("list.txt", "bottom", "CELLAR").And(scripted.Bash("mkdir second")))
	e.do("type", "for the second")

	// The run out of sight edits and asks while the user types, and disturbs neither the code nor the panel.
	e.do("goTo", e.Path("list.txt"))
	e.do("press", "Control+Home", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "End")
	e.do("type", " and")
	releaseFirst()
	e.do("see", "panelRuns", "1 waits for you")
	e.do("see", "panelRun", "mkdir first")
	e.do("see", "status", "2 runs, 1 waits for you")
	e.do("type", " mine")
	e.do("see", "code", "middle and mine")
	e.do("see", "panelHeader", second)
	e.do("count", "panelQuestion", "", 0)
	e.do("count", "panelCall", "", 0)
	e.do("count", "toast", "mkdir", 0)
	e.do("count", "code", "SUMMIT", 0)
	releaseSecond()
	e.do("see", "panelQuestion", "mkdir second")
	e.do("see", "panelRuns", "2 wait for you")
	e.do("count", "lens", "Allow", 0)
	e.do("count", "finding", "", 0)
	e.do("screenshots", "runs")

	// Each run has its own question and its own draft.
	e.switchTo(first)
	e.do("draft", "")
	e.do("see", "panelQuestion", "mkdir first")
	e.do("click", "panelChoice", "Allow")
	e.do("see", "panelEnding", "Completed")
	e.do("see", "panelRuns", "1 waits for you")
	e.do("click", "status", "2 runs")
	e.do("see", "pick", "(bug)") // as text, not as an icon
	e.do("click", "pick", second)
	e.do("draft", "for the second")
	e.clearDraft()
	e.do("see", "panelQuestion", "mkdir second")
	e.do("click", "panelChoice", "Allow")
	e.do("see", "panelEnding", "Completed")
	rig.Equal(t, e.Read("list.txt"), before)
	e.do("count", "panelChanges", "", 0)

	// A link leads to the copy's file until the copy is applied.
	e.do("click", "panelLink", "list.txt")
	e.do("see", "code", "CELLAR")
	e.do("see", "status", "The copy's file")
	e.do("count", "code", "and mine", 0)
	e.do("palette", "View: Close Editor")
	e.do("click", "panelCopyAction", "Diff")
	e.do("see", "page", "+CELLAR")
	e.do("goTo", e.Path("list.txt"))
	e.do("palette", "View: Close Editors in Other Groups")

	e.do("click", "panelCopyAction", "Apply")
	e.do("see", "panelChanges", "1 file+1−1")
	e.do("click", "panelInput", "")
	e.activate("Shift+Tab", first)
	e.do("see", "panelHeader", first)
	e.do("typing")
	e.activate("Shift+Tab", "Apply")
	e.do("see", "panelChanges", "1 file+2−2")
	e.do("gone", "panelRuns", "")
	e.do("click", "panelLink", "list.txt")
	e.do("focused", "list.txt")
	e.do("see", "lens", "Revert Change")
	e.do("screenshot", "applied")
	e.do("press", "Control+s")
	e.awaitFile("list.txt", "SUMMIT\n1\n2\n3\nmiddle and mine\n4\n5\n6\nCELLAR\n")
	e.do("click", "panelButton", "Keep")
	e.do("gone", "panelChanges", "")

	// Nothing is lost with a copy that is applied, so nothing is asked.
	e.do("click", "panelCopyAction", "Discard")
	e.do("gone", "panelCopyAction", "Discard")
	e.do("palette", "View: Close All Editor Groups")
}

func conflictOnApply(t *testing.T, e *editor) {
	e.Configure()
	e.Write("colour.txt", "red\n")
	e.begin("Make it green", scripted.Edit("colour.txt", "red", "green"), scripted.Say("Green now."))
	e.do("see", "panelEnding", "Completed")
	e.Write("colour.txt", "dark red\n")
	e.do("click", "panelCopyAction", "Apply")
	e.do("see", "panelCopyAction", "Resolve with agent")
	e.do("see", "panelDetail", "colour.txt")
	e.do("screenshot", "conflict")
	rig.Equal(t, e.Read("colour.txt"), "dark red\n")

	e.do("click", "panelCopyAction", "Discard")
	e.do("click", "dialog", "Cancel")

	e.Model.Play(scripted.Read("colour.txt"), scripted.Write("colour.txt", "dark green\n"), scripted.Say("Settled."))
	e.do("click", "panelCopyAction", "Resolve with agent")
	e.do("see", "panelEnding", "Completed in 3 steps")
	rig.Contains(t, e.lastRequest(), "<<<<<<<", "dark red")
	e.do("click", "panelCopyAction", "Apply")
	e.awaitFile("colour.txt", "dark green\n")
	e.do("click", "panelButton", "Keep")
	e.do("gone", "panelChanges", "")
}

func attempts(t *testing.T, e *editor) {
	const task = "Find the answer"
	e.Configure(`auto.check = "grep -q 42 answer.txt"`)
	e.Write("answer.txt", "unknown\n")
	slow, _ := e.held(scripted.Say("Never said."))
	plan, release := e.held(scripted.MakePlan("Write it down"))
	e.Model.Play(scripted.Write("answer.txt", "41\n"), slow, plan, scripted.Edit("answer.txt", "unknown", "42"), scripted.Mark(1, "done"))
	asked := len(e.Model.Requests())
	e.do("palette", "agentd: Start Several Attempts")
	e.do("enter", "Start several attempts", task)
	e.do("enter", "how many", "2")
	e.do("enter", "which models", "")
	e.do("click", "pick", "One after another")
	rig.Await(t, "the request", func() bool { return len(e.Model.Requests()) > asked+1 })
	e.do("see", "panelHeader", "attempt 1 of 2")
	e.do("click", "panelStop", "")

	// The panel turns to a later attempt only once that has won.
	e.do("see", "panelRun", "attempt 2 of 2")
	e.do("count", "panelHeader", "attempt 1 of 2", 1)
	e.do("screenshot", "attempts")
	release()
	e.do("see", "panelHeader", "attempt 2 of 2")
	e.do("see", "panelEnding", "Completed")
	e.do("screenshot", "winner")
	e.do("palette", "agentd: Apply the Copy")
	e.awaitFile("answer.txt", "42\n")

	e.do("click", "panelRun", "attempt 1 of 2")
	e.do("see", "panelHeader", "attempt 1 of 2")
	e.do("click", "panelCopyAction", "Discard")
	e.do("click", "dialog", "Discard")
	e.do("gone", "panelCopyAction", "Discard")
}
