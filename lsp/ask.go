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
	// An editor's prompt has no place for a flag but the task itself.
	prompt, isFlagged := strings.CutPrefix(strings.TrimSpace(arg.Prompt), "--check-may-change ")
	return s.start(ctx, arg, agent.Request{Prompt: prompt, Auto: true, CheckMayChange: arg.CheckMayChange || isFlagged})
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
	started, err := s.startOn(ctx, arg, agent.Request{Prompt: fixPrompt})
	if err == nil && slices.ContainsFunc(arg.Diagnostics, isFinding) {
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

func (s *server) launch(arg argument, req agent.Request) (*runResult, error) {
	req.Session = arg.Session
	req.Attended = true
	switched := s.switches()
	req.Settings = switched.Flags()
	started, err := s.agent.Start(s.lasting, req)
	if err != nil {
		return nil, err
	}
	s.follow(started, arg)
	if s.switches().Approval != switched.Approval { // while the run was starting
		err = s.tighten(started)
	}
	return inSession(started.Session()), err
}

// A runResult is that of a command which has put the agent to work.
type runResult struct {
	Session string `json:"session"`
}

func inSession(id string) *runResult { return &runResult{id} }
