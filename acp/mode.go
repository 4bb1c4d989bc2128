package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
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
func (s *openSession) applyMode(req *agent.Request) {
	mode := string(s.currentMode())
	if req.Auto = mode == autonomous; !req.Auto {
		req.Settings["approval"], req.Settings["auto.approval"] = mode, mode
	}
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
	session.modeMu.Unlock()
	if changed && session.files.turn.Load() != nil {
		session.note("The new mode holds from your next message on. To apply it now, stop the agent and send /resume.")
	}
	return session, nil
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
