package run

import (
	"context"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/session"
)

// A Mode is all that differs between kinds of run: their tools and budget, and what comes after a turn.
type Mode interface {
	// equip adjusts what the run is given.
	equip(*Setup)
	// open completes the run's first event, and returns what the model is told after the
	// prompt. An error keeps the run from starting.
	open(r *Run, start *event.Start, prompted bool) ([]session.Record, error)

	// beginTurn returns how many steps the next turn may take.
	beginTurn(*Run) (steps int, err error)
	// beforeStep returns what the model should know first.
	beforeStep(*Run) []session.Record
	// endTurn says what follows a turn, which gave a final answer if ended is nil.
	endTurn(ctx context.Context, r *Run, ended error) (sequel, error)
	// atLimit returns nil if the run is granted more, and else why it ends.
	atLimit(ctx context.Context, r *Run, reached *event.Ending, more string) error

	// briefing returns what the model must still know after a summary, in about so many bytes.
	briefing(r *Run, most int) string
	// close completes the result, and returns the events that come just before it.
	close(*Run, *event.Result) []event.Event
}

// A sequel is what follows a turn.
type sequel int

const (
	end    sequel = iota // unless the inbox has something for the model to read
	endNow               // whatever is in the inbox
	goOn
)

// basic has the methods of a mode that has nothing to add.
type basic struct{}

func (basic) equip(*Setup)                                            {}
func (basic) open(*Run, *event.Start, bool) ([]session.Record, error) { return nil, nil }
func (basic) beforeStep(*Run) []session.Record                        { return nil }
func (basic) briefing(*Run, int) string                               { return "" }
func (basic) close(*Run, *event.Result) []event.Event                 { return nil }

func (basic) atLimit(_ context.Context, _ *Run, reached *event.Ending, _ string) error {
	return reached
}

// A Review is what a run must know of the changes that it reviews.
type Review struct {
	Subject   string // in a few words
	Elsewhere bool   // they are those of a branch that is not checked out
}

// A Wish is what a request says about the kind of run.
type Wish struct {
	Auto           bool
	CheckMayChange bool
	Plan           bool
	Review         *Review // nil unless that is what it is for
	Compact        bool
	Keep           string                // what a summary is to keep
	Prompted       bool                  // there is a new prompt, and so no earlier run is being resumed
	Flagged        func(key string) bool // the user has given a setting for this very run
}

// ChooseMode returns the mode for a run that follows the last one of a session, and sets
// the approval in settings to go with it. Unless a flag says otherwise, a run that is
// resumed gets no looser an approval than it had.
func ChooseMode(wish Wish, state *session.State, settings *config.Settings) Mode {
	last := state.Run
	plain := chat{allowed: settings.Limits.Steps}
	switch {
	case wish.Compact:
		return &compacting{wish: wish.Keep}
	case wish.Review != nil:
		return &reviewing{chat: plain, Review: *wish.Review}
	case wish.Plan:
		return &planning{chat: plain}
	}
	resumesAuto := !wish.Prompted && last.Auto != nil
	if wish.Auto || resumesAuto {
		settings.Approval = settings.Auto.Approval
		mode := newAutonomous(wish, settings)
		if resumesAuto {
			mode.takeOver(last, wish, settings)
		}
		return mode
	}
	if !wish.Prompted && last.KeepsApproval() && !wish.Flagged("approval") {
		settings.Approval = settings.Approval.AtMost(config.Approval(last.Approval))
	}
	if state.Planned && state.Plan.Current() != nil {
		return &following{plain}
	}
	return &plain
}
