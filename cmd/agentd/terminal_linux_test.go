package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// A screen is agentd running in a real one.
type screen struct {
	t   *testing.T
	cmd *exec.Cmd
	pty *os.File

	mu     sync.Mutex
	screen strings.Builder
}

func inTerminal(t *testing.T, p *rig.Project, args ...string) *screen {
	term := &screen{t: t, cmd: p.Command(args...)}
	blocking, err := pty.Start(term.cmd)
	rig.Must(t, err)
	defer blocking.Close()
	// Only a descriptor that does not block is really closed while it is being read.
	descriptor, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	rig.Must(t, err)
	rig.Must(t, unix.SetNonblock(descriptor, true))
	term.pty = os.NewFile(uintptr(descriptor), "pty")
	t.Cleanup(func() { _ = term.pty.Close() })
	go func() { _, _ = io.Copy(term, term.pty) }()
	return term
}

func (term *screen) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.Write(p)
}

// await returns the screen once it shows part so many times.
func (term *screen) await(part string, times int) (screen string) {
	term.t.Helper()
	rig.Await(term.t, part, func() bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		screen = term.screen.String()
		return strings.Count(screen, part) >= times
	})
	return screen
}

func (term *screen) press(keys string) {
	_, err := term.pty.WriteString(keys)
	rig.Must(term.t, err)
}

func (term *screen) status() int {
	stuck := time.AfterFunc(rig.Patience, func() { _ = term.cmd.Process.Kill() })
	defer stuck.Stop()
	_ = term.cmd.Wait()
	return term.cmd.ProcessState.ExitCode()
}

func TestQuestionsInATerminal(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	p.Model.Play(Edit("a.txt", "old", "new"), Bash("touch a"), Bash("touch b"), Bash("touch c"))
	term := inTerminal(t, p, "run", "--approval", "ask", "go")
	rig.Contains(t, term.await("Deny >", 1), "\x1b[31m-old\x1b[0m", "\x1b[32m+new")
	for i, keys := range []string{"\n", "y\n", "2\n", "deny\n", "\x03"} {
		term.await("Deny >", i+1)
		term.press(keys)
	}
	rig.Equal(t, term.status(), 130)
	rig.Equal(t, []any{p.Read("a.txt"), p.Has("a"), p.Has("b"), p.Has("c")}, []any{"new\n", true, false, false})
	rig.Equal(t, agentd(p, "permissions").stdout, "1  `touch a`\n")
	rig.Contains(t, agentd(p, "permissions", "--revoke", "1").stdout, "Nothing")
}

func TestWhatWasTypedBeforeAQuestionDoesNotAnswerIt(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Env = append(p.Env, "NO_COLOR=1")
	typed := make(chan struct{})
	p.Model.Play(Bash("touch a").After(func() { <-typed }))
	term := inTerminal(t, p, "run", "go")
	term.press("yes\n")
	term.await("yes\r\n", 1)
	close(typed)
	rig.Lacks(t, term.await("Deny >", 1), "\x1b")
	term.press("no\n")
	rig.Equal(t, []any{term.status(), p.Has("a")}, []any{0, false})
}

func TestAKilledRunLeavesNoProcessAndCanBeResumed(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(`permissions.allow = ["sh work.sh"]`)
	p.Write("work.sh", "exec 3> held; touch started; sleep 600")
	rig.Must(t, exec.Command("mkfifo", p.Path("held")).Run())
	p.Model.Play(Bash("sh work.sh"))
	cmd := p.Command("run", "the task")
	rig.Must(t, cmd.Start())
	held, err := os.Open(p.Path("held"))
	rig.Must(t, err)
	defer held.Close()
	rig.Await(t, "the command", func() bool { return p.Has("started") })
	rig.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	_, err = io.ReadAll(held) // it ends when the last process that holds it does
	rig.Must(t, err)

	rig.Contains(t, agentd(p, "sessions").stdout, "cut short")
	rig.Equal(t, agentd(p, "run", "--resume", "last").status, 0)
	rig.Failed(t, p.Results()[0], "interrupted")
}

func TestEachChoiceInATerminal(t *testing.T) {
	timeout := Call("bash", "command", "sleep 60", "timeout", 0.01)
	recovery, stuck := []Reply{timeout, Bash("sleep 0")}, slices.Repeat([]Reply{Read("a")}, 7)
	for _, c := range []struct {
		script []Reply
		keys   string
		status int
		model  string
	}{
		{recovery, "1", 0, "exit status 0"}, {recovery, "c", 0, "exit status 0"}, {recovery, "skip", 0, `{"skipped":true`}, {recovery, "4", 5, ""},
		{stuck, "1", 0, "1|text"}, {stuck, "r", 0, "rewound"}, {stuck, "3", 0, `{"skipped":true`}, {stuck, "save", 5, ""},
	} {
		p := rig.NewProject(t)
		p.Configure("breaker.failures = 1")
		p.Write("a", "text")
		p.Model.Play(c.script...)
		term := inTerminal(t, p, "run", "go")
		term.await("Save & Exit >", 1)
		term.press(c.keys + "\n")
		rig.Equal(t, term.status(), c.status)
		requests := p.Model.Requests()
		texts := requests[len(requests)-1].Texts("")
		rig.Contains(t, texts[len(texts)-1], c.model)
	}
}

