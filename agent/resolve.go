package agent

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

//go:embed prompts/resolve.txt
var resolvePrompt string

// admitResolve gives a request to resolve its session and its prompt.
func (a *Agent) admitResolve(req *Request) error {
	info, err := a.ownIsolatedSession(req.Session)
	if err != nil {
		return err
	}
	if _, err := a.openCopy(info.ID); err != nil {
		return err
	}
	req.Session = info.ID
	req.Plan = false
	req.Prompt = text.Join("\n\n", "Resolve the conflicts with the workspace.", req.Prompt)
	return nil
}

// catchUp merges all that the workspace has changed into the copy, so that the model can test its resolution. It returns
// the records of that, which follow the prompt. Without them, the next merge finds the same changes on both sides.
func (l *launch) catchUp(ctx context.Context) ([]session.Record, error) {
	log, err := l.session.Log()
	if err != nil {
		return nil, err
	}
	parting, err := partingOf(l.checkout, log)
	if err != nil {
		return nil, err
	}
	defer parting.Close()
	own := l.agent.options.Workspace.Open(l.project, l.agent.rules(l.session.ID, l.project.Path, l.settings, l.store), nil)
	defer own.Close()
	apply, err := parting.ToWorkspace(ctx, own)
	if err != nil {
		return nil, err
	}
	if len(apply.Conflicts(ctx)) == 0 {
		return nil, errors.New("the copy has no conflict with the workspace, so it can be applied as it is")
	}

	merge, err := parting.FromWorkspace(ctx, own)
	if err != nil {
		return nil, err
	}
	change := session.Change{Turn: l.session.Turns + 1, Step: l.session.Steps()}
	merge.Intend = func(d changes.Delta) error {
		change.Deltas = append(change.Deltas, d)
		return nil
	}
	var caughtUp event.CatchUp
	caughtUp.Files, change.Shared = merge.Run(ctx)
	change.Commit = parting.CommitOf(ctx, own)
	if apply, err = parting.ToWorkspace(ctx, own); err != nil { // a file may have got another name
		return nil, err
	}
	marked := apply.Marked()
	if len(marked) == 0 {
		_ = l.checkout.Changes.Undo(ctx, change.Deltas)
		return nil, errors.New("the agent can only resolve a conflict in a text. Apply with markers, which brings the rest, and take the other files from the copy in " + l.copy.Root)
	}
	l.req.briefing = fmt.Sprintf(resolvePrompt, text.Brief(strings.Join(marked, ", "), 4000))
	return []session.Record{change, caughtUp}, nil
}
