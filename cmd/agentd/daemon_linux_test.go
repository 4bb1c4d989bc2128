package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentd/daemon"
	. "agentd/internal/scripted"
	"agentd/internal/text"
	"agentd/test/rig"
	"agentd/workspace"
)

const showMessage, popUp = "window/showMessage", "window/showMessageRequest"

// sharing returns a project whose daemon, if one is started, ends with the test.
func sharing(t *testing.T) *rig.Project {
	p := rig.NewProject(t)
	t.Cleanup(func() { _ = daemon.Stop(context.Background(), p.Env) })
	return p
}

// attached starts an editor on `agentd lsp --daemon`, with more in its environment.
func attached(p *rig.Project, options rig.EditorOptions, env ...string) *rig.Editor {
	return p.NewEditor(func(conn io.ReadWriter) error {
		cmd := p.Command("lsp", "--daemon")
		cmd.Env, cmd.Stdout = slices.Concat(p.Env, env), conn
		return rig.Converse(cmd, conn, func() {})
	}, options)
}

// daemons returns the processes that serve in the project's state folder.
func daemons(p *rig.Project) (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, p.State) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func theDaemon(t *testing.T, p *rig.Project) int {
	var pids []int
	rig.Await(t, "exactly one daemon", func() bool {
		pids = daemons(p)
		return len(pids) == 1
	})
	return pids[0]
}

// held has a reply wait. reach returns once the model has been asked for it.
func held(t *testing.T, reply Reply) (waiting Reply, reach, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return reply.After(func() {
		close(reached)
		<-released
	}), func() { <-reached }, release
}

func awaitCompleted(t *testing.T, p *rig.Project) {
	rig.Await(t, "a completed session", func() bool {
		return strings.Contains(agentd(p, "sessions", "--json").stdout, `"completed"`)
	})
}

func TestAQuestionWaitsForTheNextEditor(t *testing.T) {
	for _, leave := range []func(*rig.Editor){(*rig.Editor).Quit, (*rig.Editor).Crash} {
		p := sharing(t)
		p.Configure(rig.Asking)
		p.Write("a.txt", "old\n")
		p.Model.Play(Bash("touch made"), Edit("a.txt", "old", "new"))
		first := attached(p, rig.EditorOptions{})
		session := first.Execute("agentd.ask", "go").Session
		first.AwaitMessage(popUp, "touch made")
		leave(first)

		elsewhere := attached(p, rig.EditorOptions{Folders: []string{t.TempDir()}, Answer: "Deny"})
		rig.Equal(t, elsewhere.Execute("agentd.status").State, "idle")

		next := attached(p, rig.EditorOptions{Plugin: true})
		b := next.Open("a.txt")
		rig.Equal(t, next.Execute("agentd.status"), rig.Status{Session: session, State: "waiting"})
		next.AwaitMessage(popUp, "touch made")
		next.AwaitMessage("textDocument/publishDiagnostics", "touch made")
		next.AwaitMessage("$/progress", "step 1: waiting for your answer")
		rig.Contains(t, next.Received("agentd/event")[0], `"type":"start"`, `"attached":true`)
		next.Pick(next.Actions(b, rig.Range{})["Allow"])
		rig.Equal(t, next.AwaitState(session, "ended").Stop, "completed")
		rig.Equal(t, []any{p.Has("made"), b.Text(), p.Read("a.txt")}, []any{true, "new\n", "old\n"})
		rig.Equal(t, elsewhere.Received(popUp), nil)
	}
}

func TestARunPassesToAnotherEditorThatIsOpen(t *testing.T) {
	p := sharing(t)
	p.Configure(rig.Asking)
	first, second := attached(p, rig.EditorOptions{}), attached(p, rig.EditorOptions{Answer: "Allow"})
	p.Model.Play(Bash("touch made"))
	session := first.Execute("agentd.ask", "go").Session
	first.AwaitMessage(popUp, "touch made")
	rig.Equal(t, second.Execute("agentd.status").State, "running")
	rig.Equal(t, second.Received(popUp), nil)
	first.Quit()
	rig.Equal(t, second.AwaitState(session, "ended").Stop, "completed")
	rig.Equal(t, p.Has("made"), true)
}

