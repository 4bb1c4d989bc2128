package run

import (
	"context"
	"errors"

	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/agent/session"
)

// completeSoundly asks again, a few times, while the model slips, and tells it each time what went wrong.
func (r *Run) completeSoundly(ctx context.Context, stream *stream) (provider.Reply, error) {
	const mostSlips = 3
	r.pointedOut = nil
	for slips := 0; ; slips++ {
		reply, err := r.complete(ctx, stream)
		slip, slipped := errors.AsType[*provider.Slip](err)
		if !slipped || slips == mostSlips {
			return reply, err
		}
		r.pointedOut = slip.Tools
		records := []session.Record{stream.retryEvent(slip.Error(), 0), note("%s", r.session.Redact(slip.Advice))}
		if err := r.session.Append(append(records, r.unrecordedSpending()...)...); err != nil {
			return reply, err
		}
		stream.countDown(0)
	}
}

// situation returns what helps to tell a call that the model writes out from an example.
func (r *Run) situation() provider.Situation {
	situation := provider.Situation{Begun: r.unfinished.text, PointedOut: r.pointedOut, Harmless: r.onlyReads}
	if said := r.session.Said; len(said) > 0 {
		words, _ := said[len(said)-1].Parts[0].(message.Text) // without what is attached
		situation.Asked = words.Text
	}
	return situation
}

// onlyReads reports whether a call is one of those that read, list or search files.
func (r *Run) onlyReads(raw message.Call) bool {
	call, err := r.calls.Tools.Decode(raw, r.calls.Env)
	return err == nil && call.Class == guard.Exploration && call.Script == "" && !call.Foreign
}
