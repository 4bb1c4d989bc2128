package acp

import (
	"context"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/internal/text"
)

// A relay passes the events of a run, or of a stored session, on as updates.
type relay struct {
	*session
	live *agent.Run // nil for a replay

	calls    []call         // that have no result yet, in order
	spoke    bool           // the last update was the model's text
	asking   sdk.ToolCallId // the call that shows the open question
	withdraw context.CancelFunc
}

func (r *relay) pass(event agent.Event) {
	switch e := event.(type) {
	case agent.Start:
		if r.closeCalls(); e.Auto != nil && r.live != nil { // in a replay it would come before its prompt
			r.note(e.Auto.String())
		}
	case agent.Prompt:
		if r.live == nil { // the client shows what it has just sent
			r.update(sdk.UpdateUserMessageText(e.Text))
		}
	case agent.Steering:
		r.update(sdk.UpdateUserMessageText(e.Text))
	case agent.Step:
		if r.spoke { // clients join text for as long as nothing else comes between
			r.update(sdk.UpdateAgentMessageText("\n\n"))
		}
	case agent.Text:
		r.update(sdk.UpdateAgentMessageText(e.Text))
	case agent.ToolCall:
		r.startCall(e)
	case agent.ToolResult:
		r.endCall(e)
	case agent.Question:
		r.openQuestion(e)
	case agent.Answer:
		r.closeQuestion(e.Choice)
	case agent.Plan:
		r.update(sdk.UpdatePlan(entries(e)...))
	case agent.Warning:
		r.note(e.Text)
	case agent.Retry:
		r.note(agent.Countdown(e).String())
	case agent.Report:
		r.update(sdk.UpdateAgentMessageText("\n\n" + text.Fence("", e.Text) + "\n\n"))
	case agent.Undo:
		r.note(e.String())
	case agent.Rollback:
		r.closeCalls()
		r.think(e.Reason)
	case agent.Explanation:
		r.think("Asked why, the model said: " + e.Text)
	case agent.Turn:
		if e.Number > 1 {
			r.think(e.String())
		}
	case agent.Notice, agent.Compaction:
		r.think(fmt.Sprint(e))
	case agent.Result:
		r.closeCalls()
		// The user knows of their own cancel, and a failure is the prompt's error.
		if known := e.Stop == agent.Cancelled && e.Detail == "" || r.live != nil && isFailure(e.Stop); e.Stop != agent.Completed && !known {
			r.note(ending(e))
		}
	default:
		return
	}
	_, r.spoke = event.(agent.Text)
}

// entries returns a plan in the protocol's terms, which have no subtask and no skipped one.
func entries(plan agent.Plan) []sdk.PlanEntry {
	all := []sdk.PlanEntry{}
	for _, task := range plan.Tasks {
		entry := sdk.PlanEntry{Content: markdown(task.Title), Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatus(task.Status)}
		switch task.Status {
		case "skipped":
			entry.Content += " (skipped)"
			fallthrough
		case "done":
			entry.Status = sdk.PlanEntryStatusCompleted
		}
		if task.Parent != 0 {
			entry.Content = "↳ " + entry.Content
		}
		all = append(all, entry)
	}
	return all
}
