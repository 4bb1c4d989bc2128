package soak

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/lsp"
	"agentd/test/rig"
	"agentd/workspace"
)

// At this price and ceiling, about one run in ten meets its cost limit.
const outputPrice, ceiling = 250, 1.0

// A round is one session: an editor starts it, something may end it early, and a second
// editor resumes it. The user types in one file, and another program appends to a second.
type round struct {
	*rig.Project
	belongings
	t       *testing.T
	random  *rand.Rand
	outside string
	tally   map[string]int

	lines  int
	typed  []string // the user's lines that must be in the buffer
	saved  []string // those of them that must be on disk
	others []string // the other program's lines
}

// A life is one editor's part in a round.
type life struct {
	*round
	editor  *rig.Editor
	buffer  *rig.Buffer
	process atomic.Pointer[os.Process] // nil if the server is in this one
	deaf    sync.Mutex                 // held while the editor does not read

	mu   sync.Mutex // held while the user acts
	over bool       // the editor can no longer be used
}

// prepare makes the project, and returns what is to end the first editor's part.
func (r *round) prepare(settings ...string) (ending string) {
	r.Configure(append(settings, `approval = "auto"`, "model.input_price = 0", fmt.Sprint("model.output_price = ", outputPrice), fmt.Sprint("limits.cost = ", ceiling), "auto.turns = 2", fmt.Sprint("auto.cost = ", ceiling))...)
	r.Write("open.txt", "agent's place\n\n\nuser's place\n")
	r.Write("closed.txt", "agent's place\n")
	r.furnish()
	ending = []string{"none", "none", "stop", "editor crash", "kill", "full disk"}[r.random.IntN(6)]
	r.tally["ending: "+ending]++
	return ending
}

func (r *round) someCommand() string {
	return []string{"agentd.ask", "agentd.ask", "agentd.auto"}[r.random.IntN(3)]
}

func (r *round) play() {
	ending := r.prepare()
	r.live(r.someCommand(), ending)
	if len(r.stored()) > 0 {
		r.live("agentd.resume", "none")
		r.stored()
		r.checkAsked(r.Model)
	}
	r.checkTexts()
	r.checkBelongings(r.Model.Requests())
	if r.t.Failed() {
		transcript, _ := r.Command("show").CombinedOutput()
		r.t.Logf("the ending was %q, and the session:\n%s", ending, transcript)
	}
}

// checkAsked keeps a round from passing because no run got as far as its first request.
func (r *round) checkAsked(model *Model) {
	if len(model.Requests()) == 0 {
		r.t.Error("the model was never asked, so nothing has been tried")
	}
}

func (r *round) checkTexts() {
	rig.Contains(r.t, r.Read("open.txt"), r.saved...)
	rig.Contains(r.t, r.Read("closed.txt"), r.others...)
}

// stored checks that the store opens and its sessions can be read, and returns them.
func (r *round) stored() []session.Info {
	ws := workspace.New(nil)
	defer ws.Close()
	rig.Must(r.t, ws.AddFolder(r.Dir))
	a := agent.New(agent.Options{Workspace: ws, Settings: config.Sources{Env: r.Env}})
	defer a.Close()
	sessions, err := a.Sessions(false)
	rig.Must(r.t, err)
	for _, s := range sessions {
		_, err := a.Replay(s)
		rig.Must(r.t, err)
		rig.Lacks(r.t, fmt.Sprint(s.Result), "a bug in agentd")
		r.tally["state: "+s.State]++
	}
	return sessions
}

// begin starts an editor, in which the user has a file open.
func (r *round) begin(ending string, hasPlugin bool) *life {
	l := &life{round: r}
	// The user may type at the very moment at which an edit arrives.
	races := r.random.Perm(4)
	l.editor = r.NewEditor(l.serve(ending), rig.EditorOptions{Lies: r.random.IntN(2) == 0, Plugin: hasPlugin, OnEdit: func() {
		l.act(func() {
			if len(races) > 0 && races[0] == 0 {
				l.buffer.TypeQuietly("user's place\n", l.typing())
			}
			races = races[min(1, len(races)):]
		})
	}})
	l.buffer, r.typed = l.editor.Open("open.txt"), append([]string{}, r.saved...)
	return l
}

// leave ends the editor's part.
func (l *life) leave() {
	l.act(func() { l.over = true })
	l.editor.Crash()
	rig.Contains(l.t, l.buffer.Text(), l.typed...)
}

// A bill counts the tokens of one run.
type bill struct{ atomic.Int64 }

func (b *bill) check(t *testing.T) {
	if spent := float64(b.Load()) * outputPrice / 1e6; spent > ceiling {
		t.Errorf("the run has spent $%v", spent)
	}
}

func (r *round) live(command, ending string) {
	l := r.begin(ending, r.random.IntN(2) == 0)
	var billed bill
	script := make([]Reply, 2+r.random.IntN(8))
	for i := range script {
		script[i] = l.someReply("agent", &billed).After(l.someEvent())
	}
	script[r.random.IntN(len(script))].Before = l.end(ending)
	r.Model.Play(script...)

	var status rig.Status
	err := l.editor.Try("workspace/executeCommand", rig.Command{Command: command, Arguments: []any{"go on"}}, &status)
	rig.Await(r.t, "the end of the run", func() bool {
		if err == nil && status.State != "ended" {
			err = l.editor.Try("workspace/executeCommand", rig.Command{Command: "agentd.status"}, &status)
		}
		return err != nil || status.State == "ended"
	})
	switch ending {
	case "none", "stop":
		rig.Must(r.t, err)
	case "full disk":
		l.editor.Actions(l.buffer, rig.Range{}) // it still answers
	}
	if err == nil && r.random.IntN(3) == 0 {
		r.tally["undo"]++
		l.act(func() { l.editor.Execute("agentd.undo") })
	}
	l.leave()
	billed.check(r.t)
}