func TestWithoutAnEditorTheAgentsEditsGoToDiskAndTheUsersTypingDoesNot(t *testing.T) {
	p := sharing(t)
	e := attached(p, rig.EditorOptions{})
	buffers := map[string]*rig.Buffer{}
	for _, name := range []string{"kept", "closed", "tangled", "undone"} {
		p.Write(name, "one\ntwo\nthree\n")
		buffers[name] = e.Open(name)
	}
	buffers["kept"].Type("three", "typed")
	buffers["tangled"].Type("one", "one typed")
	later, reach, release := held(t, Edit("kept", "two", "later"))
	p.Model.Play(Edit("kept", "one", "1").And(Edit("tangled", "one", "1"), Edit("undone", "one", "1"), Edit("closed", "one", "1")), later, Say("All done."))
	e.Execute("agentd.ask", "go")
	reach()
	buffers["undone"].Type("1\ntwo", "one\ntwo")
	buffers["undone"].Type("three", "typed")
	e.Close(buffers["closed"])
	e.Quit()
	release()
	awaitCompleted(t, p)
	rig.Equal(t, []string{p.Read("kept"), p.Read("closed"), p.Read("tangled"), p.Read("undone")},
		[]string{"1\nlater\nthree\n", "1\ntwo\nthree\n", "one\ntwo\nthree\n", "one\ntwo\nthree\n"})
	rig.Contains(t, strings.Join(p.Model.Requests()[2].Texts("user"), ""), "tangled, so the edits made to it there are gone")

	rig.Await(t, "the notes", func() bool {
		notes, _ := filepath.Glob(filepath.Join(p.State, "notes", "*", "*"))
		return len(notes) == 4
	})
	rig.Equal(t, agentd(p, "serve", "--stop").stdout, "The daemon has stopped.\n")
	next := attached(p, rig.EditorOptions{})
	next.AwaitMessage(showMessage, "kept. They were written to disk")
	rig.Contains(t, pageIn(t, next.AwaitMessage(showMessage, "tangled. They are not on disk")), "-one typed\n+1 typed\n")
	rig.Equal(t, pageIn(t, next.AwaitMessage(showMessage, "A run ended while the editor was closed: completed")), "All done.\n\n---\n\n4 files changed, no check seen to pass since.\n")
	rig.Equal(t, len(next.Received(showMessage)), 4)
}

// pageIn reads the file whose path ends a message.
func pageIn(t *testing.T, params string) string {
	data, err := os.ReadFile(strings.TrimRight(params[strings.LastIndex(params, " ")+1:], `"}`))
	rig.Must(t, err)
	return string(data)
}

func TestQuittingAfterARunWritesNothing(t *testing.T) {
	p := sharing(t)
	p.Write("a.txt", "old\n")
	p.Write("saved.txt", "old\n")
	e := attached(p, rig.EditorOptions{})
	e.Open("a.txt")
	saved := e.Open("saved.txt")
	e.Complete(Edit("a.txt", "old", "new"), Edit("saved.txt", "old", "new"))
	e.Save(saved)
	saved.Type("new", "typed")
	e.Quit()
	rig.Equal(t, []string{p.Read("a.txt"), p.Read("saved.txt")}, []string{"old\n", "new\n"})
	next := attached(p, rig.EditorOptions{})
	rig.Contains(t, pageIn(t, next.AwaitMessage(showMessage, "a.txt. They are not on disk")), "-old\n+new\n")
	next.Execute("agentd.status", rig.Object{"session": "last"})
	rig.Equal(t, len(next.Received(showMessage)), 1)
}

func TestAnEditInFlightIsMadeOnce(t *testing.T) {
	for _, applied := range []bool{false, true} {
		p := sharing(t)
		p.Write("a.txt", "x\n")
		arrived, left := make(chan struct{}), make(chan struct{})
		e := attached(p, rig.EditorOptions{OnEdit: func() {
			close(arrived)
			<-left
		}})
		b := e.Open("a.txt")
		p.Model.Play(Edit("a.txt", "x", "x more"))
		e.Execute("agentd.ask", "go")
		if <-arrived; applied {
			b.Type("x", "x more")
		}
		e.Crash()
		close(left)
		awaitCompleted(t, p)
		rig.Worked(t, p.Results()...)
		rig.Equal(t, p.Read("a.txt"), "x more\n")
	}
}

func TestEachEditorHasItsOwnSettingsAndKeys(t *testing.T) {
	p := sharing(t)
	log := filepath.Join(p.Root, "log")
	rig.Must(t, os.WriteFile(p.Path("own.toml"), fmt.Appendf(nil, "model.name = \"second\"\nmodel.base_url = %q\n", p.URL), 0o600))
	first := attached(p, rig.EditorOptions{Answer: "Allow"}, "AGENTD_API_KEY=key-of-the-first", "WHO=first", "AGENTD_LOG="+log)
	second := attached(p, rig.EditorOptions{Settings: rig.Object{"permissions.allow": []string{"env"}}, Answer: "Allow"},
		"AGENTD_API_KEY=key-of-the-second", "WHO=second", "AGENTD_CONFIG=own.toml")
	for who, e := range map[string]*rig.Editor{"first": first, "second": second} {
		printed := e.Complete(Bash("env"))[0]
		rig.Contains(t, printed, "WHO="+who)
		rig.Lacks(t, printed, "key-of-the")
		request := p.Model.Requests()[len(p.Model.Requests())-1]
		rig.Equal(t, request.Header.Get("Authorization"), "Bearer key-of-the-"+who)
		rig.Equal(t, strings.Contains(string(request.Body), `"model":"second"`), who == "second")
	}
	for _, path := range []string{fmt.Sprintf("/proc/%d/environ", theDaemon(t, p)), log} {
		data, err := os.ReadFile(path)
		rig.Must(t, err)
		rig.Lacks(t, string(data), "key-of-the", "WHO=")
	}

	proxied := attached(p, rig.EditorOptions{}, "NO_PROXY=127.0.0.1")
	proxied.AwaitMessage(showMessage, "Runs will stop when this editor closes: the daemon has another NO_PROXY")
	proxied.Complete()
}

