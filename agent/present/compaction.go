package present

import (
	"fmt"

	"agentd/agent/event"
	"agentd/internal/text"
)

func init() {
	on(func(p *Presenter, e event.Compaction) {
		if e.Images > e.Unseen {
			p.add(compactionRow(fmt.Sprintf("Dropped %s to make room.", text.Count(e.Images-e.Unseen, "old image"))))
		}
		if e.Unseen > 0 {
			p.add(warningRow(fmt.Sprintf("The model did not get %s, for which a request has no room. Use fewer or smaller ones at a time.", text.Count(e.Unseen, "new image"))))
		}
		if e.Asked {
			p.add(compactionRow(fmt.Sprintf("Summarised the conversation, which had about %d tokens.", e.Tokens)))
		}
		if e.Asked || e.Kind == event.DroppedImages {
			return
		}
		row := compactionRow("Dropped old tool output")
		switch {
		case e.Trimmed: // the model has lost something that the user gave it
			row = warningRow("Shortened long messages and attached files")
		case e.Listed:
			row.Text = "Replaced the earlier steps by a list of them"
		case e.Kind == event.Summary:
			row.Text = "Summarised the conversation"
		}
		row.Text += fmt.Sprintf(", since about %d tokens would not fit the model's context.", e.Tokens)
		p.add(row)
	})
}

func compactionRow(words string) Row {
	return Row{Kind: "compaction", Text: words, Tone: Faint, Icon: "fold", Sign: "·"}
}
