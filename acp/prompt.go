package acp

import (
	"context"
	"errors"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// Prompt is one run. The connection ends ctx for a cancel, and for a newer prompt in the session.
func (s *server) Prompt(ctx context.Context, prompt sdk.PromptRequest) (sdk.PromptResponse, error) {
	blocks := s.input.blocksOf(prompt)
	session, err := s.session(prompt.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	req, err := session.request(blocks)
	if err != nil {
		return sdk.PromptResponse{}, refusal(invalid, err)
	}
	session.promptMu.Lock()
	defer session.promptMu.Unlock()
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

// run sees a run through. The caller holds promptMu.
func (s *openSession) run(ctx context.Context, req agent.Request) (sdk.StopReason, error) {
	if !s.stored {
		req.NewID = req.Session
		req.Session = ""
	}
	began := s.currentMode()
	applyMode(&req, began)
	s.followSettings()
	s.currentModel().applyTo(&req)
	run, err := s.agent.Start(ctx, req)
	if errors.Is(err, agent.ErrNoModel) {
		return "", refusal(signInNeeded, err)
	}
	if err != nil {
		return "", err
	}
	s.stored = true
	defer s.setRunning(nil)
	if mode := s.setRunning(run); mode != began { // it was changed while the run started
		_ = s.switchInMidRun(run, mode) // if the store has failed, the run finds out at its next record
	}
	live := newRelay(s, run)
	for e := range run.Events() {
		live.tell(run.View(), e)
	}
	switch stop := run.Result().Stop; {
	case stop == event.Cancelled:
		return sdk.StopReasonCancelled, nil
	case stop.IsLimit():
		return sdk.StopReasonMaxTurnRequests, nil
	case stop.IsFailure():
		code := failed
		if stop == event.Auth {
			code = signInNeeded
		}
		rows := run.View().Rows()
		return "", refusal(code, errors.New(unfinished(rows[len(rows)-1])))
	}
	return sdk.StopReasonEndTurn, nil
}

// unfinished says why a run did not complete, and how to go on.
func unfinished(ending present.Row) string {
	return text.Capitalize(ending.Outcome()) + "\n" + resumeHint
}

// warn tells the user what is wrong with the session's set-up, each thing once. The caller holds promptMu.
func (s *openSession) warn(problems []string) {
	for _, problem := range problems {
		if !slices.Contains(s.warnings, problem) {
			s.warnings = append(s.warnings, problem)
		}
	}
	for ; s.told < len(s.warnings); s.told++ {
		s.note(s.warnings[s.told])
	}
}
