package call

import (
	"context"
	"fmt"
	"time"

	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/policy"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// A job is one call on its way through the executor.
type job struct {
	raw       message.Call
	call      tool.Call
	decision  policy.Decision
	decidedBy *policy.Policy
	env       tool.Env
	isCheck   bool // agentd makes it, and not the model

	settled    bool // it has its outcome without being run
	skipped    bool // by the user
	steered    bool // it was skipped for a message of the user's
	unanswered bool // the run was stopped while it waited for a yes
	blocked    guard.Verdict
	paused     string // the open circuit that kept it from running
	hooked     hooked

	done   chan struct{} // nil unless it was run
	output tool.Result
	err    error
	took   time.Duration

	// Once it is finished:
	result event.ToolResult
	saved  string // the file that has all of the result, if that was cut
}

func (e *Executor) decode(raw message.Call) *job {
	return e.newJob(raw, func() (tool.Call, error) {
		if err := e.Unavailable[raw.Name]; err != nil {
			return tool.Call{}, err
		}
		return e.Tools.Decode(raw, e.Env)
	})
}

func (e *Executor) newJob(raw message.Call, decode func() (tool.Call, error)) *job {
	j := &job{raw: raw, env: e.Env}
	judge := func() (err error) {
		defer fault.Recover(&err)
		if j.call, err = decode(); err != nil {
			j.call.Subject = e.Session.Redact(tool.SubjectOf(raw))
			return err
		}
		return e.decide(j)
	}
	if err := judge(); err != nil {
		j.refuse(err)
	}
	return j
}

// decide applies the present mode to a call, and returns why it is refused, if it is.
func (e *Executor) decide(j *job) error {
	j.decidedBy = e.currentPolicy()
	j.decision = j.call.Decide(j.decidedBy)
	e.limiter.Review(j.raw.Name, &j.decision)
	return j.decision.Refusal
}

func (e *Executor) announcement(j *job) event.ToolCall {
	call := event.ToolCall{ID: j.raw.ID, Tool: j.raw.Name, Subject: j.call.Subject, Line: j.call.Line}
	if j.call.Path != "" {
		call.Path = e.Session.Redact(e.Env.Files.Name(j.call.Path))
	}
	return call
}

func (j *job) refuse(err error) {
	j.settled = true
	j.err = err
}

func (j *job) skip(why string) {
	j.settled = true
	j.skipped = true
	j.output.Text = fmt.Sprintf(`{"skipped":true,"reason":"The user skipped this step because %s. Take another way."}`, why)
}

// yieldToSteering leaves out a call that the model chose before it could read what the user
// has said since. Whatever else is wrong with the call no longer matters.
func (j *job) yieldToSteering() {
	j.settled = true
	j.skipped = true
	j.steered = true
	j.err = nil
	j.output.Text = `{"skipped":true,"reason":"This call was not run, because the user has sent a message. Read that first, and make the call again if it still fits."}`
}

func (j *job) start(ctx context.Context) {
	j.done = make(chan struct{})
	go func() {
		started := time.Now()
		defer close(j.done)
		defer func() { j.took = time.Since(started) }()
		defer fault.Recover(&j.err)
		j.output, j.err = j.call.Run(ctx, j.env)
	}()
}

// title names the call to the user.
func (j *job) title() string { return text.Join(" ", text.Brief(j.raw.Name, 40), j.call.Subject) }

func (j *job) ran() bool { return j.done != nil }

func (j *job) failed() bool { return j.err != nil || j.skipped || j.output.ExitedBadly() }

// broke reports whether the tool itself failed.
func (j *job) broke() bool { return j.output.Culprit != "" || fault.IsBreakdown(j.err) }
