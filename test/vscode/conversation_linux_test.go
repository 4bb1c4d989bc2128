package vscode

import (
	"os"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// TestConversation checks slash commands, planning first, going back, a review and being called back.
// Each part can run alone.
func TestConversation(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, true)
	e.Write("retry.txt", "attempts: 3\ndelay: 100\n")
	e.Write(".agentd/commands/greet.md", "---\ndescription: Say hello to someone\n---\nSay hello to $ARGUMENTS.\n")
	e.enterFolder()
	e.sit([]part{
		{"slash commands", slashCommands},
		{"plan first", planFirst},
		{"plan and start alone", planAndStartAlone},
		{"go back", goBack},
		{"review findings", reviewFindings},
		{"called back", calledBack},
	})
}

// newSession empties the panel, and gives its input box the keyboard.
func (e *editor) newSession() {
	e.t.Helper()
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("click", "panelInput", "")
}

func (e *editor) clearDraft() {
	e.t.Helper()
	e.do("click", "panelInput", "")
	e.do("press", "Control+a", "Backspace")
}

func slashCommands(t *testing.T, e *editor) {
	e.newSession()
	asked := len(e.Model.Requests())
	e.do("type", "/")
	e.do("see", "panelCommand", "/help")
	e.do("screenshots", "commands")
	e.do("say", "help")
	e.do("see", "panelReply", "/rewind")
	e.do("screenshots", "help")
	e.do("say", "/hlep me")
	e.do("told", "/help")
	e.do("draft", "/hlep me")
	rig.Equal(t, len(e.Model.Requests()), asked)
	e.do("palette", "Notifications: Clear All Notifications")
	e.clearDraft()

	e.Model.Play(scripted.Write("hello.txt", "Hello, Ada\n"), scripted.Say("Greeted."))
	e.do("type", "/gre")
	e.do("see", "panelCommand", "Say hello to someone")
	e.do("press", "Tab")
	e.do("say", "Ada")
	e.do("see", "panelEnding", "Completed")
	rig.Contains(t, e.lastRequest(), "Say hello to Ada.")
	e.do("see", "panelContext", "%")
	e.do("say", "/diff")
	e.do("see", "page", "+Hello, Ada")

	e.do("say", "/effort")
	e.do("click", "pick", "high")
	e.do("see", "panelSwitch", "Effort: high")
	e.do("typing")
	e.do("say", "/new")
	e.do("see", "panel", "What shall we work on?")
	e.do("say", "/resume")
	e.do("click", "pick", "Ada")
	e.do("see", "panelRow", "Greeted.")
	e.do("typing")
	e.do("palette", "View: Close All Editor Groups")
}

func planFirst(t *testing.T, e *editor) {
	const check = "grep -q 'delay: 200' retry.txt"
	finish, release := e.held(scripted.Mark(2, "done"))
	e.Model.Play(
		scripted.Call("ask_user", "question", "How should the delay in `retry.txt` grow?", "choices", []string{"Double it after each failure, up to a limit", "Add a constant"}),
		scripted.Call("ask_user", "question", "How many attempts?", "choices", []string{"Three", "Five"}),
		scripted.MakePlan("Double the delay: "+check), scripted.Say("One change is enough."),
		scripted.MakePlan("Double the delay: "+check, "Tell the team"), scripted.Say("Now with a note."),
		scripted.Edit("retry.txt", "delay: 100", "delay: 200"), scripted.Mark(1, "done"), finish, scripted.Say("The delay is doubled."))
	e.newSession()
	e.do("click", "panelToggle", "Plan")
	e.do("see", "panelToggleOn", "Plan")
	e.do("say", "Make retry back off")
	e.do("see", "panelChoice", "You Decide")
	e.do("screenshots", "inquiry")
	e.do("click", "panelChoice", "Double it")
	e.do("see", "panelQuestion", "How many attempts?")
	e.do("say", "Seven of them")
	e.do("see", "panelProposal", check)
	rig.Contains(t, e.lastRequest(), "Double it after each failure", "Seven of them")

	e.do("see", "panelToggleOn", "Plan")
	e.do("say", "Tell the team too")
	e.do("see", "panelProposal", "Tell the team")
	e.do("screenshots", "proposal")
	rig.Equal(t, e.Read("retry.txt"), "attempts: 3\ndelay: 100\n")

	e.do("click", "panelInput", "")
	e.do("tabTo", "Shift+Tab", "Start Alone")
	e.do("press", "Shift+Tab", "Enter")
	e.do("see", "panelTaskDone", "verified")
	e.do("see", "panelSwitch", "Approval: contained")
	e.do("screenshots", "checklist")
	release()
	e.do("see", "panelRow", "The delay is doubled.")
	e.do("see", "panelToggle", "Plan")
	e.do("count", "panelToggleOn", "", 0)
	e.do("count", "panelProposal", "", 0)
	rig.Equal(t, e.Read("retry.txt"), "attempts: 3\ndelay: 200\n")
}

