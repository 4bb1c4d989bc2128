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

// Prompt is one turn: a run, or a command. The connection ends ctx for a cancel, and for a newer prompt in the session.
func (s *server) Prompt(ctx context.Context, prompt sdk.PromptRequest) (sdk.PromptResponse, error) {
	blocks := s.input.blocksOf(prompt)
	session, err := s.session(prompt.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	sent, err := session.messageOf(blocks)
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
		reason, err = session.carryOut(turn, sent)
		session.files.turn.Store(nil)
		session.warn(session.offerCommands())
	}
	if ctx.Err() != nil {
		reason, err = sdk.StopReasonCancelled, nil // the protocol allows no other answer
	}
	return sdk.PromptResponse{StopReason: reason}, refusal(failed, err)
}

// run sees a run through, and then the work on a plan that it proposes, if the user starts that. The caller holds promptMu.
func (s *openSession) run(ctx context.Context, req agent.Request) (sdk.StopReason, error) {
	ended, err := s.relayRun(ctx, req)
	if errors.Is(err, agent.ErrNoModel) {
		return "", refusal(signInNeeded, err)
	}
	if err != nil {
		return "", err
	}
	last := lastRow(ended.live.View())
	if !ended.awaitsWords.Load() {
		s.hintAtCopy(ended.live.View().Status())
	}
	switch stop := last.Ending.Stop; {
	case stop == event.Cancelled && ended.awaitsWords.Load():
		s.keepPlanning()
		s.note("Send your answer as a message.")
	case stop == event.Cancelled:
		return sdk.StopReasonCancelled, nil
	case stop.IsLimit():
		return sdk.StopReasonMaxTurnRequests, nil
	case stop == event.Auth:
		return "", refusal(signInNeeded, errors.New(unfinished(last)))
	case stop.IsFailure():
		return "", errors.New(unfinished(last))
	case slices.Contains(last.Ending.Actions, present.StartPlan):
		if start := s.propose(ctx, last.Ending.Plan); start != nil {
			return s.run(ctx, *start)
		}
	}
	return sdk.StopReasonEndTurn, nil
}

// relayRun starts a run, and passes its events on until it has ended. The caller holds promptMu.
func (s *openSession) relayRun(ctx context.Context, req agent.Request) (*relay, error) {
	req.Attended = true
	if s.current == "" {
		req.NewID = string(s.id)
	}
	if req.Auto {
		defer s.showAutonomous()()
	}
	began := s.chosen()
	began.applyApproval(&req)
	defer s.forgetRunning()
	if req.Attempts != nil {
		return s.relayAttempts(ctx, req, began)
	}
	run, err := s.agent.Start(ctx, req)
	if err != nil {
		return nil, err
	}
	s.turnTo(run.Session())
	s.admit(run, began)
	live := &relay{openSession: s, live: run}
	for e := range run.Events() {
		live.tell(e)
	}
	return live, nil
}

// admit notes a run that was asked for with some choices, and gives it a mode that was picked while it started.
func (s *openSession) admit(run *agent.Run, began choices) {
	if mode := s.addRunning(run); mode != began.shown().mode {
		_ = s.switchInMidRun(mode, run) // if the store has failed, the run finds out at its next record
	}
}

// unfinished says why a run did not complete, and how to go on.
func unfinished(ending present.Row) string {
	why := text.Capitalize(ending.Outcome())
	if !slices.Contains(ending.Ending.Actions, present.Resume) {
		return why
	}
	return why + "\n" + resumeHint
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