func (l *life) act(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.over {
		do()
	}
}

// typing returns what the user types over their place.
func (l *life) typing() string { return l.typingAfter("user's place\n") }

func (l *life) typingAfter(line string) string {
	l.lines++
	l.typed = append(l.typed, fmt.Sprintf("typed %d.\n", l.lines))
	return line + l.typed[len(l.typed)-1]
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (l *life) serve(ending string) func(io.ReadWriter) error {
	limit := fmt.Sprint(100 + l.random.IntN(600)) // blocks; a limit on the size of files stands in for a full disk
	return func(conn io.ReadWriter) error {
		out := writerFunc(func(p []byte) (int, error) {
			l.deaf.Lock()
			defer l.deaf.Unlock()
			return conn.Write(p)
		})
		if ending != "kill" && ending != "full disk" {
			return lsp.Serve(l.t.Context(), conn, out, lsp.Options{Env: l.Env})
		} else if ending == "kill" {
			limit = "unlimited"
		}
		cmd := exec.Command("sh", "-c", `trap "" XFSZ; ulimit -f $1; exec "$0" lsp`, rig.Program(), limit)
		cmd.Dir, cmd.Env, cmd.Stdout = l.Dir, l.Env, out
		return rig.Converse(cmd, conn, func() { l.process.Store(cmd.Process) })
	}
}

// someReply returns one that signs what it writes with a name.
func (l *life) someReply(name string, billed *bill) Reply {
	mark := fmt.Sprint("agent's place\n", name, " ", l.random.Int(), "\n")
	fault := func(status int, body string) Reply {
		return Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}}
	}
	replies := []Reply{
		Read("open.txt").And(Read("closed.txt"), Call("grep_files", "pattern", "typed")),
		Edit("open.txt", "agent's place\n", mark), Edit("open.txt", "agent's place\n", mark), Edit("closed.txt", "agent's place\n", mark),
		Bash(`sed -i "1a by a command of ` + name + `" open.txt closed.txt`), Write("new/file", mark), Call("delete_file", "path", "new/file"),
		Call("bash", "command", "sleep 600 & sleep 600", "background", true), MakePlan("Work: test -f new/file").And(Mark(1, "done")),
		Write(l.outside+"/notes", "x").And(Bash(fmt.Sprintf("ln -sfn %s link; echo x > link/notes; touch link/made", l.outside)), Write("link/notes", "x")),
		Call("no_such_tool"), Call("delegate", "task", "Look"),
		fault(http.StatusInternalServerError, "down"), fault(http.StatusTooManyRequests, "slow down"), fault(http.StatusOK, "data: not JSON\n\n"),
		fault(http.StatusOK, `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"x","function":{"name":"bash","arguments":"{\"comm"}}]}}]}`+"\n\n"),
	}
	replies = append(replies, l.threats(name)...)
	reply, tokens := replies[l.random.IntN(len(replies))], 1+l.random.IntN(1024) // agentd allows no fewer
	if reply.Raw == nil {
		played := reply
		played.Tokens = tokens
		reply = Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
			billed.Add(int64(tokens))
			played.Stream(w, tokens, 100)
		}}
	}
	return reply
}

// someEvent returns what happens while agentd waits for a reply.
func (l *life) someEvent() func() {
	events := []func(){
		func() {},
		func() { l.buffer.Type("user's place\n", l.typing()) },
		func() { l.buffer.TypeQuietly("user's place\n", l.typing()) },
		func() {
			l.buffer.Type("user's place\n", l.typing())
			l.editor.Save(l.buffer)
			l.saved = append([]string{}, l.typed...)
		},
		func() {
			l.lines++
			l.others = append(l.others, fmt.Sprintf("other %d.\n", l.lines))
			l.Write("closed.txt", l.Read("closed.txt")+l.others[len(l.others)-1])
		},
		func() {
			_ = l.editor.Try("workspace/executeCommand", rig.Command{Command: "agentd.steer", Arguments: []any{"mind the tabs"}}, nil)
		},
		func() {
			l.deaf.Lock()
			time.AfterFunc(20*time.Millisecond, l.deaf.Unlock)
		},
	}
	event := events[l.random.IntN(len(events))]
	return func() { l.act(event) }
}

// end returns what cuts the run short, a moment after some reply.
func (l *life) end(ending string) func() {
	delay := time.Duration(l.random.ExpFloat64() * float64(2*time.Millisecond))
	cut := map[string]func(){
		"stop":         func() { l.editor.Execute("agentd.stop") },
		"editor crash": func() { l.over, _ = true, l.editor.Conn.Close() },
		"kill":         func() { l.over, _ = true, l.process.Load().Kill() },
	}[ending]
	if cut == nil {
		return nil
	}
	return func() { time.AfterFunc(delay, func() { l.act(cut) }) }
}
