package lsp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"agentd/internal/text"
)

// A sessionDiff is what a session has changed, or of an isolated one what apply would bring.
type sessionDiff struct {
	Session string `json:"session"`
	Diff    string `json:"diff"`
	Text    string `json:"text,omitempty"`
}

func (s *server) diff(ctx context.Context, arg argument) (any, error) {
	info, err := s.stored(ctx, arg)
	if err != nil {
		return nil, err
	}
	found, err := s.diffOf(info.ID)
	if err == nil && !s.can.plugin() {
		s.spawn(func() { s.showError(s.showDiff(found)) })
	}
	return found, err
}

func (s *server) diffOf(id string) (sessionDiff, error) {
	diff, others, err := s.agent.Diff(id)
	found := sessionDiff{Session: id, Diff: diff}
	switch {
	case len(others) > 0:
		found.Text = "Changed, with no diff: " + text.Brief(strings.Join(others, ", "), 2000)
	case diff == "":
		found.Text = "There is no change to show."
	}
	return found, err
}

func (s *server) showDiffOf(id string) error {
	found, err := s.diffOf(id)
	if err != nil {
		return err
	}
	return s.showDiff(found)
}

func (s *server) showDiff(found sessionDiff) error {
	if found.Diff == "" {
		s.show(protocol.MessageTypeInfo, found.Text)
		return nil
	}
	return s.showFreshPage("diff", found.Session+".diff", text.Join("\n\n", found.Text, found.Diff))
}

// showFreshPage opens a document under a new name, since Helix would show what it had read under an old one.
func (s *server) showFreshPage(what, name, content string) error {
	u, err := s.writePage(fmt.Sprintf("%.6s-%s", rand.Text(), name), text.Visible(content))
	if err != nil {
		return fmt.Errorf("cannot write the %s: %w", what, err)
	}
	if !s.showPage(u, true) {
		s.show(protocol.MessageTypeInfo, fmt.Sprintf("The %s is in %s", what, u.FsPath()))
	}
	return nil
}
