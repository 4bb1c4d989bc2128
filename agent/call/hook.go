package call

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/policy"
	"agentd/agent/session"
	"agentd/agent/tool"
	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/changes"
	"agentd/workspace/command"
)

// A hook is a job of agentd's own. The user has set it, so it skips the stages that hold the
// model in check: it is not asked about, and the guard, the breakers and the rates never hear of it.

// maxRunaways is how many times in a row a hook may hang or flood before the run goes on without it.
const maxRunaways = 3

// hookRecord is how the hooks of a run have fared. A helper shares it, while the run waits.
type hookRecord struct {
	owner    *Executor // whose session the user sees
	runaways map[config.Hook]int
	warned   map[string]bool
	unshown  []session.Record // warnings

	objected  map[config.Hook]bool // of each before_stop that ever has, whether it did the last time
	sentBacks int
}

func newHookRecord(owner *Executor) *hookRecord {
	return &hookRecord{owner: owner, runaways: map[config.Hook]int{}, warned: map[string]bool{}, objected: map[config.Hook]bool{}}
}

// hooksFor returns those that are to run at an event.
func (e *Executor) hooksFor(name string) []config.Hook {
	hooks := e.Settings.Hooks.For(name)
	if len(hooks) == 0 {
		return nil
	}
	// A before_call runs anyway, since it may be what keeps the model from reading something.
	if name != config.BeforeCall && e.isReadOnly() && !e.canHoldReadOnly() {
		return nil
	}
	return slices.DeleteFunc(hooks, func(h config.Hook) bool { return e.hooks.runaways[h] >= maxRunaways })
}

func (e *Executor) isReadOnly() bool { return e.Strictness.Mode() == config.ReadOnly }

func (e *Executor) canHoldReadOnly() bool {
	return e.Settings.Sandbox.Enabled && workspace.Enforced().Writes
}

func (e *Executor) hookJob(hook config.Hook, in HookInput) *job {
	in.Event = hook.Event
	in.Session = e.Session.ID
	in.Workspace = e.Env.Files.Shown(e.Env.Root)
	run := tool.Hook{Command: hook.Command, Input: in.Encode(e.Session.Redact), Timeout: e.Settings.Hooks.Timeout}
	run.ReadOnly = e.isReadOnly() && e.canHoldReadOnly()
	if hook.Event == config.BeforeStop {
		run.Timeout = e.Settings.Hooks.StopTimeout
	}
	j := &job{raw: message.Call{ID: "hook-" + session.NewID(), Name: tool.HookTool}, env: e.Env}
	var err error
	if j.call, err = run.Call(e.Env); err == nil {
		j.decision = j.call.Decide(newPolicy(config.Auto, e.Settings, e.Env.Checkout))
		err = j.decision.Refusal
	}
	if err != nil {
		j.refuse(err)
	}
	return j
}

// runHook sees a hook's job to its end, and records what it has changed.
func (e *Executor) runHook(ctx context.Context, hook config.Hook, j *job) ([]changes.Delta, error) {
	remembered, err := e.Grants.Granted()
	if err != nil {
		return nil, err
	}
	if !j.settled {
		j.env.Granted = e.grantsFor(j.decision, remembered)
		j.start(ctx)
	}
	asking := e.await(ctx, j)
	deltas := e.Env.Changes.Deltas()
	e.learnSecrets(j, deltas)
	slog.Info("hook", "session", e.Session.ID, "event", hook.Event, "took", j.took, "objects", j.output.Hook.Objects)
	if err := e.recordChange(deltas); err != nil {
		return nil, err
	}
	if ctx.Err() != nil || asking != nil {
		return deltas, asking
	}
	e.noteTrouble(hook, j)
	return deltas, e.showHookWarnings()
}

// grantsFor returns what the settings and earlier answers allow a command, with no further yes.
func (e *Executor) grantsFor(d policy.Decision, remembered []permission.Grant) []permission.Grant {
	granted := command.Lasting(slices.Concat(remembered, e.policy.Standing()))
	if e.isReadOnly() {
		return granted
	}
	unmet := e.policy.Unmet(d, remembered)
	for _, need := range d.Needs {
		if !slices.ContainsFunc(unmet, func(other permission.Need) bool { return other.Grant == need.Grant }) {
			granted = append(granted, need.Grant)
		}
	}
	return granted
}

// noteTrouble has the user warned of a hook that has failed, once for each way in which it does.
func (e *Executor) noteTrouble(hook config.Hook, j *job) {
	v := j.output.Hook
	if j.err != nil {
		v = tool.HookVerdict{Failure: "could not be run", Detail: text.FirstSentence(j.err.Error())}
	}
	if v.Runaway {
		e.hooks.runaways[hook]++
	} else {
		delete(e.hooks.runaways, hook)
	}
	if v.Failure == "" || e.wasHeldReadOnly(hook, j) {
		return
	}
	consequence := ""
	switch {
	case e.hooks.runaways[hook] == maxRunaways:
		v.Failure += fmt.Sprintf(", %d times in a row", maxRunaways)
		consequence = "This run goes on without it."
	case hook.Event == config.BeforeCall && !v.Objects:
		consequence = "That refuses no call: only status 2 does."
	}
	if key := fmt.Sprint(hook, v.Failure); !e.hooks.warned[key] {
		e.hooks.warned[key] = true
		warning := HookWarning(hook, v.Failure, v.Detail, e.Session.Redact)
		e.hooks.unshown = append(e.hooks.unshown, event.Warning{Text: text.Join(" ", warning, consequence)})
	}
}

// wasHeldReadOnly reports whether the like of a formatter has failed only since the run may change nothing.
func (e *Executor) wasHeldReadOnly(hook config.Hook, j *job) bool {
	triedToWrite := len(j.output.Barred) > 0 || strings.Contains(strings.ToLower(j.output.Text), "read-only file system")
	return hook.Event == config.AfterCall && e.isReadOnly() && triedToWrite
}

// showHookWarnings leaves those of a helper's calls for when the run has its result.
func (e *Executor) showHookWarnings() error {
	if e.hooks.owner != e || len(e.hooks.unshown) == 0 {
		return nil
	}
	warnings := e.hooks.unshown
	e.hooks.unshown = nil
	return e.Session.Append(warnings...)
}

// HookWarning says in a sentence how a hook has failed.
func HookWarning(hook config.Hook, failure, detail string, redact func(string) string) string {
	detail = text.Brief(text.Ends(strings.ToValidUTF8(redact(detail), "?"), 400, "…"), 500)
	sentence := fmt.Sprintf("The %s hook `%s` %s", hook.Event, text.Brief(redact(hook.Command), 80), text.Join(": ", failure, detail))
	return strings.TrimSuffix(sentence, ".") + "."
}

// reasonOf returns why a hook has objected, as the model gets it.
func (e *Executor) reasonOf(j *job) string {
	const most = 8 << 10
	reason := cmp.Or(j.output.Hook.Reason, "It gave no reason.")
	if unseen := e.Env.OwnEdits(j.output.OnlyDisk); unseen != "" {
		reason += "\n[It saw the disk, and not your unsaved edits to " + unseen + "]"
	}
	return text.Ends(strings.ToValidUTF8(e.Session.Redact(reason), "?"), most, "[The middle of this is cut]")
}
