package call

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/session"
	"agentd/internal/fault"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

// maxSendBacks is how many times in one run before_stop can keep it going.
const maxSendBacks = 3

// BeforeStop runs the before_stop hooks on a final answer. It returns the records that send the
// model back to work, or none.
func (e *Executor) BeforeStop(ctx context.Context, answer string) ([]session.Record, error) {
	hooks := e.hooksFor(config.BeforeStop)
	// A run that can change nothing could mend nothing, and one with a message to read is not stopping.
	if len(hooks) == 0 || e.isReadOnly() || e.Session.HasSteering() {
		return nil, nil
	}
	if err := e.confirmSandbox(); err != nil {
		return nil, err
	}
	var (
		made    hookChanges
		reasons []string
	)
	for _, hook := range hooks {
		j := e.hookJob(hook, HookInput{Stop: string(event.Completed), Text: &answer, Paths: ChangedPaths(e.Session.Work.Since(0))})
		deltas, err := e.runShownHook(ctx, hook, j)
		if err != nil {
			return nil, err
		}
		made.add(j, deltas)
		if j.output.Hook.Objects {
			reasons = append(reasons, text.Fence("", e.reasonOf(j)))
		}
	}
	if len(made.deltas) > 0 && e.Env.Checks != nil {
		e.Env.Checks.Forget()
	}
	if words := e.describeHookChanges(made, "After your answer"); words != "" {
		if err := e.Session.Append(session.Note{Text: "[agentd] " + words}); err != nil {
			return nil, err
		}
	}
	return e.sendBack(reasons)
}

func (e *Executor) sendBack(reasons []string) ([]session.Record, error) {
	switch {
	case len(reasons) == 0:
		return nil, nil
	case e.hooks.sentBacks == maxSendBacks:
		warning := fmt.Sprintf("The before_stop hook %s still says no, and has kept the run going %d times. It ends anyway.", e.StillObjecting(), maxSendBacks)
		return nil, e.Session.Append(event.Warning{Text: warning})
	}
	e.hooks.sentBacks++
	note := "[agentd] A hook of the user's says that the work is not done. Fix the cause, not the hook, and then answer again.\n"
	return []session.Record{session.Note{Text: note + strings.Join(reasons, "\n")}}, nil
}

// runShownHook gives a hook a row, like a check, since it may take as long as the tests.
func (e *Executor) runShownHook(ctx context.Context, hook config.Hook, j *job) ([]changes.Delta, error) {
	if err := e.Session.Append(e.announcement(j)); err != nil {
		return nil, err
	}
	deltas, failure := e.runHook(ctx, hook, j)
	v := j.output.Hook
	switch {
	case ctx.Err() != nil && j.err != nil:
		j.err = fault.New(fault.Interrupted, "the run was stopped during this hook")
	case v.Runaway:
		j.err = fault.New(fault.Failed, "it %s", v.Failure)
	}
	record := session.Check{ToolResult: e.resultOf(j)}
	record.Text, _ = e.cut(record.Text)

	// A no counts as a check that has failed. A yes counts only if there is a sign that it could have been a no.
	_, hasObjected := e.hooks.objected[hook]
	passed := j.output.ExitCode != nil && *j.output.ExitCode == 0
	isCheck := hasObjected || j.call.Verifies || verifiesUnlessNo(hook.Command)
	if v.Objects || passed && isCheck && e.Env.OwnEdits(j.output.OnlyDisk) == "" {
		e.hooks.objected[hook] = v.Objects
		record.Checked = &session.Checked{Command: guard.DigestOf(hook.Command), Failed: v.Objects}
	}
	return deltas, cmp.Or(e.Session.Append(record), failure, ctx.Err())
}

// verifiesUnlessNo knows the usual form of tests as a hook. With a condition before them, they may not have run.
func verifiesUnlessNo(command string) bool {
	tests, cut := strings.CutSuffix(command, "|| exit 2")
	return cut && script.Verifies(tests)
}

// StillObjecting names the before_stop hooks whose last word was no, or returns "".
func (e *Executor) StillObjecting() string {
	var names []string
	for _, hook := range e.Settings.Hooks.For(config.BeforeStop) {
		if e.hooks.objected[hook] {
			names = append(names, text.CodeSpan(text.Brief(e.Session.Redact(hook.Command), 80)))
		}
	}
	return strings.Join(names, ", ")
}
