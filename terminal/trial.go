package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentd/agent"
	"agentd/agent/config"
)

// A trialFailure is a server's refusal of a choice, which another answer may mend.
type trialFailure struct{ error }

func (f trialFailure) Unwrap() error { return f.error }

// keySource says which variable holds a key that was refused, since setup cannot change what is in it.
func (c *ModelChoice) keySource(failure error) string {
	switch {
	case !agent.IsWrongKey(failure):
		return ""
	case os.Getenv("AGENTD_API_KEY") != "":
		return "\nThe key came from AGENTD_API_KEY, which wins over any other variable."
	case os.Getenv(c.KeyEnv) != "":
		return "\nThe key came from " + c.KeyEnv + "."
	}
	return ""
}

// wayOn says how to take up a choice that has failed, without giving its answers again.
func (c *ModelChoice) wayOn() string {
	command := []string{"agentd setup"}
	for _, flag := range []struct{ name, value string }{
		{"--provider", c.Provider}, {"--base-url", c.BaseURL}, {"--api-key-env", c.KeyEnv}, {"--api-key-command", c.KeyCommand}, {"--model", c.Model},
	} {
		if flag.value != "" {
			command = append(command, flag.name, shellWord(flag.value))
		}
	}
	advice := "Nothing was written. To try again: " + strings.Join(command, " ") + "\nTo write the settings all the same, add --no-check"
	if c.Model == "" {
		advice += ". If the key may use models but not list them, add --model"
	}
	return advice
}

func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t\n\"'`$&|;<>()[]{}*?!#~\\") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// sourcesWith returns the settings as they would be with some keys of [model], which also win over the environment.
func sourcesWith(values map[string]any) config.Sources {
	return config.Sources{Env: os.Environ(), Flags: map[string]any{"model": values}, Choice: &config.Choice{Model: values}}
}

// save tries the model that values describe, and then writes them with the budget.
func (c *ModelChoice) save(ctx context.Context, values map[string]any, check bool) error {
	sources := sourcesWith(values)
	if c.Budget != nil {
		sources.Flags["auto.cost"] = *c.Budget
	}
	settings, _, err := config.Load(sources)
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "the command line: ", ""))
	}
	a := agent.New(agent.Options{Settings: sources})
	if check {
		fmt.Printf("Trying %s at %s\n", settings.Model.Name, settings.Model.URL())
		if err := a.TryModel(ctx); err != nil {
			return trialFailure{err}
		}
		fmt.Println("It answers.")
	}
	if c.asks && c.Budget == nil {
		if c.Budget, err = askBudget(ctx, a, settings.Auto.Cost); err != nil {
			return err
		}
	}
	if err := config.Save(sources.Env, config.Choice{Model: values, AutoCost: c.Budget}); err != nil {
		return exitError{exitFailure, err}
	}
	fmt.Println("Wrote", sources.Env.UserFile())
	budget := *cmp.Or(c.Budget, &settings.Auto.Cost)
	if outlook, _ := a.Outlook(budget); outlook.Limited {
		fmt.Println("The budget of an autonomous run, auto.cost:", describeBudget(budget, outlook))
	}
	for _, variable := range []string{"AGENTD_PROVIDER", "AGENTD_MODEL", "AGENTD_BASE_URL"} {
		if sources.Env.Get(variable) != "" {
			fmt.Println(variable, "is set, and wins over that file. Unset it to use this choice.")
		}
	}
	switch m := settings.Model; {
	case (m.InputPrice == nil) != (m.OutputPrice == nil):
		Complain("one price alone is not used. Give both --input-price and --output-price.")
	case m.InputPrice == nil:
		fmt.Println("`agentd doctor` says whether the model calls tools, and whether its price is known.")
	case values["input_price"] == nil:
		fmt.Printf("The file still has the prices $%g and $%g per million tokens. Check that they are this model's.\n", *m.InputPrice, *m.OutputPrice)
	}
	for _, key := range []string{"model.context_tokens", "model.max_output_tokens", "model.vision"} {
		if settings.Chosen(key) {
			fmt.Printf("The file still sets %s, which wins over the model's own. Check that it fits.\n", key)
		}
	}
	fmt.Println(`Next, in your project: agentd run "explain this project"`)
	return nil
}
