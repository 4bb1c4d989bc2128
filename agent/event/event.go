// Package event owns the words in which a run tells what happens: the events that
// `--json` prints, that plugins get, and from which the presenter makes its rows.
//
// Scripts know each type's name and fields, so those can be added but never changed.
package event

import (
	"encoding/json"
	"fmt"
	"time"
)

// An Event is something that happened in a run.
type Event interface {
	// Type returns the name under which the event is printed and stored.
	Type() string
}

// Marshal returns an event as a JSON object, with its "type" first.
func Marshal(e Event) ([]byte, error) {
	fields, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"type":%q,%s`, e.Type(), fields[1:]), nil
}

// Start is the first event of a run.
type Start struct {
	Session   string      `json:"session"`
	Workspace string      `json:"workspace"`
	Model     string      `json:"model"`
	Effort    string      `json:"effort,omitempty"` // empty for the model's own
	Approval  string      `json:"approval,omitempty"`
	Auto      *AutoLimits `json:"auto,omitempty"`    // nil unless the run is autonomous
	Kind      string      `json:"kind,omitempty"`    // empty for a run that works on a task
	Attempt   *Attempt    `json:"attempt,omitempty"` // nil unless the run is one of several at its task
	Copy      string      `json:"copy,omitempty"`    // the root of the copy that an isolated run works in
}

// The kinds of run, beside one that works on a task.
const (
	Planning   = "plan"
	Reviewing  = "review"
	Compacting = "compact"
)

// IsSideRun reports whether the run is no part of the session's task, which stands afterwards as it did before.
func (s Start) IsSideRun() bool { return s.Kind == Reviewing || s.Kind == Compacting }

// AutoLimits are the limits of an autonomous run.
type AutoLimits struct {
	Turns int     `json:"turns"`
	Cost  float64 `json:"cost"`            // in USD
	Check string  `json:"check,omitempty"` // auto.check
	Steps *int    `json:"steps,omitempty"` // about how many the money buys; nil if it is no limit to them

	CheckMayChange bool      `json:"check_may_change,omitempty"`
	Began          time.Time `json:"began,omitzero"` // that of the first run, if this one goes on after a crash

	// What earlier runs have used of them, if this one goes on after a crash.
	TurnsUsed int     `json:"turns_used,omitempty"`
	Spent     float64 `json:"spent,omitempty"`
	Estimated bool    `json:"estimated,omitempty"` // Spent may be too high
}

// Tightened says that the run's calls from here on are in a stricter approval mode.
type Tightened struct {
	Approval string `json:"approval"`
}

// Prompt is the user's message that begins a turn.
type Prompt struct {
	Text  string `json:"text"`
	About string `json:"about,omitempty"` // the code that it refers to, such as "main.go:3-9, go.mod:1"
}

// Steering says that a message of the user's has joined the conversation in mid-run.
type Steering Prompt

// Queued lists the user's messages that wait for the model's next step, each with the names of its images.
type Queued struct {
	Texts []string `json:"texts"`
}

// Notice is something that agentd has told the model, and that the user may like to know.
type Notice struct {
	Text string `json:"text"`
}

// Warning is something that the user should know, but need not answer.
type Warning struct {
	Text string `json:"text"`
}

// Turn says that a turn of an autonomous run begins. The one for wrapping up is past the last.
type Turn struct {
	Number int `json:"turn"`
	Of     int `json:"of"`
}

// Compaction says that the history has been shortened to fit the model's context.
type Compaction struct {
	Kind    string `json:"kind"`              // [DroppedImages], [DroppedOutput] or [Summary]
	Tokens  int    `json:"tokens"`            // before, by estimate
	Trimmed bool   `json:"trimmed,omitempty"` // long messages and attached files were cut too
	Images  int    `json:"images,omitempty"`  // so many were dropped, the oldest first
	Unseen  int    `json:"unseen,omitempty"`  // of them, before the model could see them
	Listed  bool   `json:"listed,omitempty"`  // the summary failed, and a list of the steps stands in for it
	Asked   bool   `json:"asked,omitempty"`   // the user wanted it
}

// The kinds of [Compaction].
const (
	DroppedImages = "dropped_images" // and nothing else
	DroppedOutput = "dropped_output"
	Summary       = "summary"
)

// Rollback says that the last steps have been taken out of the conversation.
type Rollback struct {
	Reason    string     `json:"reason"`
	Discarded *Discarded `json:"discarded,omitempty"` // if it was one reply that misused a tool
}

// Explanation is the model's answer, given on the side, to why it did what the guard warned of.
type Explanation struct {
	Trigger string `json:"trigger"` // the kind of warning
	Text    string `json:"text"`
}

func (Start) Type() string       { return "start" }
func (Tightened) Type() string   { return "tightened" }
func (Prompt) Type() string      { return "prompt" }
func (Steering) Type() string    { return "steer" }
func (Queued) Type() string      { return "queued" }
func (Notice) Type() string      { return "notice" }
func (Warning) Type() string     { return "warning" }
func (Turn) Type() string        { return "turn" }
func (Compaction) Type() string  { return "compaction" }
func (Rollback) Type() string    { return "rollback" }
func (Explanation) Type() string { return "explanation" }
