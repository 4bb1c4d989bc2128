package nvim

import (
	"fmt"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

// wordy returns an answer that is taller than the panel, in lines that wrap.
func wordy(name string) string {
	var answer strings.Builder
	for line := range 12 {
		fmt.Fprintf(&answer, "%s-%02d %s\n\n", name, line, strings.Repeat("and `so` on ", 3+5*line%23))
	}
	return answer.String() + "End of " + name + "."
}

// onScreen starts Neovim on a real screen, with the cursor in the panel's box.
func (e *editor) onScreen(file string) tour {
	e.t.Helper()
	screen := tmux.Start(e.t, e.Project, 120, 30, append(e.command(), file)...)
	screen.See("three")
	screen.Type(":Agentd chat\r")
	screen.See("Ask the agent…", "INSERT")
	return tour{editor: e, screen: screen}
}

func (t tour) send(message string) {
	t.normal(":call win_gotoid(bufwinid('agentd://input'))\ri" + message)
	t.screen.Press("C-s")
}

func TestThePanelFollows(t *testing.T) {
	e := newEditor(t)
	user := e.onScreen(e.Write("notes", notes))
	screen := user.screen
	revert := func() {
		user.normal(":Agentd revert all\r")
		screen.Gone("1 change to review")
		screen.See("Completed in 2 steps")
	}
	undo := func() {
		user.normal(":Agentd undo\r")
		screen.Gone("1 change to review")
		screen.See("↶ ")
	}
	for round, disturb := range []func(){
		revert,
		undo,
		func() { screen.Resize(80, 24); revert() },
		func() { screen.Resize(140, 24); undo() },
		func() { user.normal("i\r\r\r\r\r"); user.normal("u"); revert() }, // the box grows and shrinks
		func() { user.normal(":set splitkeep=topline\r:botright 6new\r:wincmd t\r"); revert() },
	} {
		name := fmt.Sprint("round", round)
		e.Model.Play(scripted.Edit("notes", "two", name), scripted.Say(wordy(name)))
		user.send("go on")
		screen.See("1 change to review")
		disturb()

		// This run is not sent from the box, which would scroll to the end by itself.
		e.Model.Play(scripted.Say(wordy("more-" + name)))
		user.normal(":Agentd reply more\r")
		screen.See("End of more-"+name+".", "Completed in 1 step")
	}

	// Scrolling up ends it, but only in that session.
	user.normal(":call win_execute(bufwinid('agentd://conversation'), 'normal! gg')\r")
	screen.See("Edit notes")
	e.Model.Play(scripted.Say(wordy("unread")), scripted.Say(wordy("another")))
	user.normal(":autocmd User AgentdFinished call writefile([], '../finished')\r:Agentd reply more\r")
	e.signal("finished")()
	screen.Gone("<C-c> stop")
	screen.See("Edit notes", "+round0")
	user.normal(":Agentd ask something else\r")
	screen.See("End of another.", "Completed in 1 step")
}

func TestAQuestionIsPinned(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(
		scripted.Read("notes").Saying(wordy("first")),
		scripted.Bash("touch made").Saying(wordy("second")).After(e.signal("scrolled")),
		scripted.Bash("touch long\n"+strings.Repeat("true\n", 60)+"true the end"),
		scripted.Say("All done."),
	)
	user := e.onScreen(e.Write("notes", notes))
	screen := user.screen
	user.send("go")
	screen.See("End of first.", "step 2")
	user.normal("\x17kgg\x17j")
	screen.See("first-00")
	e.Write("../scrolled", "")
	screen.See("first-00", "Run `touch made`", "g1 Allow")
	user.normal("g1")
	screen.See("first-00", "this command of 62 lines", "touch long", "g1 Allow")

	// At the end, it is the start of a long question that is out of sight.
	user.normal("\x17kG")
	screen.See("true the end", "this command of 62 lines", "g3 Deny")
	user.normal("g3")
	screen.See("All done.", "Completed")
	screen.Gone("g1 Allow")
	rig.Equal(t, []bool{e.Has("made"), e.Has("long")}, []bool{true, false})
}

func TestAKeyAnswersOnlyWhatWasSeen(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch first"), scripted.Bash("touch second"), scripted.Bash("touch third"))
	e.play(e.Write("notes", notes))
	rig.Equal(t, []bool{e.Has("first"), e.Has("second"), e.Has("third")}, []bool{true, false, false})
}

func TestADraftStaysSteering(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch made").After(e.signal("typing")))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Has("made"), true)
	rig.Contains(t, e.request(1), "and keep it short")
}

func TestQuickMessagesShareASession(t *testing.T) {
	for _, server := range []string{"starting", "ready"} {
		t.Run(server, func(t *testing.T) {
			e := newEditor(t)
			e.Env = append(e.Env, "SERVER="+server)
			e.Model.Play(scripted.Read("notes").After(e.signal("sent")))
			e.Write("notes", notes)
			e.play()
			rig.Equal(t, len(e.Model.Requests()), 2)
			rig.Contains(t, e.request(1), "the first", "the second", "the third")
		})
	}
}

func TestAMessageOutlivesItsServer(t *testing.T) {
	e := newEditor(t)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(0), "the first\nthe second")
}