func planAndStartAlone(t *testing.T, e *editor) {
	write, release := e.held(scripted.Write("notes.txt", "noted\n"))
	e.Model.Play(scripted.MakePlan("Write the notes: test -f notes.txt"), scripted.Say("One file."),
		write, scripted.Mark(1, "done"), scripted.Say("Noted."), scripted.Say("Noted."))
	e.do("palette", "agentd: Plan First")
	e.do("enter", "Plan first", "Take notes")
	e.do("see", "panelProposal", "test -f notes.txt")
	e.do("see", "panelToggleOn", "Plan")
	e.do("click", "panelButton", "Start Alone")
	e.do("see", "panelSwitch", "Approval: auto")
	release()
	e.do("see", "panelRow", "1 done, of which 1 verified")
	e.do("see", "panelToggle", "Plan")
	e.do("count", "panelToggleOn", "", 0)
	rig.Equal(t, e.Read("notes.txt"), "noted\n")
}

func goBack(t *testing.T, e *editor) {
	e.Write("list.txt", "one\ntwo\nthree\n")
	e.do("goTo", e.Path("list.txt"))
	e.begin("Shout the first", scripted.Edit("list.txt", "one", "ONE"), scripted.Say("First shouted."),
		scripted.Edit("list.txt", "three", "THREE"), scripted.Bash("echo made > made.txt"), scripted.Say("Last shouted."))
	e.do("see", "panelEnding", "Completed in 2 steps")
	e.do("say", "Shout the last")
	e.do("see", "panelEnding", "Completed in 3 steps")

	// By the keyboard, with a draft in the box.
	e.do("type", "my draft")
	e.activate("Shift+Tab", "Go back to message 2")
	e.do("see", "pick", "Files and conversation")
	e.do("screenshot", "rewind-choice")
	e.do("press", "Enter")
	e.do("draft", "Shout the last\nmy draft")
	e.do("gone", "panelRow", "Last shouted.")
	e.awaitFile("list.txt", "ONE\ntwo\nthree\n")
	rig.Equal(t, e.Has("made.txt"), false)
	e.do("screenshots", "rewound")

	e.do("click", "panelButton", "Redo")
	e.do("see", "panelRow", "Last shouted.")
	e.do("draft", "my draft")
	e.awaitFile("list.txt", "ONE\ntwo\nTHREE\n")
	rig.Equal(t, e.Read("made.txt"), "made\n")
	e.clearDraft()

	e.do("palette", "agentd: Rewind to a Message")
	e.do("click", "pick", "Shout the last")
	e.do("click", "pick", "Files only")
	e.do("see", "panelRow", "Rewound the files, but not the conversation")
	e.awaitFile("list.txt", "ONE\ntwo\nthree\n")
	e.do("typing")
	e.do("see", "panelRow", "Last shouted.")

	e.Model.Play(scripted.Say("Another way."))
	e.activate("Shift+Tab", "Fork from message 2")
	e.do("gone", "panelRow", "Last shouted.")
	e.do("draft", "Shout the last")
	e.do("screenshots", "forked")
	e.do("click", "panelInput", "")
	e.do("press", "Control+End")
	e.do("type", " softly")
	e.do("press", "Enter")
	e.do("see", "panelRow", "Another way.")
	rig.Contains(t, e.lastRequest(), "First shouted.", "Shout the last softly")
	rig.Lacks(t, e.lastRequest(), "Last shouted.")

	e.do("see", "panelToggle", "Plan")
	e.do("say", "/rewind 1")
	e.do("draft", "Shout the first")
	e.do("gone", "panelRow", "First shouted.")
	e.clearDraft()
}

