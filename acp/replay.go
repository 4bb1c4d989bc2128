package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/present"
	"agentd/internal/text"
)

// replay sends the rows of a stored session as they stand, and so none that a rewind has
// taken out. The caller holds promptMu.
func (s *openSession) replay(view *present.Presenter) {
	past := &relay{openSession: s, isolated: view.Status().Copy != nil}
	for i, row := range view.Rows() {
		change := present.Change{Index: i, Row: row}
		switch row.Kind {
		case present.ReasoningRow:
			past.update(sdk.UpdateAgentThoughtText(text.Visible(row.Text)))
		case present.CallRow:
			past.startCall(change)
			if row.Call.State != present.CallRunning {
				past.endCall(change)
			}
		case present.ChoiceRow:
			if !belongsToCall(row.Question) { // else the call's result tells
				past.showQuestion(row.Question)
				past.closeQuestion(row)
			}
		default:
			past.show(change)
		}
		past.spoke = row.Kind == present.AnswerRow
		past.thought = row.Kind == present.ReasoningRow
	}
	if view.Status().Proposed {
		s.note(startHint)
	}
	s.hintAtCopy(view.Status())
}

// showStanding sends what a client shows beside the conversation. The caller holds promptMu.
func (s *openSession) showStanding(view *present.Presenter) {
	s.showPlan(view.Plan())
	s.showUsage(view.Snapshot().Totals)
}
