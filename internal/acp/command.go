package acp

import (
	"context"
	"errors"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
)

const resumeHint = "Send /resume to go on."

// offerCommandsAfter tells the client of the commands once a request has been answered,
// which ends its context. Clients drop an update for a session that they do not know yet,
// and Zed needs a moment more to take note of one.
func (s *session) offerCommandsAfter(request context.Context) {
	context.AfterFunc(request, func() { time.AfterFunc(200*time.Millisecond, s.offerCommands) })
}

func (s *session) offerCommands() {
	commands := []sdk.AvailableCommand{
		{Name: "undo", Description: "Take back the changes of the last turn"},
		{Name: "resume", Description: "Go on with a run that was stopped"},
	}
	if s.lasting.Err() == nil {
		s.update(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	}
}

// carryOut does what a prompt says, which may be a command. The caller holds busy.
func (s *session) carryOut(ctx context.Context, req agent.Request) (sdk.StopReason, error) {
	switch req.Prompt {
	case "/undo":
		return sdk.StopReasonEndTurn, s.undo(ctx)
	case "/resume":
		if req.Prompt = ""; !s.stored() {
			return "", errors.New("nothing has run in this session yet. Say what the agent should do")
		}
	}
	return s.run(ctx, req)
}

func (s *session) undo(ctx context.Context) error {
	undo, err := agent.Undo{}, agent.ErrNothingToUndo
	if s.stored() {
		undo, err = s.agent.Undo(ctx, string(s.id))
	}
	switch {
	case errors.Is(err, agent.ErrNothingToUndo):
		s.note("There is nothing to undo.")
	case err != nil:
		return err
	default:
		s.note(undo.String())
	}
	return nil
}
