package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// A question is asked in two ways at once, since neither works in every editor: as
// a pop-up, and inline as a diagnostic whose quick fixes and lenses are its choices.

const questionSource = "agentd"

// setQuestion shows the question that a run waits on, or for nil takes the last one away.
func (s *server) setQuestion(r *run, q *present.Question) {
	var about anchor
	if q != nil && q.Path != "" && q.Line > 0 && !r.isolated.Load() { // a line of the copy may be anywhere in the editor's file
		about.uri, _ = editor{s}.documentAt(q.Path)
		about.line = uint32(q.Line - 1)
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if r.question == q {
		return
	}
	if r.question != nil {
		r.withdraw()
	}
	r.question = q
	close(r.questionChanged)
	r.questionChanged = make(chan struct{})
	r.about = about
	if user := s.user.seen; !s.can.plugin() && s.documents[user.uri] != nil {
		// Nothing else would bring it into sight.
		r.origin = user
		r.about = anchor{}
	}
	s.publishDiagnostics()
	if q == nil {
		return
	}
	r.asked = q.ID
	var open context.Context
	open, r.withdraw = context.WithCancel(s.present)
	if !s.can.view {
		s.popUp(open, r, q)
	}
}

// bringQuestions moves the open questions to the user, who has gone to another document.
// The caller holds the lock.
func (s *server) bringQuestions() {
	if s.can.plugin() || s.documents[s.user.seen.uri] == nil {
		return
	}
	moved := false
	for _, r := range s.runs {
		if r.question != nil && r.origin.uri != s.user.seen.uri {
			r.origin = s.user.seen
			r.about = anchor{}
			moved = true
		}
	}
	if moved {
		s.publishDiagnostics()
	}
}

// popUp asks in one. The caller holds the lock.
func (s *server) popUp(ctx context.Context, r *run, q *present.Question) {
	name := s.nameAmongOthers(r)
	params := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeWarning, Message: "agentd: " + questionText(name, q, 1500)}
	for _, choice := range q.Choices {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: choice})
	}
	s.spawn(func() {
		picked, err := s.client.ShowMessageRequest(ctx, params)
		switch {
		case ctx.Err() != nil: // it is closed, or the editor dismisses it only because it is closing
		case err != nil: // the editor cannot ask, so the question stays open inline
			s.show(protocol.MessageTypeWarning, headlineFrom(name, q)+" Answer with a code action.")
		default:
			_ = r.Answer(q.ID, cmp.Or(picked, &protocol.MessageActionItem{}).Title)
		}
	})
}

// questionText starts with the name of the run, unless that is "".
func questionText(name string, q *present.Question, most int) string {
	details := text.Head(q.Details, most)
	if len(details) < len(q.Details) {
		details += "\n[" + text.Count(len(q.Details)-len(details), "more byte") + "; the transcript has them all]"
	}
	return inert(strings.TrimSpace(text.Join(": ", name, q.Text()) + "\n" + details))
}

func (s *server) choose(_ context.Context, arg argument) (any, error) {
	choice := cmp.Or(arg.Choice, strings.TrimSpace(arg.Prompt))
	if choice == "" && !arg.Dismiss {
		return nil, errors.New("agentd.choose needs a choice")
	}
	if choice == event.ChoiceGuide && (arg.Choice == "" || strings.TrimSpace(arg.Prompt) == "") {
		return nil, errors.New("guidance needs a prompt: what the agent should do instead")
	}
	meant := map[string]*run{}
	s.stateMu.Lock()
	for _, r := range s.runs {
		if r.question != nil && strings.HasPrefix(r.Session(), arg.Session) && (arg.Question == "" || arg.Question == r.question.ID) {
			meant[r.question.ID] = r
			s.user.answeredAt = time.Now()
		}
	}
	s.stateMu.Unlock()
	if len(meant) > 1 {
		return nil, errors.New("several questions are open. Name the question or its session")
	}
	for id, r := range meant {
		if choice == event.ChoiceGuide {
			return nil, r.Guide(id, arg.Prompt)
		}
		if arg.Prefix != "" && choice == event.ChoiceAlways {
			return nil, r.AllowPrefix(id, arg.Prefix)
		}
		return nil, r.Answer(id, choice)
	}
	if choice != event.ChoiceGuide {
		return nil, nil // it has been answered already
	}
	// The question was closed while the user typed.
	if r := s.find(func(r *run) bool { return r.asked != "" && r.asked == arg.Question }); r != nil && r.Steer(arg.Prompt) == nil {
		return nil, nil
	}
	return nil, errors.New("the question is no longer open, so this was not sent: " + arg.Prompt)
}

// An inlineQuestion is an open question at its place in a document.
type inlineQuestion struct {
	*present.Question
	asker      string // the name of its run, or "" if that needs none
	diagnostic protocol.Diagnostic
}

func (q inlineQuestion) commands() []protocol.Command {
	var all []protocol.Command
	for _, choice := range q.Choices {
		all = append(all, argument{Question: q.ID, Choice: choice}.command(choice, "agentd.choose"))
	}
	return all
}

// actionTitle says what an approval's choice is about, since its menu opens anywhere in the document.
func (q inlineQuestion) actionTitle(choice string) string {
	if q.Kind != event.ApprovalQuestion {
		return text.Join(": ", choice, inert(q.asker))
	}
	return choice + ": " + inert(text.Brief(headlineFrom(q.asker, q.Question), 200))
}

// inlineQuestions returns the open questions at their places. The caller holds the lock.
func (s *server) inlineQuestions() map[uri.URI][]inlineQuestion {
	placed := map[uri.URI][]inlineQuestion{}
	for _, r := range s.runs {
		if r.question == nil {
			continue
		}
		name := s.nameAmongOthers(r)
		for d, line := range s.placesOf(r) {
			placed[d.uri] = append(placed[d.uri], inlineQuestion{r.question, name, protocol.Diagnostic{
				Range:    s.encoding.lineRange(d.text, line),
				Severity: protocol.DiagnosticSeverityWarning,
				Source:   protocol.NewOptional(questionSource),
				Message:  protocol.String(questionText(name, r.question, 8000)),
				Data:     encode(argument{Question: r.question.ID}),
			}})
		}
	}
	return placed
}

// placesOf returns the lines for a run's question. It is in the document of the run's
// origin, or else in the one last touched: at the code that it is about, if that
// is there. A plugin gets it at that code in another document too.
func (s *server) placesOf(r *run) map[*document]uint32 {
	d, line := s.documents[r.origin.uri], r.origin.line
	if d == nil {
		for _, other := range s.documents {
			if d == nil || other.touched > d.touched {
				d, line = other, 0
			}
		}
	}
	if d == nil {
		return nil
	}
	places := map[*document]uint32{d: line}
	if about := s.documents[r.about.uri]; about == d || about != nil && s.can.plugin() {
		places[about] = r.about.line
	}
	return places
}

// questionsNear returns a document's questions, the nearest to a line first.
func (s *server) questionsNear(u uri.URI, line uint32) []inlineQuestion {
	distance := func(q inlineQuestion) uint32 {
		at := q.diagnostic.Range.Start.Line
		return max(at, line) - min(at, line)
	}
	found := s.inlineQuestions()[u]
	slices.SortStableFunc(found, func(a, b inlineQuestion) int { return cmp.Compare(distance(a), distance(b)) })
	return found
}
