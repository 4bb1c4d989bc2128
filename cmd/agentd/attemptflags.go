package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentd/agent"
)

// attemptFlags are those with which agentd run tries a task several times.
type attemptFlags struct {
	flags  *pflag.FlagSet
	wanted agent.Attempts
}

func addAttemptFlags(flags *pflag.FlagSet) *attemptFlags {
	f := &attemptFlags{flags: flags}
	flags.IntVar(&f.wanted.Count, "attempts", 0, "try the task `N` times, each alone and in a copy, and keep the best")
	flags.StringSliceVar(&f.wanted.Models, "models", nil, "share the attempts among these `MODELS`, as in a,b")
	flags.BoolVar(&f.wanted.InTurn, "in-turn", false, "start an attempt only if the one before has not passed")
	return f
}

// addTo puts any attempts into a request that has its prompt, and refuses flags that make no sense with them.
func (f *attemptFlags) addTo(req *agent.Request) error {
	given := f.flags.Changed
	if !given("attempts") && !given("models") {
		if f.wanted.InTurn {
			return errors.New("--in-turn is for a run with --attempts or --models")
		}
		return nil
	}
	wanted := f.wanted
	for i, model := range wanted.Models {
		wanted.Models[i] = strings.TrimSpace(model)
	}
	switch {
	case given("models") && (len(wanted.Models) == 0 || slices.Contains(wanted.Models, "")):
		return errors.New("--models needs names with commas between them, as in: --models small,large")
	case given("models") && given("model"):
		return errors.New("--model and --models do not go together. Name every model in --models")
	case given("attempts") && wanted.Count <= 0:
		return errors.New("--attempts must be more than 0")
	case req.Plan:
		return errors.New("attempts work alone and change files, so they do not go with --plan")
	case req.Session != "":
		return errors.New("each attempt is a new session, so they do not go with --resume")
	case req.CheckMayChange:
		return errors.New("attempts are judged by the tests and the check as you have them, so they do not go with --check-may-change")
	case req.Prompt == "":
		return errors.New(`say what to attempt, as in: agentd run --attempts 3 "make the failing test pass"`)
	}
	req.Attempts = &wanted
	req.Auto = true
	req.Isolated = true
	return nil
}
