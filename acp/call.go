package acp

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/internal/text"
)

// A call is a tool call that the client is shown.
type call struct {
	agent.ToolCall
	id sdk.ToolCallId // the model's own may repeat within a session
}

func newCallID() sdk.ToolCallId { return sdk.ToolCallId(rand.Text()) }

// look returns how a tool is shown: its kind, the start of its title, and whether its subject is a file.
func look(tool string) (kind sdk.ToolKind, verb string, onFile bool) {
	switch tool {
	case "read_file":
		return sdk.ToolKindRead, "Read", true
	case "stat_file":
		return sdk.ToolKindRead, "Look at", false
	case "list_directory":
		return sdk.ToolKindRead, "List", false
	case "repo_map":
		return sdk.ToolKindSearch, "Map", false
	case "grep_files", "ast_grep":
		return sdk.ToolKindSearch, "Search for", false
	case "write_file":
		return sdk.ToolKindEdit, "Write", true
	case "edit_file":
		return sdk.ToolKindEdit, "Edit", true
	case "delete_file":
		return sdk.ToolKindDelete, "Delete", true
	case "bash", "auto.check":
		return sdk.ToolKindExecute, "", false
	case "create_plan", "update_task", "add_task", "add_task_note", "link_task_file", "list_tasks", "delegate":
		return sdk.ToolKindThink, tool, false
	}
	return sdk.ToolKindOther, markdown(text.Brief(tool, 80)), false
}

// title returns Markdown, except for a command or an edit, whose titles Zed shows as they are.
func (c call) title() string {
	kind, verb, _ := look(c.Tool)
	subject := c.Subject
	if subject != "" && kind != sdk.ToolKindExecute && kind != sdk.ToolKindEdit {
		subject = text.CodeSpan(subject)
	}
	return text.Visible(cmp.Or(strings.TrimSpace(verb+" "+subject), c.Tool))
}

// location returns the file that a call is about, or none.
func (r *relay) location(c call) []sdk.ToolCallLocation {
	if _, _, onFile := look(c.Tool); !onFile || c.Subject == "" {
		return nil
	}
	at := sdk.ToolCallLocation{Path: c.Subject}
	if i := strings.LastIndexByte(at.Path, ':'); i > 0 && c.Tool == "read_file" {
		if line, err := strconv.ParseInt(at.Path[i+1:], 10, 32); err == nil && line > 0 {
			at.Path, at.Line = at.Path[:i], &line
		}
	}
	if !filepath.IsAbs(at.Path) {
		at.Path = filepath.Join(r.dir, at.Path)
	}
	at.Path = r.files.path(at.Path)
	return []sdk.ToolCallLocation{at}
}

func (r *relay) startCall(e agent.ToolCall) {
	c := call{e, newCallID()}
	r.calls = append(r.calls, c)
	kind, _, _ := look(e.Tool)
	start := sdk.StartToolCall(c.id, c.title(), sdk.WithStartKind(kind), sdk.WithStartStatus(sdk.ToolCallStatusInProgress))
	start.ToolCall.Locations = r.location(c)
	r.update(start)
}

func (r *relay) endCall(result agent.ToolResult) {
	i := slices.IndexFunc(r.calls, func(c call) bool { return c.ID == result.ID })
	if i < 0 { // the run ended before the call began
		return
	}
	c := r.calls[i]
	r.calls = slices.Delete(r.calls, i, i+1)
	status, content, at := sdk.ToolCallStatusCompleted, []sdk.ToolCallContent{block(result.Text)}, r.location(c)
	switch {
	case result.Error != "":
		status = sdk.ToolCallStatusFailed
	case result.Diff != "" && at != nil:
		content, at[0].Line = diffs(at[0].Path, result.Edit, result.Diff), new(int64(text.FirstChange(result.Diff)))
	}
	r.update(sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content), sdk.WithUpdateLocations(at)))
}

// closeCalls ends the calls that will get no result, so that none is left spinning.
func (r *relay) closeCalls() {
	r.closeQuestion("")
	for _, c := range r.calls {
		r.update(sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
	}
	r.calls = nil
}

// diffs returns a change as the file's old and new text. For a stored change, and for a
// large file, it returns those of each hunk of the unified diff.
func diffs(path string, edit *agent.Edit, unified string) (all []sdk.ToolCallContent) {
	const most = 1 << 20
	switch {
	case edit == nil || len(edit.Before)+len(edit.After) > most:
	case edit.Created:
		return append(all, sdk.ToolDiffContent(path, text.LF(edit.After)))
	default:
		return append(all, sdk.ToolDiffContent(path, text.LF(edit.After), text.LF(edit.Before)))
	}
	for _, hunk := range strings.Split(unified, "\n@@ ")[1:] {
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
