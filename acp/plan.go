package acp

import (
	"context"
	"reflect"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/plan"
	"agentd/agent/present"
	"agentd/agent/slash"
	"agentd/internal/text"
)

const startHint = "Say what to change in the plan, or send /start or /start alone."

// What the user can do with a proposed plan.
const (
	startAttended = "Start"
	startAlone    = "Start Alone"
	revise        = "Revise in Words"
)

// showPlan sends the checklist, unless the client has it as it is. The caller holds promptMu.
func (s *openSession) showPlan(checklist *present.Plan) {
	entries := entriesOf(checklist)
	if reflect.DeepEqual(entries, s.sentPlan) {
		return
	}
	s.sentPlan = entries
	s.update(sdk.UpdatePlan(append([]sdk.PlanEntry{}, entries...)...))
}

// entriesOf returns a plan in the protocol's terms, which have no check, no subtask and no skipped one.
func entriesOf(checklist *present.Plan) (all []sdk.PlanEntry) {
	for _, task := range checklist.Tasks {
		entry := sdk.PlanEntry{Content: markdown(task.Title), Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatus(task.Status)}
		if task.Status == plan.Done || task.Status == plan.Skipped {
			entry.Status = sdk.PlanEntryStatusCompleted
		}
		if task.Status == plan.Skipped {
			entry.Content += " (skipped)"
		}
		if task.Check != "" {
			entry.Content += " · check: " + text.CodeSpan(text.Visible(text.Brief(task.Check, 200)))
		}
		if task.Depth > 0 {
			entry.Content = "↳ " + entry.Content
		}
		all = append(all, entry)
	}
	return all
}

// keepPlanning sees to it that the next message goes to the planning, and starts no work.
func (s *openSession) keepPlanning() {
	s.chooseAndTell(func(c *choices) { c.kind = slash.Plan })
}

// propose asks what to do with a plan, and returns the request that starts it, or nil. The caller holds promptMu.
func (s *openSession) propose(ctx context.Context, proposal string) *agent.Request {
	s.keepPlanning()
	choice := s.askToStart(ctx, proposal)
	if choice != startAttended && choice != startAlone {
		s.note(startHint)
		return nil
	}
	s.chooseAndTell(func(c *choices) { c.kind = slash.Chat })
	req := s.state().Request(agent.StartPlan)
	req.Auto = choice == startAlone
	return &req
}

// askToStart asks as the protocol has it for leaving a mode. It returns "" if there is no answer.
func (s *openSession) askToStart(ctx context.Context, proposal string) (choice string) {
	const title = "Start this plan?"
	id := newCallID()
	content := []sdk.ToolCallContent{block(proposal)}
	s.update(sdk.StartToolCall(id, title, sdk.WithStartKind(sdk.ToolKindSwitchMode), sdk.WithStartStatus(sdk.ToolCallStatusPending), sdk.WithStartContent(content)))
	response, err := s.conn.RequestPermission(ctx, sdk.RequestPermissionRequest{
		SessionId: s.id,
		ToolCall:  sdk.ToolCallUpdate{ToolCallId: id, Title: sdk.PatchSet(title), Content: sdk.PatchSet(content)},
		Options: []sdk.PermissionOption{
			option(startAttended, sdk.PermissionOptionKindAllowOnce),
			option(startAlone, sdk.PermissionOptionKindAllowAlways),
			option(revise, sdk.PermissionOptionKindRejectOnce),
		},
	})
	status := sdk.ToolCallStatusFailed
	if err == nil && ctx.Err() == nil && response.Outcome.Selected != nil {
		choice = string(response.Outcome.Selected.OptionId)
		status = sdk.ToolCallStatusCompleted
	}
	s.update(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(status)))
	return choice
}
