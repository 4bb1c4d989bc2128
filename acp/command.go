package acp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
)

const resumeHint = "Send /resume to go on."

// offerCommandsAfter tells the client of the commands once a request has been answered,
// which ends its context. Clients drop an update for a session that they do not know yet,
// and Zed goes on dropping this one until it has drawn the session. So it is repeated.
func (s *openSession) offerCommandsAfter(request context.Context) {
	context.AfterFunc(request, func() {
		for _, wait := range []time.Duration{200 * time.Millisecond, 2 * time.Second, 10 * time.Second} {
			time.AfterFunc(wait, func() { s.offerCommands() })
		}
	})
}

// offerCommands sends agentd's own commands and the user's, which the agent expands itself.
// It returns what is wrong with any that is left out.
func (s *openSession) offerCommands() (problems []string) {
	if s.lasting.Err() != nil {
		return nil
	}
	commands := []sdk.AvailableCommand{
		{Name: "undo", Description: "Take back the changes of the last turn"},
		{Name: "resume", Description: "Go on with a run that was stopped"},
	}
	custom, problems := s.agent.CommandsWith(map[string]any{"mcp": s.mcp})
	for _, c := range custom {
		if slices.ContainsFunc(commands, func(own sdk.AvailableCommand) bool { return own.Name == c.Name }) {
			problems = append(problems, "/"+c.Name+" is agentd's own command here. To use yours, rename its file.")
			continue
		}
		input := &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: cmp.Or(c.Arguments, "arguments, if any")}}
		commands = append(commands, sdk.AvailableCommand{Name: c.Name, Description: c.Description, Input: input})
	}
	s.update(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	return problems
}

// carryOut does what a prompt says, which may be a command. The caller holds promptMu.
func (s *openSession) carryOut(ctx context.Context, req agent.Request) (sdk.StopReason, error) {
	switch req.Prompt {
	case "/undo":
		return sdk.StopReasonEndTurn, s.undo(ctx)
	case "/resume":
		req.Prompt = ""
		if !s.stored {
			return "", errors.New("nothing has run in this session yet. Say what the agent should do")
		}
	}
	return s.run(ctx, req)
}

func (s *openSession) undo(ctx context.Context) error {
	undo, err := event.Undo{}, agent.ErrNothingToUndo
	if s.stored {
		undo, err = s.agent.Undo(ctx, string(s.id))
	}
	switch {
	case errors.Is(err, agent.ErrNothingToUndo):
		s.note("There is nothing to undo.")
	case err != nil:
		return err
	default:
		s.note(present.RowOfUndo(undo).String())
	}
	return nil
}
