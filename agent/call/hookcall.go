package call

import (
	"context"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// hooked is what the hooks around a call have added to it.
type hooked struct {
	refusedBy string          // the command of a before_call
	words     []string        // for the model, after the result
	deltas    []changes.Delta // of those that came after it
}

// passHooks lets the user's before_call hooks refuse a call of the model's. They come before
// any question, so that nobody is asked for a yes that would not count.
func (e *Executor) passHooks(ctx context.Context, j *job) error {
	if j.isCheck {
		return nil
	}
	var made hookChanges
	defer func() { e.addHookChanges(j, made, "Before this call") }()
	for _, hook := range e.hooksFor(config.BeforeCall) {
		run := e.hookJob(hook, HookInput{Tool: j.raw.Name, Arguments: j.call.Arguments(), Paths: j.call.Targets(e.Env)})
		deltas, err := e.runHook(ctx, hook, run)
		made.add(run, deltas)
		if err != nil {
			return err
		}
		if run.output.Hook.Objects {
			j.hooked.refusedBy = hook.Command
			j.refuse(fault.New(fault.Denied, "a hook refused this call: %s\nThe hook is the user's. Do as it says, and do not work around it", strings.TrimSpace(e.reasonOf(run))))
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// awaitBeforeHooks lets a whole batch end first, if a hook may change a file that one of them is reading.
func (e *Executor) awaitBeforeHooks(ctx context.Context, batch []*job) error {
	if len(batch) < 2 || len(e.Settings.Hooks.AfterCall) == 0 {
		return nil
	}
	for _, j := range batch {
		if err := e.await(ctx, j); err != nil {
			return err
		}
	}
	return nil
}

// followWithHooks runs the after_call hooks for a call that has run, and whose own deltas are recorded.
// What they change is part of the call's change.
func (e *Executor) followWithHooks(ctx context.Context, j *job, own []changes.Delta) error {
	hooks := e.hooksFor(config.AfterCall)
	if err := e.showHookWarnings(); err != nil || len(hooks) == 0 || !j.ran() {
		return err
	}
	var (
		made       hookChanges
		objections []string
		failure    error
	)
	for _, hook := range hooks {
		if ctx.Err() != nil || failure != nil {
			break
		}
		paths := ChangedPaths(slices.Concat(own, made.deltas))
		run := e.hookJob(hook, HookInput{Tool: j.raw.Name, Arguments: j.call.Arguments(), Result: &j.result.Text, Paths: paths})
		var deltas []changes.Delta
		deltas, failure = e.runHook(ctx, hook, run)
		made.add(run, deltas)
		if run.output.Hook.Objects && !e.wasHeldReadOnly(hook, run) {
			objections = append(objections, "The call was made, and then a hook of the user's said:\n"+e.reasonOf(run))
			j.result.Objections = append(j.result.Objections, strings.TrimSpace(e.reasonOf(run)))
		}
	}
	made.known = ChangedPaths(own)
	e.addHookChanges(j, made, "After this call")
	j.hooked.words = append(j.hooked.words, objections...)
	j.hooked.deltas = made.deltas
	e.showHookChanges(j, own)
	return failure
}

func (e *Executor) addHookChanges(j *job, made hookChanges, when string) {
	if len(made.deltas) == 0 {
		return
	}
	if e.Env.Checks != nil {
		e.Env.Checks.Forget()
	}
	if words := e.describeHookChanges(made, when); words != "" {
		j.hooked.words = append(j.hooked.words, words)
	}
}

// textWithHooks returns a finished call's result, followed by what its hooks have to say. The
// guard is shown the result alone, since a linter's timings would make every repeat look new.
func (j *job) textWithHooks() string {
	if len(j.hooked.words) == 0 {
		return j.result.Text
	}
	return text.Join("\n", strings.TrimSuffix(j.result.Text, "\n"), strings.Join(j.hooked.words, "\n"))
}
