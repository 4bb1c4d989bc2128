package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/text"
)

// otherProvider is the choice for a server that has no preset.
const otherProvider = "other"

// A ModelChoice is the answers to setup's questions, as far as flags have given them.
type ModelChoice struct {
	Provider, Model, BaseURL, KeyEnv string
	KeyEnvGiven                      bool
	KeyCommand                       string   // as for a shell
	Budget                           *float64 // of an autonomous run

	keyWords []any // of KeyCommand
	asks     bool
}

// ProviderNames returns what setup takes as a provider.
func ProviderNames() []string {
	var names []string
	for _, preset := range config.Presets() {
		names = append(names, preset.Name)
	}
	return append(names, otherProvider)
}

// Setup asks for what a choice leaves open, tries the model if check is set, and writes the
// choice with some more of the model's settings. If the server and the model are named, it asks nothing.
func Setup(ctx context.Context, c ModelChoice, more map[string]any, check bool) error {
	c.asks = c.Model == "" || !c.hasServer()
	if err := c.completeServer(ctx); err != nil {
		return err
	}
	lastModel := ""
	for {
		err := c.attempt(ctx, lastModel, more, check)
		failure, failed := errors.AsType[trialFailure](err)
		switch {
		case ctx.Err() != nil && err != nil:
			return ErrCancelled
		case !failed:
			return err
		case !c.asks || !IsTerminal(os.Stdin):
			return Failure(fmt.Errorf("%w.\n%s", failure, c.wayOn()))
		}
		Complain(failure.Error() + "." + c.keySource(failure))
		if line, ok := readLine(ctx, "Try again? [Y/n]: "); !ok || strings.HasPrefix(strings.ToLower(line), "n") {
			return Failure(errors.New(c.wayOn()))
		}
		if err := c.reviseServer(ctx); err != nil {
			return err
		}
		lastModel = cmp.Or(c.Model, lastModel)
		c.Model = ""
	}
}

// attempt asks for the model unless it is chosen, and then tries and writes the choice.
func (c *ModelChoice) attempt(ctx context.Context, suggestedModel string, more map[string]any, check bool) error {
	if c.Model == "" {
		if err := c.askModel(ctx, suggestedModel, check); err != nil {
			return err
		}
	}
	values := c.values()
	maps.Copy(values, more)
	return c.save(ctx, values, check)
}

func (c *ModelChoice) hasServer() bool { return c.Provider != "" || c.BaseURL != "" }

// completeServer settles all but the model's name.
func (c *ModelChoice) completeServer(ctx context.Context) error {
	if !c.hasServer() {
		if err := c.askProvider(ctx); err != nil {
			return err
		}
	}
	preset, known := config.FindPreset(c.Provider)
	needsAddress := c.asks && c.BaseURL != "" // a flag's address can be mistyped too
	if c.Provider == otherProvider || known && preset.BaseURL == "" {
		c.Provider = preset.Name
		needsAddress = true
	}
	if needsAddress {
		if err := c.askAddress(ctx, ""); err != nil {
			return err
		}
	}
	switch {
	case c.KeyCommand != "":
		return c.setKeyCommand(c.KeyCommand)
	case c.KeyEnvGiven:
		c.KeyEnv = variableName(c.KeyEnv)
	case preset.KeyCommand != "" && c.asks:
		return c.askKeyCommand(ctx, preset.KeyCommand)
	case preset.KeyCommand != "":
		return c.setKeyCommand(preset.KeyCommand)
	case c.asks:
		return c.askKeyVariable(ctx, preset.KeyEnv)
	default:
		c.KeyEnv = preset.KeyEnv
	}
	return nil
}

// reviseServer asks again after a failure, and suggests the last answers.
func (c *ModelChoice) reviseServer(ctx context.Context) error {
	preset, _ := config.FindPreset(c.Provider)
	if c.BaseURL != "" || preset.Local() { // a service has one address
		last := cmp.Or(c.BaseURL, preset.BaseURL)
		c.BaseURL = ""
		if err := c.askAddress(ctx, last); err != nil {
			return err
		}
		if c.BaseURL == preset.BaseURL {
			c.BaseURL = ""
		}
	}
	if c.KeyCommand != "" {
		return c.askKeyCommand(ctx, c.KeyCommand)
	}
	return c.askKeyVariable(ctx, c.KeyEnv)
}

// ask returns the user's answer, or else the suggestion. The flag is for when nobody can be asked.
func ask(ctx context.Context, flag, question, suggestion string) (string, error) {
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}
	for {
		line, ok := readLine(ctx, question+": ")
		line = cmp.Or(line, suggestion)
		switch {
		case ctx.Err() != nil:
			return "", ErrCancelled
		case line != "":
			return line, nil
		case !ok:
			return "", fmt.Errorf("there is nobody to ask, so give %s. See `agentd setup --help`", flag)
		}
	}
}

func (c *ModelChoice) askProvider(ctx context.Context) error {
	names := ProviderNames()
	for i, name := range names {
		if name == otherProvider {
			name += ": any server that speaks OpenAI's Chat Completions"
		}
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, name)
	}
	for {
		typed, err := ask(ctx, "--provider or --base-url", "Provider (1-"+strconv.Itoa(len(names))+")", "")
		if err != nil {
			return err
		}
		preset, _ := config.FindPreset(typed)
		c.Provider = cmp.Or(preset.Name, ChoiceNamed(names, typed))
		if c.Provider != "" {
			return nil
		}
		fmt.Fprintln(os.Stderr, "Type one of the numbers or names above.")
	}
}

// askAddress asks until there is one that the settings take.
func (c *ModelChoice) askAddress(ctx context.Context, suggestion string) (err error) {
	question := "Its whole address"
	if suggestion == "" {
		preset, _ := config.FindPreset(c.Provider)
		question += ", such as " + cmp.Or(preset.ExampleURL, "http://127.0.0.1:8080/v1")
	}
	for err == nil {
		if c.BaseURL != "" {
			fault := addressFault(c.BaseURL)
			if fault == nil {
				return nil
			}
			Complain(fault.Error())
		}
		c.BaseURL, err = ask(ctx, "--base-url", question, suggestion)
	}
	return err
}

// addressFault returns why the settings would refuse an address, or nil.
func addressFault(address string) error {
	_, _, err := config.Load(config.Sources{Flags: map[string]any{"model.base_url": address}})
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "the command line: "))
	}
	return nil
}

// askModel offers the server's models. Many a server has no list, so only a wrong key ends the attempt.
func (c *ModelChoice) askModel(ctx context.Context, suggestion string, check bool) error {
	models, err := agent.New(agent.Options{Settings: sourcesWith(c.values())}).Models(ctx)
	if check && agent.IsWrongKey(err) {
		return trialFailure{err}
	}
	if err != nil {
		Complain("the server's models cannot be listed: " + err.Error())
	}
	for i, model := range models {
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, text.Join("  ", text.Visible(text.Brief(model.Name, 100)), model.Caption))
	}
	c.Model, err = ask(ctx, "--model", "The model's number, or its name", suggestion)
	if n, notNumber := strconv.Atoi(c.Model); notNumber == nil && 1 <= n && n <= len(models) {
		c.Model = models[n-1].Name
	}
	return err
}

func (c *ModelChoice) values() map[string]any {
	values := map[string]any{"provider": c.Provider, "name": c.Model, "base_url": c.BaseURL, "api_key_env": c.KeyEnv}
	if c.keyWords != nil {
		values["api_key_command"] = c.keyWords
	}
	return values
}
