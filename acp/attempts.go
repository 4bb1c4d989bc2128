package acp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/internal/text"
)

// A client's session is one column, in which the rows of several runs could not be told apart.
// So each attempt is one tool call that says how it stands, and only the winner's last words are passed on.

// relayAttempts sees attempts through, and returns the relay of the winner. The caller holds promptMu.
func (s *openSession) relayAttempts(ctx context.Context, req agent.Request, began choices) (*relay, error) {
	contest, err := s.agent.StartAttempts(ctx, req)
	if err != nil {
		return nil, err
	}
	var following sync.WaitGroup
	for run := range contest.Runs() {
		s.admit(run, began)
		one := &relay{openSession: s, live: run, name: "Attempt", isolated: true}
		following.Go(one.followAttempt)
	}
	winner := contest.Winner()
	following.Wait()
	if winner == nil {
		return nil, errors.New("no attempt has started")
	}
	won := &relay{openSession: s, live: winner, isolated: true}
	won.showLastWords()
	s.showStanding(winner.View())
	s.turnTo(winner.Session())
	s.followCopy(winner.View())
	return won, nil
}

// followAttempt runs beside those of the other attempts, so it touches nothing that promptMu guards.
func (r *relay) followAttempt() {
	id := newCallID()
	title := r.name
	r.update(sdk.StartToolCall(id, title, sdk.WithStartKind(sdk.ToolKindOther), sdk.WithStartStatus(sdk.ToolCallStatusInProgress)))
	view := r.live.View()
	for e := range r.live.Events() {
		patch := view.Show(e)
		for _, change := range patch.Changes {
			switch row := change.Row; row.Kind {
			case present.ChoiceRow:
				r.closeQuestion(row)
			case present.WarningRow:
				r.note(r.name + ": " + row.String())
			}
		}
		status := patch.Status
		if status == nil {
			continue
		}
		r.name = text.Capitalize(cmp.Or(status.Attempt, r.name))
		if now := markdown(r.name + ": " + text.Join(" · ", status.Model, status.Position, status.Doing, status.Outcome)); now != title {
			title = now
			r.update(sdk.UpdateToolCall(id, sdk.WithUpdateTitle(title)))
		}
		r.askIfNew(status.Question)
	}
	ending := lastRow(view)
	status := sdk.ToolCallStatusCompleted
	if ending.Tone == present.Error {
		status = sdk.ToolCallStatusFailed
	}
	account := block(text.Capitalize(ending.Outcome()) + "\nSession " + r.live.Session())
	r.update(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent([]sdk.ToolCallContent{account})))
}

// showLastWords passes on the answer, the report and the ending of a run whose rows were not shown.
func (r *relay) showLastWords() {
	view := r.live.View()
	if answer := lastRow(view).Ending.Answer; answer != "" {
		r.say(answer)
	}
	for _, row := range view.Rows() {
		if slices.Contains([]string{present.ReportRow, present.EndingRow}, row.Kind) {
			r.show(present.Change{Row: row})
		}
	}
}

func lastRow(view *present.Presenter) present.Row {
	rows := view.Rows()
	return rows[len(rows)-1]
}
