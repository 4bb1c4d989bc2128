package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/agent"
	"agentd/agent/config"
)

// runFlags are those that agentd run shares with the conversation.
type runFlags struct {
	flags   *pflag.FlagSet
	request agent.Request

	dir, approval, model, effort *string
	turns, steps                 *int
	cost                         *float64
	attached                     *[]string
}

func addRunFlags(cmd *cobra.Command, resumeUsage string) *runFlags {
	flags := cmd.Flags()
	f := &runFlags{flags: flags, dir: dirFlag(cmd)}
	flags.StringVar(&f.request.Session, "resume", "", resumeUsage)
	flags.DurationVar(&f.request.Timeout, "timeout", 0, "stop after this long, such as 10m")
	flags.BoolVar(&f.request.Plan, "plan", false, "change nothing, and propose a plan")
	flags.BoolVar(&f.request.Auto, "auto", false, "work through a plan with nobody watching")
	flags.BoolVar(&f.request.Isolated, "isolated", false, "work in a copy of the workspace, which agentd apply merges")
	flags.BoolVar(&f.request.CheckMayChange, "check-may-change", false, "with --auto, the task is to change the tests or the check")
	f.turns = flags.Int("max-turns", 0, "with --auto, wrap up after `N` turns")
	f.approval = flags.String("approval", "", "the approval `MODE`: read-only, ask, edits, contained or auto")
	f.steps = flags.Int("max-steps", 0, "stop after `N` calls to the model; with --auto, end a turn")
	f.cost = flags.Float64("max-cost", 0, "never spend more than `USD`")
	f.attached = flags.StringArray("attach", nil, "add a text `FILE` or an image to the task; can be repeated")
	f.model = flags.String("model", "", "use the model `NAME` of the chosen provider")
	f.effort = flags.String("effort", "", "how much the model thinks, a `LEVEL`: off, low, medium, high or max")
	return f
}

// check refuses flags that make no sense. The request must have its prompt by now.
func (f *runFlags) check() error {
	req := f.request
	switch given := f.flags.Changed; {
	case req.Plan && req.Auto:
		return errors.New("--plan and --auto do not go together. Plan first, and then: agentd run --auto --resume last")
	case given("model") && strings.TrimSpace(*f.model) == "":
		return errors.New("--model needs a name")
	case given("effort") && !slices.Contains(config.Efforts(), *f.effort):
		return fmt.Errorf("--effort must be off, low, medium, high or max, not %q", *f.effort)
	case given("max-turns") && !req.Auto && req.Session == "":
		return errors.New("--max-turns is for a run with --auto. Any other has one turn, which --max-steps limits")
	case req.CheckMayChange && !req.Auto && (req.Session == "" || req.Prompt != ""):
		return errors.New("--check-may-change is for a run with --auto. Any other has no check")
	case given("max-turns") && *f.turns <= 0:
		return errors.New("--max-turns must be more than 0")
	case given("timeout") && req.Timeout <= 0:
		return errors.New("--timeout must be more than 0")
	case given("max-steps") && *f.steps <= 0:
		return errors.New("--max-steps must be more than 0")
	}
	return nil
}

// sources returns where the settings come from, with the flags that were given on top.
func (f *runFlags) sources() config.Sources {
	settings := map[string]any{}
	set := func(flag string, value any, keys ...string) {
		for _, key := range keys {
			if f.flags.Changed(flag) {
				settings[key] = value
			}
		}
	}
	set("approval", *f.approval, "approval", "auto.approval")
	set("max-cost", *f.cost, "limits.cost", "auto.cost")
	set("model", *f.model, "model.name")
	set("effort", *f.effort, "model.effort")
	set("max-steps", *f.steps, "limits.steps")
	set("max-turns", *f.turns, "auto.turns")
	return config.Sources{Flags: settings, Env: config.Env(os.Environ()), Dir: *f.dir}
}
