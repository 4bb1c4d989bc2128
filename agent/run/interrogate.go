package run

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"time"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/internal/text"
)

//go:embed prompts/interrogate.txt
var interrogation string

// interrogate asks the model on the side why it did what the guard objects to, if the user
// wants that. The answer never enters the history, and a failure only means that there is none.
func (r *Run) interrogate(ctx context.Context, incident call.Incident) string {
	const (
		patience = time.Minute
		most     = 2000 // bytes of each piece
	)
	if !r.settings.Interrogate.Enabled {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	state := r.session.State
	tokens, _ := r.model.Room(ctx, &state.History)
	prompt := fmt.Sprintf(interrogation,
		incident.Verdict,
		text.Head(state.Said[len(state.Said)-1].Text(), most),
		text.Brief(incident.Call.Name, 80),
		text.Head(incident.Call.Arguments, most),
		text.Fence("", text.Head(incident.Result, most)),
		text.Fence("diff", text.Head(cmp.Or(incident.Diff, state.LastDiff), most)),
		state.Turns, state.Run.Steps, tokens,
	)
	answer, err := r.model.Aside(ctx, r.session.Redact(prompt), nil)
	answer = text.Brief(r.session.Redact(answer), most)
	if err == nil {
		err = r.session.Append(append(r.unrecordedSpending(), event.Explanation{Trigger: string(incident.Kind), Text: answer})...)
	}
	if err != nil {
		slog.Warn("the interrogation failed", "session", r.session.ID, "error", text.Brief(err.Error(), 120))
	}
	return answer
}
