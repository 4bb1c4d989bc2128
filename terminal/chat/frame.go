package chat

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"agentd/terminal/styled"
)

// A frame is the live part, and the cursor's place in it.
type frame struct {
	lines []string
	x, y  int
}

// View implements [tea.Model].
func (m *model) View() tea.View {
	if m.hidden || len(m.frame.lines) == 0 {
		return tea.View{ReportFocus: true}
	}
	// Printing leaves the cursor at the top of the frame until Bubble Tea draws another, so the
	// next must differ. These two differ in nothing that shows.
	content := m.coloured(m.frame.lines)
	if m.scrollback.prints%2 == 1 {
		content += ansi.ResetStyle
	}
	return tea.View{Content: content, Cursor: tea.NewCursor(m.frame.x, m.frame.y), ReportFocus: true}
}

// layOut draws the frame. The controls come first, and the rows that are still changing get what room is left.
func (m *model) layOut() {
	width := m.window.room()
	most := max(m.window.height-1, 1)
	box := m.inputBox()
	below := m.belowInput()
	above := m.aboveInput(most - len(box.lines) - len(below))
	// A window that shrinks pushes the top of a tall frame into the scrollback, where it cannot be erased.
	room := min(most-len(above)-len(box.lines)-len(below), max(m.window.height/4, 4))

	var rows []string
	for _, line := range m.transcript.advance(&m.scrollback.page, width, room) {
		rows = append(rows, styled.Fold(line, width)...)
	}
	rows = rows[max(len(rows)-max(room, 0), 0):]

	lines := slices.Concat(rows, above, box.lines, below)
	y := len(rows) + len(above) + box.y
	// In a window that is too low even for the controls, those around the cursor stay.
	top := max(min(len(lines)-most, y), 0)
	lines = lines[top:min(top+most, len(lines))]
	for i, line := range lines {
		lines[i] = styled.Cut(line, width)
	}
	m.frame = frame{lines: lines, x: min(box.x, width), y: y - top}
}

// aboveInput returns the choices that are offered, or else what is going on.
func (m *model) aboveInput(room int) []string {
	var above page
	queued := block{lines: m.queuedLines()}
	if m.offer.isOpen() && m.picker == nil {
		const spacing = 4 // blank lines, and the call that is asked about
		above.add(block{lines: m.offerLines(room - len(queued.lines) - spacing)})
	} else {
		above.add(block{lines: m.activityLines()})
	}
	above.add(queued)
	return append(above.lines, "")
}

const promptMark = "> "

// inputWidth leaves a column for the cursor.
func (m *model) inputWidth() int { return m.window.room() - len(promptMark) - 1 }

func (m *model) inputBox() frame {
	if m.picker != nil {
		return m.picker.box(m.inputWidth())
	}
	const mostLines = 12
	lines, x, y := m.input.View(m.inputWidth(), max(min(m.window.height/3, mostLines), 1))
	if m.input.IsEmpty() {
		lines[0] = styled.Faint.Paint(m.placeholder())
	}
	style := styled.Cyan
	if strings.HasPrefix(m.input.Text(), shellMark) {
		style = styled.Magenta
	}
	rule := []string{styled.Faint.Paint(strings.Repeat("─", m.window.room()))}
	lines = styled.Indent(style.With(styled.Bold).Paint(promptMark), lines)
	return frame{lines: slices.Concat(rule, lines, rule), x: x + len(promptMark), y: y + 1}
}

func (m *model) belowInput() []string {
	height := max(min(m.window.height/3, 8), 1)
	switch {
	case m.picker != nil:
		return append(m.picker.lines(m.window.room(), height), styled.Faint.Paint("  Type to filter · Enter chooses · Esc closes"))
	case m.completion.isOpen():
		return m.completion.menu.lines(m.window.room(), height)
	}
	return append(m.trayLines(), m.footer()...)
}
