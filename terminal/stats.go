package terminal

import (
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/internal/text"
)

// PrintStats prints the sums of some sessions.
func PrintStats(s session.Stats) error {
	fmt.Printf("%s, %s\n\n", text.Count(s.Sessions, "session"), text.Count(s.Steps, "step"))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tCALLS\tSUCCESSES\tFAILURES\tRATE\tTIME")
	for _, t := range s.Tools {
		took := time.Duration(t.Seconds * float64(time.Second)).Round(100 * time.Microsecond)
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.0f%%\t%v\n", text.Visible(text.Brief(t.Tool, 40)), t.Calls, t.Successes, t.Failures, 100*t.SuccessRate, took)
	}
	fmt.Fprintf(table, "\nguard warnings: %d\nopened circuits: %d\ndiscarded replies: %v\n", s.Warnings, s.OpenedCircuits, present.Discarded(s.Discarded))
	u := s.Usage
	cost := "unknown"
	if s.Cost != nil {
		cost = fmt.Sprintf("$%.4f", *s.Cost)
	}
	if s.Estimated {
		cost = "at most " + cost
	}
	fmt.Fprintf(table, "\nprompt tokens: %d, of which cached: %d\ncompletion tokens: %d, of which reasoning: %d\nmean time to first token: %.2fs\ncost: %s\n",
		u.PromptTokens, u.CachedTokens, u.CompletionTokens, u.ReasoningTokens, s.FirstToken, cost)
	return table.Flush()
}
