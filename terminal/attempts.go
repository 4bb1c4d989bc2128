package terminal

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// attendAttempts sees the attempts of a request through, with nobody to ask. It then prints the winner's run.
func attendAttempts(ctx context.Context, a *agent.Agent, req agent.Request, view Printer) (*event.Result, error) {
	req.Attended = false
	contest, err := a.StartAttempts(ctx, req)
	if err != nil {
		return nil, err
	}
	board := &scoreboard{events: map[*agent.Run][]event.Event{}}
	board.screen, _ = view.(*Screen)
	var reading sync.WaitGroup
	for run := range contest.Runs() {
		reading.Go(func() {
			if board.follow(run) != nil {
				contest.Stop() // nobody is reading
			}
		})
	}
	winner := contest.Winner()
	reading.Wait()
	printWinner(winner.View(), board.events[winner], view)
	return winner.Result(), nil
}

// A scoreboard keeps the events of attempts until the winner is known, and says when each starts and ends.
type scoreboard struct {
	screen *Screen // nil if the output is not for a person

	eventsMu sync.Mutex
	events   map[*agent.Run][]event.Event
}

// follow reads an attempt to its end, or until the output is closed.
func (b *scoreboard) follow(run *agent.Run) error {
	var name string
	var events []event.Event
	defer func() {
		b.eventsMu.Lock()
		defer b.eventsMu.Unlock()
		b.events[run] = events
	}()
	for e := range run.Events() {
		events = append(events, e)
		if start, ok := e.(event.Start); ok {
			name = fmt.Sprintf("Attempt %d of %d", start.Attempt.Number, start.Attempt.Of)
		}
		news := newsOfAttempt(e)
		if news == "" || b.screen == nil {
			continue
		}
		if _, err := fmt.Fprintln(os.Stdout, b.screen.style.paint(faint, name+" "+news)); err != nil {
			return err
		}
	}
	return nil
}

func newsOfAttempt(e event.Event) string {
	switch e := e.(type) {
	case event.Start:
		return fmt.Sprintf("has started with %s (session %s)", e.Model, e.Session)
	case event.Standby:
		return map[string]string{event.InQueue: "waits its turn", event.ForAttempts: "is over, and waits for the others"}[e.Reason]
	case event.Result:
		return "has ended: " + text.Brief(present.OutcomeOf(e), 200)
	}
	return ""
}

// printWinner prints a run that is over. A person gets only how it ended.
func printWinner(presenter *present.Presenter, events []event.Event, view Printer) {
	screen, forPerson := view.(*Screen)
	for _, e := range events {
		patch := presenter.Show(e)
		if !forPerson && view.Print(e, patch) != nil {
			return // nobody is reading
		}
	}
	if forPerson {
		screen.printEnd(presenter)
	}
}

// printEnd prints the warnings, the answer, the report and the ending of a session's one run.
func (s *Screen) printEnd(presenter *present.Presenter) {
	rows := presenter.Rows()
	if i := slices.IndexFunc(rows, func(row present.Row) bool { return row.Ending != nil }); i >= 0 && rows[i].Ending.Answer != "" {
		s.line(plain, "\n"+rows[i].Ending.Answer)
	}
	patch := present.Patch{Session: presenter.Summary().Session, From: new(0)}
	for i, row := range rows {
		if row.Kind == present.WarningRow || row.Kind == present.ReportRow || row.Kind == present.EndingRow {
			patch.Changes = append(patch.Changes, present.Change{Index: i, Row: row})
		}
	}
	_ = s.Print(nil, patch) // nothing is left to stop
}
