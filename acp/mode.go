package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/session"
)

const (
	autonomous = "autonomous" // the one mode that is not an approval mode
	modeOption = "mode"
)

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

func (s *openSession) options() []sdk.SessionConfigOption {
	var values sdk.SessionConfigSelectOptionsUngrouped
	for _, m := range allModes() {
		values = append(values, sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(m.Id), Name: m.Name, Description: m.Description})
	}
	option := sdk.NewSessionConfigOptionSelect(sdk.SessionConfigValueId(s.currentMode()), sdk.SessionConfigSelectOptions{Ungrouped: &values})
	option.Select.Id, option.Select.Name, option.Select.Category = modeOption, "Mode", new(sdk.SessionConfigOptionCategoryMode)
	return []sdk.SessionConfigOption{option}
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

func (s *server) setMode(id sdk.SessionId, mode sdk.SessionModeId) (*openSession, error) {
	session, err := s.session(id)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(allModes(), func(m sdk.SessionMode) bool { return m.Id == mode }) {
		return nil, refusal(invalid, fmt.Errorf("%q is not one of the modes: read-only, ask, edits, contained, auto, autonomous", mode))
	}
	session.modeMu.Lock()
	changed := session.mode != mode
	session.mode = mode
	running := session.running
	session.modeMu.Unlock()
	if changed && running != nil {
		err = session.switchInMidRun(running, mode)
	}
	return session, refusal(failed, err)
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
		s.note("The new mode holds from your next message on. To apply it now, stop the agent and send /resume.")
	case mode != autonomous && run.IsAutonomous():
		s.note("The new mode holds from the next call on. The run stays autonomous until it ends or you stop it.")
	}
	return err
}

func (s *server) SetSessionMode(_ context.Context, req sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	session, err := s.setMode(req.SessionId, req.ModeId)
	if err == nil {
		session.update(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: session.options()}})
	}
	return sdk.SetSessionModeResponse{}, err
}

func (s *server) SetSessionConfigOption(_ context.Context, req sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	if req.ValueId == nil || req.ValueId.ConfigId != modeOption {
		return sdk.SetSessionConfigOptionResponse{}, refusal(invalid, errors.New(`the only option is "mode"`))
	}
	session, err := s.setMode(req.ValueId.SessionId, sdk.SessionModeId(req.ValueId.Value))
	if err != nil {
		return sdk.SetSessionConfigOptionResponse{}, err
	}
	session.update(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: session.currentMode()}})
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: session.options()}, nil
}
