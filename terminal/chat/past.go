package chat

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"agentd/terminal/history"
)

// A past is what the user has entered before, and where they are in it.
type past struct {
	entries []string
	back    int    // how far they have gone; 0 is the draft
	draft   string // what was in the box before that

	unsaved chan string
	saved   chan struct{} // closed once unsaved is closed and empty
}

func (m *model) openPast() {
	a, folder := m.agent, m.setup.Folder
	file := history.Of(m.options.Env.StateDir(), folder)
	entries, err := file.Load()
	if err != nil {
		m.complain(fmt.Errorf("cannot read what you have typed before: %w", err))
	}
	p := &past{entries: entries, unsaved: make(chan string, 256), saved: make(chan struct{})}
	go func() {
		defer close(p.saved)
		for entry := range p.unsaved {
			if err := file.Add(entry, func(entry string) string { return a.Redact(folder, entry) }); err != nil {
				slog.Warn("history", "error", err) // a state folder that takes nothing fails the run too
			}
		}
	}()
	m.past = p
}

func (p *past) close() {
	close(p.unsaved)
	<-p.saved
}

// add takes an entry as it was typed. On disk, where a placeholder would mean nothing, it is kept whole.
func (p *past) add(typed, whole string, keep bool) {
	p.back = 0
	if len(p.entries) > 0 && p.entries[len(p.entries)-1] == typed {
		return
	}
	p.entries = append(p.entries, typed)
	if wouldAct(whole) && !wouldAct(typed) {
		whole = pastedMark + whole
	}
	if keep {
		p.unsaved <- whole
	}
}

// pastedMark starts an entry on disk that was a paste, and would act if it were typed. No other starts with a space.
const pastedMark = " "

// keepDraft saves what is in the box when the conversation ends under the user's hands.
func (m *model) keepDraft() {
	if typed := strings.TrimSpace(m.input.Text()); typed != "" {
		m.past.add(typed, m.input.Expand(typed), !strings.HasPrefix(m.input.Text(), " "))
	}
}

// recall puts an older entry in the box, or with a step of -1 a newer one.
func (m *model) recall(older int) {
	p := m.past
	to := p.back + older
	if to < 0 || to > len(p.entries) {
		return
	}
	if p.back == 0 {
		p.draft = m.input.Text()
	}
	p.back = to
	if to == 0 {
		m.setInput(p.draft)
	} else {
		m.setInput(p.entries[len(p.entries)-to])
	}
}

// setInput fills the box, without the menu that typing the same would open.
func (m *model) setInput(text string) {
	const mostShown = 16 << 10
	if message, wasPasted := strings.CutPrefix(text, pastedMark); wasPasted && wouldAct(message) {
		text = m.input.Hold(message)
	} else if len(text) > mostShown {
		text = m.input.Hold(text)
	}
	m.input.Set(text)
	m.completion.dismissed = m.input.Text()
}

func (m *model) searchPast() {
	var items []item
	seen := map[string]bool{}
	for _, entry := range slices.Backward(m.past.entries) {
		if !seen[entry] {
			seen[entry] = true
			items = append(items, item{label: entry, value: entry})
		}
	}
	m.picker = newPicker("Search what you have typed", items, (*model).setInput)
}
