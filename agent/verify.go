package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/agent/provider"
	"agentd/agent/tool"
	"agentd/internal/text"
)

// A checkRecord is a run of auto.check. The model did not call it, so it is no result
// in the history.
type checkRecord struct {
	ToolResult
	Failed bool `json:"failed,omitempty"`
}

func (checkRecord) eventType() string { return "check" }

const checkTool = "auto.check"

func (r *Run) checkJob(id string) *job {
	return r.newJob(provider.Call{ID: id, Name: checkTool}, func() (tool.Call, error) { return tool.Check(r.settings.Auto.Check, r.env) })
}

// ownEdits names those of some files that the agent has changed.
func (r *Run) ownEdits(paths []string) string {
	var names []string
	for _, path := range paths {
		if _, changed := r.conversation.changed[r.env.Files.Path(path)]; changed {
			names = append(names, r.env.Files.Name(path))
		}
	}
	return text.Brief(strings.Join(names, ", "), 500)
}

// admitCheck refuses to start what could never count as completed.
func (r *Run) admitCheck() error {
	if r.pilot == nil || r.settings.Auto.Check == "" {
		return nil
	}
	j := r.checkJob("")
	grants, err := grantsOf(r.store, r.env.Files.Dir())
	why := ""
	switch needs := r.policy.Unmet(j.decision, grants); {
	case err != nil:
		return storeError{err}
	case j.err != nil:
		why = text.FirstSentence(j.err.Error())
	case len(needs) > 0 && !r.attended:
		why = "it needs a yes because " + reasonsFor(needs) + ", and nobody can be asked"
	default:
		return nil
	}
	return fmt.Errorf("auto.check (`%s`) would be refused, so the run could never complete: %s. Change the check, the approval mode or the permissions", j.call.Subject, why)
}

// verify runs auto.check, and returns the records that take its failure to the model.
func (p *pilot) verify(ctx context.Context) ([]record, error) {
	if p.settings.Auto.Check == "" {
		return nil, nil
	}
	if err := p.confirmMode(); err != nil {
		return nil, err
	}
	j := p.checkJob(fmt.Sprintf("check-%s-%d", p.nonce, p.Turn))
	p.emit(ToolCall{j.raw.ID, checkTool, j.call.Subject})
	if err := p.approve(ctx, j); err != nil {
		return nil, err
	}
	if !j.settled {
		j.start(ctx)
	}
	if err := p.await(ctx, j); err != nil {
		return nil, err
	}
	if err := p.runAgain(ctx, j); err != nil {
		return nil, err
	}
	result, _, err := p.outcome(ctx, j)
	passed := j.err == nil && j.output.Status == 0
	if err = cmp.Or(err, p.record(checkRecord{result, !passed && ctx.Err() == nil}), ctx.Err()); err != nil {
		return nil, err
	}
	if unseen := p.ownEdits(result.Unsaved); unseen != "" { // which the model can do nothing about
		return nil, &ending{Unverified, fmt.Sprintf("auto.check (`%s`) saw the disk, and not the agent's unsaved edits to %s. Save them, and resume", j.call.Subject, unseen)}
	}
	if p.checked = passed; passed {
		return nil, nil
	}
	if p.failedChecks++; p.failedChecks >= maxFinalChecks {
		return nil, &ending{Unverified, fmt.Sprintf("auto.check (`%s`) failed %d times", j.call.Subject, p.failedChecks)}
	}
	return []record{noteRecord{Text: fmt.Sprintf("[agentd] The job is not done: the user's check `%s` failed. Fix the cause, not the check, and then sum up again.\n%s",
		j.call.Subject, text.Fence("", result.Text))}}, nil
}
