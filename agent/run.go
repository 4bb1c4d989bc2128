package agent

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"agentd/agent/call/breaker"
	"agentd/agent/config"
	"agentd/agent/guard"
	"agentd/agent/mcp"
	"agentd/agent/policy"
	"agentd/agent/provider"
	"agentd/agent/session/store"
	"agentd/agent/tool"
	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/files"
)

// A Run is the agent working in a session until it stops. Its exported methods
// are safe for concurrent use.
type Run struct {
	id       string // of the session
	nonce    string
	settings *config.Settings
	attended bool // questions can be asked
	events   *queue
	cancel   context.CancelCauseFunc
	steered  chan struct{}
	requests chan request  // of calls that wait for a yes
	ended    chan struct{} // closed when no more of those are answered
	standing []permission.Grant
	refusals refusals

	ws        *workspace.Workspace
	rules     workspace.Rules
	env       tool.Env
	policy    *policy.Policy
	store     *store.Store
	release   func()
	processes *processes
	commands  *sessionCommands
	finder    *files.Finder
	userDir   string
	parent    *Run // of a helper, which has no log, inbox or door

	// These belong to the run's own goroutine.
	model        *provider.Client
	conversation conversation
	pilot        *pilot // nil unless the run is autonomous
	servers      servers
	visits       visits
	guard        *guard.Guard
	breakers     *breaker.Breakers
	limiter      *policy.Limiter
	steps        int
	allowedSteps int
	questions    int
	firstTokens  time.Duration // of all steps together
	warnOfPrice  func() bool   // true only the first time
	mistakes     int           // replies in a row that misused a tool
	discarded    Discarded
	explanation  string    // the model's, of the present episode
	lastRecovery time.Time // when the recovery question was last answered

	mu      sync.Mutex
	waiting *pending
	result  *Result
}

// Session returns the id of the run's session.
func (r *Run) Session() string { return r.id }

// Events yields the run's events, the last of which is its [Result]. It can be
// used once.
func (r *Run) Events() iter.Seq[Event] { return r.events.all() }

// Stop cancels the run, and returns at once.
func (r *Run) Stop() { r.cancel(nil) }

// Status returns "running", "waiting" for an answer, or "ended" with the result.
func (r *Run) Status() (string, *Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.result != nil:
		return "ended", r.result
	case r.waiting != nil:
		return "waiting", nil
	}
	return "running", nil
}

func (r *Run) run(ctx context.Context, timeout time.Duration) {
	if timeout > 0 {
		timer := time.AfterFunc(timeout, func() { r.cancel(&ending{TimedOut, fmt.Sprintf("the run reached its timeout of %v", timeout)}) })
		defer timer.Stop()
	}
	var watching sync.WaitGroup
	watching.Go(func() { r.watchInbox(ctx) })
	watching.Go(func() { r.store.UseCaches(r.env.Files.Dir()) })
	if r.settings.Approval.RunsCommands() && r.settings.Sandbox.Enabled {
		watching.Go(func() { workspace.Enforced() }) // so that its trial is over when it is needed
	}
	r.commands.run.Store(r)
	answer, err := r.work(ctx)
	r.commands.run.Store(nil)
	close(r.ended)
	if cause := context.Cause(ctx); err != nil && cause != nil {
		if own, ok := errors.AsType[*ending](cause); ok {
			err = own
		} else if err = context.Canceled; errors.Is(cause, ErrAbandoned) {
			err = &ending{Cancelled, ErrAbandoned.Error()}
		}
	}
	if ctx.Err() != nil || r.pilot != nil {
		r.processes.Close()
	}
	r.cancel(nil)
	watching.Wait()
	result := r.conclude(answer, err)

	// Whoever hears of the end must be able to continue the session at once.
	r.close()
	r.mu.Lock()
	r.result = &result
	r.mu.Unlock()
	r.emit(result)
}

// work goes on until there is a final answer, and nothing in the inbox that it has missed.
func (r *Run) work(ctx context.Context) (answer string, err error) {
	defer recoverAs(&err)
	mcp.Prepare(ctx, r.servers.all)
	r.allowedSteps = r.settings.Limits.Steps
	for closed := false; !closed && err == nil; {
		if r.pilot != nil {
			answer, err = r.pilot.fly(ctx)
		} else {
			answer, err = r.turn(ctx)
		}
		if err == nil {
			closed, err = r.store.CloseInbox(r.id, r.pilot != nil && r.pilot.Turn > r.pilot.Turns) // nothing follows a wrap-up
		}
	}
	return answer, err
}

func (r *Run) close() {
	r.model.Close()
	r.env.Files.Close()
	r.finder.Close()
	r.release()
	r.conversation = conversation{} // a door may keep the run for its result
}

// turn takes steps until the model gives its final answer, or has used up its steps.
func (r *Run) turn(ctx context.Context) (answer string, err error) {
	for ctx.Err() == nil {
		if r.steps == r.allowedSteps {
			if r.pilot != nil || r.parent != nil {
				return "", errTurnOver
			}
			limit := r.settings.Limits.Steps
			reached := &ending{StepLimit, "the run reached its limit of " + text.Count(r.steps, "step")}
			if err := r.askToGoOn(ctx, reached, text.Count(limit, "more step")); err != nil {
				return "", err
			}
			r.allowedSteps += limit
		}
		reply, err := r.step(ctx)
		if err == nil {
			err = r.serveWaiting(ctx)
		}
		if err != nil || len(reply.Calls) == 0 {
			return reply.Text, err
		}
		if err := r.askForMoney(ctx, r.model.Ledger.Overdrawn()); err != nil {
			return "", err
		}
		if err := r.confirmMode(); err != nil {
			return "", err
		}
		if err := r.awaitServers(ctx, reply.Calls); err != nil {
			return "", err
		}
		dropped, err := r.backtrack(reply)
		if err == nil && !dropped {
			err = r.runCalls(ctx, reply.Calls)
		}
		if wanted, ok := errors.AsType[*rewind](err); ok {
			err = r.rewind(ctx, wanted.Verdict)
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}

// record appends to the log, all or nothing.
func (r *Run) record(records ...record) error {
	if r.parent == nil {
		if err := appendLog(r.store, r.id, records...); err != nil {
			return err
		}
	}
	r.absorb(records)
	return nil
}

// absorb lets the history, the guard and the door know of records that are in the log.
func (r *Run) absorb(records []record) {
	for _, rec := range records {
		r.conversation.fold(rec)
		tellGuard(r.guard, rec)
		if event := eventOf(rec); event != nil {
			r.emit(event)
		}
		if planChange(rec) != nil {
			r.emit(planEvent(&r.conversation.plan))
		}
	}
}

// recoverAs turns a panic into an error, so that a bug ends one call or one run
// and not the server. It must be deferred directly.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("a bug in agentd: %v", cause)
	}
}
