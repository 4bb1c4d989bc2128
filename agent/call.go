package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"agentd/agent/guard"
	"agentd/agent/policy"
	"agentd/agent/provider"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace"
)

const (
	maxResult   = 32 << 10
	maxParallel = 8
)

// A job is one call on the one way that every call takes: decode and validate,
// guard and breaker, policy, rate limit, execute, observe, record.
type job struct {
	raw      provider.Call
	call     tool.Call
	decision policy.Decision
	env      tool.Env

	settled bool // it has its outcome without being run
	skipped bool // by the user
	blocked guard.Verdict
	output  tool.Output
	err     error
	took    time.Duration
	done    chan struct{} // nil unless it was run
}

func (j *job) refuse(err error) { j.settled, j.err = true, err }

func (j *job) skip(why string) {
	j.settled, j.skipped = true, true
	j.output.Text = fmt.Sprintf(`{"skipped":true,"reason":"The user skipped this step because %s. Take another way."}`, why)
}

// broke reports whether the tool itself failed.
func (j *job) broke() bool { return j.output.Culprit != "" || fault.IsBreakdown(j.err) }

// runCalls gives each call of a step its result, in order. Calls that only read
// run side by side. An error means that the run ends.
func (r *Run) runCalls(ctx context.Context, calls []provider.Call) (err error) {
	var batch []*job
	flush := func() (err error) {
		for _, j := range batch {
			asking := r.await(ctx, j)
			if err != nil {
				continue
			}
			if asking == nil {
				asking = r.runAgain(ctx, j)
			}
			recording := r.finish(ctx, j)
			err = cmp.Or(asking, recording)
		}
		batch = nil
		return cmp.Or(err, ctx.Err())
	}
	for _, raw := range calls {
		j := r.decode(raw)
		alone := !j.settled && (j.call.Alone || !j.decision.ReadOnly || len(j.decision.Needs) > 0 || r.openCircuit(j) != "" || r.check(j).Level > guard.Fine)
		if alone && len(batch) > 0 || len(batch) == maxParallel {
			if err := flush(); err != nil {
				return err
			}
		}
		r.emit(ToolCall{raw.ID, raw.Name, j.call.Subject})
		batch = append(batch, j)
		if err := r.admit(ctx, j); err != nil {
			if !j.settled {
				j.refuse(fault.New(fault.Interrupted, "the run ended before this call, so it was not run"))
			}
			return cmp.Or(flush(), err)
		}
		if !j.settled {
			if !j.decision.ReadOnly {
				r.finder.Refresh(j.decision.Opens...) // it may move a secret out of its file
			}
			j.start(ctx)
		}
		if alone {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

func (r *Run) decode(raw provider.Call) *job {
	return r.newJob(raw, func() (tool.Call, error) {
		if err := r.servers.unavailable[raw.Name]; err != nil {
			return tool.Call{}, err
		}
		return tool.Decode(raw, r.env)
	})
}

func (r *Run) newJob(raw provider.Call, decode func() (tool.Call, error)) *job {
	j := &job{raw: raw, env: r.env}
	err := func() (err error) {
		defer recoverAs(&err)
		if j.call, err = decode(); err != nil {
			return err
		}
		j.call.Subject = r.redact(j.call.Subject)
		j.decision = j.call.Decide(r.policy)
		r.limiter.Review(raw.Name, &j.decision)
		return j.decision.Refusal
	}()
	if err != nil {
		j.refuse(err)
	}
	return j
}

// admit takes a call past the guard, its breaker, the user and its rate, any of which may settle it.
func (r *Run) admit(ctx context.Context, j *job) error {
	for _, gate := range []func(context.Context, *job) error{r.passGuard, r.passBreaker, r.approve, r.passLimiter} {
		if j.settled {
			break
		}
		if err := gate(ctx, j); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *Run) passLimiter(_ context.Context, j *job) error {
	if err := r.limiter.Take(j.raw.Name, j.decision); err != nil {
		j.refuse(err)
	}
	return nil
}

func (j *job) start(ctx context.Context) {
	j.done = make(chan struct{})
	go func() {
		started := time.Now()
		defer close(j.done)
		defer func() { j.took = time.Since(started) }()
		defer recoverAs(&j.err)
		j.output, j.err = j.call.Run(ctx, j.env)
	}()
}

// outcome returns a finished call's result, and records what it has changed.
func (r *Run) outcome(ctx context.Context, j *job) (result ToolResult, deltas []workspace.Delta, err error) {
	if ctx.Err() != nil && j.done != nil && fault.KindOf(j.err) == fault.Failed {
		j.err = fault.New(fault.Interrupted, "the run was stopped during this call. It may have run in part: check before you repeat it")
	}
	deltas = r.env.Files.Deltas()
	r.learnSecrets(j, deltas)
	r.refusals.addBarred(j)
	result = ToolResult{
		ID: j.raw.ID, Tool: j.raw.Name, Subject: j.call.Subject, Text: j.output.Text,
		Error: string(fault.KindOf(j.err)), Diff: r.redact(j.output.Diff), Seconds: j.took.Seconds(), Unsaved: j.output.Unsaved,
	}
	if j.err != nil {
		result.Text = strings.TrimSuffix(fault.Result(j.err)+"\n"+result.Text, "\n")
	} else if result.Diff != "" {
		result.Edit = r.edit(j)
	}
	result.Text = clip(strings.ToValidUTF8(r.redact(result.Text), "?"))
	slog.Info("tool", "session", r.id, "tool", text.Brief(j.raw.Name, 80), "error", result.Error, "took", j.took, "bytes", len(result.Text))
	if len(deltas) > 0 {
		err = r.record(changeRecord{Turn: r.conversation.turns(), Deltas: deltas, Step: r.conversation.steps()})
	}
	return result, deltas, err
}

// finish shows a call's outcome to its breaker and to the guard, and records it.
func (r *Run) finish(ctx context.Context, j *job) error {
	outcome, deltas, err := r.outcome(ctx, j)
	if err != nil {
		return err
	}
	result := resultRecord{ToolResult: outcome, Seen: r.env.Files.Seen(), Opened: r.tellBreakers(j), Plan: j.output.Plan, Started: j.output.Started, Cost: j.output.Cost}
	if j.call.Path != "" && j.err == nil {
		r.enter(r.env.Files.Path(j.call.Path))
	}
	for _, d := range deltas {
		if path, _, _ := d.Versions(); d.IsFile() && !d.Ignored {
			r.enter(filepath.Dir(path))
		}
	}
	verdict, ends := r.observe(ctx, j, &result, deltas)
	records := []record{result}
	if verdict.New {
		records = append(records, noticeOf(verdict))
	}
	return cmp.Or(r.record(records...), ends)
}

// clip holds a result to its limit, less room for the guard's advice. Tools cut
// their own output with better advice, so this is only the last resort.
func clip(result string) string {
	const room = 600
	if len(result) <= maxResult-room {
		return result
	}
	kept := text.Head(result, maxResult-2*room)
	return fmt.Sprintf("%s\n[%d more bytes were cut. Ask for less at a time]", kept, len(result)-len(kept))
}
