package chat

import (
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"agentd/terminal/styled"
)

// A window is the size of the terminal.
type window struct{ width, height int }

func windowNow() window {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 || height == 0 {
		return window{80, 24}
	}
	return window{width, height}
}

// room returns the width to draw in. Terminals differ on what follows a character in the last column.
func (w window) room() int { return max(w.width-1, 8) }

// resize takes a new size. A terminal that has become narrower has folded the lines of the live
// part, so the cursor is further from its top than Bubble Tea knows, which would leave the first
// lines standing. Bubble Tea draws nothing between a resize and the end of this update.
func (m *model) resize(to window) {
	narrower := to.width < m.window.width
	m.window = to
	if !narrower || m.cutsLines() || m.hidden || len(m.frame.lines) == 0 {
		return
	}
	added := m.frame.x / to.width
	for _, line := range m.frame.lines[:m.frame.y] {
		added += len(styled.Fold(line, to.width)) - 1
	}
	if added > 0 {
		fmt.Print(ansi.CursorUp(added))
	}
}

// cutsLines reports whether the terminal is one of the few that do not fold their lines when they become narrower.
func (m *model) cutsLines() bool {
	name := m.options.Env.Get("TERM")
	isXterm := m.options.Env.Get("XTERM_VERSION") != "" && !m.isMultiplexed()
	return isXterm || name == "linux" || strings.HasPrefix(name, "st-") || strings.HasPrefix(name, "putty")
}

func (m *model) isMultiplexed() bool {
	return m.options.Env.Get("TMUX") != "" || m.options.Env.Get("STY") != ""
}
