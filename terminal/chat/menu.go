package chat

import (
	"fmt"
	"strings"

	"agentd/internal/text"
	"agentd/terminal/styled"
)

// An item is one thing to choose.
type item struct{ label, detail, value string }

// A menu is a list with one item selected.
type menu struct {
	items    []item
	selected int
	moved    bool // the user has chosen that
}

// move carries out a key that changes the selection, and reports whether it is one.
func (u *menu) move(key string) bool {
	count := max(len(u.items), 1)
	switch key {
	case "down", "ctrl+n":
		u.selected = (u.selected + 1) % count
	case "up", "ctrl+p":
		u.selected = (u.selected + count - 1) % count
	default:
		return false
	}
	u.moved = true
	return true
}

const selectionMark = "› "

func (u *menu) lines(width, height int) []string {
	if len(u.items) == 0 {
		return []string{styled.Faint.Paint("  Nothing matches.")}
	}
	first := max(min(u.selected-height/2, len(u.items)-height), 0)
	shown := u.items[first:min(first+height, len(u.items))]
	labels := make([]string, len(shown))
	column := 0
	for i, it := range shown {
		style, mark := styled.Plain, "  "
		if first+i == u.selected {
			style = styled.Cyan.With(styled.Bold)
			mark = selectionMark
		}
		labels[i] = style.Paint(mark + text.Brief(it.label, 500))
		if it.detail != "" {
			labels[i] = styled.Cut(labels[i], max(width*3/5, 16))
		}
		column = max(column, styled.Width(labels[i]))
	}
	for i, it := range shown {
		if it.detail != "" {
			labels[i] += strings.Repeat(" ", column+2-styled.Width(labels[i])) + styled.Faint.Paint(text.Brief(it.detail, 500))
		}
	}
	if len(u.items) > height {
		labels = append(labels, styled.Faint.Paint(fmt.Sprintf("  %d of %d", u.selected+1, len(u.items))))
	}
	return labels
}
