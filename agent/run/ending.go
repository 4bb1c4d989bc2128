package run

import (
	"context"
	"errors"
	"log/slog"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/provider"
	"agentd/agent/session"
	"agentd/internal/text"
)

// Conclude writes the last records of a run whose work has ended for some reason, and
// returns its result. It is for the caller to tell the door, once the session is free again.
// The door gets the rest even if the store fails.
func (r *Run) Conclude(answer string, why error) event.Result {
	steps := r.session.Run.Steps
	result := event.Result{
		Session:    r.session.ID,
		Kind:       r.session.Run.Kind,
		Text:       answer,
		Steps:      steps,
		Spending:   r.spending(),
		FirstToken: r.tally.firstTokens.Seconds() / float64(max(steps, 1)),
		Discarded:  r.tally.discarded,
		Abandoned:  isAbandonment(why),
	}
	result.Stop, result.Detail = stopFor(why)

	// If this fails, the next run writes these, and finds the mail.
	err := r.session.Append(append(call.Interrupted(r.session.State), r.lastOfFiles()...)...)
	if err == nil {
		err = r.closeInbox()
	}
	result.Evidence = r.session.Work.Evidence()
	var last []session.Record
	for _, e := range r.mode.close(r, &result) {
		last = append(last, e)
		r.session.Emit(e)
	}
	if err == nil {
		err = r.session.Write(append(last, result)...)
	}
	if err != nil && err.Error() != result.Detail {
		r.session.Emit(event.Warning{Text: err.Error()})
	}
	slog.Info("end", "session", r.session.ID, "stop", result.Stop, "steps", result.Steps, "detail", text.Brief(result.Detail, 120))
	return result
}

// closeInbox puts mail that came too late into the log, where the model finds it when the session is resumed.
func (r *Run) closeInbox() error {
	if _, err := r.session.CloseInbox(true); err != nil {
		return err
	}
	said := len(r.session.Said)
	if _, err := r.session.Drain(); err != nil {
		return err
	}
	if len(r.session.Said) == said {
		return nil
	}
	return r.session.Append(event.Warning{Text: "The run ended before the model read your last message. It gets it when the session is resumed."})
}

func isAbandonment(err error) bool {
	ending, ok := errors.AsType[*event.Ending](err)
	return ok && ending.Abandoned
}

func stopFor(err error) (stop event.Stop, detail string) {
	if ending, ok := errors.AsType[*event.Ending](err); ok {
		return ending.Stop, ending.Detail
	}
	if failure, ok := errors.AsType[*provider.Error](err); ok {
		return event.Stop(failure.Kind), failure.Message
	}
	switch {
	case err == nil:
		return event.Completed, ""
	case errors.Is(err, context.Canceled):
		return event.Cancelled, ""
	}
	return event.Internal, err.Error()
}
