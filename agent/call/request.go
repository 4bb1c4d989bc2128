package call

import (
	"context"
	"slices"
	"sync/atomic"

	"agentd/agent/config"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/permission"
	"agentd/workspace/command"
)

// Commands is what the commands of a session have in common, whichever run started them.
type Commands struct {
	command.Session
	attendant atomic.Pointer[attendant] // nil between runs
}

// An attendant is the run that answers for a session's commands now.
type attendant struct {
	executor *Executor
	standing []permission.Grant // what its settings allow
	left     chan struct{}      // closed when it answers no more
}

// A request is a call that has begun, and now waits for a yes.
type request struct {
	ctx     context.Context // ends with the call
	script  string          // "" for any tool but a command
	need    permission.Need
	allowed chan bool
}

// Attend has the executor answer what a session's commands ask, until leave is called.
func (e *Executor) Attend(commands *Commands) (leave func()) {
	a := &attendant{executor: e, standing: e.policy.Standing(), left: make(chan struct{})}
	commands.attendant.Store(a)
	return func() {
		commands.attendant.Store(nil)
		close(a.left)
	}
}

// Ask gets a yes for a call that has begun, from any goroutine. The question itself is asked
// by the goroutine of the session's run, so a background process gets a no between runs.
func (c *Commands) Ask(ctx context.Context, grants session.Grants, script string, need permission.Need) bool {
	remembered, _ := grants.Granted() // if the store has failed, the run finds out at its next record
	if need.MetBy(remembered) {
		return true
	}
	a := c.attendant.Load()
	switch {
	case a == nil:
		return false
	case slices.Contains(a.standing, need.Grant):
		return true
	case !a.executor.Asker.Attended(), a.executor.Strictness.Mode() == config.ReadOnly:
		a.executor.refusals.add(need)
		return false
	}
	req := request{ctx: ctx, script: script, need: need, allowed: make(chan bool, 1)}
	select {
	case a.executor.requests <- req:
		return <-req.allowed
	case <-a.left:
	case <-ctx.Done():
	}
	return false
}

// await waits for a call that has started, and puts its requests before the user meanwhile.
func (e *Executor) await(ctx context.Context, j *job) (err error) {
	for j.ran() {
		select {
		case <-j.done:
			return err
		case req := <-e.requests:
			if failure := e.serve(ctx, req, j); failure != nil {
				err = failure
			}
		}
	}
	return nil
}

// ServeWaiting answers the background processes that have come to wait since the last call.
func (e *Executor) ServeWaiting(ctx context.Context) error {
	for {
		select {
		case req := <-e.requests:
			if err := e.serve(ctx, req, nil); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}

// serve asks about a request, which may be that of the running job.
func (e *Executor) serve(ctx context.Context, req request, running *job) error {
	allowed := false
	defer func() { req.allowed <- allowed }()
	a := approval{needs: []permission.Need{req.need}, preview: func() (string, string, error) {
		subject, details := tool.DescribeCommand(req.script)
		return "Let " + subject + " go on?", details, nil
	}}
	if running != nil && req.script == running.call.Script {
		a.job = running
		switch {
		case req.script != "":
		case tool.Lookup(running.raw.Name).Kind == tool.Fetches:
			a.preview = func() (string, string, error) { return running.call.Preview(running.env) }
		default:
			a.preview = func() (string, string, error) { return "Change " + running.call.Subject + " for good?", "", nil }
		}
	}
	// The question is withdrawn if the command gives up meanwhile.
	asking, withdraw := context.WithCancel(ctx)
	defer withdraw()
	defer context.AfterFunc(req.ctx, withdraw)()
	refusal, err := e.obtain(asking, a)
	allowed = refusal == nil && err == nil
	if ctx.Err() != nil && a.job != nil && !allowed {
		a.job.unanswered = true
	}
	if ctx.Err() == nil && req.ctx.Err() != nil {
		return nil
	}
	return err
}
