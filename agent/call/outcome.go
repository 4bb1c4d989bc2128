package call

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/session"
	"agentd/internal/fault"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// finish shows a call's outcome to its breaker and to the guard, and records it.
func (e *Executor) finish(ctx context.Context, j *job) error {
	if ctx.Err() != nil && j.ran() && (j.unanswered || fault.KindOf(j.err) == fault.Failed) {
		j.err = fault.New(fault.Interrupted, "the run was stopped during this call. It may have run in part: check before you repeat it")
	}
	if j.unanswered {
		j.output.Text = "" // it says that it was refused, and it was not
	}
	deltas := e.Env.Changes.Deltas()
	e.learnSecrets(j, deltas)
	e.refusals.addBarred(j)
	e.visit(j, deltas)
	j.result = e.resultOf(j)
	j.result.Text, j.saved = e.cut(j.result.Text)
	slog.Info("tool", "session", e.Session.ID, "tool", text.Brief(j.raw.Name, 80), "error", j.result.Error, "took", j.took, "bytes", len(j.result.Text))
	if err := e.recordChange(deltas); err != nil {
		return err
	}
	opened := e.circuits.count(j, e.Session.Redact)
	planChanges := e.noteForChecks(j, deltas)
	if j.isCheck {
		return e.Session.Append(session.Check{ToolResult: j.result, Checked: e.checkedBy(j)})
	}

	hooking := e.followWithHooks(ctx, j, deltas)
	outcome := session.Outcome{ToolResult: j.result, Images: e.imagesOf(j), Seen: e.Env.Files.Seen(), Opened: opened, Plan: j.output.Plan, Started: j.output.Started}
	outcome.Text = j.textWithHooks()
	if len(work(j.hooked.deltas)) == 0 { // else it has checked files that are no longer so
		outcome.Checked = e.checkedBy(j)
	}
	verdict, ending := e.observe(ctx, j, &outcome, j.asHooksLeftThem(deltas))
	records := append([]session.Record{outcome}, planChanges...)
	if verdict.New {
		records = append(records, warningOf(verdict, j))
	}
	if err := e.Session.Append(records...); err != nil {
		return err
	}
	return cmp.Or(hooking, ending)
}

func (e *Executor) recordChange(deltas []changes.Delta) error {
	if len(deltas) == 0 {
		return nil
	}
	return e.Session.Append(session.Change{Turn: e.Session.Turns, Step: e.Session.Steps(), Deltas: deltas})
}

func (e *Executor) resultOf(j *job) event.ToolResult {
	result := event.ToolResult{
		ID: j.raw.ID, Tool: j.raw.Name, Subject: j.call.Subject, Seconds: j.took.Seconds(),
		Error: string(fault.KindOf(j.err)), ExitCode: j.output.ExitCode, Skipped: j.skipped, Steered: j.steered,
		Text: j.output.Text, Unsaved: j.output.Unsaved, PipedExitCode: j.output.PipedExitCode,
	}
	result.Diff = strings.ToValidUTF8(e.Session.Redact(j.output.Diff), "\uFFFD") // as it will come back from the log
	for _, sentence := range j.output.Invalid {
		result.Invalid = append(result.Invalid, strings.ToValidUTF8(e.Session.Redact(sentence), "?"))
	}
	if j.err != nil {
		result.Text = strings.TrimSuffix(fault.Result(j.err)+"\n"+result.Text, "\n")
	} else if result.Diff != "" {
		result.Edit = e.editOf(j)
	}
	result.Text = strings.ToValidUTF8(e.Session.Redact(result.Text), "?")
	return result
}

// imagesOf returns the images of a call's result, without secrets in their names.
func (e *Executor) imagesOf(j *job) []message.Image {
	images := slices.Clone(j.output.Images)
	for i := range images {
		images[i].Name = e.Session.Redact(images[i].Name)
	}
	return images
}

// editOf returns what a call's preview or its run has made of a file, or nil.
func (e *Executor) editOf(j *job) *event.Edit {
	change := j.call.Change()
	if change == nil {
		return nil
	}
	return &event.Edit{Before: e.Session.Redact(change.Before), After: e.Session.Redact(change.After), Created: change.Created}
}

// learnSecrets looks for new ones in what a call has read or changed, before its result is used.
func (e *Executor) learnSecrets(j *job, deltas []changes.Delta) {
	paths := j.decision.Opens
	for _, d := range deltas {
		path, _, _ := d.Versions()
		paths = append(paths, e.Env.Files.Abs(path))
	}
	e.Finder.Refresh(paths...)
	e.Env.Secrets.Add(files.SecretsInOutput(j.output.Text + "\n" + j.output.Diff)...)
	if j.decision.PrintsSecrets {
		e.Env.Secrets.Add(secret.InSecretFile("token", j.output.Text)...)
	}
}

func (e *Executor) visit(j *job, deltas []changes.Delta) {
	if j.call.Path != "" && j.err == nil {
		e.Visit(e.Env.Files.Path(j.call.Path))
	}
	for _, d := range deltas {
		if d.IsFile() && !d.Ignored {
			path, _, _ := d.Versions()
			e.Visit(filepath.Dir(e.Env.Files.Abs(path)))
		}
	}
}
