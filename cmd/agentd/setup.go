package main

import (
	"strings"

	"agentd/terminal"

	"github.com/spf13/cobra"
)

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Choose a model",
		Long: `Choose a provider and a model, try one call, and write the choice to your settings.
What the flags leave open is asked: the model, from the server's list, and the budget.
The key is never written, only the variable or the command that gives it.

Providers: ` + strings.Join(terminal.ProviderNames(), ", ") + ".",
		Example: `  agentd setup
  agentd setup --provider ollama --model qwen3-coder
  agentd setup --base-url http://127.0.0.1:8080/v1 --model local --api-key-env MY_KEY`,
		Args: cobra.NoArgs,
	}
	var c terminal.ModelChoice
	flags := cmd.Flags()
	flags.StringVar(&c.Provider, "provider", "", "the provider's `NAME`")
	flags.StringVar(&c.Model, "model", "", "the model's `NAME`, as the provider spells it")
	flags.StringVar(&c.BaseURL, "base-url", "", "the `URL` of a Chat Completions server, usually ending in /v1")
	flags.StringVar(&c.KeyEnv, "api-key-env", "", "the `NAME` of the environment variable that holds the key")
	flags.StringVar(&c.KeyCommand, "api-key-command", "", "a `COMMAND` that prints the key, for one that expires")
	budget := flags.Float64("max-cost", 0, "the budget of one autonomous run, in `USD`")
	prices := map[string]*float64{
		"input":  flags.Float64("input-price", 0, "`USD` per million input tokens, for the cost limit"),
		"output": flags.Float64("output-price", 0, "`USD` per million output tokens"),
	}
	noCheck := flags.Bool("no-check", false, "write the settings without trying a call")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c.KeyEnvGiven = flags.Changed("api-key-env")
		if flags.Changed("max-cost") {
			c.Budget = budget
		}
		given := map[string]any{}
		for name, price := range prices {
			if flags.Changed(name + "-price") {
				given[name+"_price"] = *price
			}
		}
		return terminal.Setup(cmd.Context(), c, given, !*noCheck)
	}
	return cmd
}