func TestTheOfferToResumeGoes(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch made"), scripted.Say("resumed"))
	e.play(e.Write("notes", notes))
}

func TestQuestionsInTwoFolders(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Write("../other/.agentd.toml", "")
	e.Write("../other/more", notes)
	e.Model.Play(scripted.Bash("touch first"), scripted.Bash("touch second"), scripted.Say("Second done."), scripted.Say("First done."))
	e.play(e.Write("notes", notes))
	rig.Equal(t, []bool{e.Has("first"), e.Has("../other/second")}, []bool{false, true})
}

func TestTwoEditorsOnOneDaemon(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.useDaemon()
	e.Model.Play(scripted.Bash("touch first"), scripted.Bash("touch second"), scripted.Bash("touch third"), scripted.Bash("touch fourth"))
	awaitFirst := e.start(e.Write("notes", notes))
	e.signal("asked")()
	e.Env = append(e.Env, "SECOND=1")
	awaitSecond := e.start("notes")
	awaitFirst()
	awaitSecond()
	rig.Contains(t, e.request(1), "mind the gap")
	rig.Equal(t, []bool{e.Has("first"), e.Has("second"), e.Has("third")}, []bool{true, false, true})
}

func TestARetypedDraftStaysSteering(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch made").After(e.signal("typing")))
	user := e.onScreen(e.Write("notes", notes))
	screen := user.screen
	screen.Type("go")
	screen.Press("C-s")
	screen.See("Steer the run…")
	screen.Type("Qz")
	screen.See("Qz")
	e.Write("../typing", "")
	screen.See("g1 Allow")
	screen.Press("BSpace", "BSpace")
	screen.See("Steer the run…")
	screen.Type("mind the tests")
	screen.Press("C-s")
	screen.See("» mind the tests (queued)")
	user.normal("g1")
	screen.See("Completed")
	rig.Equal(t, e.Has("made"), true)
	rig.Contains(t, e.request(1), "mind the tests")
}

func TestAStaleOfferStartsNothing(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch made"), scripted.Say("resumed"))
	e.play(e.Write("notes", notes))
	rig.Equal(t, len(e.Model.Requests()), 2)
}

func TestNotifiedWhileAway(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	desktop := e.Desktop()
	e.Model.Play(scripted.Bash("touch early"), scripted.Bash("touch watched"), scripted.Bash("touch late"))
	e.play(e.Write("notes", notes))
	desktop.Await("touch early")
	rig.Lacks(t, strings.Join(desktop.Await("touch late"), "\n"), "touch watched")
}
