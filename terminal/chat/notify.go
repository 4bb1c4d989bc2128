package chat

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentd/agent/present"
	"agentd/internal/desktop"
)

// A focus is what is known of where the user is looking.
type focus struct {
	known   bool // the terminal has said so at least once
	away    bool
	lastKey time.Time
}

// isAway goes by the keys in a terminal that does not report its focus.
func (f focus) isAway() bool {
	if f.known {
		return f.away
	}
	return time.Since(f.lastKey) >= present.LongRun
}

// notify calls back a user who is looking elsewhere.
func (m *model) notify(alert present.Alert) {
	if !m.options.Notifications || !m.focus.isAway() {
		return
	}
	if m.terminalNotifies() {
		m.do(tea.Notify(alert.Title, alert.Body))
		return
	}
	env, folder := m.options.Env, m.setup.Folder
	m.beside(func() step {
		if desktop.Notify(env, alert.Title, alert.Body, folder) != nil {
			return func(m *model) { m.do(tea.Raw("\a")) }
		}
		return redraw
	})
}

// terminalNotifies reports whether the terminal is sure to act on an escape code. Bubble Tea would
// also send one to those that mostly ignore it, and to a multiplexer that mostly swallows it.
func (m *model) terminalNotifies() bool {
	env := m.options.Env
	isNamed := func(name string) bool { return strings.Contains(env.Get("TERM"), name) }
	return !m.isMultiplexed() && (slices.ContainsFunc([]string{"kitty", "ghostty", "foot"}, isNamed) ||
		slices.Contains([]string{"iTerm.app", "WezTerm", "ghostty"}, env.Get("TERM_PROGRAM")))
}
