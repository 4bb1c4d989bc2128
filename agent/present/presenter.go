// Package present owns what a session looks like: one fold from its events to rows, a
// status, totals and a plan. Every door draws those, so all say the same thing, and a
// session says the same live, replayed and resumed.
//
// To add a kind of row, write a file like compaction.go. A door draws any kind that it does
// not know from the fields that all rows have.
package present

import (
	"reflect"
	"strings"

	"agentd/agent/event"
)

// A Presenter folds the events of one session. It is not safe for concurrent use.
type Presenter struct {
	session   string
	workspace string
	title     string

	rows      rows
	answer    strings.Builder // the text of the present step
	reasoning strings.Builder // and what the model has thought in it
	run       *activity       // nil unless one is going
	last      lastRun
	queued    []string
	plan      *Plan
	proposed  bool // the plan waits to be started
	context   *Context
	copy      isolation
	attempt   string // such as "attempt 2 of 3"

	beforeRun scene
	points    []scene    // just before each of the user's messages
	cuts      []cutScene // by the rewinds that a redo can take back

	earlier event.Spending // of the runs that have ended

	// Elsewhere is set by a caller that follows the run of another process.
	Elsewhere bool

	// What the last patch left the door with.
	shownStatus *Status
	shownTotals *Totals
	shownPlan   *Plan
}

// New returns the presenter of a session in which nothing has happened.
func New(session string) *Presenter { return &Presenter{session: session, plan: noPlan} }

// handlers has, by type of event, what each file of this package makes of it.
var handlers = map[string][]func(*Presenter, event.Event){}

// on has a function called for each event of its type. No handler may count on running before another.
func on[E event.Event](handle func(*Presenter, E)) {
	var zero E
	handlers[zero.Type()] = append(handlers[zero.Type()], func(p *Presenter, e event.Event) { handle(p, e.(E)) })
}

// Apply takes in the session's next event.
func (p *Presenter) Apply(e event.Event) {
	for _, handle := range handlers[e.Type()] {
		handle(p, e)
	}
}

// Show takes in the next event, and returns what has changed.
func (p *Presenter) Show(e event.Event) Patch {
	p.Apply(e)
	return p.Patch()
}

// A Patch brings a door's picture of a session up to date. What it lacks has not changed.
type Patch struct {
	Session   string `json:"session"`
	Snapshot  bool   `json:"snapshot,omitempty"` // it is the whole picture
	Workspace string `json:"workspace,omitempty"`

	From   *int   `json:"from,omitempty"` // Rows replace all from this index on
	Rows   []Row  `json:"rows,omitzero"`
	Append string `json:"append,omitempty"` // to the text of the last row

	// Changes are the same as Rows, for a door that can only add to what it has shown.
	Changes []Change `json:"-"`
	Asked   bool     `json:"-"` // the question of its status is new

	Status *Status `json:"status,omitempty"`
	Totals *Totals `json:"totals,omitempty"`
	Plan   *Plan   `json:"plan,omitempty"`
}

// A Change is a row that is new, or that takes the place of another.
type Change struct {
	Index  int
	Row    Row
	Before *Row // nil if it is new
}

// IsEmpty reports whether nothing has changed.
func (p Patch) IsEmpty() bool {
	return p.From == nil && p.Append == "" && p.Status == nil && p.Totals == nil && p.Plan == nil
}

// Patch returns what has changed since the last call.
func (p *Presenter) Patch() Patch {
	patch := p.rows.takeChanges()
	patch.Session = p.session
	if status := p.Status(); !reflect.DeepEqual(&status, p.shownStatus) {
		patch.Status = &status
		patch.Asked = status.Question != nil && (p.shownStatus == nil || p.shownStatus.Question != status.Question)
		p.shownStatus = &status
	}
	if totals := p.totals(); !reflect.DeepEqual(&totals, p.shownTotals) {
		patch.Totals = &totals
		p.shownTotals = &totals
	}
	if p.plan != p.shownPlan {
		patch.Plan = p.plan
		p.shownPlan = p.plan
	}
	return patch
}

// Snapshot returns the whole picture. Between a call of [Presenter.Patch] and the next
// event, it is one that the following patches apply to.
func (p *Presenter) Snapshot() Patch {
	return Patch{
		Session: p.session, Snapshot: true, Workspace: p.workspace,
		From: new(0), Rows: shorten(p.rows.all), Status: new(p.Status()), Totals: new(p.totals()), Plan: p.plan,
	}
}

// Rows returns all rows, which the caller must not change.
func (p *Presenter) Rows() []Row { return p.rows.all }

// Plan returns the present plan, which has no tasks if there is none.
func (p *Presenter) Plan() *Plan { return p.plan }
