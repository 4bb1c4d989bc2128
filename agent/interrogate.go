package agent

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"time"

	"agentd/agent/guard"
	"agentd/internal/text"
)

//go:embed prompts/interrogate.txt
var interrogation string

// interrogate asks the model on the side why it did what the guard objects to, if the
// user wants that. The answer never enters the history, and a failure only means that
// there is none.
func (r *Run) interrogate(ctx context.Context, j *job, v guard.Verdict, result string) string {
	const patience, most = time.Minute, 2000
	if !r.settings.Interrogate.Enabled {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c := &r.conversation
	tokens, _ := r.model.Room(ctx, &c.history)
	answer, err := r.model.Aside(ctx, r.redact(fmt.Sprintf(interrogation,
		v, text.Head(c.prompts[len(c.prompts)-1], most), text.Brief(j.raw.Name, 80), text.Head(j.raw.Arguments, most), text.Fence("", text.Head(result, most)),
		text.Fence("diff", text.Head(cmp.Or(j.output.Diff, c.lastDiff), most)), c.turns(), r.steps, tokens)), nil)
	if answer = r.redact(text.Brief(answer, most)); err == nil {
		err = r.record(Explanation{Trigger: string(v.Kind), Text: answer})
	}
	if err != nil {
		slog.Warn("the interrogation failed", "session", r.id, "error", text.Brief(err.Error(), 120))
	}
	return answer
}
