package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/agent/policy"
	"agentd/agent/tool/roster"
	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/command"
	"agentd/workspace/command/shell"
)

// HookTool stands for the tool in the call of a hook.
const HookTool = "hook"

// The bounds of any hook, beside its timeout.
const (
	MaxHookOutput = 16 << 20
	HookLinger    = time.Second // for children that hold its output
)

// saysNo is the status with which a hook objects.
const saysNo = 2

// A Hook is one run of a command that the user has set.
type Hook struct {
	Command  string
	Input    []byte
	Timeout  time.Duration
	ReadOnly bool // it is held to changing nothing
}

// A HookVerdict is what came of a [Hook].
type HookVerdict struct {
	Objects bool
	Reason  string   // why, for the model
	Notes   []string // what the model should know if the hook has changed files

	Failure string // what went wrong, to follow the hook's name in a sentence
	Detail  string // more about that, which may differ each time
	Runaway bool   // it had to be ended
}

// A hookAction is a command like any other, but that the user has given their yes by setting it.
type hookAction struct {
	*bashAction
	hook Hook
}

// Call returns the call that runs the hook.
func (h Hook) Call(env Env) (Call, error) {
	action := &hookAction{bashAction: &bashAction{Command: h.Command}, hook: h}
	return validated(ownChecks[HookTool], action, env)
}

// Decide returns needs that do not keep the hook from running: the sandbox refuses what is not granted.
func (a *hookAction) Decide(p *policy.Policy) policy.Decision {
	d := p.Command(a.script)
	if a.hook.ReadOnly {
		d.ReadOnly = true
		d.Command.Git = min(d.Command.Git, command.GitReads)
	}
	a.decision = d
	return d
}

func (a *hookAction) Run(ctx context.Context, env Env) (Result, error) {
	cmd := a.decision.Command
	cmd.Script = a.Command
	cmd.Timeout = a.hook.Timeout
	cmd.ReadOnly = a.decision.ReadOnly
	cmd.Granted = env.Granted
	cmd.Unasked = true
	isUnmet := func(need permission.Need) bool { return !slices.Contains(env.Granted, need.Grant) }
	if slices.ContainsFunc(a.decision.Needs, isUnmet) {
		cmd.Git = min(cmd.Git, command.GitWrites) // any more opens git's configuration, and takes a yes
	}
	cmd.Feed = &shell.Feed{Input: a.hook.Input, MostOutput: MaxHookOutput, Linger: HookLinger}
	ran, err := env.Commands.Run(ctx, cmd)

	out := Result{Unseen: ran.Unseen, Hindrance: ran.Hindrance}
	switch {
	case ran.Ending == shell.TimedOut:
		out.Hook = HookVerdict{Failure: "was ended after " + text.Duration(a.hook.Timeout), Runaway: true}
	case ran.Ending == shell.Flooded:
		out.Hook = HookVerdict{Failure: fmt.Sprintf("was ended after %d MiB of output", MaxHookOutput>>20), Runaway: true}
	case err != nil:
		return out, err
	default:
		out.Text = text.Join("\n", strings.TrimSpace(roster.Fold(ran.Text)), strings.TrimSpace(ran.Errors), fmt.Sprint("exit status ", ran.Status))
		out.ExitCode = &ran.Status
		out.Hook = a.verdictOn(ran)
	}
	return out, nil
}

// verdictOn judges a hook that has exited.
func (a *hookAction) verdictOn(ran workspace.Output) HookVerdict {
	// Most linters and test runners report on standard output, and an objection needs a reason.
	said := cmp.Or(strings.TrimSpace(ran.Errors), strings.TrimSpace(ran.Text))
	v := HookVerdict{Objects: ran.Status == saysNo, Notes: ran.Notes}
	if v.Objects {
		v.Reason = roster.Fold(said)
	}

	var diagnosed Result
	a.diagnose(workspace.Output{Result: ran.Result, Text: ran.Errors}, &diagnosed)
	wanted := slices.Concat(ran.Refused, ran.Needs)
	failed := ran.Status != 0 && !v.Objects
	switch {
	case len(wanted) > 0:
		v.Failure = "was held back by the sandbox"
		v.Detail = describeWant(wanted[0])
	case diagnosed.Missing != "":
		v.Failure = "needs " + diagnosed.Missing + ", which is not installed"
	case failed && len(ran.Barred) > 0:
		v.Failure = "was held back by the sandbox"
		v.Detail = "it wants to write " + strings.Join(ran.Barred, ", ")
	case failed:
		v.Failure = fmt.Sprint("failed with status ", ran.Status)
		v.Detail = said
	case ran.Ending == shell.Lingered:
		v.Failure = "left processes running, which were ended"
	}
	return v
}

func describeWant(need permission.Need) string {
	if setting := policy.Setting(need); setting != "" {
		return need.Reason + ". To allow it, set " + setting
	}
	return need.Reason
}

// Arguments returns the call's arguments under the tool's own names, however the model spelled them.
func (c Call) Arguments() any {
	if foreign, ok := c.Action.(*mcpAction); ok {
		return foreign.Arguments
	}
	return c.Action
}

// Targets returns the names of the files that a call says it will change. A command says nothing.
func (c Call) Targets(env Env) []string {
	var given []string
	if patch, ok := c.Action.(*patchAction); ok {
		for _, f := range patch.files {
			given = append(given, f.path, f.moveTo)
		}
	} else if c.Edit {
		given = append(given, c.Path)
	}
	names := []string{}
	for _, path := range given {
		if path != "" {
			names = append(names, env.Files.Name(path))
		}
	}
	return names
}
