package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace/files"
)

// rewind takes the history and the files back to just before a loop began, and tells the model what was tried.
func (r *Run) rewind(ctx context.Context, loop guard.Verdict) error {
	if err := r.session.Append(r.backgroundChange()...); err != nil {
		return err
	}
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
	told.Text += r.session.Redact(describeRewind(undo, r.checkout().Files.News(0))) + " Take a different approach."
	told.Seen = r.checkout().Files.Seen()

	reason := "rewound " + text.Count(r.session.Steps()-loop.Since+1, "step") + ", to before the loop"
	rollback := session.Rollback{Rollback: event.Rollback{Reason: reason}, To: loop.Since}
	return r.session.Append(append(records, rollback, session.Reset{}, told)...)
}

// describeRewind tells the model how the files stand. It calls none back that is not.
func describeRewind(undo event.Undo, news []files.News) string {
	var b strings.Builder
	var leftAlone, changed []string
	for _, file := range undo.Files {
		if file.Reason != "" {
			leftAlone = append(leftAlone, file.Name)
			fmt.Fprintf(&b, "%s was not rewound: %s.\n", file.Name, file.Reason)
		}
	}
	for _, file := range news {
		if !slices.Contains(leftAlone, file.Name) {
			changed = append(changed, file.Name)
		}
	}
	account := text.Head(b.String(), 2000)
	if len(changed) > 0 {
		account += "These files are not as you last saw them: " + text.Brief(strings.Join(changed, ", "), 2000) + "\n"
	}
	switch {
	case len(leftAlone) == 0:
		return account + "The files are back as they were before that."
	case len(leftAlone) < len(undo.Files):
		account += "Your other changes in those steps are taken back. "
	}
	return account + "Read what was not rewound before you go on."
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
