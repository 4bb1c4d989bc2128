package chat

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"agentd/internal/text"
	"agentd/terminal/editor"
	"agentd/terminal/styled"
)

// A picker takes the place of the input box, until one of its items is chosen.
type picker struct {
	title  string
	all    []item
	filter editor.Editor
	menu   menu
	choose func(m *model, value string)
}

func newPicker(title string, items []item, choose func(*model, string)) *picker {
	return &picker{title: title, all: items, menu: menu{items: items}, choose: choose}
}

func (m *model) pressInPicker(key tea.KeyPressMsg) {
	p := m.picker
	switch name := key.String(); {
	case name == "esc" || name == "ctrl+c" || name == "ctrl+g" || name == "ctrl+d":
		m.picker = nil
	case name == "enter" || name == "tab":
		if len(p.menu.items) > 0 {
			m.picker = nil
			p.choose(m, p.menu.items[p.menu.selected].value)
		}
	case name == "ctrl+r":
		p.menu.move("down")
	case !p.menu.move(name):
		edit(&p.filter, key)
		p.narrow()
	}
}

// narrow leaves the items that have every word of the filter.
func (p *picker) narrow() {
	words := strings.Fields(strings.ToLower(p.filter.Text()))
	p.menu = menu{}
	for _, it := range p.all {
		searched := strings.ToLower(it.label + " " + it.detail)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(searched, word) }) {
			p.menu.items = append(p.menu.items, it)
		}
	}
}

// lines draw the items. If those do not fit the width, the selected one's detail is spelled out below them.
func (p *picker) lines(width, height int) []string {
	const mostBytes = 200
	lines := p.menu.lines(width, height)
	if len(p.menu.items) == 0 || !slices.ContainsFunc(lines, func(line string) bool { return styled.Width(line) > width }) {
		return lines
	}
	detail := text.Brief(p.menu.items[p.menu.selected].detail, mostBytes)
	if detail == "" {
		return lines
	}
	return append(lines, styled.Hang(margin, width, styled.Plain.Span(detail))...)
}

func (p *picker) box(width int) frame {
	lines := styled.Wrap(width+len(promptMark), styled.Bold.Span(p.title))
	filter, x, _ := p.filter.View(width, 1)
	return frame{lines: append(lines, styled.Faint.Paint(promptMark)+filter[0]), x: x + len(promptMark), y: len(lines)}
}
