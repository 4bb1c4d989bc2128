package present

import (
	"fmt"

	"agentd/agent/event"
)

func init() {
	on(func(p *Presenter, e event.Compaction) {
		what := "Dropped old tool output"
		switch {
		case e.Kind == event.Summary:
			what = "Summarised the conversation"
		case e.Trimmed:
			what = "Shortened long messages and attached files"
		}
		p.add(Row{
			Kind: "compaction",
			Text: fmt.Sprintf("%s, since about %d tokens would not fit the model's context.", what, e.Tokens),
			Tone: Faint, Icon: "fold", Sign: "·",
		})
	})
}
