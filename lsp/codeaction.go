package lsp

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
)

// repeatWindow is how long after an answer the same keys may be a slip.
const repeatWindow = 1500 * time.Millisecond

func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	u := normal(params.TextDocument.URI)
	actions := []protocol.CommandOrCodeAction{}
	offer := func(kind protocol.CodeActionKind, command protocol.Command, fixes []protocol.Diagnostic) {
		only := params.Context.Only
		if len(only) == 0 || slices.ContainsFunc(only, func(k protocol.CodeActionKind) bool { return k == kind || k == "" }) {
			actions = append(actions, &protocol.CodeAction{Title: command.Title, Kind: &kind, Command: command, Diagnostics: fixes})
		}
	}

	about := argument{URI: u, Range: &params.Range}
	about.Diagnostics = slices.DeleteFunc(params.Context.Diagnostics, isQuestion)
	ask := about
	if d := s.documents[u]; d != nil {
		s.user.visit(d.uri, params.Range, about.Diagnostics)
		s.bringQuestions()
		ask.Prompt = commentPrompt(s.encoding.mapper(d.text.String()), params.Range)
	}

	// A question can be answered from anywhere in its document. The nearest comes first.
	questions := s.questionsNear(u, params.Range.Start.Line)
	if len(questions) > 0 && !s.can.plugin() && time.Since(s.user.answeredAt) < repeatWindow {
		// Editors preselect the first action, so keys that are repeated would answer this one unread.
		look := argument{Question: questions[0].ID}.command("New question: read it first", "agentd.status")
		offer(protocol.CodeActionKindQuickFix, look, []protocol.Diagnostic{questions[0].diagnostic})
	}
	for _, q := range questions {
		for _, command := range q.commands() {
			command.Title = q.actionTitle(command.Title)
			offer(protocol.CodeActionKindQuickFix, command, []protocol.Diagnostic{q.diagnostic})
		}
	}

	for _, command := range s.reviewCommands(u, params.Range) {
		offer(protocol.CodeActionKindQuickFix, command, nil)
	}

	offer(protocol.CodeActionKindRefactor, ask.command("Ask agent", "agentd.ask"), nil)
	if len(about.Diagnostics) > 0 {
		offer(protocol.CodeActionKindQuickFix, about.command("Fix with agent", "agentd.fix"), about.Diagnostics)
	}
	if slices.ContainsFunc(about.Diagnostics, isFinding) {
		offer(protocol.CodeActionKindQuickFix, about.command("Dismiss finding", "agentd.dismiss"), about.Diagnostics)
	}
	if ask.Prompt != "" && !s.can.plugin() {
		inCopy := ask
		inCopy.Isolated = new(true)
		offer(protocol.CodeActionKindRefactor, inCopy.command("Ask agent in a copy", "agentd.ask"), nil)
	}
	if ask.Prompt != "" {
		offer(protocol.CodeActionKindRefactor, ask.command("Plan with agent", "agentd.plan"), nil)
	}
	offer(protocol.CodeActionKindRefactor, about.command("Explain with agent", "agentd.explain"), nil)
	offer(protocol.CodeActionKindRefactor, about.command("Write tests with agent", "agentd.test"), nil)
	for _, custom := range s.customCommands() {
		about.Name = custom.Name
		offer(protocol.CodeActionKindRefactor, about.command("Agent: "+inert(custom.Name), "agentd.custom"), nil)
	}
	// These come last, since editors preselect the first action.
	for _, command := range s.copyCommands() {
		offer(protocol.CodeActionKindRefactor, command, nil)
	}
	return actions, nil
}

func isQuestion(d protocol.Diagnostic) bool {
	source, _ := d.Source.Get()
	return strings.EqualFold(source, questionSource)
}
