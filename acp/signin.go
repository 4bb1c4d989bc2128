package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/config"
)

const (
	signInMethod = "setup"
	signInName   = "Set up agentd"

	// olderTerminalAuth is the key in _meta by which clients ran a sign-in before the protocol had a
	// type for it. The registry's validator goes by it too.
	olderTerminalAuth = "terminal-auth"
)

// authMethod returns the one way to sign in, `agentd setup`, in the form that a client can follow.
func (s *server) authMethod(can sdk.ClientCapabilities) sdk.AuthMethod {
	inTerminal := "Choose a provider and a model in a terminal"
	if can.Auth.Terminal {
		// The protocol adds these arguments to those of `agentd acp`, and the registry's manual
		// puts them in their place. Both commands exist.
		return sdk.AuthMethod{Terminal: &sdk.AuthMethodTerminalInline{Id: signInMethod, Name: signInName, Description: &inTerminal, Args: []string{"setup"}}}
	}
	method := &sdk.AuthMethodAgent{Id: signInMethod, Name: signInName, Description: new("Run `agentd setup` in a terminal, and then try again")}
	if string(can.Meta[olderTerminalAuth]) == "true" {
		if command, err := s.setupCommand(); err == nil {
			method.Description = &inTerminal
			method.Meta = sdk.Meta{olderTerminalAuth: command}
		}
	}
	return sdk.AuthMethod{Agent: method}
}

// setupCommand returns the whole command, for an older client. That does not give it this
// process's environment, so it is told which file to write.
func (s *server) setupCommand() (json.RawMessage, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{
		"label":   signInName,
		"command": program,
		"args":    []string{"setup"},
		"env":     map[string]string{"AGENTD_CONFIG": s.env.UserFile()},
	})
}

// Authenticate is for a client that cannot open a terminal. It only says whether the user has run the setup.
func (s *server) Authenticate(_ context.Context, req sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	if req.MethodId != signInMethod {
		return sdk.AuthenticateResponse{}, refusal(invalid, fmt.Errorf("%q is not a way to sign in. The only one is %q", req.MethodId, signInMethod))
	}
	return sdk.AuthenticateResponse{}, s.checkSignedIn("")
}

// checkSignedIn refuses to go on in a folder whose settings give no model that could answer.
// It reads them anew, so a sign-in needs no restart.
func (s *server) checkSignedIn(dir string) error {
	settings, warnings, err := config.Load(config.Sources{Env: s.env, Dir: dir})
	if err != nil {
		return refusal(failed, err)
	}
	var problem string
	switch model := settings.Model; {
	case model.Name == "" || model.URL() == "":
		problem = "no model is chosen. Run `agentd setup` in a terminal to choose one"
	case !lacksKey(s.env, model):
		return nil
	case model.APIKeyEnv == "":
		problem = model.Preset().Name + " needs a key. Run `agentd setup` in a terminal to say where it is"
	default:
		problem = model.APIKeyEnv + " is not set. Start the editor with it, or name a command that prints the key: `agentd setup --api-key-command COMMAND`"
	}
	// A warning may be why the workspace's own choice does not count.
	return refusal(signInNeeded, errors.New(strings.Join(append([]string{problem}, warnings...), "\n")))
}

// lacksKey reports whether a service is sure to refuse the model's calls. Whether any other
// server wants a key, a gateway to the service included, only its answer can show.
func lacksKey(env config.Env, model config.Model) bool {
	preset := model.Preset()
	isService := preset.Hosted() && (preset.BaseURL == "" || preset.BaseURL == model.URL())
	return isService && env.Key(model) == "" && len(model.APIKeyCommand) == 0 && len(model.Headers) == 0
}