func TestRacingEditorsShareOneDaemonOnAPrivateSocket(t *testing.T) {
	p := sharing(t)
	p.State = filepath.Join(p.Root, strings.Repeat("long", 40))
	p.Env = append(p.Env, "AGENTD_STATE_DIR="+p.State)
	editors := make([]*rig.Editor, 4)
	var starting sync.WaitGroup
	for i := range editors {
		starting.Go(func() { editors[i] = attached(p, rig.EditorOptions{}) })
	}
	starting.Wait()
	theDaemon(t, p)
	for _, e := range editors {
		e.Execute("agentd.status", rig.Object{"session": "last"})
		rig.Equal(t, e.Received(showMessage), nil)
	}
	for name, mode := range map[string]os.FileMode{"daemon": os.ModeDir | 0o700, "daemon/socket": os.ModeSocket | 0o600} {
		info, err := os.Stat(filepath.Join(p.State, name))
		rig.Must(t, err)
		rig.Equal(t, info.Mode(), mode)
	}
	rig.Contains(t, agentd(p, "serve").stderr, "a daemon is running already")

	token := filepath.Join(p.State, "daemon", "token")
	right, err := os.ReadFile(token)
	rig.Must(t, errors.Join(err, os.WriteFile(token, []byte("wrong"), 0o600)))
	rig.Contains(t, agentd(p, "serve", "--stop").stderr, "does not know the token")
	rig.Must(t, os.WriteFile(token, right, 0o600))
}

func TestADaemonThatEndsUnderAnEditorIsReplaced(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		p := sharing(t)
		never, reach, _ := held(t, Say("never heard"))
		p.Model.Play(never, Say("Resumed."))
		e := attached(p, rig.EditorOptions{})
		e.Execute("agentd.ask", "the long task")
		reach()
		rig.Must(t, syscall.Kill(theDaemon(t, p), signal))
		e.AwaitMessage(showMessage, "The daemon has stopped")

		next := attached(p, rig.EditorOptions{Answer: "Resume"})
		next.AwaitMessage(popUp, "the long task")
		next.AwaitMessage(showMessage, "Resumed.")
		rig.Lacks(t, strings.Join(next.Received(showMessage), ""), "Runs will stop")
	}
}

// removals are what a cleaner of old files, or the user, may take from the state folder.
var removals = []string{"daemon/socket", "daemon/token", "daemon/lock", "daemon"}

func TestADaemonCanBeStoppedAfterItsFilesWereRemoved(t *testing.T) {
	for _, removed := range removals {
		t.Run(removed, func(t *testing.T) {
			p := sharing(t)
			never, reach, _ := held(t, Say("never heard"))
			p.Model.Play(never)
			e := attached(p, rig.EditorOptions{})
			e.Execute("agentd.ask", "go")
			reach()
			e.Quit()

			rig.Must(t, os.RemoveAll(filepath.Join(p.State, removed)))
			rig.Contains(t, agentd(p, "serve", "--idle", "1ms").stderr, "a daemon is running already")
			rig.Equal(t, agentd(p, "serve", "--stop"), outcome{0, "The daemon has stopped.\n", ""})
			rig.Await(t, "the daemon's end", func() bool { return len(daemons(p)) == 0 })
			rig.Equal(t, agentd(p, "serve", "--stop").stdout, "No daemon is running.\n")
		})
	}
}

func TestANewEditorFindsTheDaemonAfterItsFilesWereRemoved(t *testing.T) {
	p := sharing(t)
	p.Configure(rig.Asking)
	p.Model.Play(Bash("touch made"))
	e := attached(p, rig.EditorOptions{})
	session := e.Execute("agentd.ask", "go").Session
	e.AwaitMessage(popUp, "touch made")
	first := theDaemon(t, p)
	for _, removed := range removals {
		e.Quit()
		rig.Must(t, os.RemoveAll(filepath.Join(p.State, removed)))
		e = attached(p, rig.EditorOptions{})
		e.AwaitMessage(popUp, "touch made")
		rig.Equal(t, e.Execute("agentd.status"), rig.Status{Session: session, State: "waiting"})
		rig.Equal(t, theDaemon(t, p), first)
	}
	e.Quit()
	attached(p, rig.EditorOptions{Answer: "Allow"})
	awaitCompleted(t, p)
	rig.Equal(t, p.Has("made"), true)
}

