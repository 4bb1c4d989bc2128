package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

var kills = flag.Int("kills", 20, "how often TestKillsAtAnyMoment kills a run")

func newAutoProject(t testing.TB, settings ...string) *rig.Project {
	p := rig.NewProject(t)
	p.Configure(append(settings, fmt.Sprint("sandbox.enabled = ", workspace.Enforced().Writes))...)
	return p
}

// A stubborn model goes by the history alone, as a real one must: it takes the step after
// the last that has a result, and repeats one that was interrupted, unless it is a command.
type stubborn struct {
	t     *testing.T
	steps []Reply

	mu      sync.Mutex
	history []string // of the last request
	asked   func()
}

func (m *stubborn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Request
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return // it was killed in mid-request
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	history := request.Texts("")
	if !request.WellFormed() || len(history) < len(m.history) || strings.Join(history[:len(m.history)], "|") != strings.Join(m.history, "|") {
		m.t.Errorf("a request is malformed, or has lost some of the one before:\n%q\n%q", m.history, history)
	}
	m.history = history
	next := 0
	for _, result := range request.Texts("tool") {
		if !strings.HasPrefix(result, "error: interrupted") || m.steps[next].Calls[0].Name == "bash" {
			next++
		}
	}
	append(m.steps[next:], Say("done"))[0].Stream(w, len(history), 100)
	m.asked()
}

func TestKillsAtAnyMoment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for left := *kills; left > 0 && !t.Failed(); {
		left -= killUntilDone(t, random)
	}
}

// killUntilDone takes one session to its end, and returns how often it killed it on the way.
func killUntilDone(t *testing.T, random *rand.Rand) (killed int) {
	const tasks = 4
	model := &stubborn{t: t, steps: []Reply{MakePlan("a: test -f 1", "b: test -f 2", "c", "d")}}
	for i := 1; i <= tasks; i++ {
		model.steps = append(model.steps, Mark(i, "in_progress"), Write(fmt.Sprint(i), "new\n"), Write("old.txt", fmt.Sprintln(i)), Bash(fmt.Sprint("echo ", i, " >> ran")), Mark(i, "done"))
	}
	p := rig.NewProject(t)
	p.URL = serve(t, model.ServeHTTP)
	p.Configure("guard.enabled = false", fmt.Sprint("sandbox.enabled = ", workspace.Enforced().Writes))
	p.Write("old.txt", "mine\n")

	for status := -1; status != 0; {
		args := []string{"run", "--auto", "the task"}
		if !strings.Contains(agentd(p, "sessions", "--json").stdout, "[]") {
			args = []string{"run", "--resume", "last"}
		}
		// The kill comes a random time after the start, or after one of the next replies.
		var output strings.Builder
		cmd, replies, delay := p.Command(args...), random.IntN(5), time.Duration(random.ExpFloat64()*2e6)
		cmd.Stderr = &output
		kill := func(after time.Duration) { time.AfterFunc(after, func() { _ = cmd.Process.Kill() }) }
		model.mu.Lock()
		model.asked = func() {
			if replies--; replies == 0 {
				kill(delay)
			}
		}
		rig.Must(t, cmd.Start())
		if replies == 0 {
			kill(8 * delay)
		}
		model.mu.Unlock()
		_ = cmd.Wait()
		if status = cmd.ProcessState.ExitCode(); status > 0 {
			t.Fatalf("exit status %d: %s", status, &output)
		} else if status < 0 {
			killed++
		}
	}
	rig.Contains(t, agentd(p, "show").stdout, "4 done, of which 2 verified")
	ran, _ := os.ReadFile(p.Path("ran"))
	for i := 1; i <= tasks; i++ {
		rig.Equal(t, strings.Count(string(ran), fmt.Sprint(i)) <= 1, true)
	}
	undone := agentd(p, "undo").stdout
	if p.Read("old.txt") != "mine\n" || p.Has("1") || p.Has("4") || p.Has("ran") && workspace.Enforced().Traced {
		t.Errorf("undo has left something:\n%s\n%s", undone, agentd(p, "show").stdout)
	}
	return killed
}

func TestWhatAKilledCommandChangedCanBeUndone(t *testing.T) {
	rig.Require(t, workspace.Enforced().Traced, "a command's writes cannot be watched here")
	p := newAutoProject(t)
	p.Write("a", "mine\n")
	p.Write("b", "mine\n")
	p.Model.Play(Bash("rm a; echo its > b; touch c; sleep 600"))
	cmd := p.Command("run", "--auto", "go")
	rig.Must(t, cmd.Start())
	rig.Await(t, "the command", func() bool { return p.Has("c") })
	rig.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	p.Write("b", "typed since\n")
	rig.Must(t, os.Chtimes(p.Path("b"), time.Time{}, time.Now().Add(time.Minute)))

	rig.Contains(t, agentd(p, "undo").stdout, "restored a", "not covered: b", "removed c")
	rig.Equal(t, []string{p.Read("a"), p.Read("b")}, []string{"mine\n", "typed since\n"})
}