func TestTheCountdownInATerminal(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "120")
		http.Error(w, "Slow down", http.StatusTooManyRequests)
	}})
	term := inTerminal(t, p, "run", "go")
	rig.Contains(t, term.await("trying again in 1:", 1), "in 2:00", "Slow down", "Ctrl+C stops")
	term.press("\x03")
	rig.Equal(t, []int{term.status(), len(p.Model.Requests())}, []int{130, 1})
}

func TestAConversationInADumbTerminal(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Env = append(p.Env, "TERM=dumb")
	steered := make(chan struct{})
	p.Model.Play(Say("Hello."), Say("Spaces it is.").After(func() { <-steered }), Bash("touch a"), Say("Tabs it is."), silence, Say("Bye."))
	term := inTerminal(t, p, "run")
	await := func(requests int) {
		rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == requests })
	}
	term.await("\n> ", 1)
	term.press("first line\n  second line\n")
	term.await("\n> ", 2)
	term.press("indent it\n")
	await(2)
	term.press("with tabs\n")
	rig.Await(t, "the mail", func() bool { return p.Rows("inbox WHERE kind = 'steer'") == 1 })
	close(steered)
	term.await("Deny >", 1)
	term.press("use the editor instead\n")
	term.await("\n> ", 3)
	term.press("hang\n")
	await(5)
	term.press("\x03")
	term.await("\n> ", 4)
	term.press("bye\n")
	term.await("\n> ", 5)
	term.press("/hlep\n")
	term.await("Did you mean /help?", 1)
	term.press("/effort\n")
	rig.Lacks(t, term.await("/effort high", 1), "\x1b")
	term.press("/exit\n")
	rig.Equal(t, []any{term.status(), p.Has("a")}, []any{0, false})
	rig.Equal(t, p.Model.Requests()[5].Texts("user"), []string{"first line\n  second line", "indent it", "with tabs", "use the editor instead", "hang", "bye"})
}

func TestFollowSteerAndStopFromOtherTerminals(t *testing.T) {
	p := newAutoProject(t)
	followed := make(chan struct{})
	p.Model.Play(MakePlan("Build").Saying("Planning."), Mark(1, "in_progress"), Read("a").After(func() { <-followed }), silence)
	run := inTerminal(t, p, "run", "--auto", "go")
	rig.Contains(t, run.await("[ ] 1. Build", 1), "at most 50 turns and $0.50", "--max-cost")
	follower := inTerminal(t, p, "show", "--follow")
	follower.await("Planning.", 1)
	rig.Await(t, "a request", func() bool { return len(p.Model.Requests()) == 3 })
	rig.Equal(t, agentd(p, "steer", "use", "tabs").status, 0)
	close(followed)
	follower.await("use tabs", 1)
	rig.Contains(t, agentd(p, "stop").stdout, "Stopped session")
	rig.Contains(t, follower.await("1 left", 1), "[>] 1. Build", "stopped on turn 1")
	rig.Equal(t, []int{run.status(), follower.status(), agentd(p, "stop").status, agentd(p, "steer", "more").status}, []int{130, 0, 0, 1})
}

func TestOtherFirstWordsCanBeAlwaysAllowed(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure(rig.Asking)
	p.Model.Play(Bash("mkdir -p a"), Bash("mkdir -p b"), Say("Both made."))
	term := inTerminal(t, p, "run", "go")
	term.await("Deny >", 1)
	term.press("2 rm\n")
	term.await("is not the first words", 1)
	term.press("2 mkdir -p\n")
	term.await("Both made.", 1)
	rig.Contains(t, agentd(p, "permissions").stdout, "mkdir -p …")
}

func TestTheEndOfInputAtAnApprovalIsNoRefusal(t *testing.T) {
	for name, leave := range map[string]func(*screen){
		"Ctrl+D":            func(term *screen) { term.press("\x04") },
		"a closed terminal": func(term *screen) { _ = term.pty.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Model.Play(Bash("touch a"))
			term := inTerminal(t, p, "run", "--approval", "ask", "go")
			term.await("Deny >", 1)
			leave(term)
			rig.Equal(t, term.status(), 130)
			rig.Equal(t, agentd(p, "run", "--resume", "last").status, 0)
			rig.Failed(t, p.Results()[0], "interrupted")
		})
	}
}

func TestCallsThatRunSideBySideArePrintedOnceAndInTurn(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "a\n")
	p.Model.Play(Bash("echo slow").And(Read("a.txt")))
	printed := agentd(p, "run", "go").stdout
	rig.Equal(t, strings.Count(printed, "• Run"), 1)
	rig.Contains(t, printed, "exit status 0\n• Read a.txt")
}
