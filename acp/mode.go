package acp

import (
	"context"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/session"
)

const autonomous = "autonomous" // the one mode that is not an approval mode

// allModes are offered both as modes and as a config option, since some clients know only one of the two.
func allModes() []sdk.SessionMode {
	mode := func(id config.Approval, name, description string) sdk.SessionMode {
		return sdk.SessionMode{Id: sdk.SessionModeId(id), Name: name, Description: &description}
	}
	return []sdk.SessionMode{
		mode(config.ReadOnly, "Read Only", "Reads and answers, and changes nothing"),
		mode(config.Ask, "Ask", "Asks before each edit and command"),
		mode(config.Edits, "Edits", "Edits at once, and asks before commands"),
		mode(config.Contained, "Contained", "Edits and runs commands in the sandbox, and asks only to go beyond it"),
		mode(config.Auto, "Auto", "Asks nothing, and runs commands in the sandbox"),
		mode(autonomous, "Autonomous", "Plans, works and checks by itself, within auto.turns and auto.cost"),
	}
}

func (s *openSession) currentMode() sdk.SessionModeId {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	return s.mode
}

func (s *openSession) modes() *sdk.SessionModeState {
	return &sdk.SessionModeState{CurrentModeId: s.currentMode(), AvailableModes: allModes()}
}

// applyMode puts a request in the mode that the client shows. That goes for an
// autonomous run that is resumed, too.
func applyMode(req *agent.Request, mode sdk.SessionModeId) {
	req.Auto = mode == autonomous
	if !req.Auto {
		req.Settings["approval"] = string(mode)
		req.Settings["auto.approval"] = string(mode)
	}
}

// keepTightenedMode opens a stored session in no looser a mode than its last run was switched to.
func (s *openSession) keepTightenedMode(stored session.Info) error {
	tightened, err := s.agent.TightenedTo(stored)
	if tightened != "" {
		s.mode = sdk.SessionModeId(config.Approval(s.mode).AtMost(tightened))
	}
	return err
}

func (s *openSession) setMode(mode sdk.SessionModeId) error {
	if !slices.ContainsFunc(allModes(), func(m sdk.SessionMode) bool { return m.Id == mode }) {
		return refusal(invalid, fmt.Errorf("%q is not one of the modes: read-only, ask, edits, contained, auto, autonomous", mode))
	}
	s.modeMu.Lock()
	changed := s.mode != mode
	s.mode = mode
	running := s.running
	s.modeMu.Unlock()
	if changed && running != nil {
		return refusal(failed, s.switchInMidRun(running, mode))
	}
	return nil
}

// setRunning notes the session's run, or for nil that it has none. It returns the mode that the client shows now.
func (s *openSession) setRunning(run *agent.Run) sdk.SessionModeId {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	s.running = run
	return s.mode
}

// switchInMidRun applies a stricter mode at once, and says so of any other.
func (s *openSession) switchInMidRun(run *agent.Run, mode sdk.SessionModeId) (err error) {
	holds := mode == autonomous && run.IsAutonomous()
	if mode != autonomous {
		holds, err = run.Tighten(config.Approval(mode))
	}
	switch {
	case !holds:
		s.note("The new mode" + fromNextMessage)
	case mode != autonomous && run.IsAutonomous():
		s.note("The new mode holds from the next call on. The run stays autonomous until it ends or you stop it.")
	}
	return err
}

func (s *server) SetSessionMode(_ context.Context, req sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	session, err := s.session(req.SessionId)
	if err == nil {
		err = session.setMode(req.ModeId)
	}
	if err == nil {
		session.offerOptions()
	}
	return sdk.SetSessionModeResponse{}, err
}
