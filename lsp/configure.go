package lsp

import (
	"cmp"
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"

	"agentd/agent"
	"agentd/agent/config"
)

// A configuration is what a plugin shows of the settings.
type configuration struct {
	Provider  string     `json:"provider"`
	Model     string     `json:"model"`
	KeyEnv    string     `json:"key_env"`
	Approval  string     `json:"approval"`
	Switched  switches   `json:"switched"`
	Approvals []string   `json:"approvals"`
	Providers []provider `json:"providers"`
	Problem   *problem   `json:"problem,omitempty"`

	AutoApproval string `json:"auto_approval"`
	SettingsFile string `json:"settings_file"`
}

type provider struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	KeyEnv  string `json:"key_env"`
}

// configure switches the model or the approval mode for this editor, and tells what its next run will use.
func (s *server) configure(_ context.Context, arg argument) (any, error) {
	if arg.Prompt != "" {
		return nil, errors.New(`agentd.configure takes an object, such as {"model":"NAME"} or {"approval":"ask"}`)
	}
	if err := s.applySwitch(arg); err != nil {
		return nil, err
	}
	c := configuration{Approvals: config.Approvals(), Switched: s.switches(), SettingsFile: s.options.Env.UserFile()}
	for _, preset := range config.Presets() {
		c.Providers = append(c.Providers, provider{preset.Name, preset.BaseURL, preset.KeyEnv})
	}
	folder := cmp.Or(s.ws.Folders()...)
	if path := pathOf(arg.URI); path != "" {
		folder = cmp.Or(s.ws.FolderOf(path), folder)
	}
	settings, err := s.settings(folder)
	if err != nil {
		c.Problem = new(problemOf(err))
		return c, nil
	}
	autonomous := *settings
	autonomous.Approval = settings.Auto.Approval
	c.AutoApproval = string(agent.ApprovalHere(&autonomous))
	model := settings.Model
	c.Provider, c.Model, c.KeyEnv, c.Approval = model.Provider, model.Name, model.APIKeyEnv, string(agent.ApprovalHere(settings))
	if model.Name == "" || model.URL() == "" {
		c.Problem = &problem{Kind: noModel, Message: "No model is chosen. Run `agentd setup` in a terminal to choose one"}
	}
	return c, nil
}

func (s *server) models(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	models, err := s.agent.Models(s.present)
	var names []string
	for _, model := range models {
		names = append(names, model.Name)
	}
	return append([]string{}, names...), err
}
