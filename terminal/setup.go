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
	if err := c.complete(ctx); err != nil {
		return err
	}
	values := c.values()
	maps.Copy(values, more)
	return save(ctx, values, check)
}

func (c *ModelChoice) complete(ctx context.Context) error {
	hasServer := c.Provider != "" || c.BaseURL != ""
	interactive := c.Model == "" || !hasServer
	if !hasServer {
		if err := c.askProvider(ctx); err != nil {
			return err
		}
	}
	preset, known := config.FindPreset(c.Provider)
	if c.Provider == otherProvider || known && preset.BaseURL == "" {
		c.Provider = preset.Name
		if err := c.askAddress(ctx, preset); err != nil {
			return err
		}
	}
	if !c.KeyEnvGiven {
		c.KeyEnv = preset.KeyEnv
	}
	if !c.KeyEnvGiven && interactive {
		if err := c.askKeyVariable(ctx, preset); err != nil {
			return err
		}
	}
	c.KeyEnv = strings.TrimPrefix(c.KeyEnv, "$")
	if c.KeyEnv == "none" {
		c.KeyEnv = ""
	}
	if c.Model == "" {
		return c.askModel(ctx)
	}
	return nil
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
			return "", errCancelled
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
		c.Provider = cmp.Or(preset.Name, pick(names, typed))
		if c.Provider != "" {
			return nil
		}
		fmt.Fprintln(os.Stderr, "Type one of the numbers or names above.")
	}
}

func (c *ModelChoice) askAddress(ctx context.Context, preset config.Preset) (err error) {
	example := cmp.Or(preset.ExampleURL, "http://127.0.0.1:8080/v1")
	for err == nil && !strings.Contains(c.BaseURL, "://") {
		c.BaseURL, err = ask(ctx, "--base-url", "Its whole address, such as "+example, "")
	}
	return err
}

func (c *ModelChoice) askKeyVariable(ctx context.Context, preset config.Preset) (err error) {
	for {
		c.KeyEnv, err = ask(ctx, "--api-key-env", "The name of the environment variable that holds the key", cmp.Or(preset.KeyEnv, "none"))
		if err != nil {
			return err
		}
		trial := map[string]any{"model.api_key_env": strings.TrimPrefix(c.KeyEnv, "$")}
		if _, _, invalid := config.Load(config.Sources{Flags: trial}); invalid == nil {
			return nil
		}
		fmt.Fprintln(os.Stderr, "Type the name of a variable, such as OPENAI_API_KEY, and not the key itself.")
	}
}

func (c *ModelChoice) askModel(ctx context.Context) (err error) {
	names := c.listModels(ctx)
	c.Model, err = ask(ctx, "--model", "The model's number, or its name", "")
	if n, notNumber := strconv.Atoi(c.Model); notNumber == nil && 1 <= n && n <= len(names) {
		c.Model = names[n-1]
	}
	return err
}

func (c *ModelChoice) values() map[string]any {
	return map[string]any{"provider": c.Provider, "name": c.Model, "base_url": c.BaseURL, "api_key_env": c.KeyEnv}
}

func (c *ModelChoice) listModels(ctx context.Context) []string {
	sources := config.Sources{Env: os.Environ(), Flags: map[string]any{"model": c.values()}}
	names, err := agent.New(agent.Options{Settings: sources}).Models(ctx)
	if err != nil {
		Complain("the server's models cannot be listed: " + err.Error())
	}
	for i, name := range names {
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, text.Visible(text.Brief(name, 100)))
	}
	return names
}

// save tries the model that values describe, and then writes them.
func save(ctx context.Context, values map[string]any, check bool) error {
	sources := config.Sources{Env: os.Environ(), Flags: map[string]any{"model": values}}
	settings, _, err := config.Load(sources)
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "the command line: ", ""))
	}
	if check {
		fmt.Printf("Trying %s at %s\n", settings.Model.Name, settings.Model.URL())
		if err := agent.New(agent.Options{Settings: sources}).TryModel(ctx); err != nil {
			return exitError{exitFailure, fmt.Errorf("%w.\nNothing was written. To write the settings all the same, add --no-check", err)}
		}
		fmt.Println("It answers.")
	}
	if err := config.SaveModel(sources.Env, values); err != nil {
		return exitError{exitFailure, err}
	}
	fmt.Println("Wrote", sources.Env.UserFile())
	for _, variable := range []string{"AGENTD_PROVIDER", "AGENTD_MODEL", "AGENTD_BASE_URL"} {
		if sources.Env.Get(variable) != "" {
			fmt.Println(variable, "is set, and wins over that file. Unset it to use this choice.")
		}
	}
	switch m := settings.Model; {
	case m.InputPrice == nil || m.OutputPrice == nil:
		fmt.Println("`agentd doctor` says whether the model calls tools, and whether its price is known.")
	case values["input_price"] == nil:
		fmt.Printf("The file still has the prices $%g and $%g per million tokens. Check that they are this model's.\n", *m.InputPrice, *m.OutputPrice)
	}
	fmt.Println(`Next, in your project: agentd run "explain this project"`)
	return nil
}
