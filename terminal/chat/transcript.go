package chat

import (
	"slices"

	"agentd/agent/present"
	"agentd/internal/text"
	"agentd/terminal/styled"
)

// A transcript moves the rows of a session to the scrollback, each once it can no longer change.
type transcript struct {
	rows    []present.Row // without reasoning, which can come and go between the others
	printed int
	answer  answer // the row after those, if it is one
	running bool

	plan        *present.Plan
	printedPlan string

	// attached names what went with the messages that were sent from here, and that have no row yet.
	attached [][]string
	// wasReasoning says why the model has taken its text back, if it has.
	wasReasoning bool
	// expand draws all of the last thing that was shortened.
	expand func(width int) []string
}

func withoutReasoning(rows []present.Row) []present.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row present.Row) bool { return row.Kind == present.ReasoningRow })
}

// follow takes the rows as they are after more events.
func (t *transcript) follow(view *present.Presenter) {
	t.rows = withoutReasoning(view.Rows())
	t.printed = min(t.printed, len(t.rows))
	t.running = view.Status().State != present.Idle
	t.plan = view.Plan()
}

// adopt takes another view of a session. Its rows are printed from where they differ from those
// that were. It returns how many it has left out, because they are too many.
func (t *transcript) adopt(view *present.Presenter) (skipped int) {
	const most = 300
	before := t.rows[:t.printed]
	t.follow(view)
	same := 0
	for same < t.printed && before[same].Kind == t.rows[same].Kind && before[same].Text == t.rows[same].Text {
		same++
	}
	t.printed = max(same, len(t.rows)-most)
	t.answer = answer{}
	return t.printed - same
}

// advance prints the rows that are finished, and returns the lines of the others.
func (t *transcript) advance(out *page, width, room int) []string {
	t.printFinished(out, width)
	var blocks []block
	for i, row := range t.rows[t.printed:] {
		switch {
		case row.Kind == present.AnswerRow && i == 0:
			blocks = append(blocks, t.answer.advance(out, row.Text, width, room))
		case row.Kind == present.AnswerRow:
			blocks = append(blocks, new(answer).draw(row.Text, width))
		default:
			blocks = append(blocks, drawRow(row, width))
		}
	}
	live := page{afterBrief: out.afterBrief}
	for _, b := range blocks {
		live.add(b)
	}
	return live.lines
}

func (t *transcript) printFinished(out *page, width int) {
	t.noteWithdrawal(out, width)
	for ; t.printed < len(t.rows); t.printed++ {
		row := t.rows[t.printed]
		isLast := t.printed == len(t.rows)-1
		isOpen := row.Kind == present.AnswerRow && isLast || row.Call != nil && row.Call.State == present.CallRunning
		if isOpen && t.running {
			return
		}
		t.printRow(out, row, width)
	}
}

func (t *transcript) printRow(out *page, row present.Row, width int) {
	switch row.Kind {
	case present.AnswerRow:
		t.answer.finish(out, row.Text, width)
		if row.Remark != "" {
			out.add(block{lines: []string{styled.Faint.Paint("[" + row.Remark + "]")}, continues: true})
		}
		return
	case present.PromptRow:
		if len(row.About) > 0 && len(t.attached) > 0 {
			row.About = t.attached[0]
			t.attached = t.attached[1:]
		}
	case present.EndingRow:
		t.printPlan(out, width)
	}
	drawn := drawRow(row, width)
	if row.Call != nil && !drawn.brief && !slices.Equal(drawn.lines, callBlock(row, width, whole).lines) {
		t.expand = func(width int) []string { return callBlock(row, width, whole).lines }
	}
	out.add(drawn)
}

// printPlan shows how the plan stands at the end of the last run, if that is news.
func (t *transcript) printPlan(out *page, width int) {
	if slices.ContainsFunc(t.rows[t.printed+1:], func(row present.Row) bool { return row.Ending != nil }) {
		return
	}
	lines := checklist(t.plan, width)
	if joined := text.Join("\n", lines...); len(t.plan.Tasks) > 0 && joined != t.printedPlan {
		t.printedPlan = joined
		out.add(block{lines: lines})
	}
}

// noteWithdrawal says so if text that is in the scrollback is no longer the model's answer.
func (t *transcript) noteWithdrawal(out *page, width int) {
	if !t.answer.isBegun() {
		return
	}
	if t.printed < len(t.rows) && t.rows[t.printed].Kind == present.AnswerRow && t.answer.goesOnAs(t.rows[t.printed].Text) {
		return
	}
	words := "The text above was taken back."
	if t.wasReasoning {
		words = present.WasReasoning
	}
	t.answer = answer{}
	out.add(block{lines: styled.Hang(styled.Faint.Paint("∴ "), width, styled.Faint.Span(words))})
}
