package vscode

import (
	"path/filepath"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// TestWindows has a workspace with two folders, and then a second window on the same daemon.
// Each part can run alone.
func TestWindows(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, true)
	e.Write("add.sh", "# of the first folder\n")
	e.Write("../second/add.sh", fixedCode)
	e.Write("../second/data.json", brokenData)
	e.Configure(askAboutCommands)
	file := filepath.Join(e.Root, "both.code-workspace")
	e.writeJSON(file, object{"folders": []object{{"path": "project"}, {"path": "second"}}})
	e.configure(object{"agentd.path": program, "agentd.daemon": true})
	e.do("visit", "http://"+address+"/?workspace="+file)
	e.do("click", "dialog", "Yes, I trust")
	e.do("see", "status", "scripted")
	e.sit([]part{
		{"fix, explain and write tests", codeActions},
		{"a message about the second folder", messageInSecondFolder},
		{"two windows", twoWindows},
	})
}

func codeActions(t *testing.T, e *editor) {
	e.Model.Play(scripted.Edit("data.json", "1 ", "1, "), scripted.Say("A comma was missing."))
	e.do("goTo", e.Path("../second/data.json"))
	e.do("see", "problem", "")
	e.do("press", "Control+a")
	e.do("codeAction", "Fix with agent")
	e.do("see", "panelRow", "A comma was missing.")
	e.do("see", "panelHeader", "second")
	e.do("gone", "problem", "")
	e.do("screenshots", "fix")
	rig.Contains(t, e.lastRequest(), "Expected comma")
	rig.Equal(t, e.Read("../second/data.json"), "{ \"a\": 1, \"b\": 2 }\n")

	edit, release := e.held(scripted.Edit("add.sh", "add()", "sum()"))
	e.Model.Play(edit, scripted.Say("It adds, at add.sh:2."))
	e.do("goTo", e.Path("../second/add.sh"))
	e.do("press", "Control+a")
	e.do("codeAction", "Explain with agent")
	e.do("see", "panelSwitch", "Approval: read-only")
	e.do("count", "panelSwitch", "next run", 0)
	release()
	e.do("click", "panelLink", "add.sh:2")
	e.do("see", "status", "Ln 2,")
	e.do("see", "code", "echo $(($1 + $2))")
	e.do("screenshots", "explain")
	rig.Contains(t, e.lastRequest(), "echo $(($1 + $2))")
	rig.Equal(t, e.Read("../second/add.sh"), fixedCode)

	e.Model.Play(scripted.Write("test.sh", testCode), scripted.Bash("sh test.sh"), scripted.Say("The test passes."))
	e.do("press", "Control+a")
	e.do("codeAction", "Write tests with agent")
	e.do("click", "panelChoice", "Allow")
	e.do("see", "panelRow", "The test passes.")
	e.do("screenshots", "write-tests")
	rig.Contains(t, e.Results()[1], "PASS")
	rig.Equal(t, e.Has("test.sh"), false)
	e.do("click", "panelButton", "Revert")
	e.do("gone", "panelChanges", "")
	rig.Await(t, "the revert", func() bool { return !e.Has("../second/test.sh") && e.Read("../second/data.json") == brokenData })
}

func messageInSecondFolder(t *testing.T, e *editor) {
	e.Write("../second/.agentd.toml", `approval = "ask"`)
	e.Model.Play(scripted.Read("add.sh"), scripted.Say("That is the second."))
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("typing")
	e.do("type", "Read @add")
	e.do("click", "panelMention", "second")
	e.do("press", "Enter")
	e.do("see", "panelRow", "That is the second.")
	e.do("see", "panelHeader", "second")
	e.do("see", "panelEnding", "Completed")
	e.do("see", "status", "scripted · ask")
	rig.Contains(t, e.Results()[0], "echo $(($1 + $2))")

	e.begin("Read it here", scripted.Read("add.sh"), scripted.Say("That is the first."))
	e.do("see", "panelRow", "That is the first.")
	e.do("see", "panelHeader", "project")
	e.do("see", "status", "scripted · edits")
	rig.Contains(t, e.Results()[0], "of the first folder")
}

func twoWindows(t *testing.T, e *editor) {
	slow, _ := e.held(scripted.Say("Never said."))
	e.begin("Shared work", scripted.Bash("touch shared"), slow)
	e.do("see", "panelChoice", "Allow")

	// The other window sees the question and steers, but does not answer.
	e.do("window", 1)
	e.do("visit", "http://"+address+"/?folder="+e.Dir)
	e.do("click", "dialog", "Yes, I trust")
	e.do("see", "status", "scripted")
	e.do("palette", "agentd: Open the Conversation")
	e.do("click", "panelButton", "Shared work")
	e.do("see", "panelQuestion", "touch shared")
	e.do("see", "panelQuestion", "Answer it in the window or terminal that runs this session")
	e.do("count", "panelButton", "Allow", 0)
	e.do("say", "From next door")
	e.do("see", "panelQueue", "From next door")
	e.do("screenshot", "second-window")

	e.do("window", 0)
	e.do("see", "panelQueue", "From next door")
	e.do("click", "panelChoice", "Allow")
	e.do("see", "panelRow", "From next door")
	rig.Equal(t, e.Has("shared"), true)

	e.do("window", 1)
	e.do("gone", "panelQuestion", "")
	e.do("see", "panelRow", "From next door")
	e.do("typing")
	e.activate("Tab", "Stop")
	e.do("see", "panelEnding", "Stopped")
	rig.Contains(t, e.lastRequest(), "From next door")

	// The second window goes on with the session, and the first one's message joins that run.
	e.Model.Play(scripted.Bash("touch taken-over"), scripted.Say("Heard both."))
	e.do("say", "My turn")
	e.do("see", "panelChoice", "Allow")
	e.do("window", 0)
	e.do("see", "panelEnding", "Stopped")
	e.do("say", "Me too")
	e.do("see", "panelQueue", "Me too")
	e.do("see", "panelQuestion", "touch taken-over")

	// When its window closes, the question is the other's to answer.
	e.do("window", 1)
	e.do("palette", "Workspaces: Close Workspace")
	e.do("window", 0)
	e.do("click", "panelChoice", "Allow")
	e.do("see", "panelRow", "Heard both.")
	rig.Equal(t, e.Has("taken-over"), true)
	rig.Contains(t, e.lastRequest(), "My turn", "Me too")
}
