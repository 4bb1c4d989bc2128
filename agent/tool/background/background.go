// Package background keeps the processes that a session has left running.
package background

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/command"
)

const maxRunning = 16

// An Exit is the end of a process.
type Exit struct {
	News   string // for the model; empty if it knows already, or ended the process itself
	Deltas []changes.Delta
}

// A Table holds the processes of one session. It is safe for concurrent use.
type Table struct {
	exited func(Exit)
	before int // so many were started by an agentd that has gone, and they with it

	allMu sync.Mutex
	all   []*Process
}

// NewTable returns a table whose ids go on after so many. It calls exited once for each
// process, from any goroutine.
func NewTable(before int, exited func(Exit)) *Table { return &Table{exited: exited, before: before} }

// A Process is a command in the background.
type Process struct {
	ID      string
	command string
	process *workspace.Process
	over    chan struct{} // closed once its exit has been reported

	stateMu sync.Mutex
	waiters int
	killed  bool
	ending  string // how it ended, once it has
}

// Start starts a command, and waits a moment for one that fails at once.
func (t *Table) Start(ctx context.Context, commands *workspace.Commands, c command.Command) (p *Process, notes []string, err error) {
	const moment = 250 * time.Millisecond
	if running := t.running(); len(running) >= maxRunning {
		return nil, nil, fault.New(fault.RateLimited, "%d processes are running already, from %s on. Kill one with the process tool first", maxRunning, running[0].ID)
	}
	started, notes, err := commands.Start(c)
	if err != nil {
		return nil, nil, err
	}
	t.allMu.Lock()
	p = &Process{ID: fmt.Sprint("p", t.before+len(t.all)+1), command: text.Brief(c.Script, 100), process: started, over: make(chan struct{}), waiters: 1}
	t.all = append(t.all, p)
	t.allMu.Unlock()
	go t.watch(p)
	p.await(ctx, moment, nil)
	return p, notes, nil
}

func (t *Table) watch(p *Process) {
	defer close(p.over)
	ending, deltas := p.process.Wait()
	p.stateMu.Lock()
	if p.killed {
		ending = "was killed"
	}
	p.ending = ending
	unheard := p.waiters == 0 && !p.killed
	p.stateMu.Unlock()
	exit := Exit{Deltas: deltas}
	if unheard {
		exit.News = "The background process " + p.Status()
	}
	t.exited(exit)
}

// AnyRunning reports whether some process has not ended.
func (t *Table) AnyRunning() bool { return len(t.running()) > 0 }

func (t *Table) running() (found []*Process) {
	t.allMu.Lock()
	defer t.allMu.Unlock()
	for _, p := range t.all {
		select {
		case <-p.over:
		default:
			found = append(found, p)
		}
	}
	return found
}

// Find returns the process with an id.
func (t *Table) Find(id string) (*Process, error) {
	t.allMu.Lock()
	defer t.allMu.Unlock()
	switch n, _ := strconv.Atoi(strings.TrimPrefix(id, "p")); {
	case n < 1 || n > t.before+len(t.all):
		return nil, fault.New(fault.NotFound, "there is no process %q. bash with background starts one, and gives its id", text.Brief(id, 40))
	case n <= t.before:
		return nil, fault.New(fault.NotFound, "p%d was ended with an earlier run, and its output is gone. Start it again if you need it", n)
	default:
		return t.all[n-t.before-1], nil
	}
}

// Started returns how many processes the session has started, as far as the table knows.
func (t *Table) Started() int {
	t.allMu.Lock()
	defer t.allMu.Unlock()
	return t.before + len(t.all)
}

// Close kills every process.
func (t *Table) Close() {
	for _, p := range t.running() {
		p.Kill()
	}
}

// Kill ends the process and its children, and waits until they are gone.
func (p *Process) Kill() {
	p.stateMu.Lock()
	p.killed = true
	p.stateMu.Unlock()
	p.process.Kill()
	<-p.over
}

// Wait waits for the end of the process, but not past a timeout or a signal on interrupt.
// The caller must then tell the model its status, as nobody else may.
func (p *Process) Wait(ctx context.Context, timeout time.Duration, interrupt <-chan struct{}) {
	p.stateMu.Lock()
	p.waiters++
	p.stateMu.Unlock()
	p.await(ctx, timeout, interrupt)
}

func (p *Process) await(ctx context.Context, timeout time.Duration, interrupt <-chan struct{}) {
	select {
	case <-p.over:
	case <-time.After(timeout):
	case <-interrupt:
	case <-ctx.Done():
	}
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	p.waiters--
}

// Status says whether the process is running, or how it ended.
func (p *Process) Status() string {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	if p.ending == "" {
		return fmt.Sprintf("%s (`%s`) is running", p.ID, p.command)
	}
	return fmt.Sprintf("%s (`%s`) %s", p.ID, p.command, p.ending)
}

// Output returns what the process has printed since the last call.
func (p *Process) Output() string { return p.process.Output() }
