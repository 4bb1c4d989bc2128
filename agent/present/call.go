package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// A Call is a tool call as it is shown. Its row's text is its subject.
type Call struct {
	Tool    string    `json:"tool"`
	Verb    string    `json:"verb"`
	Kind    tool.Kind `json:"-"`
	State   CallState `json:"state"`
	Command bool      `json:"command,omitempty"` // its subject is one
	Path    string    `json:"path,omitempty"`
	Line    int       `json:"line,omitempty"`

	// Once it has a result:
	Output   string      `json:"output,omitempty"`
	Refused  bool        `json:"-"` // the first line of the output says what went wrong
	Steered  bool        `json:"-"` // it gave way to a message of the user's, which is no failure
	ExitCode *int        `json:"exit_code,omitempty"`
	Diff     string      `json:"diff,omitempty"`
	Added    int         `json:"added,omitempty"`
	Removed  int         `json:"removed,omitempty"`
	Edit     *event.Edit `json:"-"`
	Seconds  float64     `json:"seconds,omitempty"`
	Unsaved  []string    `json:"unsaved,omitempty"`

	id string
}

// NamesItsFile reports whether the call's diff is of the one file that the call is about. A patch or a hook can change others.
func (c *Call) NamesItsFile() bool {
	files := text.FileDiffs(c.Diff)
	return len(files) == 1 && files[0].Name == c.Path
}

// A CallState says how far a call has come.
type CallState string

// The states of a call.
const (
	CallRunning    CallState = "running"
	CallDone       CallState = "done"
	CallFailed     CallState = "failed"
	CallSkipped    CallState = "skipped"
	CallUnfinished CallState = "unfinished"
)

var callIcons = map[tool.Kind]string{
	tool.Reads: "file", tool.Lists: "folder", tool.Searches: "search", tool.Edits: "edit", tool.Deletes: "trash",
	tool.Runs: "terminal", tool.Watches: "terminal", tool.Plans: "checklist", tool.Thinks: "lightbulb", tool.Fetches: "globe",
}

func init() {
	on((*Presenter).beginCall)
	on((*Presenter).endCall)
	on(func(p *Presenter, _ event.Rollback) { p.abandonCalls() })
}

func (p *Presenter) beginCall(e event.ToolCall) {
	spec := tool.Lookup(e.Tool)
	call := &Call{id: e.ID, Tool: e.Tool, Verb: spec.Verb, Kind: spec.Kind, State: CallRunning, Command: spec.Kind == tool.Runs, Path: e.Path, Line: e.Line}
	if p.run != nil {
		p.run.calls = append(p.run.calls, len(p.rows.all))
	}
	p.add(Row{Kind: CallRow, Text: e.Subject, Icon: cmp.Or(callIcons[spec.Kind], "tools"), Sign: "…", Call: call})
}

func (p *Presenter) endCall(e event.ToolResult) {
	if p.run == nil {
		return
	}
	open := slices.IndexFunc(p.run.calls, func(i int) bool { return p.rows.all[i].Call.id == e.ID })
	if open < 0 {
		return
	}
	place := p.run.calls[open]
	p.run.calls = slices.Delete(p.run.calls, open, open+1)

	row := p.rows.all[place]
	call := *row.Call
	call.Output = e.Output()
	call.Refused = e.Error != ""
	call.Steered = e.Steered
	call.ExitCode = e.ExitCode
	call.Diff = e.Diff
	call.Edit = e.Edit
	call.Seconds = e.Seconds
	call.Unsaved = e.Unsaved
	if e.Diff != "" {
		call.Added, call.Removed = countChanges(e.Diff)
		call.Line = text.FirstChange(e.Diff)
	}
	switch {
	case e.Steered:
		call.Output = ""
		row = settled(row, call, CallSkipped, "not run: your message comes first")
	case e.Skipped:
		call.Output = ""
		row = settled(row, call, CallSkipped, "skipped")
	case e.Error == string(fault.Interrupted):
		row = settled(row, call, CallUnfinished, "interrupted")
	case e.Error != "":
		row = settled(row, call, CallFailed, text.Spaced(e.Error))
	case e.ExitCode != nil && *e.ExitCode != 0:
		row = settled(row, call, CallFailed, fmt.Sprint("exit ", *e.ExitCode))
	case e.PipedExitCode != 0:
		row = settled(row, call, CallFailed, fmt.Sprint("exit ", e.PipedExitCode, " before a pipe"))
	default:
		row = settled(row, call, CallDone, "")
	}
	p.rows.set(place, row)
	for _, sentence := range e.Invalid {
		// A WarningRow would pop up, although the model's next step is likely to mend the file.
		p.add(Row{Kind: "syntax", Text: sentence, Tone: Warning, Icon: "warning", Sign: "!"})
	}
	for _, reason := range e.Objections {
		p.add(Row{Kind: "objection", Text: "A hook told the model:", Detail: text.Ends(reason, 600, Shortened), Tone: Warning, Icon: "warning", Sign: "!"})
	}
}

// abandonCalls ends the calls that will get no result.
func (p *Presenter) abandonCalls() {
	if p.run == nil {
		return
	}
	for _, place := range p.run.calls {
		row := p.rows.all[place]
		p.rows.set(place, settled(row, *row.Call, CallUnfinished, "interrupted"))
	}
	p.run.calls = nil
}

func settled(row Row, call Call, state CallState, remark string) Row {
	call.State = state
	row.Call = &call
	row.Remark = remark
	switch state {
	case CallDone:
		row.Sign = "✓"
	case CallFailed:
		row.Sign = "✗"
		row.Tone = Error
	default:
		row.Sign = "-"
		row.Tone = Faint
	}
	return row
}

// countChanges counts the lines of a unified diff, of one file or several.
func countChanges(diff string) (added, removed int) {
	for _, file := range text.FileDiffs(diff) {
		added += strings.Count(file.Hunks, "\n+")
		removed += strings.Count(file.Hunks, "\n-")
	}
	return added, removed
}
