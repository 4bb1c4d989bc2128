package present

import (
	"slices"

	"agentd/internal/text"
)

// Shortened stands in for the middle of a text that is not shown whole.
const Shortened = "[Shortened. `agentd show --json` has all of it]"

// shorten returns a copy of the rows with only the ends of older output and reasoning.
// All of a long session would not fit in a message.
func shorten(rows []Row) []Row {
	const (
		wholeOutputRows     = 200
		wholeReasoningBytes = 512 << 10 // one row can have as much as hundreds of calls
		mostBytes           = 2000
	)
	short := append([]Row{}, rows...)
	laterReasoning := 0
	for i, row := range slices.Backward(rows) {
		switch {
		case row.Kind == ReasoningRow:
			if laterReasoning > wholeReasoningBytes {
				short[i].Text = text.Ends(row.Text, mostBytes, Shortened)
			}
			laterReasoning += len(row.Text)
		case row.Call != nil && len(row.Call.Output) > mostBytes && i < len(rows)-wholeOutputRows:
			call := *row.Call
			call.Output = text.Ends(call.Output, mostBytes, Shortened)
			short[i].Call = &call
		}
	}
	return short
}
