package agent

import (
	"encoding/json"
	"fmt"
	"math"

	"agentd/internal/text"
)

// An Event is something that happened in a run. A door ignores the types that it
// does not know, since more will come.
type Event interface{ eventType() string }

// Start is the first event of a run.
type Start struct {
	Session   string `json:"session"`
	Workspace string `json:"workspace"`
	Model     string `json:"model"`

	Approval string      `json:"approval,omitempty"`
	Auto     *AutoLimits `json:"auto,omitempty"` // nil unless the run is autonomous
}

// AutoLimits are the limits of an autonomous run.
type AutoLimits struct {
	Turns int     `json:"turns"`
	Cost  float64 `json:"cost"`            // in USD
	Check string  `json:"check,omitempty"` // auto.check

	// What it had used of them, if it goes on after a crash.
	Turn  int     `json:"turns_used,omitempty"`
	Spent float64 `json:"spent,omitempty"`
}

func (l AutoLimits) String() string {
	used := ""
	if l.Turn > 0 || l.Spent > 0 {
		used = fmt.Sprintf(", of which %d and $%.4f are used", l.Turn, l.Spent)
	}
	return fmt.Sprintf("Autonomous run: at most %s and $%.2f%s. To raise that, set auto.turns and auto.cost, or pass --max-turns and --max-cost.", text.Count(l.Turns, "turn"), l.Cost, used)
}

// Turn says that a turn of an autonomous run begins. The one for wrapping up is past the last.
type Turn struct {
	Number int `json:"turn"`
	Of     int `json:"of"`
}

func (t Turn) String() string {
	if t.Number > t.Of {
		return "wrapping up"
	}
	return fmt.Sprintf("turn %d of %d", t.Number, t.Of)
}

// Steering says that a message of the user's has joined the conversation in mid-run.
type Steering struct {
	Text  string `json:"text"`
	About string `json:"about,omitempty"` // as in a [Prompt]
}

func (s Steering) String() string { return s.Text }

// Notice is something that agentd has told the model, and that the user may like to know.
type Notice struct {
	Text string `json:"text"`
}

func (n Notice) String() string { return n.Text }

// Spending is what the run has used so far. It follows each reply, and is not stored.
type Spending struct {
	Cost  *float64 `json:"cost"` // in USD; nil if the price is unknown
	Usage Usage    `json:"usage"`
}

func (s Spending) String() string {
	tokens := text.Count(s.Usage.PromptTokens+s.Usage.CompletionTokens, "token")
	if s.Cost == nil || *s.Cost == 0 {
		return tokens
	}
	return fmt.Sprintf("%s, $%.4f", tokens, *s.Cost)
}

// Prompt is the user's message.
type Prompt struct {
	Text  string `json:"text"`
	About string `json:"about,omitempty"` // the code that it refers to, such as "main.go:3-9, go.mod:1"
}

// Step says that the model is being asked.
type Step struct {
	Number int `json:"step"`
}

// Text is the next piece of what the model says.
type Text struct {
	Text string `json:"text"`
}

// Retry says that a call to the model failed and will be made again. The text of
// the step so far is void.
type Retry struct {
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`
}

// Countdown comes each second of the wait after a [Retry], with the seconds that are left.
type Countdown Retry

// String says why there is a wait, and for how long.
func (c Countdown) String() string {
	left := int(math.Ceil(c.Seconds))
	return fmt.Sprintf("trying again in %d:%02d: %s", left/60, left%60, c.Reason)
}

// Compaction says that the history has been shortened to fit the model's context.
type Compaction struct {
	Kind   string `json:"kind"`   // dropped_output or summary
	Tokens int    `json:"tokens"` // before, by estimate
}

func (c Compaction) String() string {
	if c.Kind == "summary" {
		return fmt.Sprintf("summarised the conversation, which had about %d tokens", c.Tokens)
	}
	return fmt.Sprintf("dropped old tool output from the conversation, which had about %d tokens", c.Tokens)
}

// ToolCall says that a call is being dealt with. A [ToolResult] follows.
type ToolCall struct {
	ID      string `json:"id"`
	Tool    string `json:"tool"`
	Subject string `json:"subject"` // such as the path or the command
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

	// Unsaved are the paths of open documents whose unsaved text a command did not see.
	Unsaved []string `json:"unsaved,omitempty"`

	Edit *Edit `json:"-"` // if it changed one file
}

// Warning is something that the user should know, but need not answer.
type Warning struct {
	Text string `json:"text"`
}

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

// Answer says that a [Question] is closed. Choice is empty if none was made.
type Answer struct {
	Question string `json:"question"`
	Choice   string `json:"choice"`
}

func (Start) eventType() string       { return "start" }
func (Prompt) eventType() string      { return "prompt" }
func (Turn) eventType() string        { return "turn" }
func (Steering) eventType() string    { return "steer" }
func (Notice) eventType() string      { return "notice" }
func (Spending) eventType() string    { return "usage" }
func (Step) eventType() string        { return "step" }
func (Text) eventType() string        { return "text" }
func (Retry) eventType() string       { return "retry" }
func (ToolCall) eventType() string    { return "tool_call" }
func (ToolResult) eventType() string  { return "tool_result" }
func (Warning) eventType() string     { return "warning" }
func (Question) eventType() string    { return "question" }
func (Rollback) eventType() string    { return "rollback" }
func (Explanation) eventType() string { return "explanation" }
func (Countdown) eventType() string   { return "countdown" }
func (Compaction) eventType() string  { return "compaction" }
func (Answer) eventType() string      { return "answer" }
func (Result) eventType() string      { return "result" }

// MarshalEvent returns an event as a JSON object, with its "type" first.
func MarshalEvent(e Event) ([]byte, error) {
	fields, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"type":%q,%s`, e.eventType(), fields[1:]), nil
}
