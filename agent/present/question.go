package present

import (
	"strings"

	"agentd/agent/event"
	"agentd/internal/text"
)

// A Question is one that the run waits on, or has waited on.
type Question struct {
	ID       string      `json:"id"`
	Kind     string      `json:"kind"`
	Title    string      `json:"title"`
	Reason   string      `json:"reason,omitempty"`
	Details  string      `json:"details,omitempty"`
	Diff     bool        `json:"diff,omitempty"` // the details are a unified diff
	Edit     *event.Edit `json:"-"`
	Path     string      `json:"path,omitempty"`
	Line     int         `json:"line,omitempty"`
	Choices  []string    `json:"choices"`
	Prefix   string      `json:"prefix,omitempty"`
	Guidance bool        `json:"guidance,omitempty"` // it can be answered in words

	Command     string `json:"-"`
	Destructive bool   `json:"-"`

	Choice string `json:"choice,omitempty"` // once it is closed, if one was made
}

// Text returns the title and the reason.
func (q *Question) Text() string { return text.Join("\n", q.Title, q.Reason) }

func init() {
	on(func(p *Presenter, e event.Question) {
		if p.run == nil {
			return
		}
		title, reason, _ := strings.Cut(e.Text, "\n")
		p.run.question = &Question{
			ID: e.ID, Kind: e.Kind, Title: title, Reason: reason, Details: e.Details, Diff: e.Diff, Edit: e.Edit,
			Path: e.Path, Line: e.Line, Choices: e.Choices, Prefix: e.Prefix, Guidance: e.TakesGuidance(),
			Command: e.Command, Destructive: e.Destructive,
		}
	})
	on(func(p *Presenter, e event.Answer) { p.closeQuestion(e.Choice) })
}

func (p *Presenter) closeQuestion(choice string) {
	if p.run == nil || p.run.question == nil {
		return
	}
	closed := *p.run.question
	closed.Choice = choice
	p.run.question = nil

	row := Row{Kind: ChoiceRow, Text: "You chose “" + choice + "”.", Tone: Faint, Icon: "reply", Sign: "?", Question: &closed}
	switch choice {
	case "":
		row.Text = "The question got no answer."
	case event.ChoiceGuide:
		row.Text = "You gave guidance."
		if closed.Kind == event.Inquiry {
			row.Text = "You answered in words."
		}
	}
	p.add(row)
}
