package vscode

import (
	"syscall"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// TestAnswers checks that nothing is answered, denied or started that the user did not mean.
// Each part can run alone.
func TestAnswers(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, false)
	e.Write("notes.txt", "one\ntwo\n")
	e.Configure(askAboutCommands)
	e.enterFolder()
	e.sit([]part{
		{"steering stays steering", steeringStays},
		{"held key", heldKey},
		{"double clicks", doubleClicks},
		{"two quick messages", quickMessages},
		{"offer to resume", offerToResume},
		{"keyboard alone", keyboardAlone},
	})
}

// enterFolder opens the project in a window, and waits for its server.
func (e *editor) enterFolder() {
	e.t.Helper()
	e.configure(object{"agentd.path": program})
	e.do("visit", "http://"+address+"/?folder="+e.Dir)
	e.do("click", "dialog", "Yes, I trust")
	e.do("see", "status", "scripted")
}

func steeringStays(t *testing.T, e *editor) {
	first, release := e.held(scripted.Bash("touch steered").And(scripted.Bash("touch later")))
	e.begin("Make files", first, scripted.Bash("touch guided"), scripted.Say("Left out."))
	e.do("see", "panelActivity", "Thinking")
	e.do("type", "Mind the ")
	release()
	e.do("see", "panelChoice", "Allow")
	e.do("type", "tests")
	e.do("see", "panelIntent", "Enter steers the run")
	e.do("screenshots", "steering")
	e.do("press", "Enter")
	e.do("see", "panelQueue", "Mind the tests")
	e.do("see", "panelIntent", "Enter steers the run")
	e.do("click", "panelChoice", "Allow")
	e.do("see", "panelQuestion", "touch guided")
	rig.Equal(t, e.Has("steered"), true)
	rig.Equal(t, e.Has("later"), false)
	rig.Contains(t, e.lastRequest(), "Mind the tests")

	// A message that is begun after the question answers it, and the user can say otherwise.
	e.do("see", "panelIntent", "Enter answers the question")
	e.do("click", "panelButton", "Steer instead")
	e.do("type", "Not that one")
	e.do("see", "panelIntent", "Enter steers the run")
	e.do("click", "panelChoice", "Give Guidance")
	e.do("see", "panelIntent", "Enter answers the question")
	e.do("screenshots", "guiding")
	e.do("press", "Enter")
	e.do("see", "panelRow", "Left out.")
	rig.Contains(t, e.lastRequest(), "Not that one")
	rig.Equal(t, e.Has("guided"), false)
}

func heldKey(t *testing.T, e *editor) {
	e.begin("Make two", scripted.Bash("touch seen"), scripted.Bash("touch unseen"), scripted.Say("Only one."))
	e.do("see", "panelChoice", "Allow")
	e.do("holdKey", "Control+Shift+1", "panelAnswerable", "touch unseen")
	e.do("gone", "status", "Too soon")
	e.do("press", "Control+Shift+3")
	e.do("see", "panelRow", "Only one.")
	rig.Equal(t, e.Has("seen"), true)
	rig.Failed(t, e.Results()[1], "denied")
}

func doubleClicks(t *testing.T, e *editor) {
	e.begin("Make two", scripted.Bash("touch clicked"), scripted.Bash("touch unclicked"), scripted.Say("One click."))
	e.do("doubleClickAcross", "panelChoice", "Allow", "panelQuestion", "touch unclicked")
	e.do("click", "panelChoice", "Deny")
	e.do("see", "panelRow", "One click.")
	rig.Equal(t, e.Has("clicked"), true)
	rig.Equal(t, e.Has("unclicked"), false)

	// Of these, only a command's question offers a prefix.
	e.Configure(`approval = "ask"`)
	defer e.Configure(askAboutCommands)
	e.Model.Play(scripted.Edit("notes.txt", "one", "ONE"), scripted.Bash("touch by-lens"), scripted.Bash("touch by-toast"), scripted.Bash("touch last"))
	e.do("palette", "View: Show Explorer")
	e.do("goTo", "notes.txt")
	e.ask("go")
	e.do("see", "page", "+ONE")
	e.do("clickAndOutwait", "lens", "Allow", "lens", "Always Allow Prefix")
	e.do("click", "status", "agentd has a question")
	e.do("click", "pick", "Deny")
	e.do("see", "toast", "touch by-toast")
	e.do("palette", "Notifications: Show Notifications")
	e.do("clickAndOutwait", "oldButton", "Allow", "notice", "touch last")
	e.do("palette", "agentd: Stop")
	e.do("gone", "status", "Stop agent")
	e.do("palette", "Notifications: Clear All Notifications")
	rig.Equal(t, e.Has("by-toast"), true)
	rig.Equal(t, e.Has("last"), false)
}

