package terminal

// These tests are of runs in a copy of the workspace, and of several at once.

import (
	"net/http"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

// awaitRequests is for runs that share one script: each must have taken its reply before the next asks.
func awaitRequests(t *testing.T, p *rig.Project, count int) {
	t.Helper()
	rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == count })
}

func TestARunGoesOnInTheBackgroundAndIsAnsweredOnReturn(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	left, leftAgain := make(chan struct{}), make(chan struct{})
	p.Model.Play(Bash("touch a").After(func() { <-left }), Say("Nine."), Say("Touched.").After(func() { <-leftAgain }))
	screen := tmux.Start(t, p, 80, 40, "-u", "TMUX", "TERM_PROGRAM=iTerm.app", "agentd")
	screen.See(idle)
	screen.Record(p.Write("../recorded", ""))
	screen.Type("first task\r")
	awaitRequests(t, p, 1)
	say(screen, "/new", "New conversation", "1 other run going")
	say(screen, "add", "Nine.")

	screen.Type(focusOut)
	screen.Paste("/runs ") // unlike a key, it does not show that the user is there
	screen.See("> /runs")
	close(left)
	screen.See("“first task” waits for your answer")
	rig.Await(t, "a notification", func() bool { return strings.Contains(p.Read("../recorded"), "first task: Run") })
	screen.Press("Enter")
	screen.See("Waiting for your answer: Run `touch a`")
	screen.Press("Enter")
	screen.See("? Run `touch a`", ready)
	screen.Gone("other run")
	screen.Type("yes\r")
	awaitRequests(t, p, 3)
	rig.Equal(t, p.Has("a"), true)

	say(screen, "/new", "1 other run going")
	close(leftAgain)
	screen.See("“first task” has ended")
	_, command, _ := strings.Cut(screen.Text(), "has ended · ")
	rig.Lacks(t, screen.Scrollback(), "Touched.")
	say(screen, strings.TrimSpace(command), "Touched.")
	screen.Gone("has ended")
}

func TestLeavingWithAnotherRunGoingTakesASecondPress(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(silence, Say("Nine."))
	screen := converse(t, p)
	screen.Type("slow task\r")
	awaitRequests(t, p, 1)
	say(screen, "/isolate add", "Nine.", "1 other run going", "In a copy")
	screen.Press("C-d")
	screen.Type("still here")
	screen.See("> still here")
	screen.Press("C-u", "C-d", "C-d")
	screen.See("To go on with “slow task”: agentd --resume", "ended with 0")
	listed, err := p.Command("sessions").Output()
	rig.Must(t, err)
	rig.Contains(t, string(listed), "stopped")
}

func TestAnIsolatedConversationAppliesItsCopy(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	p.Model.Play(Edit("a.txt", "old", "new"), Say("Edited."))
	screen := converse(t, p, "--isolated")
	screen.See("isolated · scripted")
	say(screen, "edit it", "Edited.", "In a copy, not applied · /apply /diff /discard")
	rig.Equal(t, p.Read("a.txt"), "old\n")
	say(screen, "/apply", "Applied \"edit it\"", "In a copy, applied · /discard")
	rig.Equal(t, p.Read("a.txt"), "new\n")
	once(t, screen.Scrollback(), "Edited.")
}

// refusal ends a run at once.
var refusal = Reply{Raw: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "No such model", http.StatusNotFound) }}

// attempt is the script of an autonomous run that gives an answer.
func attempt(answer string) []Reply {
	return []Reply{MakePlan("Answer"), Write("answer.txt", answer+"\n"), Mark(1, "done"), Say("It is " + answer + ".")}
}

func TestAttemptsTurnToTheWinner(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Say("Hello."))
	screen := converse(t, p)
	say(screen, "hello", "Hello.")
	screen.Type("/attempts 2 --in-turn answer\r")
	screen.See("auto.check", "> /attempts 2 --in-turn answer")
	rig.Lacks(t, screen.Text(), "── ")

	p.Configure(`auto.check = "grep -qx 42 answer.txt"`)
	p.Model.Play(append([]Reply{refusal}, attempt("42")...)...)
	screen.Press("Enter")
	screen.See("Completed in 4 steps", "In a copy, not applied", idle)
	screen.Gone("other run")
	say(screen, "/apply", "In a copy, applied")
	rig.Equal(t, p.Read("answer.txt"), "42\n")
}

func TestEscStopsAllAttempts(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`auto.check = "false"`)
	p.Model.Play(silence, silence)
	screen := converse(t, p)
	screen.Type("/attempts 2 answer\r")
	screen.See("1 other run going")
	screen.Press("Escape")
	screen.See(idle)
	screen.Gone("other run")
}

func TestAConflictAtATerminalOffersTheAgent(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	p.Model.Play(Edit("a.txt", "old", "the agent's\x1b[2J"), Say("Edited."), Bash("echo both > a.txt"), Say("Settled."))
	rig.Must(t, p.Command("run", "--isolated", "edit it").Run())
	start(t, p, 120, 30, "diff").See(`+the agent's\x1b[2J`, "ended with 0")
	screen := start(t, p, 120, 30, "discard")
	screen.See("Discard it? [y/N]")
	screen.Press("Enter")
	screen.See("the copy was kept", "ended with 1")

	p.Write("a.txt", "mine\n")
	screen = start(t, p, 120, 30, "apply")
	screen.See("a.txt", "Resolve with agent? [y/N]")
	screen.Type("y\r")
	screen.See("Settled.", "Next: agentd apply", "ended with 1")
	rig.Equal(t, p.Read("a.txt"), "mine\n")
	rig.Must(t, p.Command("apply").Run())
	rig.Equal(t, p.Read("a.txt"), "both\n")
}

func TestPlainLinesIsolateAndApply(t *testing.T) {
	p := rig.NewProject(t)
	refused := make(chan struct{})
	p.Model.Play(Write("a", "new\n").After(func() { <-refused }), Say("Written."))
	screen := tmux.Start(t, p, 140, 60, "TERM=dumb", "agentd")
	screen.See("/help lists")
	screen.Type("/attempts 2 write a\r")
	screen.See("auto.check")
	screen.Type("/isolate write a\r")
	awaitRequests(t, p, 1)
	screen.Type("/isolate write b\r")
	screen.See("one run at a time")
	close(refused)
	screen.See("In a copy, not applied. Next: /apply")
	screen.Type("/apply\r")
	screen.See("Applied \"write a\"")
	rig.Equal(t, p.Read("a"), "new\n")
	rig.Lacks(t, string(p.LastRequest().Body), "write b")
}
