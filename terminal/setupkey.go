package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentd/agent/config"
	"agentd/internal/script"
)

func (c *ModelChoice) askKeyVariable(ctx context.Context, suggestion string) error {
	for {
		typed, err := ask(ctx, "--api-key-env", "The name of the environment variable that holds the key", cmp.Or(suggestion, "none"))
		if err != nil {
			return err
		}
		c.KeyEnv = variableName(typed)
		if _, _, invalid := config.Load(config.Sources{Flags: map[string]any{"model.api_key_env": c.KeyEnv}}); invalid == nil {
			return nil
		}
		fmt.Fprintln(os.Stderr, "Type the name of a variable, such as OPENAI_API_KEY, and not the key itself.")
	}
}

func variableName(typed string) string {
	if typed == "none" {
		return ""
	}
	return strings.TrimPrefix(typed, "$")
}

func (c *ModelChoice) askKeyCommand(ctx context.Context, suggestion string) error {
	for {
		typed, err := ask(ctx, "--api-key-command", "The command that prints the key", suggestion)
		if err != nil {
			return err
		}
		if err = c.setKeyCommand(typed); err == nil {
			return nil
		}
		Complain(err.Error())
	}
}

func (c *ModelChoice) setKeyCommand(command string) error {
	words, ok := script.PlainWords(command, os.Getenv("HOME"))
	if !ok {
		return errors.New("the key's command must be one program with its arguments. For a pipe or a variable, write sh -c '…'")
	}
	c.KeyCommand = command
	c.keyWords = nil
	for _, word := range words {
		c.keyWords = append(c.keyWords, word)
	}
	return nil
}
