package acp

import (
	"context"
	"errors"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/present/transcript"
)

// Prompt is one run. The connection ends ctx for a cancel, and for a newer prompt in the session.
func (s *server) Prompt(ctx context.Context, prompt sdk.PromptRequest) (sdk.PromptResponse, error) {
	session, err := s.session(prompt.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	req, err := session.request(prompt.Prompt)
	if err != nil {
		return sdk.PromptResponse{}, refusal(invalid, err)
	}
	session.busy.Lock()
	defer session.busy.Unlock()
	turn, stop := context.WithCancel(session.lasting)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		if !gone(s.conn) { // then the run is abandoned instead, and keeps its limits for a resume
			stop()
		}
	})()

	reason := sdk.StopReasonCancelled
	if ctx.Err() == nil && turn.Err() == nil {
		session.files.turn.Store(&turn)
		reason, err = session.carryOut(turn, req)
		session.files.turn.Store(nil)
		session.warn(session.offerCommands())
	}
	if ctx.Err() != nil {
		reason, err = sdk.StopReasonCancelled, nil // the protocol allows no other answer
	}
	return sdk.PromptResponse{StopReason: reason}, refusal(failed, err)
}

// run sees a run through. The caller holds busy.
func (s *session) run(ctx context.Context, req agent.Request) (sdk.StopReason, error) {
	if req.ID = s.unused; !s.stored() {
		req.Session = ""
	}
	s.applyMode(&req)
	run, err := s.agent.Start(ctx, req)
	if err != nil {
		return "", err
	}
	s.unused = agent.SessionID{}
	live := &relay{session: s, live: run}
	for event := range run.Events() {
		live.pass(event)
	}
	switch _, result := run.Status(); result.Stop {
	case agent.Cancelled:
		return sdk.StopReasonCancelled, nil
	case agent.StepLimit, agent.TurnLimit, agent.CostLimit:
		return sdk.StopReasonMaxTurnRequests, nil
	default:
		if isFailure(result.Stop) {
			return "", errors.New(ending(*result))
		}
		return sdk.StopReasonEndTurn, nil
	}
}

func (s *session) stored() bool { return s.unused == agent.SessionID{} }

// isFailure reports whether a stop is the fault of the model's server or of agentd.
func isFailure(stop agent.Stop) bool {
	switch stop {
	case "auth", "quota", "rate_limit", "provider", "empty", agent.Internal:
		return true
	default:
		return false
	}
}

// ending says why a run did not complete, and how to go on.
func ending(result agent.Result) string {
	return "The run " + transcript.Outcome(result) + "\n" + resumeHint
}

// warn tells the user what is wrong with the session's set-up, each thing once. The caller holds busy.
func (s *session) warn(problems []string) {
	for _, problem := range problems {
		if !slices.Contains(s.warnings, problem) {
			s.warnings = append(s.warnings, problem)
		}
	}
	for ; s.told < len(s.warnings); s.told++ {
		s.note(s.warnings[s.told])
	}
}
