package lsp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/slash"
)

// A configuration is what a plugin shows of the settings.
type configuration struct {
	Provider  string         `json:"provider"`
	Model     string         `json:"model"`
	KeyEnv    string         `json:"key_env"`
	Approval  string         `json:"approval"`
	Switched  slash.Switches `json:"switched"`
	Approvals []string       `json:"approvals"`
	Providers []provider     `json:"providers"`
	Problem   *problem       `json:"problem,omitempty"`

	Effort  string   `json:"effort"` // empty for the model's own
	Efforts []string `json:"efforts"`

	AutoApproval string `json:"auto_approval"`
	SettingsFile string `json:"settings_file"`
}

type provider struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	KeyEnv  string `json:"key_env"`

	ExampleURL string   `json:"example_url,omitempty"` // if each user has an address of their own
	KeyCommand []string `json:"key_command,omitempty"` // if its keys expire
}

// configure switches the model, its effort, the approval mode or the work in a copy for this editor, and tells what its next run will use.
func (s *server) configure(_ context.Context, arg argument) (any, error) {
	if arg.Prompt != "" {
		return nil, errors.New(`agentd.configure takes an object, such as {"model":"NAME"}, {"effort":"high"}, {"approval":"ask"} or {"isolated":true}`)
	}
	if err := s.applySwitch(arg); err != nil {
		return nil, err
	}
	if arg.Isolated != nil && !s.can.plugin() {
		s.showWhereRunsWork(*arg.Isolated)
	}
	c := configuration{Approvals: config.Approvals(), Efforts: config.Efforts(), Switched: s.switches(), SettingsFile: s.options.Env.UserFile()}
	for _, preset := range config.Presets() {
		c.Providers = append(c.Providers, provider{
			Name: preset.Name, BaseURL: preset.BaseURL, KeyEnv: preset.KeyEnv,
			ExampleURL: preset.ExampleURL, KeyCommand: strings.Fields(preset.KeyCommand),
		})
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
	c.Effort = string(model.Effort)
	if model.Name == "" || model.URL() == "" {
		c.Problem = &problem{Kind: noModel, Message: "No model is chosen. Run `agentd setup` in a terminal to choose one"}
	}
	return c, nil
}

func (s *server) showWhereRunsWork(isolated bool) {
	place := "your own files"
	if isolated {
		place = "a copy of the workspace"
	}
	s.show(protocol.MessageTypeInfo, "New tasks work in "+place+".")
}

// models returns the names of the models, or with details all that a picker shows of them.
func (s *server) models(ctx context.Context, arg argument) (any, error) {
	jsonrpc2.Async(ctx)
	models, err := s.agent.Models(s.present)
	if arg.Details {
		return append([]agent.Listing{}, models...), err
	}
	names := []string{}
	for _, model := range models {
		names = append(names, model.Name)
	}
	return names, err
}
