package chat

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"agentd/terminal/styled"
)

// A block is lines that belong together.
type block struct {
	lines     []string
	brief     bool // no blank line parts it from another such
	continues bool // it is more of the block before it
}

// A page is blocks with the space between them.
type page struct {
	lines      []string
	afterBrief bool
}

func (p *page) add(b block) {
	if len(b.lines) == 0 {
		return
	}
	joined := b.continues || b.brief && p.afterBrief
	if !joined {
		p.lines = append(p.lines, "")
	}
	p.lines = append(p.lines, b.lines...)
	p.afterBrief = b.brief
}

// A scrollback is what has yet to be printed above the live part.
type scrollback struct {
	page
	printing bool // Bubble Tea runs commands in any order, so it gets one at a time
	prints   int  // that are done
}

func (s *scrollback) isDone() bool { return !s.printing && len(s.lines) == 0 }

func (m *model) print(lines ...string) { m.scrollback.add(block{lines: lines}) }

func (m *model) say(style styled.Style, words string) {
	m.print(styled.Wrap(m.window.room(), style.Span(strings.TrimRight(words, "\n")))...)
}

func (m *model) complain(err error) {
	m.print(styled.Hang(styled.Yellow.Paint("! "), m.window.room(), styled.Yellow.Span(err.Error()))...)
}

func (m *model) flush() {
	if m.scrollback.printing || len(m.scrollback.lines) == 0 {
		return
	}
	var rows []string
	for _, line := range m.scrollback.lines {
		// Bubble Tea makes room for a long line by its width, which is wrong if a wide character meets the edge.
		if utf8.RuneCountInString(line) == len(line) {
			rows = append(rows, line)
		} else {
			rows = append(rows, styled.Fold(line, m.window.room())...)
		}
	}
	m.scrollback.lines = nil
	m.scrollback.printing = true
	printed := step(func(m *model) {
		m.scrollback.printing = false
		m.scrollback.prints++
	})
	m.do(tea.Sequence(tea.Println(m.coloured(rows)), func() tea.Msg { return printed }))
}

// coloured joins lines for the screen, without their colours if the user wants none.
func (m *model) coloured(lines []string) string {
	joined := strings.Join(lines, "\n")
	if m.options.Env.Get("NO_COLOR") != "" {
		return ansi.Strip(joined)
	}
	return joined
}
