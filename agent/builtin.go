package agent

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/run"
	"agentd/internal/text"
	"agentd/workspace"
)

var (
	//go:embed prompts/review.txt
	reviewPrompt string
	//go:embed prompts/init.txt
	initPrompt string
)

// StartPlan is the message with which the work on a plan begins.
const StartPlan = "Carry out the plan."

// isBuiltIn reports whether a command is one whose prompt is agentd's own.
func isBuiltIn(name string) bool {
	return strings.EqualFold(name, "review") || strings.EqualFold(name, "init")
}

// expandBuiltIn gives such a command its briefing. The prompt stays as it was typed.
func (a *Agent) expandBuiltIn(ctx context.Context, req *Request, dir, name, arguments string) error {
	req.Plan = false
	req.Auto = false
	if strings.EqualFold(name, "init") {
		req.briefing = initPrompt
		return nil
	}
	settings, _, err := a.load(dir, req.Settings)
	if err != nil {
		return err
	}
	checkout, err := a.openToReview(req.Session, dir, settings)
	if err != nil {
		return err
	}
	defer checkout.Close()
	subject, err := checkout.UnderReview(ctx, a.env().Get("HOME"), strings.Fields(arguments))
	if err != nil {
		return err
	}
	req.ReadOnly = true
	req.review = &run.Review{Elsewhere: subject.Elsewhere != ""}
	req.review.Subject = fmt.Sprintf("%s, in %s", subject.Title, text.Count(len(subject.Files), "file"))
	req.secrets = subject.Secrets
	// The run's own search for secrets may not be over when it records its prompt.
	req.briefing = reviewPrompt + a.redactIn(checkout, describeChanges(subject))
	return nil
}

// openToReview returns the files that a review in a session is about. The caller must close it.
func (a *Agent) openToReview(id, dir string, settings *config.Settings) (*workspace.Checkout, error) {
	if id != "" {
		if info, err := a.OwnSession(id); err == nil && info.Copy != "" && info.Copy != event.CopyDiscarded {
			return a.openWorking(info, true, nil, nil, nil)
		}
	}
	return a.openForReading(dir, settings), nil
}

// describeChanges returns the diffs that fit, and names the other files.
func describeChanges(subject workspace.Subject) string {
	const room = 60 << 10
	var diffs strings.Builder
	var unshown, remarks []string
	for _, file := range subject.Files {
		if file.Remark != "" {
			remarks = append(remarks, file.Name+" ("+file.Remark+")")
		}
		if file.Diff+file.Remark == "" || diffs.Len()+len(file.Diff) > room {
			unshown = append(unshown, file.Name)
		} else {
			diffs.WriteString(file.Diff)
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\nThese are %s.\n", subject.Title)
	if subject.Elsewhere != "" {
		fmt.Fprintf(&b, "That branch is not checked out, so read its files with `git show %s:PATH`.\n", subject.Elsewhere)
	}
	b.WriteString(text.Fence("diff", diffs.String()))
	if len(remarks) > 0 {
		fmt.Fprintf(&b, "\nWhat no diff shows: %s\n", text.Brief(strings.Join(remarks, ", "), 8000))
	}
	if len(unshown) > 0 {
		fmt.Fprintf(&b, "\nThese have changed too, and are not shown. Read those that matter, or use `git diff %s -- PATH`, and say which you have left out: %s\n", subject.Range, text.Brief(strings.Join(unshown, ", "), 8000))
	}
	return b.String()
}
