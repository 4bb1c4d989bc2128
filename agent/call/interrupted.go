package call

import (
	"slices"

	"agentd/agent/event"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/workspace/changes"
)

// Interrupted returns a result for each call that has none, so that the next request is
// well formed however the last run ended.
func Interrupted(state *session.State) []session.Record {
	var records []session.Record
	for _, open := range state.Open {
		call := open.Announced
		err := fault.New(fault.Interrupted, "the run ended before this call had a result. It may have run in part: check before you repeat it")
		if call == nil {
			call = &event.ToolCall{ID: open.ID, Tool: open.Name, Subject: tool.SubjectOf(open.Call)}
			err = errNotRun
			records = append(records, *call)
		}
		records = append(records, session.Outcome{ToolResult: event.ToolResult{
			ID: call.ID, Tool: call.Tool, Subject: call.Subject, Text: fault.Result(err), Error: string(fault.Interrupted),
		}})
	}
	return records
}

var errNotRun = fault.New(fault.Interrupted, "the run ended before this call, so it was not run")

// AfterCrash returns the records that close what a log has left open: what the running
// call had changed, so that it can be undone, and a result for each call that has none.
func AfterCrash(state *session.State, journal *changes.Journal) []session.Record {
	change := session.Change{Turn: state.Turns, Step: state.Steps()}
	settled := map[string]bool{}
	for _, intent := range slices.Backward(state.Intents) { // an edit that lost a race was planned anew
		path, _, _ := intent.Versions()
		if settled[path] {
			continue
		}
		settled[path] = true
		if d, happened := journal.Settle(intent.Delta, intent.Time); happened {
			change.Deltas = append(change.Deltas, d)
		}
	}
	if len(change.Deltas) == 0 {
		return Interrupted(state)
	}
	return append([]session.Record{change}, Interrupted(state)...)
}