func TestADaemonEndsWithItsStateFolderAndSparesTheNext(t *testing.T) {
	p := sharing(t)
	var stderr strings.Builder
	serve := p.Command("serve", "--idle", "0")
	serve.Stderr = &stderr
	out, _ := serve.StdoutPipe()
	rig.Must(t, serve.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	rig.Contains(t, line, "Listening at")

	rig.Must(t, os.RemoveAll(p.State))
	attached(p, rig.EditorOptions{})
	_ = serve.Wait()
	rig.Contains(t, stderr.String(), "the state folder has been removed")
	rig.Equal(t, agentd(p, "serve", "--stop").stdout, "The daemon has stopped.\n")
}

func TestTheDaemonExitsOnlyWhenIdle(t *testing.T) {
	p := sharing(t)
	p.Configure(rig.Asking)
	rig.Equal(t, agentd(p, "serve", "--idle", "1ms").status, 0)
	rig.Equal(t, agentd(p, "serve", "--stop").stdout, "No daemon is running.\n")

	serve := p.Command("serve", "--idle", "4s") // within which an editor must start, on a busy machine too
	out, _ := serve.StdoutPipe()
	rig.Must(t, serve.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	rig.Contains(t, line, "Listening at "+p.State)
	e := attached(p, rig.EditorOptions{Answer: "Allow"})
	p.Model.Play(Bash("touch begun; sleep 4.5; touch made"))
	e.Execute("agentd.ask", "go")
	rig.Await(t, "the command", func() bool { return p.Has("begun") })
	e.Quit()
	rig.Must(t, serve.Wait())
	awaitCompleted(t, p)
	rig.Equal(t, p.Has("made"), true)
	_, err := os.Stat(filepath.Join(p.State, "daemon", "socket"))
	rig.Equal(t, os.IsNotExist(err), true)
}

func TestADaemonOfAnotherVersionMakesWayOnceItIsIdle(t *testing.T) {
	p := sharing(t)
	old := func() (exited chan error) {
		listening, exited := make(chan struct{}), make(chan error, 1)
		go func() {
			exited <- daemon.Serve(t.Context(), daemon.Options{
				Env: p.Env, Version: "0.0.1", Listening: func(string) { close(listening) },
				Handle: func(_ context.Context, c *daemon.Conn) {
					_, err := io.Copy(io.Discard, c)
					c.Hangup(err)
				},
			})
		}()
		<-listening
		return exited
	}
	exited := old()
	user, err := daemon.Dial(t.Context(), p.Env, "0.0.1")
	rig.Must(t, err)
	e := attached(p, rig.EditorOptions{})
	e.AwaitMessage(showMessage, "Runs will stop when this editor closes: the daemon is agentd 0.0.1")
	e.Complete()
	rig.Must(t, user.Relay(t.Context(), strings.NewReader(""), io.Discard))
	rig.Must(t, <-exited)

	exited = old()
	e = attached(p, rig.EditorOptions{})
	rig.Must(t, <-exited)
	theDaemon(t, p)
	e.Execute("agentd.status", rig.Object{"session": "last"})
	rig.Equal(t, e.Received(showMessage), nil)
}

// The command's run has another state folder, so the socket is not hidden from it.
func TestACommandInTheSandboxIsRefusedByTheDaemon(t *testing.T) {
	rig.Need(t, "python3")
	rig.Require(t, workspace.Enforced().Writes, "there is no sandbox here")
	p, other := sharing(t), rig.NewProject(t)
	attached(p, rig.EditorOptions{})
	other.Configure(`sandbox.hosts = ["` + p.State + `/daemon/socket"]`)
	other.Write("connect.py", "import socket\ns = socket.socket(socket.AF_UNIX)\ns.connect('socket')\nprint(s.recv(999))\n")
	other.Model.Play(Bash("cd " + p.State + "/daemon && python3 " + other.Path("connect.py")))
	agentd(other, "run", "--approval", "auto", "go")
	rig.Equal(t, text.Mentions(other.Results()[0], "PermissionError", "the daemon does not trust this process"), true)

	// The daemon's own check is what holds where commands are not contained.
	confined := exec.Command(rig.Need(t, "unshare"), "--user", "--map-current-user", "python3", other.Path("connect.py"))
	confined.Dir = p.State + "/daemon"
	output, _ := confined.CombinedOutput()
	rig.Contains(t, string(output), "the daemon does not trust this process", "in a sandbox")
}
