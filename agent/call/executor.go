// Package call owns the one way that every tool call takes, the model's and agentd's own
// checks alike: decode, hooks, guard, breaker, approval, rate limit, execute, observe, record.
package call

import (
	"cmp"
	"context"

	"agentd/agent/call/breaker"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/policy"
	"agentd/agent/question"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/text"
	"agentd/workspace/files"
)

const maxParallel = 8

// Options are what an executor works with.
type Options struct {
	Session    *session.Session
	Settings   *config.Settings // its Approval is only what the run began with
	Strictness *Strictness
	Env        tool.Env
	Asker      *question.Asker
	Grants     session.Grants
	Finder     *files.Finder // of the secrets in files

	Explain func(context.Context, Incident) string // asks the model why it did what the guard objects to
	Visit   func(path string)                      // hears of each file or folder that a call has worked in

	SaveOutput func(text string) (path string, err error) // keeps all of a result that is cut, where the read tools reach it
}

// An Executor carries out the calls of one run. It belongs to that run's goroutine.
type Executor struct {
	Options
	Tools       tool.Set
	Unavailable map[string]error // tools that were called, and whose servers could not be started

	policy   *policy.Policy // see currentPolicy
	limiter  *policy.Limiter
	circuits *circuits
	watchdog *watchdog
	requests chan request // of commands that wait for a yes
	refusals refusals
	hooks    *hookRecord
}

// New returns an executor whose guard is as the session leaves it.
func New(o Options) *Executor {
	s := o.Settings
	e := &Executor{
		Options:  o,
		policy:   newPolicy(o.Strictness.Mode(), s, o.Env.Checkout),
		limiter:  policy.NewLimiter(s.Rate.Rate, s.Rate.Tools),
		circuits: &circuits{Breakers: breaker.NewBreakers(s.Breaker.Failures, s.Breaker.Cooldown)},
		watchdog: newWatchdog(s.Guard.Limits(), o.Session.State),
		requests: make(chan request),
	}
	e.hooks = newHookRecord(e)
	return e
}

// ShareLimits has the calls of a helper count against the breakers and the rates of the run that started it.
func (e *Executor) ShareLimits(parent *Executor) {
	e.limiter = parent.limiter
	e.circuits = parent.circuits
	e.hooks = parent.hooks
}

// Run gives each call of a reply its result, in order. Calls that only read run side by
// side. An error means that the run does not go on from here.
func (e *Executor) Run(ctx context.Context, calls []message.Call) error {
	if err := e.confirmSandbox(); err != nil {
		return err
	}
	var batch []*job
	for _, raw := range calls {
		j := e.decode(raw)
		alone := e.runsAlone(j)
		if len(batch) == maxParallel || alone && len(batch) > 0 {
			if err := e.finishAll(ctx, batch); err != nil {
				return err
			}
			batch = nil
		}
		if err := e.prepareChecks(ctx, j); err != nil {
			return err
		}
		batch = append(batch, j)
		stopped := e.begin(ctx, j)
		if alone || stopped != nil {
			unfinished := e.finishAll(ctx, batch)
			if err := cmp.Or(unfinished, stopped); err != nil {
				return err
			}
			batch = nil
		}
	}
	return e.finishAll(ctx, batch)
}

// Misuse returns the first of some calls that no tool would take, and why. It returns no
// error if there is also a sound call with an effect, since that work is real, or a call that
// was cut off, which is no mistake that a retry would mend.
func (e *Executor) Misuse(calls []message.Call) (culprit message.Call, mistake error) {
	for _, raw := range calls {
		call, err := e.Tools.Decode(raw, e.Env)
		if raw.Cut || err == nil && !call.Decide(e.policy).ReadOnly {
			return message.Call{}, nil
		}
		if err != nil && mistake == nil {
			culprit = raw
			mistake = err
		}
	}
	return culprit, mistake
}

func (e *Executor) runsAlone(j *job) bool {
	if j.settled {
		return false
	}
	mayAsk := len(j.decision.Needs) > 0 || e.circuits.openFor(j) != "" || e.foresee(j).Level > guard.Fine
	return j.call.Alone || !j.decision.ReadOnly || mayAsk
}

// begin announces a call, takes it past the stages that may settle it, and starts it.
func (e *Executor) begin(ctx context.Context, j *job) error {
	if !j.isCheck && e.Session.HasSteering() {
		j.yieldToSteering()
	}
	err := e.Session.Append(e.announcement(j))
	for _, stage := range []func(context.Context, *job) error{e.passHooks, e.passGuard, e.passBreaker, e.passMode, e.approve, e.passLimiter, e.inquire} {
		if err == nil && !j.settled {
			err = stage(ctx, j)
		}
	}
	err = cmp.Or(err, ctx.Err())
	switch {
	case j.settled:
	case err != nil:
		j.refuse(errNotRun)
	default:
		if !j.decision.ReadOnly {
			e.Finder.Refresh(j.decision.Opens...) // it may move a secret out of its file
		}
		j.start(ctx)
	}
	return err
}

func (e *Executor) passLimiter(_ context.Context, j *job) error {
	if err := e.limiter.Take(j.raw.Name, j.decision); err != nil {
		j.refuse(err)
	}
	return nil
}

// finishAll waits for calls that have begun, and records them in order. After an error it
// only waits: [Interrupted] then gives the rest their results.
func (e *Executor) finishAll(ctx context.Context, batch []*job) error {
	failure := e.awaitBeforeHooks(ctx, batch)
	for _, j := range batch {
		asking := e.await(ctx, j)
		if failure != nil {
			continue
		}
		if asking == nil {
			asking = e.runAgain(ctx, j)
		}
		recording := e.finish(ctx, j)
		failure = cmp.Or(asking, recording)
	}
	return cmp.Or(failure, ctx.Err())
}

// ask puts a question about a call to the user.
func (e *Executor) ask(ctx context.Context, about *job, q event.Question) (question.Reply, error) {
	if about != nil && about.call.Path != "" {
		q.Path = e.Env.Files.Path(about.call.Path)
		if q.Diff {
			q.Line = text.FirstChange(q.Details)
			q.Edit = e.editOf(about)
		}
	}
	return e.Asker.Ask(ctx, q)
}
