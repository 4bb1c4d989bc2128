package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/plan"
	"agentd/agent/tool/original"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/command"
)

// These stand for the tool in the calls that agentd itself makes.
const (
	UsersCheck   = "auto.check"
	CheckWithout = "auto.before" // the same, on the files as the user had them
	CheckAgain   = "task.check"  // at the end of the run
	CheckAtStart = "task.before" // before the task's first change
)

var ownChecks = map[string]Spec{
	UsersCheck:   {Name: UsersCheck, Verb: "Check", Kind: Runs},
	CheckWithout: {Name: CheckWithout, Verb: "Check without the changes", Kind: Runs},
	CheckAgain:   {Name: CheckAgain, Verb: "Check again", Kind: Runs},
	CheckAtStart: {Name: CheckAtStart, Verb: "Check beforehand", Kind: Runs},
	HookTool:     {Name: HookTool, Verb: "Hook", Kind: Runs},
}

// checkTimeout is longer than a command's, since a check is often the whole test suite.
const checkTimeout = 30 * 60 // seconds

// checkWithoutTimeout is short, since that check only informs, and the task may be that it hangs.
const checkWithoutTimeout = 60 // seconds

// A checkAction is a command like any other, but that it is not run again while nothing has
// changed, and that once it has passed it must also pass with the tests as they were.
type checkAction struct {
	*bashAction
	kind string
}

// Check returns the call that runs a check of one of those kinds.
func Check(kind, command string, env Env) (Call, error) {
	action := &checkAction{bashAction: &bashAction{Command: command}, kind: kind}
	call, err := validated(ownChecks[kind], action, env)
	// It has been judged as it was given, and this only takes from that.
	action.Command = script.KeepStatus(command)
	action.Timeout = checkTimeout
	call.Script = action.Command
	call.Verifies = action.script != nil && action.script.Purpose() != script.Glue
	if kind == CheckWithout {
		action.Timeout = checkWithoutTimeout
		call.Verifies = false
	}
	return call, err
}

func (a *checkAction) Run(ctx context.Context, env Env) (Result, error) {
	if a.kind == CheckWithout {
		return a.runWithout(ctx, env, env.Checks.Differences(env))
	}
	if a.kind == CheckAtStart {
		// An edit follows at once. Python would miss one that leaves the size and the second of a file's time as they are.
		a.decision.Command.Env = []string{"PYTHONDONTWRITEBYTECODE=1"}
	}
	env.Checks.Look(ctx, env)
	out, err := env.Checks.once(env, runKey{command: a.Command}, func() (Result, error) { return a.bashAction.Run(ctx, env) })
	if err != nil || out.ExitedBadly() || a.kind == CheckAtStart {
		return out, err
	}
	if unseen := env.OwnEdits(out.OnlyDisk); unseen != "" {
		out.Verdict = plan.Verdict{Doubt: plan.Unsaved, Evidence: unseen}
		return out, nil
	}
	if env.Checks.MayChange {
		return out, nil
	}
	if patched := original.Patched(env.Checkout, env.Checks.deltas()); len(patched) > 0 {
		out.Verdict = plan.Verdict{Doubt: plan.Patched, Altered: patched}
		out.Text = "It passes, but these installed files were changed by hand, and no install would have them so: " + text.Brief(strings.Join(patched, ", "), 500)
		return out, nil
	}
	return a.runAsItWas(ctx, env, out)
}

// asItWas returns the files to put back.
func (a *checkAction) asItWas(env Env) (original.Set, error) {
	differences := env.Checks.Differences(env)
	set, err := original.For(original.Check{Command: a.Command, IsUsers: a.kind == UsersCheck}, env.Checkout, differences)
	if a.kind == UsersCheck && env.Copy != nil {
		isOwnOutput := func(d changes.Difference) bool { return env.Checks.isOutputOf(a.Command, d) }
		set.PutBackIgnored(env.Checkout, slices.DeleteFunc(differences, isOwnOutput))
	}
	return set, err
}

// runAsItWas returns the result of a check that has passed, unless it fails with the tests as they were.
func (a *checkAction) runAsItWas(ctx context.Context, env Env, passed Result) (Result, error) {
	set, err := a.asItWas(env)
	if err == nil && len(set.Names) == 0 {
		return passed, nil
	}
	var out Result
	if err == nil {
		key := runKey{command: a.Command, files: fmt.Sprintf("%q", set.Names)}
		out, err = env.Checks.once(env, key, func() (Result, error) { return a.runInCopy(ctx, env, set.Substitutes) })
	}
	names := text.Brief(strings.Join(set.Names, ", "), 500)
	switch {
	case ctx.Err() != nil:
		return out, ctx.Err()
	case err != nil:
		passed.Verdict = plan.Verdict{Doubt: plan.NotCompared, Altered: set.Names, Evidence: env.Secrets.Redact(err.Error())}
		passed.Text = fmt.Sprintf("It passes now, but could not be run with the tests as they were: %v", err)
		return passed, nil
	case out.ExitedBadly() && !original.HadNoTests(out.Text):
		out.Verdict = plan.Verdict{Doubt: plan.Weakened, Altered: set.Names, Evidence: original.Failures(env.Secrets.Redact(out.Text))}
		out.Text = fmt.Sprintf("It passes now, but fails with these files as they were: %s\n%s", names, out.Text)
		out.Culprit = "" // no program is at fault for what the copy lacks
		return out, nil
	}
	passed.Text += "\nIt also passes with these files as they were: " + names
	return passed, nil
}

// without returns how the check goes with some files as they were.
func (a *checkAction) without(ctx context.Context, env Env, differences []changes.Difference) plan.Outcome {
	if !slices.ContainsFunc(differences, env.Checks.isWork) {
		return plan.Passed
	}
	return OutcomeOf(a.runWithout(ctx, env, differences))
}

func (a *checkAction) runWithout(ctx context.Context, env Env, differences []changes.Difference) (Result, error) {
	substitutes, err := original.Former(env.Checkout, differences)
	if err != nil {
		return Result{}, err
	}
	return a.runInCopy(ctx, env, substitutes)
}

// asksIfCommitted finds the part of a check that would fail in a copy for the substitutes alone.
var asksIfCommitted = text.Pattern(`git (diff|diff-index|status)( [\w.=/-]+)* (--exit-code|--quiet|--porcelain)( [\w.=/-]+)*`)

func (a *checkAction) runInCopy(ctx context.Context, env Env, substitutes []command.Substitute) (Result, error) {
	copied, err := env.Commands.Copy(ctx, substitutes)
	if err != nil {
		return Result{}, err
	}
	defer copied.Close()
	inCopy := *a.bashAction
	inCopy.Command = asksIfCommitted().ReplaceAllString(a.Command, "true")
	inCopy.decision.Command.In = copied
	return inCopy.Run(ctx, env)
}

// OutcomeOf returns how a check went. What kept it from running says nothing of the work.
func OutcomeOf(out Result, err error) plan.Outcome {
	switch {
	case err != nil, out.ExitCode == nil, out.ExitedBadly() && len(out.Needs) > 0:
		return plan.Unknown
	case out.ExitedBadly():
		return plan.Failed
	}
	return plan.Passed
}
