package present

import (
	"strings"

	"agentd/agent/event"
)

// A Copy says how the copy of an isolated session stands.
type Copy struct {
	State   string   `json:"state"` // such as [event.CopyApplied]
	Text    string   `json:"text"`
	Path    string   `json:"path,omitempty"` // of its root
	Actions []string `json:"actions"`        // what the user can do with it now, the likeliest first
}

// The actions of a [Copy].
const (
	ShowDiff = "diff"
	Apply    = "apply"
	Resolve  = "resolve"
	Discard  = "discard"
)

// ApplyRow is the kind of row that says what came of an apply.
const ApplyRow = "apply"

// isolation is what the presenter knows of a session's copy.
type isolation struct {
	path  string
	state string // empty if the session has never had one
}

func init() {
	on(func(p *Presenter, e event.Start) {
		if e.Copy == "" {
			return
		}
		if p.copy.state == "" || p.copy.state == event.CopyDiscarded {
			p.add(Row{Kind: "copy", Text: "Working in a copy of the workspace. Your files change only when you apply it.", Tone: Faint, Icon: "files", Sign: "·"})
			p.copy.state = event.CopyUnchanged
		}
		p.copy.path = e.Copy
	})
	on(func(p *Presenter, e event.Result) {
		if e.Evidence == nil || e.Evidence.Files > 0 {
			p.copy.change()
		}
	})
	on(func(p *Presenter, _ event.Undo) { p.copy.change() })
	on(func(p *Presenter, e event.Rewind) {
		if len(e.Files) > 0 {
			p.copy.change()
		}
	})
	on(func(p *Presenter, e event.Redo) {
		if e.Applied {
			p.copy.state = event.CopyApplied
		} else if len(e.Files) > 0 {
			p.copy.change()
		}
	})
	on(func(p *Presenter, e event.CatchUp) {
		p.copy.change()
		p.add(rowOfMerge("catch_up", e.Account()))
	})
	on(func(p *Presenter, e event.Apply) {
		p.Interrupt()
		p.copy.state = e.CopyState()
		p.add(RowOfApply(e))
	})
	on(func(p *Presenter, e event.Discard) {
		p.Interrupt()
		p.copy = isolation{state: event.CopyDiscarded}
		p.add(Row{Kind: "discard", Text: e.String(), Tone: Faint, Icon: "trash", Sign: "×"})
	})
}

// change takes in that the copy, if there is one, may now have something to apply.
func (i *isolation) change() {
	if i.path != "" {
		i.state = event.CopyUnapplied
	}
}

// RowOfApply returns the row of an apply, for a door that has just made one.
func RowOfApply(e event.Apply) Row { return rowOfMerge(ApplyRow, e.Account()) }

func rowOfMerge(kind string, account event.Account) Row {
	row := Row{Kind: kind, Text: account.Headline, Detail: strings.Join(account.Lines, "\n"), Tone: Success, Icon: "git-merge", Sign: "✓"}
	if account.LeftAlone > 0 {
		row.Tone = Warning
		row.Sign = "!"
	}
	return row
}

// copyStatus returns nil unless the session is isolated.
func (p *Presenter) copyStatus() *Copy {
	status := &Copy{State: p.copy.state, Path: p.copy.path, Actions: []string{}}
	switch {
	case status.State == "":
		return nil
	case p.run != nil:
		status.State = event.CopyUnapplied
		status.Text = "In a copy"
		status.Actions = []string{ShowDiff}
	case status.State == event.CopyUnapplied:
		status.Text = "In a copy, not applied"
		status.Actions = []string{Apply, ShowDiff, Discard}
	case status.State == event.CopyConflict:
		status.Text = "In a copy, not applied because of a conflict"
		status.Actions = []string{Resolve, ShowDiff, Apply, Discard}
	case status.State == event.CopyUnchanged:
		status.Text = "In a copy, with no change"
		status.Actions = []string{Discard}
	case status.State == event.CopyApplied:
		status.Text = "In a copy, applied"
		status.Actions = []string{Discard}
	default:
		status.Text = "The copy was discarded"
	}
	return status
}