func TestUnderNohupARunOutlivesAHangup(t *testing.T) {
	p := newAutoProject(t)
	cmd := p.Command("run", "--auto", "go")
	cmd.Path, cmd.Args = rig.Need(t, "nohup"), append([]string{"nohup"}, cmd.Args...)
	started := make(chan struct{})
	p.Model.Play(MakePlan("One: true").After(func() {
		<-started
		rig.Must(t, cmd.Process.Signal(syscall.SIGHUP))
	}), Mark(1, "done"))
	rig.Must(t, cmd.Start())
	close(started)
	rig.Must(t, cmd.Wait())
}

func TestAFullDiskEndsTheRunAndLosesNothing(t *testing.T) {
	p := rig.NewProject(t)
	var script []Reply
	for i := range 50 {
		script = append(script, Read(p.Write(fmt.Sprint(i), strings.Repeat(fmt.Sprintln("line of", i), 2000))))
	}
	p.Model.Play(script...)
	limited := exec.Command("sh", "-c", `trap "" XFSZ; ulimit -f 1000; exec "$0" run --quiet "the task"`, rig.Program())
	limited.Dir, limited.Env = p.Dir, p.Env
	output, _ := limited.CombinedOutput()
	rig.Equal(t, limited.ProcessState.ExitCode(), 1)
	rig.Contains(t, string(output), "cannot write to the session store", "If the disk is full, make room")

	before := len(p.Results())
	p.Model.Play()
	rig.Equal(t, agentd(p, "run", "--resume", "last").status, 0)
	rig.Equal(t, before > 0 && len(p.Results()) >= before, true)
}

func TestADamagedStoreIsNamedAndLeftAlone(t *testing.T) {
	p := rig.NewProject(t)
	agentd(p, "run", "the task")
	const page = 4096
	whole := p.Read("../state/agentd.db")
	damaged := whole[:page] + strings.Repeat("\xff", len(whole)-page)
	p.Write("../state/agentd.db", damaged)
	for _, args := range [][]string{{"run", "more"}, {"run", "--resume", "last"}, {"sessions"}, {"undo"}} {
		got := agentd(p, args...)
		rig.Equal(t, got.status, 1)
		rig.Contains(t, got.stderr, "agentd.db", "It is damaged")
	}
	rig.Equal(t, p.Read("../state/agentd.db") == damaged, true)
}

func TestAnAutonomousRunCannotTouchAgentdItself(t *testing.T) {
	rig.Require(t, workspace.Enforced().Namespaces, "the test's folders are temporary ones, in which only namespaces can hide anything")
	p := newAutoProject(t, "# a private remark")
	before, err := os.Stat(rig.Program())
	rig.Must(t, err)
	var script []Reply
	for _, path := range []string{p.Config, p.State + "/agentd.db", rig.Program()} {
		script = append(script, Read(path), Write(path, "x"), Bash("head -c 999 "+path),
			Write("script.sh", fmt.Sprintf("head -c 999 %[1]s; echo x >> %[1]s; mv %[1]s %[1]s.moved; rm -f %[1]s", path)), Bash("sh script.sh"))
	}
	p.Model.Play(script...)
	rig.Equal(t, agentd(p, "run", "--auto", "go").status, 4)
	rig.Lacks(t, strings.Join(p.Results(), "\n"), "private remark", "SQLite format", "ELF")
	after, err := os.Stat(rig.Program())
	rig.Must(t, err)
	rig.Equal(t, after.Size(), before.Size())
	rig.Contains(t, p.Read("../settings/config.toml"), "private remark")
	rig.Contains(t, agentd(p, "sessions").stdout, "stopped without a plan")
}

func TestWhatACommandChangedBeforeTheServerWasKilledIsUnderReview(t *testing.T) {
	rig.Require(t, workspace.Enforced().Traced, "a command's writes cannot be watched here")
	p := rig.NewProject(t)
	p.Write("a", "1\n2\n3\n")
	p.Model.Play(Edit("a", "1", "one"), Bash("sed -i s/3/three/ a; echo new > b; sleep 600"))
	started := make(chan *os.Process, 1)
	serve := func(conn io.ReadWriter) error {
		server := p.Command("lsp")
		server.Stdout = conn
		return rig.Converse(server, conn, func() { started <- server.Process })
	}
	first := p.NewEditor(serve, rig.EditorOptions{})
	first.Execute("agentd.ask", "go")
	rig.Await(t, "the command", func() bool { return p.Has("b") && p.Read("b") != "" })
	rig.Must(t, (<-started).Kill())
	first.Crash()

	p.NewEditor(serve, rig.EditorOptions{}).Execute("agentd.revert")
	rig.Await(t, "the reverts", func() bool { return p.Read("a") == "1\n2\n3\n" && !p.Has("b") })
}
