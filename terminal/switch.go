package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/text"
)

// ownEffort leaves the effort to the model.
const ownEffort = "default"

// switches are the model and the effort that the user has chosen in a conversation.
type switches struct {
	agent   *agent.Agent
	sources config.Sources // of the agent's settings
	chosen  map[string]any // by the key of the setting
}

// take carries out any /model and /effort in the first lines of a message, and returns the rest.
// Nothing is left if one is refused. Outside a conversation, w is nil and takes nothing.
func (w *switches) take(typed string) (message string) {
	line, rest, _ := strings.Cut(typed, "\n")
	words := strings.Fields(line)
	if w == nil || len(words) == 0 || !w.isOwn(words[0]) {
		return typed
	}
	rest = strings.TrimSpace(rest)
	report, err := w.carryOut(strings.ToLower(words[0]), strings.Join(words[1:], " "))
	if err != nil {
		Complain(err.Error())
		if rest != "" {
			Complain("the message was not sent.")
		}
		return ""
	}
	fmt.Fprintln(os.Stderr, styleFor(os.Stderr).paint(faint, report))
	return w.take(rest)
}

// isOwn reports whether a word is one of the two commands, and the user has none of that name.
func (w *switches) isOwn(word string) bool {
	if !strings.EqualFold(word, "/model") && !strings.EqualFold(word, "/effort") {
		return false
	}
	custom, _ := w.agent.Commands() // agentd doctor reports those that are left out
	return !slices.ContainsFunc(custom, func(c agent.Command) bool { return strings.EqualFold("/"+c.Name, word) })
}

func (w *switches) carryOut(command, argument string) (report string, err error) {
	chosen := map[string]any{}
	maps.Copy(chosen, w.chosen)
	switch {
	case argument == "":
	case command == "/model" && strings.Contains(argument, " "):
		return "", fmt.Errorf("/model takes one name, not %q. Put your message on the next line", text.Brief(argument, 60))
	case command == "/model":
		chosen["model.name"] = argument
	case argument == ownEffort:
		chosen["model.effort"] = ""
	case slices.Contains(config.Efforts(), argument):
		chosen["model.effort"] = argument
	default:
		return "", fmt.Errorf("%q is not one of the efforts: %s, %s", text.Brief(argument, 60), ownEffort, strings.Join(config.Efforts(), ", "))
	}
	model, err := w.modelWith(chosen)
	if err != nil {
		return "", err
	}
	w.chosen = chosen
	return fmt.Sprintf("Your next task goes to %s, with effort %s.", cmp.Or(model.Name, "no model"), cmp.Or(string(model.Effort), ownEffort)), nil
}

// modelWith returns the model that a run would have.
func (w *switches) modelWith(chosen map[string]any) (config.Model, error) {
	sources := w.sources
	sources.Flags = map[string]any{}
	maps.Copy(sources.Flags, w.sources.Flags)
	maps.Copy(sources.Flags, chosen)
	settings, _, err := config.Load(sources)
	if err != nil {
		return config.Model{}, err
	}
	return settings.Model, nil
}