// quickMessages holds the server up, so that both are sent before it has started a session.
func quickMessages(t *testing.T, e *editor) {
	asked := len(e.Model.Requests())
	answer, release := e.held(scripted.Read("notes.txt"))
	e.Model.Play(answer, scripted.Say("Read both."))
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	server := serverOf(t)
	rig.Must(t, syscall.Kill(server, syscall.SIGSTOP))
	e.do("say", "The first half")
	e.do("say", "The second half")
	// The extension lists files without the server, and only after it has taken both messages.
	e.do("type", "@notes")
	e.do("see", "panelMention", "notes.txt")
	e.do("press", "Control+a", "Backspace")
	rig.Must(t, syscall.Kill(server, syscall.SIGCONT))
	e.do("see", "panel", "The second half")
	release()
	e.do("see", "panelRow", "Read both.")
	rig.Contains(t, e.lastRequest(), "The first half", "The second half")
	rig.Equal(t, len(e.Model.Requests()), asked+2)
}

func offerToResume(t *testing.T, e *editor) {
	e.begin("Be cut short", scripted.Bash("touch never"), scripted.Say("Went on once."))
	e.do("see", "panelQuestion", "touch never")
	rig.Must(t, syscall.Kill(serverOf(t), syscall.SIGKILL))
	e.do("see", "toast", "Resume it?")
	e.do("click", "panelButton", "Resume")
	e.do("see", "panelRow", "Went on once.")
	e.do("count", "toast", "Resume it?", 0)

	asked := len(e.Model.Requests())
	e.do("palette", "Notifications: Show Notifications")
	e.do("click", "oldButton", "Resume")
	e.do("see", "oldToast", "nothing was started")
	rig.Equal(t, len(e.Model.Requests()), asked)
	e.do("palette", "Notifications: Clear All Notifications")
}

// activate goes to a control of the panel, and presses Enter on it.
func (e *editor) activate(key, name string) {
	e.t.Helper()
	e.do("tabTo", key, name)
	e.do("press", "Enter")
}

func keyboardAlone(t *testing.T, e *editor) {
	const back, forth = "Shift+Tab", "Tab"
	third, release := e.held(scripted.Write("c.txt", "c\n"))
	slow, _ := e.held(scripted.Say("Never said."))
	e.do("palette", "agentd: Keep All Changes")
	e.Model.Play(scripted.Write("a.txt", "a\n"), scripted.Write("b.txt", "b\n"), scripted.Bash("mkdir k1").And(scripted.Bash("mkdir k2")), third, slow,
		scripted.Say("See `a.txt:1`.\n\n```\ncode\n```"))
	e.do("paletteByKeys", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("typing")
	e.do("type", "By keys\n")

	// The next question never inherits the focus of the last one's button.
	e.do("see", "panelChoice", "Allow")
	e.activate(back, "Deny")
	e.do("see", "panelQuestion", "mkdir k2")
	e.do("typing")
	e.do("see", "panelChoice", "Allow")
	e.do("tabTo", back, "Deny")
	e.do("tabTo", back, "Always Allow")
	e.activate(back, "Allow")
	e.do("gone", "panelQuestion", "")
	e.do("typing")

	// The list of changes is drawn anew under the focus.
	e.activate(back, "2 files")
	e.do("tabTo", forth, "Revert the changes in b.txt")
	release()
	e.do("see", "panelChanges", "3 files")
	e.do("focusOn", "Revert the changes in b.txt")
	e.do("screenshot", "focus")
	e.do("press", "Enter")
	e.do("see", "panelChanges", "2 files")
	e.do("typing")
	e.activate(back, "Keep the changes in c.txt")
	e.do("see", "panelChanges", "1 file")
	e.do("typing")

	e.activate(forth, "Stop")
	e.do("see", "panelEnding", "Stopped")
	e.do("typing")
	e.activate(back, "Resume")
	e.do("see", "panelEnding", "Completed")
	e.do("typing")
	e.do("see", "panelLink", "a.txt:1")
	e.do("tabTo", back, "Copy")
	e.activate(back, "a.txt:1")
	e.do("focused", "a.txt")
	e.do("paletteByKeys", "agentd: Keep Change")
	e.do("gone", "panelChanges", "")
	for name, want := range map[string]bool{"a.txt": true, "b.txt": false, "c.txt": true, "k1": false, "k2": true} {
		if e.Has(name) != want {
			t.Errorf("%s exists: %t", name, !want)
		}
	}

	// A list gives the keyboard back to the button that opened it.
	e.do("paletteByKeys", "agentd: Open the Conversation")
	e.do("typing")
	e.do("tabTo", forth, "Autonomous")
	e.activate(forth, "Approval")
	e.do("see", "pick", "changes nothing")
	e.do("press", "Escape")
	e.do("focusOn", "Approval")
	e.do("tabTo", back, "scripted")
	e.do("paletteByKeys", "agentd: New Session")
	e.do("see", "panelButton", "By keys")
	e.do("typing")
	e.activate(back, "By keys")
	e.do("see", "panelLink", "a.txt:1")
	e.do("typing")
}
