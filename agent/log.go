package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"

	"agentd/agent/guard"
	"agentd/agent/plan"
	"agentd/agent/provider"
	"agentd/agent/session/store"
	"agentd/workspace"
)

// A record is one entry of a session's log, which is the truth about it: the
// history that the model gets is a fold over the log, and so is a transcript.
//
// A record is stored as JSON under the name of its kind. Fields and kinds may be
// added, but never renamed or given another meaning.
type record interface{ eventType() string }

// The kinds of record. [Start], [Warning], [Question], [Answer], [Result],
// [Explanation], [Undo], [Turn], [Notice] and [Report] are stored as they are.
type (
	systemRecord struct {
		Text string `json:"text"`
	}
	promptRecord struct {
		Prompt
		Context  string `json:"context,omitempty"` // the selection, in a follow-up
		ReadOnly bool   `json:"read_only,omitempty"`
	}
	// A noteRecord is agentd's own message to the model.
	noteRecord struct {
		Text   string            `json:"text"`
		Seen   map[string]string `json:"seen,omitempty"`
		Folder string            `json:"folder,omitempty"` // whose instructions it is
	}
	// A replyRecord is written before any of its calls runs.
	replyRecord struct {
		Text      string          `json:"text"`
		Reasoning string          `json:"reasoning,omitempty"`
		Calls     []provider.Call `json:"calls,omitempty"`
		Usage     provider.Usage  `json:"usage"`

		Thoughts   []provider.Thought `json:"thoughts,omitempty"`
		Origin     string             `json:"origin,omitempty"`
		Variant    string             `json:"variant,omitempty"`
		Cost       float64            `json:"cost,omitempty"`
		FirstToken float64            `json:"first_token_seconds,omitempty"`
	}
	resultRecord struct {
		ToolResult
		Seen     map[string]string  `json:"seen,omitempty"`
		Observed *guard.Observation `json:"observed,omitempty"`
		Warning  guard.Kind         `json:"warning,omitempty"`
		Opened   string             `json:"opened,omitempty"` // the circuit that it opened
		Plan     *plan.Change       `json:"plan,omitempty"`
		Started  string             `json:"started,omitempty"` // the background process that it started
		Cost     float64            `json:"cost,omitempty"`    // of a helper
	}
	// A rollbackRecord takes the history back to before a step. Steps count from 1,
	// through the whole session and past any rollback.
	rollbackRecord struct {
		Rollback
		To int `json:"to"`
	}
	// A resetRecord starts the guard's streaks again, on the user's word.
	resetRecord struct {
		Reprieve bool `json:"reprieve,omitempty"` // only the way to being stuck starts again
	}
	// A changeRecord is what one call did to the workspace. Turns count from 1.
	changeRecord struct {
		Turn   int               `json:"turn"`
		Deltas []workspace.Delta `json:"deltas"`
		Step   int               `json:"step,omitempty"`

		Background bool `json:"background,omitempty"` // it is what a process did, up to its end
	}
)

func (systemRecord) eventType() string { return "system" }
func (changeRecord) eventType() string { return "change" }
func (resetRecord) eventType() string  { return "reset" }
func (noteRecord) eventType() string   { return "note" }
func (replyRecord) eventType() string  { return "reply" }

func decoder[T record](data []byte) (record, error) {
	var r T
	err := json.Unmarshal(data, &r)
	return r, err
}

var decoders = map[string]func([]byte) (record, error){
	"start": decoder[Start], "system": decoder[systemRecord], "prompt": decoder[promptRecord], "note": decoder[noteRecord],
	"reply": decoder[replyRecord], "tool_result": decoder[resultRecord], "warning": decoder[Warning],
	"question": decoder[Question], "answer": decoder[Answer], "result": decoder[Result],
	"change": decoder[changeRecord], "undo": decoder[Undo], "rollback": decoder[rollbackRecord], "reset": decoder[resetRecord], "explanation": decoder[Explanation],
	"compaction": decoder[compactRecord], "steer": decoder[steerRecord], "notice": decoder[Notice], "intent": decoder[intentRecord],
	"spent": decoder[spentRecord], "turn": decoder[Turn], "plan": decoder[planRecord], "check": decoder[checkRecord], "report": decoder[Report],
}

// encodeRecord panics on what JSON cannot hold, which would be a bug.
func encodeRecord(r record) store.Record {
	data, err := json.Marshal(r)
	if err != nil {
		panic(err)
	}
	return store.Record{Kind: r.eventType(), Data: data}
}

// appendLog adds records, all or none.
func appendLog(s *store.Store, session string, records ...record) error {
	if len(records) == 0 {
		return nil
	}
	return s.Append(session, encodeLog(records)...)
}

func encodeLog(records []record) []store.Record {
	stored := make([]store.Record, len(records))
	for i, r := range records {
		stored[i] = encodeRecord(r)
	}
	return stored
}

// readLog returns a session's records.
func readLog(s *store.Store, session string) ([]record, error) {
	stored, err := s.Records(session, 0)
	return decodeLog(session, stored, err)
}

func decodeLog(session string, stored []store.Record, err error) ([]record, error) {
	if err != nil {
		return nil, storeError{err}
	}
	// Decoding is most of the time that it takes to resume a long session.
	const share = 1000
	records, errs := make([]record, len(stored)), make([]error, len(stored)/share+1)
	var decoding sync.WaitGroup
	for part := range errs {
		decoding.Go(func() {
			for i := part * share; i < min((part+1)*share, len(stored)) && errs[part] == nil; i++ {
				records[i], errs[part] = decodeRecord(stored[i])
			}
		})
	}
	if decoding.Wait(); cmp.Or(errs...) != nil {
		return nil, storeError{fmt.Errorf("session %s %w", session, cmp.Or(errs...))}
	}
	return records, nil
}

func decodeRecord(stored store.Record) (record, error) {
	decode := decoders[stored.Kind]
	if decode == nil {
		return nil, fmt.Errorf("was written by a newer agentd (it has a %q record). Upgrade to open it", stored.Kind)
	}
	r, err := decode(stored.Data)
	if err != nil {
		return nil, fmt.Errorf("has a damaged record (%d): %w", stored.ID, err)
	}
	return r, nil
}

// eventOf returns the event that stands for a record, or nil.
func eventOf(r record) Event {
	switch r := r.(type) {
	case systemRecord, noteRecord, replyRecord, changeRecord, resetRecord, intentRecord, planRecord, spentRecord:
		return nil
	case promptRecord:
		return r.Prompt
	case steerRecord:
		return r.Steering
	case checkRecord:
		return r.ToolResult
	case compactRecord:
		return r.Compaction
	case rollbackRecord:
		return r.Rollback
	case resultRecord:
		return r.ToolResult
	}
	return r
}
