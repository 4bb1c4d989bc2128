package agent

import (
	"context"
	"slices"
	"sync/atomic"

	"agentd/agent/session/store"
	"agentd/agent/tool"
	"agentd/internal/permission"
	"agentd/workspace/command"
)

// sessionCommands is what the commands of a session have in common, whichever run started them.
type sessionCommands struct {
	command.Session
	run atomic.Pointer[Run] // nil between runs
}

// A request is a call that has begun, and now waits for a yes.
type request struct {
	ctx     context.Context // ends with the call
	script  string          // "" for a file tool
	need    permission.Need
	allowed chan bool
}

// asker returns the function by which a session's calls get a yes, from any goroutine. The
// question itself is asked by the goroutine of the session's run, so a background process
// gets a no between runs.
func (s *sessionCommands) asker(sessions *store.Store, dir string) func(context.Context, string, permission.Need) bool {
	return func(ctx context.Context, script string, need permission.Need) bool {
		if remembered, _ := grantsOf(sessions, dir); need.MetBy(remembered) {
			return true
		}
		r := s.run.Load()
		switch {
		case r == nil:
			return false
		case slices.Contains(r.standing, need.Grant):
			return true
		case !r.attended:
			r.refusals.add(need)
			return false
		}
		req := request{ctx, script, need, make(chan bool, 1)}
		select {
		case r.requests <- req:
			return <-req.allowed
		case <-r.ended:
		case <-ctx.Done():
		}
		return false
	}
}

// await waits for a call that has started, and puts its requests before the user meanwhile.
func (r *Run) await(ctx context.Context, j *job) (err error) {
	for j.done != nil {
		select {
		case <-j.done:
			return err
		case req := <-r.requests:
			if failure := r.serve(ctx, req, j); failure != nil {
				err = failure
			}
		}
	}
	return nil
}

// serveWaiting answers the background processes that have come to wait since the last call.
func (r *Run) serveWaiting(ctx context.Context) error {
	for {
		select {
		case req := <-r.requests:
			if err := r.serve(ctx, req, nil); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}

// serve asks about a request, which may be that of the running job.
func (r *Run) serve(ctx context.Context, req request, running *job) error {
	allowed := false
	defer func() { req.allowed <- allowed }()
	a := approval{needs: []permission.Need{req.need}, preview: func() (string, string, error) {
		subject, details := tool.DescribeCommand(req.script)
		return "Let " + subject + " go on?", details, nil
	}}
	if running != nil && req.script == running.call.Script {
		a.job = running
		if req.script == "" {
			a.preview = func() (string, string, error) { return "Change " + running.call.Subject + " for good?", "", nil }
		}
	}
	// The question is withdrawn if the command gives up meanwhile.
	asking, withdraw := context.WithCancel(ctx)
	defer withdraw()
	defer context.AfterFunc(req.ctx, withdraw)()
	refusal, err := r.obtain(asking, a)
	allowed = refusal == nil && err == nil
	if ctx.Err() == nil && req.ctx.Err() != nil {
		return nil
	}
	return err
}
