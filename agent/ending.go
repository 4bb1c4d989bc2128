package agent

import (
	"context"
	"errors"
	"log/slog"

	"agentd/agent/plan"
	"agentd/agent/provider"
	"agentd/internal/text"
)

// An ending is an error that says why the run stops.
type ending struct {
	stop   Stop
	detail string
}

func (e *ending) Error() string { return e.detail }

var (
	errSaved    = &ending{Saved, "the run was saved, and can be resumed"}
	errTurnOver = errors.New("a turn that nobody watches has used up its steps")
)

// conclude writes the last records of a run. The door gets them even if the store fails.
func (r *Run) conclude(answer string, why error) Result {
	r.processes.meet(&r.conversation)
	spent, tasks := r.spending(), &r.conversation.plan
	result := Result{Session: r.id, Text: answer, Steps: r.steps, Cost: spent.Cost, Usage: spent.Usage, Discarded: r.discarded}
	result.FirstToken = r.firstTokens.Seconds() / float64(max(r.steps, 1))
	result.Stop, result.Detail = stopFor(why)
	// If this fails, the next run writes these, and finds the mail.
	err := r.record(r.conversation.interrupted()...)
	if err == nil {
		err = r.closeInbox()
	}
	last := []record{result}
	if r.pilot != nil {
		result.Tasks.Total, result.Tasks.Done, result.Tasks.Skipped = len(tasks.Tasks), tasks.Count(plan.Done), tasks.Count(plan.Skipped)
		report := r.pilot.report(result)
		last = []record{report, result}
		r.emit(report)
	}
	if err == nil {
		err = appendLog(r.store, r.id, last...)
	}
	if err != nil && err.Error() != result.Detail {
		r.emit(Warning{err.Error()})
	}
	slog.Info("end", "session", r.id, "stop", result.Stop, "steps", result.Steps, "detail", text.Brief(result.Detail, 120))
	return result
}

func stopFor(err error) (Stop, string) {
	if e, ok := errors.AsType[*ending](err); ok {
		return e.stop, e.detail
	}
	if e, ok := errors.AsType[*provider.Error](err); ok {
		return Stop(e.Kind), e.Message
	}
	switch {
	case err == nil:
		return Completed, ""
	case errors.Is(err, context.Canceled):
		return Cancelled, ""
	}
	return Internal, err.Error()
}