func reviewFindings(t *testing.T, e *editor) {
	const tooFew, tooLong = "One attempt is no retry", "Nobody waits an hour"
	e.Write("limits.txt", "attempts: 3\ndelay: 100\n")
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Start"}} {
		run(t, e.command("git", append([]string{"-C", e.Dir, "-c", "user.name=Ada", "-c", "user.email=ada@example.org"}, args...)...))
	}
	e.Write("limits.txt", "attempts: 1\ndelay: 3600000\n")
	e.Model.Play(scripted.Say("- limits.txt:1: " + tooFew + ".\n- limits.txt:2: " + tooLong + "."))
	// Opening a file publishes its diagnostics anew, at which VS Code drops the actions of a menu that is open.
	// So the file is open from the start, and the bulb appears only when the cursor leaves the empty last line.
	e.do("goTo", e.Path("limits.txt"))
	e.do("press", "Control+End")
	e.do("palette", "agentd: Review Code with Agent")
	e.do("enter", "Review with agent", "")
	e.do("see", "panelEnding", "Reviewed")
	rig.Contains(t, e.lastRequest(), "+attempts: 1")

	e.Model.Play(scripted.Edit("limits.txt", "attempts: 1", "attempts: 5"), scripted.Say("Five now."))
	e.do("goTo", e.Path("limits.txt"))
	e.do("see", "finding", "")
	e.do("gone", "bulb", "")
	e.do("press", "Control+Home")
	e.do("click", "bulb", "")
	e.do("see", "action", "Dismiss finding")
	e.do("screenshot", "findings")
	e.do("pickAction", "Fix with agent")
	e.do("see", "panelRow", "Five now.")
	e.awaitFile("limits.txt", "attempts: 5\ndelay: 3600000\n")
	rig.Contains(t, e.lastRequest(), tooFew)
	rig.Lacks(t, e.lastRequest(), tooLong)
	e.do("count", "finding", "", 1)
}

// calledBack leaves the window for good, so it comes last.
func calledBack(t *testing.T, e *editor) {
	raised := e.Write("../raised.txt", "")
	notifier := e.Write("../bin/notify-send", "#!/bin/sh\necho \"$@\" >> '"+raised+"'\n")
	wrapper := e.Write("../bin/agentd", "#!/bin/sh\nDISPLAY=made-up PATH='"+e.Path("../bin")+"':$PATH exec '"+program+"' \"$@\"\n")
	rig.Must(t, os.Chmod(notifier, 0o755))
	rig.Must(t, os.Chmod(wrapper, 0o755))
	e.Configure(askAboutCommands)
	e.reconfigure(object{"agentd.path": wrapper})

	e.begin("Make two files", scripted.Bash("touch watched"), scripted.Bash("touch missed"))
	e.do("click", "panelChoice", "Deny")
	e.do("see", "panelQuestion", "touch missed")
	e.do("goTo", "retry.txt")
	e.do("leaveWindow")
	rig.Await(t, "the notification", func() bool { return strings.Contains(e.Read("../raised.txt"), "touch missed") })
	rig.Lacks(t, e.Read("../raised.txt"), "touch watched")
}
