package agent

import (
	"errors"
	"fmt"
	"maps"

	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/mcp"
	"agentd/agent/provider"
	"agentd/internal/secret"
)

// ErrNoModel is in the chain of the error for settings that do not say which model to use, or where it is.
var ErrNoModel = errors.New("no model")

type noModelError struct{ error }

func (noModelError) Is(target error) bool { return target == ErrNoModel }

// load reads the settings anew, so that a change holds from the next run on.
func (a *Agent) load(dir string, flags map[string]any) (*config.Settings, []string, error) {
	sources := a.options.Settings
	sources.Dir = dir
	sources.Flags = a.flags(flags)
	return config.Load(sources)
}

// loadWithModel is like load, and insists on a model.
func (a *Agent) loadWithModel(dir string, flags map[string]any) (*config.Settings, []string, error) {
	settings, warnings, err := a.load(dir, flags)
	var problem string
	switch {
	case err != nil:
		return nil, nil, err
	case settings.Model.Name == "":
		problem = "no model is chosen. Run `agentd setup` in a terminal to choose one"
	case settings.Model.URL() == "":
		problem = fmt.Sprintf("the model %q has no address: it needs model.base_url, or a provider that has one. Run `agentd setup` in a terminal", settings.Model.Name)
	default:
		_, err := expandHeaders(a.env(), settings.Model)
		return settings, warnings, err
	}
	if len(warnings) > 0 {
		problem += "\n" + warnings[0] // it may be why the workspace's choice does not count
	}
	return nil, nil, noModelError{errors.New(problem)}
}

// flags returns the strongest layer of settings, with more on top.
func (a *Agent) flags(more map[string]any) map[string]any {
	flags := map[string]any{}
	maps.Copy(flags, a.options.Settings.Flags)
	maps.Copy(flags, more)
	return flags
}

// modelOptions returns those for a client outside any run. The secrets must have the model's own.
func (a *Agent) modelOptions(s *config.Settings, secrets *secret.Set) provider.Options {
	model := s.Model
	model.Headers, _ = expandHeaders(a.env(), model) // loadWithModel has reported a failure
	return provider.Options{
		Model:     model,
		Retry:     s.Retry,
		Key:       a.env().Key(model),
		Keys:      a.keySource(model, secrets),
		Budget:    s.Limits.Cost,
		Hide:      secrets.Redact,
		Transport: a.options.Transport,
	}
}

func (a *Agent) mcpServers(s *config.Settings, dir string) []*mcp.Server {
	return a.servers.Servers(s.MCP, a.mcpPlace(s, dir))
}

func (a *Agent) mcpPlace(s *config.Settings, dir string) mcp.Place {
	return mcp.Place{Dir: dir, Env: a.env(), Key: a.env().Key(s.Model)}
}

// ApprovalHere returns the mode that a run with these settings starts in on this machine.
func ApprovalHere(s *config.Settings) config.Approval { return call.ApprovalHere(s) }
