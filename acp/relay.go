package acp

import (
	"context"
	"strings"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// Two kinds of faint row that are no mere detail, since they say where the work is.
const (
	copyRow    = "copy"
	discardRow = "discard"
)

// A relay passes the rows of a run, or of a stored session, on as updates.
type relay struct {
	*openSession
	live *agent.Run // nil for a replay
	name string     // of the run, if others are going beside it

	// The files that the rows name are those of a copy. The client would take a diff or
	// a location for news of its own file, and show changes that this does not have.
	isolated bool

	calls   []call // that have no result yet, in order
	spoke   bool   // the last update was the model's text
	thought bool   // or its reasoning
	recast  present.Recast

	question *present.Question
	asking   sdk.ToolCallId // the call that shows it
	withdraw context.CancelFunc

	awaitsWords atomic.Bool // the run was stopped for the user to type an answer
}

// tell shows an event of the run to its presenter, and passes on what comes of it.
func (r *relay) tell(e event.Event) {
	if review, isReview := e.(event.Findings); isReview {
		for _, finding := range review.Findings {
			r.showFinding(finding)
		}
	}
	patch := r.live.View().Show(e)
	if start, starts := e.(event.Start); starts {
		r.isolated = start.Copy != ""
		r.followCopy(r.live.View())
	}
	unseen, wasReasoning := r.recast.Follow(e)
	if _, isThought := e.(event.Reasoning); !isThought {
		r.pass(patch)
		return
	}
	if wasReasoning {
		r.note(present.WasReasoning)
		r.spoke = false
	}
	// Its row may come before the last, where an update cannot reach.
	if unseen != "" {
		r.update(sdk.UpdateAgentThoughtText(text.Visible(unseen)))
		r.thought = true
		r.spoke = false
	}
}

func (r *relay) pass(patch present.Patch) {
	for _, change := range patch.Changes {
		r.show(change)
		r.spoke = change.Row.Kind == present.AnswerRow
		r.thought = false
	}
	if patch.Append != "" {
		r.update(sdk.UpdateAgentMessageText(patch.Append))
	}
	if patch.Plan != nil {
		r.showPlan(patch.Plan)
	}
	if patch.Totals != nil {
		r.showUsage(patch.Totals)
	}
	if patch.Status != nil {
		r.askIfNew(patch.Status.Question)
	}
}

func (r *relay) askIfNew(q *present.Question) {
	if q != nil && q != r.question {
		r.openQuestion(q)
	}
}

func (r *relay) show(change present.Change) {
	row := change.Row
	switch row.Kind {
	case present.ReasoningRow: // it has gone out piece by piece
	case present.PromptRow:
		if row.Steers || r.live == nil { // the client shows what it has just sent
			r.update(sdk.UpdateUserMessageText(text.Join("\n\nAbout ", row.Text, strings.Join(row.About, ", "))))
		}
	case present.AnswerRow:
		r.showAnswer(change)
	case present.CallRow:
		if change.Before == nil {
			r.startCall(change)
		} else {
			r.endCall(change)
		}
	case present.ChoiceRow:
		r.closeQuestion(row)
	case present.ReportRow:
		r.say(row.Report())
	case present.EndingRow:
		r.showEnding(row)
	case present.LimitsRow, present.RetryRow, present.UndoRow, copyRow, discardRow:
		r.note(row.String())
	default:
		if row.Tone == present.Faint {
			r.partThoughts()
			r.think(row.String())
		} else {
			r.note(row.String())
		}
	}
}

// partThoughts keeps the next thought from being joined to the end of the model's reasoning.
func (r *relay) partThoughts() {
	if r.thought {
		r.update(sdk.UpdateAgentThoughtText("\n\n"))
	}
}

func (r *relay) showAnswer(change present.Change) {
	if change.Before == nil {
		if r.spoke { // clients join text for as long as nothing else comes between
			r.update(sdk.UpdateAgentMessageText("\n\n"))
		}
		r.update(sdk.UpdateAgentMessageText(change.Row.Text))
	}
	if change.Row.Remark != "" {
		r.note(text.Capitalize(change.Row.Remark) + ".")
	}
}

func (r *relay) showEnding(row present.Row) {
	switch stop := row.Ending.Stop; {
	case stop == event.Completed, stop == event.Cancelled && row.Detail == "": // the user knows of their own cancel
		if row.Remark != "" {
			r.note(text.Capitalize(row.Remark) + ".")
		}
	case r.live != nil && stop.IsFailure(): // it is the prompt's error
	case r.live != nil && stop == event.Interrupted: // it is being resumed
	default:
		r.note(unfinished(row))
	}
}
