package acp

import (
	"fmt"
	"slices"
	"strings"

	"agentd/agent/present"
	"agentd/agent/slash"
	"agentd/internal/text"
)

// showOutcome shows what has come of a command that starts no run. The protocol has no picker and
// no way into the input box, so both become text. The caller holds promptMu.
func (s *openSession) showOutcome(before slash.State, outcome slash.Outcome) (err error) {
	switch session := outcome.State.Session; {
	case outcome.Exit, outcome.Reload && session == "":
		s.note("Use the editor to start a new conversation, or to close this one.")
	case session != before.Session && session == string(s.id):
		s.adopt(before, outcome.State)
		s.turnTo(session)
		err = s.showReturn()
	case session != before.Session:
		err = s.pointTo(session)
	default:
		s.adopt(before, outcome.State)
		if outcome.Reload {
			err = s.showChange()
		}
	}
	if outcome.Text != "" {
		s.note(outcome.Text)
	}
	if outcome.Diff != "" {
		s.say(text.Fence("diff", text.Visible(outcome.Diff)))
	}
	if outcome.Pick != nil {
		s.say(listOf(outcome.Pick))
	}
	if outcome.Input != "" {
		s.note("Your message, to edit and send again:")
		s.say(text.Fence("", text.Visible(outcome.Input)))
	}
	return err
}

// pointTo names another session, since an agent cannot make a client open one.
func (s *openSession) pointTo(id string) error {
	info, err := s.agent.Session(id)
	if err != nil {
		return err
	}
	s.note(fmt.Sprintf("Open “%s” from the editor's list of sessions. Its id is %s.", info.Title, info.ID))
	return nil
}

// showReturn is for a client's session that carries on its own stored one again.
func (s *openSession) showReturn() error {
	view, err := s.state().View(s.agent)
	if err == nil {
		s.followCopy(view)
		s.showStanding(view)
	}
	return err
}

// showChange says what a command such as an undo or an apply has done. What the client shows already cannot be taken away.
func (s *openSession) showChange() error {
	view, err := s.state().View(s.agent)
	if err != nil {
		return err
	}
	if len(view.Rows()) > 0 && slices.Contains([]string{present.UndoRow, present.ApplyRow, discardRow}, lastRow(view).Kind) {
		s.note(lastRow(view).String())
	}
	s.showStanding(view)
	return nil
}

// listOf returns a pick in Markdown, as the lines to type.
func listOf(pick *slash.Pick) string {
	const most = 30
	lines := []string{"**" + markdown(pick.Title) + "**", ""}
	for _, item := range pick.Items[:min(len(pick.Items), most)] {
		label := item.Label
		if strings.HasSuffix(item.Line, " "+label) {
			label = "" // the line says it
		}
		words := markdown(text.Brief(text.Join(" · ", label, item.Detail), 500))
		lines = append(lines, "- "+text.Join(": ", text.CodeSpan(text.Visible(text.Brief(item.Line, 200))), words))
	}
	if len(pick.Items) > most {
		lines = append(lines, fmt.Sprintf("- and %d more", len(pick.Items)-most))
	}
	return strings.Join(lines, "\n")
}
