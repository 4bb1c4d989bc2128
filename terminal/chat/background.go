package chat

import (
	"fmt"
	"slices"

	"agentd/agent/present"
	"agentd/internal/text"
	"agentd/terminal/styled"
)

// This file has the runs of this process that the user has turned away from.

// titleLength is enough of a task to tell one run from another.
const titleLength = 24

func (s *followedSession) name() string {
	return "“" + text.Brief(s.status.Title, titleLength) + "”"
}

// ownRunIn returns the session of that id if this process is running it, or else nil.
func (m *model) ownRunIn(id string) *followedSession {
	for _, s := range append([]*followedSession{m.shown}, m.background...) {
		if s.id == id && s.run != nil {
			return s
		}
	}
	return nil
}

func (m *model) dropFromBackground(id string) {
	m.background = slices.DeleteFunc(m.background, func(s *followedSession) bool { return s.id == id })
}

// forgetEnded takes the runs that have ended unseen out of the footer.
func (m *model) forgetEnded() {
	m.background = slices.DeleteFunc(m.background, func(s *followedSession) bool { return s.run == nil })
}

func (m *model) othersGoing() (count int) {
	for _, s := range m.background {
		if s.run != nil {
			count++
		}
	}
	return count
}

// isAllOver reports whether no run of this process is going, and none is to come.
func (m *model) isAllOver() bool {
	return m.shown.run == nil && m.othersGoing() == 0 && len(m.contests) == 0
}

// backgroundLines say how many other runs are going, and which of them need the user.
func (m *model) backgroundLines() (lines []string) {
	var waiting, ended []*followedSession
	for _, s := range m.background {
		if s.run == nil {
			ended = append(ended, s)
		} else if s.status.State == present.Waiting {
			waiting = append(waiting, s)
		}
	}
	add := func(style styled.Style, words string) {
		lines = append(lines, styled.Hang(margin, m.window.room(), style.Span(words))...)
	}
	if going := m.othersGoing(); going > 0 {
		add(styled.Faint, text.Count(going, "other run")+" going"+dot+"/runs")
	}
	if len(waiting) > 0 {
		add(styled.Yellow, newsOf(waiting, "waits for your answer"))
	}
	if len(ended) > 0 {
		add(styled.Green, newsOf(ended, "has ended"))
	}
	return lines
}

// newsOf names the first of some sessions, with what to type to see it.
func newsOf(sessions []*followedSession, news string) string {
	first := sessions[0]
	more := ""
	if len(sessions) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(sessions)-1)
	}
	return fmt.Sprintf("%s %s%s%s/resume %.8s", first.name(), news, more, dot, first.id)
}
