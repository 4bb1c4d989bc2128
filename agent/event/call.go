package event

import "strings"

// ToolCall says that a call is being dealt with. A [ToolResult] follows.
type ToolCall struct {
	ID      string `json:"id"`
	Tool    string `json:"tool"`
	Subject string `json:"subject"` // such as the path or the command

	// The file that it is about, as the model names it, and a line from 1.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// ToolResult is the outcome of a call.
type ToolResult struct {
	ID      string  `json:"id"`
	Tool    string  `json:"tool"`
	Subject string  `json:"subject"`
	Text    string  `json:"text"`            // as the model reads it
	Error   string  `json:"error,omitempty"` // the kind of failure
	Diff    string  `json:"diff,omitempty"`
	Seconds float64 `json:"seconds"`

	ExitCode *int   `json:"exit_code,omitempty"` // of a command that ran to its end
	Skipped  bool   `json:"skipped,omitempty"`   // by the user
	Steered  bool   `json:"steered,omitempty"`   // it was skipped so that the model reads a message of the user's first
	Warning  string `json:"warning,omitempty"`   // the kind of the guard's advice, with which Text then ends

	// PipedExitCode is the status of a command that failed before a pipe, as in `make | tail`. The
	// call has then failed, although its ExitCode is 0.
	PipedExitCode int `json:"piped_exit_code,omitempty"`

	// Invalid has a sentence for each file whose syntax it has broken.
	Invalid []string `json:"invalid,omitempty"`

	// Objections are what each after_call hook that said no has given as its reason.
	Objections []string `json:"objections,omitempty"`

	// Unsaved are the paths of open documents whose unsaved text a command did not see.
	Unsaved []string `json:"unsaved,omitempty"`

	Edit *Edit `json:"-"` // if it changed one file
}

// AdviceMark starts the last line of a result that the guard has something to say about.
const AdviceMark = "\nprogress_guard_warning: "

// Output returns the text without what frames it for the model: the kind of failure and the guard's advice.
func (r ToolResult) Output() string {
	output := r.Text
	if at := strings.LastIndex(output, AdviceMark); r.Warning != "" && at >= 0 {
		output = output[:at]
	}
	if r.Error != "" {
		output = strings.TrimPrefix(output, "error: "+r.Error+": ")
	}
	return output
}

// An Edit is the whole text of a file before and after a call, for a door that shows the
// two side by side. It is not stored, so a replay has only the diff.
type Edit struct {
	Before, After string
	Created       bool
}

func (ToolCall) Type() string   { return "tool_call" }
func (ToolResult) Type() string { return "tool_result" }
