package session

import (
	"encoding/json"
	"fmt"
	"time"

	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/plan"
	"agentd/agent/provider"
	"agentd/agent/session/internal/store"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// A Record is one entry of a session's log. It is stored as JSON under its type. Types and
// fields may be added; to rename one or change its meaning takes a migration.
type Record interface{ Type() string }

// decoders has every type of record. One that is an event is stored as it is, and shown
// again as it is.
var decoders = index(
	decoder[event.Start], decoder[event.Turn], decoder[event.Notice], decoder[event.Warning],
	decoder[event.Retry], decoder[event.CutOff], decoder[event.Spending], decoder[event.ToolCall],
	decoder[event.Question], decoder[event.Answer], decoder[event.Explanation], decoder[event.Undo],
	decoder[event.Tightened], decoder[event.Report], decoder[event.Result],
	decoder[System], decoder[Prompt], decoder[Steering], decoder[Note], decoder[Reply],
	decoder[Outcome], decoder[Check], decoder[Change], decoder[Intent], decoder[PlanChange],
	decoder[Rollback], decoder[Reset], decoder[Compaction], decoder[Sightings], decoder[Thought], decoder[LostImages],
	decoder[Refuted], decoder[Reversal], decoder[event.Rewind], decoder[event.Redo], decoder[event.Fork], decoder[event.Findings],
	decoder[event.Apply], decoder[event.Discard], decoder[event.CatchUp], decoder[event.Standby],
)

// System is the system prompt. It is written once, so nothing that may have to be dropped belongs in it.
type System struct {
	Text string `json:"text"`
}

// A Prompt is the user's message that begins a turn.
type Prompt struct {
	event.Prompt
	Attached message.Parts `json:"attached,omitempty"` // a part for each file or selection
	ReadOnly bool          `json:"read_only,omitempty"`
	Typed    string        `json:"typed,omitempty"` // the command that the text has come from, if any
}

// Steering is what the user said in mid-run.
type Steering struct {
	event.Steering
	Attached message.Parts `json:"attached,omitempty"`
}

// A Note is agentd's own message to the model, which the user is not shown.
type Note struct {
	Text   string            `json:"text"`
	Seen   map[string]string `json:"seen,omitempty"`
	Folder string            `json:"folder,omitempty"` // whose instructions it is; an MCP server's have a URI

	Reverted []files.Amendment `json:"reverted,omitempty"` // the changes to files that it tells of
}

// Sightings bring what the agent has seen of the files up to date, without a word to the model.
type Sightings struct {
	Seen    map[string]string `json:"seen,omitempty"`
	Adopted int               `json:"adopted,omitempty"` // they have so many of [State.Reverted] in them
}

// A Reply is written before any of its calls runs.
type Reply struct {
	Message    message.Message `json:"message"`
	Usage      provider.Usage  `json:"usage"`
	FirstToken float64         `json:"first_token_seconds,omitempty"`
	Spending   event.Spending  `json:"spending"` // of the run, up to and with this reply
}

// A Thought is the reasoning that the user was shown in a step, where the step's [Reply] does
// not have it as text: it is in a signed block, or must not be sent back, or the run was stopped.
// It is written together with any reply, and just before it. The model never gets it.
type Thought struct {
	Text string `json:"text"`
}

// An Outcome is the result of a call that the model made.
type Outcome struct {
	event.ToolResult
	Images   []message.Image    `json:"images,omitempty"`
	Seen     map[string]string  `json:"seen,omitempty"`
	Observed *guard.Observation `json:"observed,omitempty"`
	Checked  *Checked           `json:"checked,omitempty"`
	Opened   string             `json:"opened,omitempty"` // the circuit that it opened
	Plan     *plan.Change       `json:"plan,omitempty"`
	Started  string             `json:"started,omitempty"` // the background process that it started
}

// A Check is the result of one that agentd ran. The model did not call it, so it is not in the history.
type Check struct {
	event.ToolResult
	Checked *Checked `json:"checked,omitempty"`
}

// Checked is what a call has shown of the work, if it was a test, a build or the like.
type Checked struct {
	Command guard.Digest `json:"command"`
	Failed  bool         `json:"failed,omitempty"`
}

// Refuted says that the model had called the work done, and that the checks at the end did not pass.
type Refuted struct{}

// A Change is what one call did to the workspace. Turns and steps count from 1.
type Change struct {
	Turn       int             `json:"turn"`
	Step       int             `json:"step,omitempty"`
	Deltas     []changes.Delta `json:"deltas"`
	Background bool            `json:"background,omitempty"` // it is what a process did
	Inherited  bool            `json:"inherited,omitempty"`  // from the session that this is a fork of

	// An isolated session's changes are to its copy, but for the parts of an apply. Applies count from 1, and are in no turn.
	Apply int `json:"apply,omitempty"`
	// Shared is what the copy and the workspace have in common from here on, and so is the base of the next merge.
	Shared []changes.Version `json:"shared,omitempty"`
	Commit string            `json:"commit,omitempty"` // the workspace's, if this is a merge of its changes into the copy
}

// A Reversal is a part of what an undo or a rewind itself does to the workspace. At least one comes before that one's record.
type Reversal struct {
	Deltas []changes.Delta `json:"deltas,omitempty"`
}

// An Intent is a change that a call is about to make. It counts only if the process dies
// before the call has its result.
type Intent struct {
	changes.Delta
	Time time.Time `json:"time"`
}

// A PlanChange is one that agentd itself makes.
type PlanChange struct{ plan.Change }

// A Rollback takes the history back to before a step. Steps count from 1, through the
// whole session and past any rollback.
type Rollback struct {
	event.Rollback
	To int `json:"to"`
}

// A Reset starts the guard's streaks again.
type Reset struct {
	Reprieve bool `json:"reprieve,omitempty"` // only the way to being stuck starts again
}

func (System) Type() string     { return "system" }
func (Note) Type() string       { return "note" }
func (Reply) Type() string      { return "reply" }
func (Thought) Type() string    { return "thought" }
func (Check) Type() string      { return "check" }
func (Refuted) Type() string    { return "refuted" }
func (Change) Type() string     { return "change" }
func (Reversal) Type() string   { return "reversal" }
func (Intent) Type() string     { return "intent" }
func (PlanChange) Type() string { return "plan" }
func (Sightings) Type() string  { return "sightings" }
func (Reset) Type() string      { return "reset" }

type decodeFunc func(data []byte) (Record, error)

func decoder[T Record]() (string, decodeFunc) {
	var zero T
	return zero.Type(), func(data []byte) (Record, error) {
		var r T
		err := json.Unmarshal(data, &r)
		return r, err
	}
}

func index(all ...func() (string, decodeFunc)) map[string]decodeFunc {
	byType := map[string]decodeFunc{}
	for _, entry := range all {
		name, decode := entry()
		byType[name] = decode
	}
	return byType
}

// encode panics on what JSON cannot hold, which would be a bug.
func encode(records ...Record) []store.Record {
	stored := make([]store.Record, len(records))
	for i, r := range records {
		data, err := json.Marshal(r)
		if err != nil {
			panic(err)
		}
		stored[i] = store.Record{Kind: r.Type(), Data: data}
	}
	return stored
}

func decode(session string, stored []store.Record) (Log, error) {
	log := make(Log, len(stored))
	for i, r := range stored {
		decode := decoders[r.Kind]
		if decode == nil {
			return nil, storeError{fmt.Errorf("session %s was written by a newer agentd (it has a %q record). Upgrade to open it", session, r.Kind)}
		}
		var err error
		if log[i], err = decode(r.Data); err != nil {
			return nil, storeError{fmt.Errorf("session %s has a damaged record (%d): %w", session, r.ID, err)}
		}
	}
	return log, nil
}
