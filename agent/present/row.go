package present

import (
	"strings"

	"agentd/agent/event"
)

// A Row is one item of a session as it is shown. What its pointers lead to is never changed.
type Row struct {
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Remark string `json:"remark,omitempty"` // a few words to follow the text
	Detail string `json:"detail,omitempty"` // lines to go below it
	Tone   Tone   `json:"tone,omitempty"`
	Icon   string `json:"icon,omitempty"` // the name of a codicon
	Sign   string `json:"sign,omitempty"` // a character, for a door without icons

	// Each of these is for one kind.
	About    []string           `json:"about,omitempty"`
	Message  int                `json:"message,omitzero"` // the prompt's number, from 1
	Call     *Call              `json:"call,omitempty"`
	Question *Question          `json:"question,omitempty"`
	Lines    []event.ReportLine `json:"lines,omitempty"`
	Ending   *Ending            `json:"ending,omitempty"`
	Steers   bool               `json:"-"` // the prompt came in mid-run
}

// The kinds of row that some door draws in a way of its own.
const (
	PromptRow    = "prompt"
	AnswerRow    = "answer"
	ReasoningRow = "reasoning" // its text is long, so a door shows it folded
	CallRow      = "call"
	ChoiceRow    = "choice"
	WarningRow   = "warning"
	RetryRow     = "retry"
	LimitsRow    = "limits"
	UndoRow      = "undo"
	ReportRow    = "report"
	EndingRow    = "ending"
)

// A Tone says how much a row matters, and whether it is good or bad news.
type Tone string

// The tones, beside the plain one.
const (
	Faint   Tone = "faint"
	Success Tone = "success"
	Warning Tone = "warning"
	Error   Tone = "error"
)

// String returns a row's text, remark and detail as plain text.
func (r Row) String() string {
	head := r.Text
	if r.Remark != "" {
		head += " (" + r.Remark + ")"
	}
	if r.Detail == "" {
		return head
	}
	return head + "\n  " + strings.ReplaceAll(r.Detail, "\n", "\n  ")
}

// rows are those of a session, with what has happened to them since the last patch.
type rows struct {
	all []Row

	from     *int // the first that has changed
	appended string
	changes  []Change
}

func (p *Presenter) add(row Row) { p.rows.set(len(p.rows.all), row) }

// set replaces a row, or adds one at the end.
func (r *rows) set(i int, row Row) {
	r.touch(i)
	change := Change{Index: i, Row: row}
	if i == len(r.all) {
		r.all = append(r.all, row)
	} else {
		change.Before = new(r.all[i])
		r.all[i] = row
	}
	r.changes = append(r.changes, change)
}

func (r *rows) dropLast() { r.cut(len(r.all) - 1) }

// cut keeps only the first n rows.
func (r *rows) cut(n int) {
	r.touch(n)
	r.all = r.all[:n]
}

// grow gives the last row a text that is its old one and a piece more.
func (r *rows) grow(whole, piece string) {
	last := len(r.all) - 1
	r.all[last].Text = whole
	if r.from == nil {
		r.appended += piece
	}
}

func (r *rows) touch(i int) {
	if r.appended != "" {
		i = min(i, len(r.all)-1)
		r.appended = ""
	}
	if r.from == nil || i < *r.from {
		r.from = &i
	}
}

func (r *rows) takeChanges() Patch {
	patch := Patch{From: r.from, Append: r.appended, Changes: r.changes}
	if r.from != nil {
		patch.Rows = append([]Row{}, r.all[*r.from:]...)
	}
	*r = rows{all: r.all}
	return patch
}
