package acp

import (
	"errors"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/event"
	"agentd/agent/present"
)

// The values of the option that says where the agent works.
const (
	inOwnFiles = "files"
	inCopy     = "copy"
)

func (c choices) workspaceOption() sdk.SessionConfigOption {
	current := inOwnFiles
	if c.shown().isolated {
		current = inCopy
	}
	return picker(workspaceOption, "Work In", "_workspace", current, []sdk.SessionConfigSelectOption{
		value(inOwnFiles, "Your Files", "Changes your files as it works"),
		value(inCopy, "A Copy", "Works in a copy of the workspace, which /apply merges"),
	})
}

func (s *openSession) setWorkspace(chosen string) error {
	switch {
	case chosen != inOwnFiles && chosen != inCopy:
		return fmt.Errorf("%q is not one of the places to work in: %s, %s", chosen, inOwnFiles, inCopy)
	case chosen == inOwnFiles && s.chosen().hasCopy:
		return errors.New("this conversation works in its copy for good. Send /apply to get its changes, or start a new one")
	}
	if runs := s.choose(func(c *choices) { c.Isolated = chosen == inCopy }); len(runs) > 0 {
		s.note("The run goes on where it is. The choice holds from your next message on.")
	}
	return nil
}

// followCopy has the client show that a session is isolated, whatever was picked.
func (s *openSession) followCopy(view *present.Presenter) {
	s.chooseAndTell(func(c *choices) { c.hasCopy = view.Status().Copy != nil })
}

// hintAtCopy says what to do with work that waits in a copy, since the client has no button for that.
func (s *openSession) hintAtCopy(status present.Status) {
	switch {
	case status.Copy == nil, status.Proposed:
	case status.Copy.State == event.CopyConflict:
		s.note("The work is in a copy, and conflicts with yours. Send /resolve, /apply --markers, /diff or /discard.")
	case slices.Contains(status.Copy.Actions, present.Apply) && s.hasChanges():
		s.note("The work is in a copy, and your files do not have it yet. Send /apply, /diff or /discard.")
	}
}

// hasChanges reports whether an apply would bring anything. If that cannot be told, it may. The caller holds promptMu.
func (s *openSession) hasChanges() bool {
	diff, others, err := s.agent.Diff(s.current)
	return err != nil || diff != "" || len(others) > 0
}

// turnTo has the client's session carry on a stored one. That has another id only after a command that
// starts a conversation, since an agent cannot make a client open one. The caller holds promptMu.
func (s *openSession) turnTo(id string) {
	before := s.current
	s.current = id
	switch {
	case before == id, before == "" && id == string(s.id):
	case before == string(s.id):
		s.note(fmt.Sprintf("Your messages here now go to session %s, which is also in the editor's list. /resume %s comes back to the earlier one.", id, before))
	case id == string(s.id):
		s.note("Your messages here go to this conversation again.")
	default:
		s.note(fmt.Sprintf("Your messages here now go to session %s, which is also in the editor's list.", id))
	}
}
