package acp

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/tool"
	"agentd/internal/text"
)

// A call is a tool call that the client is shown.
type call struct {
	present.Change
	id sdk.ToolCallId // the model's own may repeat within a session
}

func newCallID() sdk.ToolCallId { return sdk.ToolCallId(rand.Text()) }

var toolKinds = map[tool.Kind]sdk.ToolKind{
	tool.Reads: sdk.ToolKindRead, tool.Lists: sdk.ToolKindRead, tool.Searches: sdk.ToolKindSearch,
	tool.Edits: sdk.ToolKindEdit, tool.Deletes: sdk.ToolKindDelete, tool.Runs: sdk.ToolKindExecute,
	tool.Plans: sdk.ToolKindThink, tool.Thinks: sdk.ToolKindThink, tool.Fetches: sdk.ToolKindFetch,
}

// titleOf returns Markdown, except for a command or an edit, whose titles Zed shows as they are.
func titleOf(row present.Row) string {
	verb := row.Call.Verb
	var title string
	switch {
	case row.Text == "":
		title = markdown(verb)
	case row.Call.Kind == tool.Runs:
		title = row.Text
	case row.Call.Kind == tool.Edits:
		title = verb + " " + row.Text
	default:
		title = markdown(verb) + " " + text.CodeSpan(row.Text)
	}
	return text.Visible(title)
}

// location returns the file that a call is about, or none. A folder is no place for an editor to go to.
func (r *relay) location(c *present.Call) []sdk.ToolCallLocation {
	if c.Path == "" || c.Kind == tool.Lists || r.isolated {
		return nil
	}
	at := sdk.ToolCallLocation{Path: r.pathOf(c.Path)}
	if c.Line > 0 {
		at.Line = new(int64(c.Line))
	}
	return []sdk.ToolCallLocation{at}
}

// pathOf returns the client's path for a file that the model has named.
func (r *relay) pathOf(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.dir, name)
	}
	return r.files.path(name)
}

func (r *relay) startCall(change present.Change) {
	c := call{Change: change, id: newCallID()}
	r.calls = append(r.calls, c)
	kind := cmp.Or(toolKinds[c.Row.Call.Kind], sdk.ToolKindOther)
	start := sdk.StartToolCall(c.id, titleOf(c.Row), sdk.WithStartKind(kind), sdk.WithStartStatus(sdk.ToolCallStatusInProgress))
	start.ToolCall.Locations = r.location(c.Row.Call)
	r.update(start)
}

func (r *relay) endCall(change present.Change) {
	i := slices.IndexFunc(r.calls, func(c call) bool { return c.Index == change.Index })
	if i < 0 { // it began in a run that was cut short
		return
	}
	id := r.calls[i].id
	r.calls = slices.Delete(r.calls, i, i+1)

	result := change.Row.Call
	status := sdk.ToolCallStatusFailed
	if result.State == present.CallDone || result.Steered { // the protocol has no status for a call that was left out
		status = sdk.ToolCallStatusCompleted
	}
	output := cmp.Or(result.Output, change.Row.Remark)
	if result.Refused {
		output = change.Row.Remark + ": " + output
	}
	content := []sdk.ToolCallContent{block(output)}
	if result.Diff != "" && !result.Refused {
		content = r.diffs(result.Edit, result.Diff)
	}
	r.update(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content), sdk.WithUpdateLocations(r.location(result))))
}

// diffs returns a change to each of its files. edit is nil unless there is only one.
func (r *relay) diffs(edit *event.Edit, unified string) (all []sdk.ToolCallContent) {
	if r.isolated {
		return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(text.Fence("diff", text.Visible(unified))))}
	}
	for _, file := range text.FileDiffs(unified) {
		all = append(all, diffsOf(r.pathOf(file.Name), edit, file.Hunks)...)
	}
	return all
}

// diffsOf returns a change as the file's old and new text. For a stored change, and for a
// large file, it returns those of each hunk of the unified diff.
func diffsOf(path string, edit *event.Edit, hunks string) (all []sdk.ToolCallContent) {
	const most = 1 << 20
	switch {
	case edit == nil || len(edit.Before)+len(edit.After) > most:
	case edit.Created:
		return append(all, sdk.ToolDiffContent(path, text.LF(edit.After)))
	default:
		return append(all, sdk.ToolDiffContent(path, text.LF(edit.After), text.LF(edit.Before)))
	}
	for _, hunk := range strings.Split("\n"+hunks, "\n@@ ")[1:] {
		var before, after strings.Builder
		for _, line := range text.Lines(strings.TrimSuffix(hunk, "\n") + "\n")[1:] {
			if line[0] == ' ' || line[0] == '-' {
				before.WriteString(line[1:])
			}
			if line[0] == ' ' || line[0] == '+' {
				after.WriteString(line[1:])
			}
		}
		all = append(all, sdk.ToolDiffContent(path, after.String(), before.String()))
	}
	return all
}
