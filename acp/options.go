package acp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"
)

// The options of a session.
const (
	modeOption      = "mode"
	modelOption     = "model"
	effortOption    = "effort"
	workspaceOption = "workspace"
)

// fromNextMessage ends the note on a change that a run cannot take up.
const fromNextMessage = " holds from your next message on. To apply it now, stop the agent and send /resume."

func (s *openSession) options() []sdk.SessionConfigOption {
	var modes []sdk.SessionConfigSelectOption
	for _, m := range allModes() {
		modes = append(modes, value(string(m.Id), m.Name, *m.Description))
	}
	chosen := s.chosen()
	mode := picker(modeOption, "Mode", sdk.SessionConfigOptionCategoryMode, string(chosen.shown().mode), modes)
	options := append([]sdk.SessionConfigOption{mode}, chosen.modelOptions()...)
	return append(options, chosen.workspaceOption())
}

func picker(id sdk.SessionConfigId, name string, category sdk.SessionConfigOptionCategory, current string, values sdk.SessionConfigSelectOptionsUngrouped) sdk.SessionConfigOption {
	option := sdk.NewSessionConfigOptionSelect(sdk.SessionConfigValueId(current), sdk.SessionConfigSelectOptions{Ungrouped: &values})
	option.Select.Id = id
	option.Select.Name = name
	option.Select.Category = &category
	return option
}

func value(id, name, description string) sdk.SessionConfigSelectOption {
	option := sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(id), Name: name}
	if description != "" {
		option.Description = &description
	}
	return option
}

// offerOptions tells the client how the options stand.
func (s *openSession) offerOptions() {
	if s.lasting.Err() == nil {
		s.update(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: s.options()}})
	}
}

func (s *server) SetSessionConfigOption(_ context.Context, req sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	if req.ValueId == nil {
		return sdk.SetSessionConfigOptionResponse{}, refusal(invalid, errors.New("no option is a switch: each takes one of its values"))
	}
	session, err := s.session(req.ValueId.SessionId)
	if err == nil {
		err = session.setOption(req.ValueId.ConfigId, string(req.ValueId.Value))
	}
	if err != nil {
		return sdk.SetSessionConfigOptionResponse{}, err
	}
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: session.options()}, nil
}

func (s *openSession) setOption(id sdk.SessionConfigId, chosen string) error {
	switch id {
	case modelOption:
		return refusal(invalid, s.setModel(chosen))
	case effortOption:
		return refusal(invalid, s.setEffort(chosen))
	case workspaceOption:
		return refusal(invalid, s.setWorkspace(chosen))
	case modeOption:
		if err := s.setMode(sdk.SessionModeId(chosen)); err != nil {
			return err
		}
		s.tellMode()
		return nil
	}
	return refusal(invalid, fmt.Errorf("%q is not one of the options: mode, model, effort, workspace", id))
}
