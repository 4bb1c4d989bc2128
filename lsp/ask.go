package lsp

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
)

var (
	//go:embed prompts/ask.txt
	askPrompt string
	//go:embed prompts/fix.txt
	fixPrompt string
	//go:embed prompts/explain.txt
	explainPrompt string
	//go:embed prompts/test.txt
	testPrompt string
)

func (s *server) ask(ctx context.Context, arg argument) (any, error) {
	if strings.TrimSpace(arg.Prompt) == "" {
		arg.Prompt = s.promptAt(arg)
	}
	arg.takeIsolated()
	if arg.Prompt != "" {
		return s.start(ctx, arg, agent.Request{Prompt: arg.Prompt, Plan: s.hasProposal(arg.Session)})
	}
	// LSP has no way to ask for text, so without a plugin there may be no prompt.
	const hint = `Write your request in a comment that starts with "agent:", and pick "Ask agent" on that line`
	if arg.URI == "" {
		return nil, errors.New("agentd.ask needs a prompt. " + hint)
	}
	started, err := s.start(ctx, arg, agent.Request{Prompt: askPrompt})
	if err == nil {
		s.show(protocol.MessageTypeInfo, "You gave no prompt, so the agent looks the code over. "+hint+".")
	}
	return started, err
}

func (s *server) auto(ctx context.Context, arg argument) (any, error) {
	if strings.TrimSpace(arg.Prompt) == "" {
		arg.Prompt = s.promptAt(arg)
	}
	if err := arg.takeAutoFlags(); err != nil {
		return nil, err
	}
	return s.start(ctx, arg, agent.Request{Prompt: arg.Prompt, Auto: true, CheckMayChange: arg.CheckMayChange, Attempts: attemptsOf(arg)})
}

func (s *server) promptAt(arg argument) string {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if d := s.documents[arg.URI]; d != nil && arg.Range != nil {
		return commentPrompt(s.encoding.mapper(d.text.String()), *arg.Range)
	}
	return ""
}

func (s *server) fix(ctx context.Context, arg argument) (any, error) {
	req := agent.Request{Prompt: fixPrompt}
	inCopy := s.wantsCopy(arg, req) // then the editor's file keeps its fault
	started, err := s.startOn(ctx, arg, req)
	if err == nil && !inCopy && slices.ContainsFunc(arg.Diagnostics, isFinding) {
		s.takeUpFindings(arg.Diagnostics)
	}
	return started, err
}

func (s *server) explain(ctx context.Context, arg argument) (any, error) {
	return s.startOn(ctx, arg, agent.Request{Prompt: explainPrompt, ReadOnly: true})
}

func (s *server) test(ctx context.Context, arg argument) (any, error) {
	return s.startOn(ctx, arg, agent.Request{Prompt: testPrompt})
}

// startOn starts a run with a prompt of our own, which makes sense only of some code.
func (s *server) startOn(ctx context.Context, arg argument, req agent.Request) (any, error) {
	if arg.URI == "" {
		return nil, errors.New("this command needs the uri of a document. Pick it from the code actions")
	}
	arg.takeIsolated()
	req.Prompt += arg.Prompt
	return s.start(ctx, arg, req)
}

func (s *server) start(ctx context.Context, arg argument, req agent.Request) (any, error) {
	if err := s.attach(&req, arg); err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx) // only now that the selection has been taken
	return s.launch(arg, req)
}
