package terminal

import (
	"fmt"
	"os"

	"agentd/agent/present"
	"agentd/internal/text"
)

// A waitLine shows a wait for the model on standard error: its reason once, and in a
// terminal a countdown that is rewritten in place.
type waitLine struct{ width int }

// clear takes the countdown away.
func (w *waitLine) clear() {
	if w.width > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", w.width, "")
		w.width = 0
	}
}

func (w *waitLine) show(patch present.Patch) {
	waiting := patch.Status != nil && patch.Status.Retry != ""
	for _, change := range patch.Changes {
		if change.Row.Kind != present.RetryRow {
			continue
		}
		words := change.Row.Text
		if waiting {
			words = patch.Status.Doing + ": " + patch.Status.Retry
		}
		Complain(text.Uncapitalize(words) + ". Ctrl+C stops.")
		return
	}
	if waiting && IsTerminal(os.Stderr) {
		line := text.Uncapitalize(patch.Status.Doing) + "; Ctrl+C stops "
		fmt.Fprint(os.Stderr, "\r"+styleFor(os.Stderr).paint(faint, line))
		w.width = len(line)
	}
}
