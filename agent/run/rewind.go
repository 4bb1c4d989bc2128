package run

import (
	"context"
	"fmt"
	"strings"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/session"
	"agentd/internal/text"
)

// rewind takes the history and the files back to just before a loop began, and tells the model what was tried.
func (r *Run) rewind(ctx context.Context, loop guard.Verdict) error {
	log, err := r.session.Log()
	if err != nil {
		return err
	}
	records := call.Interrupted(r.session.State)
	undo := event.Undo{Session: r.session.ID, Turn: r.session.Turns, FromStep: loop.Since}
	undo.Files = r.checkout().Changes.Undo(ctx, log.DeltasOf(undo))
	if len(undo.Files) > 0 {
		records = append(records, undo)
	}

	told := note("The user rewound your last steps, since you had %v. This was tried, and led nowhere:\n%s", loop, listAttempts(log.AttemptsSince(loop.Since)))
	if changed := r.checkout().Files.Changed(); len(changed) > 0 {
		told.Text += "These files are not as you last saw them: " + text.Brief(strings.Join(changed, ", "), 2000) + "\n"
	}
	told.Text += "The files are back as they were before that. Take a different approach."
	told.Seen = r.checkout().Files.Seen()

	reason := "rewound " + text.Count(r.session.Steps()-loop.Since+1, "step") + ", to before the loop"
	rollback := session.Rollback{Rollback: event.Rollback{Reason: reason}, To: loop.Since}
	return r.session.Append(append(records, rollback, session.Reset{}, told)...)
}

// listAttempts lists the different calls among some, each with how it went.
func listAttempts(attempts []session.Attempt) string {
	const most = 12
	var b strings.Builder
	listed := map[string]bool{}
	for _, attempt := range attempts {
		what := text.Brief(attempt.Call.Name, 40) + " " + text.Brief(attempt.Call.Arguments, 300)
		if !listed[what] && len(listed) < most {
			listed[what] = true
			fmt.Fprintf(&b, "- %s gave: %s\n", what, text.Brief(attempt.Result.Output(), 300))
		}
	}
	return b.String()
}
