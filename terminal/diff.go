package terminal

import (
	"fmt"
	"os"
	"strings"

	"agentd/agent"
	"agentd/agent/session"
	"agentd/internal/text"
)

// PrintDiff prints what a session has changed. Standard output gets the diff alone, and as it is unless it is a terminal.
func PrintDiff(a *agent.Agent, info session.Info) error {
	diff, others, err := a.Diff(info.ID)
	if err != nil {
		return err
	}
	if IsTerminal(os.Stdout) {
		heading := fmt.Sprintf("Session %s: %s", info.ID, text.Brief(info.Title, 60))
		diff = styleFor(os.Stdout).diff(heading, diff, len(others) > 0)
	}
	if err := PrintDocument(diff); err != nil {
		return err
	}
	for _, other := range others {
		Complain("changed, with no diff: " + other)
	}
	return nil
}

// diff returns one for a person, under a heading.
func (coloured style) diff(heading, diff string, hasOthers bool) string {
	var b strings.Builder
	b.WriteString(coloured.paint(faint, heading) + "\n")
	if diff == "" && !hasOthers {
		b.WriteString("No file differs.\n")
	}
	for _, line := range text.Lines(diff) {
		b.WriteString(coloured.paint(diffColours[line[0]], strings.TrimSuffix(line, "\n")) + "\n")
	}
	return b.String()
}
