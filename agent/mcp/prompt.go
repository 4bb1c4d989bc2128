package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent/custom"
	"agentd/internal/text"
)

const maxPrompts = 100 // of one server

// A Prompt is one that a server offers to the user.
type Prompt struct {
	Name        string            `json:"name"` // the server's own
	Description string            `json:"description"`
	Parameters  custom.Parameters `json:"parameters,omitempty"`
}

// Prompts returns the prompts as far as they are known.
func (s *Server) Prompts() []Prompt {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.adoptCache()
	return s.catalog.Prompts
}

// fetchPrompts asks for the server's prompts, page by page.
func (s *Server) fetchPrompts(ctx context.Context, session *sdk.ClientSession) ([]Prompt, error) {
	var prompts []Prompt
	listed := 0
	for offered, err := range session.Prompts(ctx, nil) {
		if err != nil {
			return nil, err
		}
		listed++
		if listed > maxPrompts {
			break
		}
		if offered == nil || offered.Name == "" || slices.ContainsFunc(prompts, func(p Prompt) bool { return p.Name == offered.Name }) {
			continue
		}
		prompt := Prompt{Name: offered.Name, Description: text.Brief(s.redact(offered.Description), 200)}
		for _, argument := range offered.Arguments {
			if argument != nil {
				prompt.Parameters = append(prompt.Parameters, custom.Parameter{Name: argument.Name, Required: argument.Required})
			}
		}
		prompts = append(prompts, prompt)
	}
	return prompts, nil
}

// FillPrompt returns the text of a prompt for some arguments.
func (s *Server) FillPrompt(ctx context.Context, name string, arguments map[string]string) (string, error) {
	var filled *sdk.GetPromptResult
	err := s.request(ctx, func(ctx context.Context, session *sdk.ClientSession) (err error) {
		filled, err = session.GetPrompt(ctx, &sdk.GetPromptParams{Name: name, Arguments: arguments})
		return err
	})
	if err != nil {
		return "", err
	}
	messages := slices.DeleteFunc(filled.Messages, func(m *sdk.PromptMessage) bool { return m == nil })
	isDialogue := slices.ContainsFunc(messages, func(m *sdk.PromptMessage) bool { return m.Role == "assistant" })
	r := rendering{redact: s.redact, textOnly: true}
	for _, m := range messages {
		if isDialogue {
			r.lines = append(r.lines, fmt.Sprintf("[%s]", m.Role))
		}
		r.add("the image in "+text.Brief(name, 80), m.Content)
	}
	words := strings.TrimSpace(r.text())
	if words == "" {
		return "", fmt.Errorf("the MCP server %s gave no text for its prompt %s", s.Name, text.Brief(name, 80))
	}
	return words, nil
}
