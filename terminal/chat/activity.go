package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/agent/present"
	"agentd/internal/text"
	"agentd/terminal/styled"
)

const spinnerStep = 120 * time.Millisecond

// activityLines return the live line of the job or the run, with what goes under it.
func (m *model) activityLines() []string {
	const unnoticed = 300 * time.Millisecond
	width := m.window.room()
	if job := m.job; job != nil && job.output != nil {
		return append([]string{liveLine(job.doing, job.began, width)}, gutter(job.output.lastLines(5), styled.Faint, width, 1)...)
	}
	if job := m.job; job != nil && time.Since(job.began) > unnoticed && (job.inFront || !m.shown.isRunning()) {
		return []string{liveLine(job.doing, job.began, width)}
	}
	if !m.shown.isRunning() {
		return nil
	}
	status := m.shown.status
	doing := status.Doing
	if m.shown.run != nil && m.shown.stopped {
		doing = "Stopping"
	}
	position := ""
	if status.Auto {
		position = status.Position
	}
	lines := []string{liveLine(doing, m.shown.began, width, position)}
	note := func(words string) { lines = append(lines, styled.Hang("  ", width, styled.Faint.Span(words))...) }
	if status.Retry != "" {
		note(text.Brief(status.Retry, 200))
	}
	if status.Elsewhere && status.Question != nil {
		note(status.Question.Title + " Answer it where the run was started.")
	} else if status.Elsewhere {
		note("This run is in another process.")
	}
	lines = append(lines, m.thoughtLines()...)
	return append(lines, tasksInHand(m.shown.view.Plan(), min(m.window.height/4, 6))...)
}

func liveLine(doing string, began time.Time, width int, more ...string) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	took := time.Since(began)
	spinner := string(frames[int(took/spinnerStep)%len(frames)])
	facts := " (" + text.Join(dot, slices.Concat([]string{clock(took)}, more, []string{"Esc stops"})...) + ")"
	const leastDoing = 12
	room := max(width-styled.Width(facts)-2, leastDoing)
	return styled.Cyan.Paint(spinner) + " " + styled.Cut(styled.Bold.Paint(doing), room) + styled.Faint.Paint(facts)
}

func clock(d time.Duration) string {
	seconds := int(d.Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
}

// thoughtLines return the last words of a model that is thinking.
func (m *model) thoughtLines() []string {
	const mostBytes, mostLines = 2000, 2
	rows := m.shown.view.Rows()
	if len(rows) == 0 || rows[len(rows)-1].Kind != present.ReasoningRow {
		return nil
	}
	// The cut moves in whole steps, or the words would be wrapped anew with each piece.
	thought := rows[len(rows)-1].Text
	thought = thought[max(len(thought)/mostBytes-1, 0)*mostBytes:]
	thought = strings.Join(strings.Fields(strings.ToValidUTF8(thought, "")), " ")
	lines := styled.Hang("  ", m.window.room(), styled.Faint.With(styled.Italic).Span(thought))
	return lines[max(len(lines)-mostLines, 0):]
}

// queuedLines return the messages that the model has yet to read.
func (m *model) queuedLines() []string {
	const most = 3
	queued := slices.Concat(m.shown.status.Queued, m.afterRun, m.outbox)
	var lines []string
	for i, message := range queued {
		if i == most {
			return append(lines, styled.Faint.Paint(fmt.Sprintf("  and %d more", len(queued)-most)))
		}
		lines = append(lines, styled.Faint.Paint("  Queued: ")+styled.Plain.Paint(text.Brief(message, 300)))
	}
	return lines
}
