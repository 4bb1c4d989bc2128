package present

import (
	"fmt"

	"agentd/agent/event"
)

func init() {
	on(func(p *Presenter, e event.Compaction) {
		row := Row{Kind: "compaction", Text: "Dropped old tool output", Tone: Faint, Icon: "fold", Sign: "·"}
		switch {
		case e.Trimmed: // the model has lost something that the user gave it
			row = warningRow("Shortened long messages and attached files")
		case e.Kind == event.Summary:
			row.Text = "Summarised the conversation"
		}
		row.Text += fmt.Sprintf(", since about %d tokens would not fit the model's context.", e.Tokens)
		p.add(row)
	})
}
