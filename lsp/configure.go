package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	Approvals []string   `json:"approvals"`
	Providers []provider `json:"providers"`
	Problem   *problem   `json:"problem,omitempty"`
}

type provider struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	KeyEnv  string `json:"key_env"`
}

// A problem is why no run can start.
type problem struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// configure switches the model or the approval mode for this editor's next runs,
// and tells what they are.
func (s *server) configure(_ context.Context, arg argument) (any, error) {
	approvals := config.Approvals()
	if arg.Approval != "" && !slices.Contains(approvals, arg.Approval) {
		return nil, fmt.Errorf("%q is not one of the approval modes: %s", arg.Approval, strings.Join(approvals, ", "))
	}
	switched := map[string]any{}
	maps.Copy(switched, s.switches())
	for key, value := range map[string]string{"model.name": strings.TrimSpace(arg.Model), "approval": arg.Approval, "auto.approval": arg.Approval} {
		if value != "" {
			switched[key] = value
		}
	}
	s.stateMu.Lock()
	s.switched = switched
	s.stateMu.Unlock()

	c := configuration{Approvals: approvals}
	for _, preset := range config.Presets() {
		c.Providers = append(c.Providers, provider{preset.Name, preset.BaseURL, preset.KeyEnv})
	}
	settings, err := s.settings(cmp.Or(s.ws.Folders()...))
	if err != nil {
		c.Problem = &problem{"settings", err.Error()}
		return c, nil
	}
	model := settings.Model
	c.Provider, c.Model, c.KeyEnv, c.Approval = model.Provider, model.Name, model.APIKeyEnv, string(agent.ApprovalHere(settings))
	if model.Name == "" || model.URL() == "" {
		c.Problem = &problem{"no_model", "No model is chosen. Run `agentd setup` in a terminal to choose one"}
	}
	return c, nil
}

// switches returns the settings that agentd.configure has set.
func (s *server) switches() map[string]any {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return s.switched
}

func (s *server) models(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	names, err := s.agent.Models(s.present)
	return append([]string{}, names...), err
}
