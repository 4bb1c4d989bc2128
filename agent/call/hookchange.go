package call

import (
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// hookChanges are what the hooks of one event have done to the files.
type hookChanges struct {
	deltas []changes.Delta
	notes  []string // such as that a change is only in the editor
	known  []string // the files that the model cares about, beside those that it has seen
}

func (c *hookChanges) add(hook *job, deltas []changes.Delta) {
	if len(work(deltas)) > 0 {
		c.notes = append(c.notes, hook.output.Hook.Notes...)
	}
	c.deltas = append(c.deltas, deltas...)
}

// work returns the differences that some deltas make, less those to a cache or a build's output.
func work(deltas []changes.Delta) []changes.Difference {
	return slices.DeleteFunc(changes.Net(deltas), func(d changes.Difference) bool { return d.Ignored })
}

// describeHookChanges brings the model's picture of its files up to date, so that its next edit
// matches. The journal has counted the changes as its own already, so they are no news later.
func (e *Executor) describeHookChanges(made hookChanges, when string) string {
	const mostForOne = 3000
	room := 2 * mostForOne
	var paragraphs, unshown []string
	for _, d := range changes.Net(made.deltas) {
		if !slices.Contains(made.known, d.Name) && e.Env.Files.LastSeen(e.Env.Files.Abs(d.Name)) == "" {
			continue
		}
		edit, isText := e.textsOf(d)
		diff := text.Unified(d.Name, edit.Before, edit.After)
		if !isText || len(diff) > min(room, mostForOne) {
			unshown = append(unshown, d.Name)
		} else if diff != "" {
			room -= len(diff)
			paragraphs = append(paragraphs, when+", a hook of the user's changed "+d.Name+":\n"+text.Fence("diff", diff))
		}
	}
	if len(unshown) > 0 {
		names := text.Brief(strings.Join(unshown, ", "), 2000)
		paragraphs = append(paragraphs, when+", a hook of the user's changed these files. Read them again before you edit them: "+names)
	}
	if len(paragraphs) == 0 {
		return ""
	}
	return strings.ToValidUTF8(e.Session.Redact(strings.Join(append(paragraphs, made.notes...), "\n")), "?")
}

// showHookChanges makes the diff that the user is shown of a call lead to the files as its hooks have left them.
func (e *Executor) showHookChanges(j *job, own []changes.Delta) {
	const most = 256 << 10
	if len(changes.Net(j.hooked.deltas)) == 0 {
		return
	}
	shown := work(j.hooked.deltas)
	if j.result.Diff != "" { // a command's own changes are not shown
		shown = work(slices.Concat(own, j.hooked.deltas))
	}
	var whole strings.Builder
	j.result.Edit = nil
	for _, d := range shown {
		edit, isText := e.textsOf(d)
		diff := text.Unified(d.Name, edit.Before, edit.After)
		if !isText || whole.Len()+len(diff) > most {
			diff = diffOfFile(j.result.Diff, d.Name)
		} else if len(shown) == 1 && j.call.Edit && d.Name == e.Env.Files.Name(j.call.Path) {
			j.result.Edit = &edit
		}
		whole.WriteString(diff)
	}
	j.result.Diff = strings.ToValidUTF8(whole.String(), "\uFFFD")
}

// diffOfFile returns the part of a diff that is about one file, or "".
func diffOfFile(joined, name string) string {
	for _, file := range text.FileDiffs(joined) {
		if file.Name == name {
			return "--- " + name + "\n+++ " + name + "\n" + file.Hunks
		}
	}
	return ""
}

// textsOf returns a file as it was and as it is, without secrets, unless it cannot be shown.
func (e *Executor) textsOf(d changes.Difference) (edit event.Edit, ok bool) {
	before, after, areText := e.Env.Changes.Texts(d)
	_, wasSecret := files.SecretsInVersion(e.Env.Files.Abs(d.Name), before) // it may be gone now
	if wasSecret || e.Env.Files.CheckRead(d.Name) != nil {
		return edit, false
	}
	e.Env.Secrets.Add(files.SecretsInOutput(before)...)
	e.Env.Secrets.Add(files.SecretsInOutput(after)...)
	if !areText {
		return edit, false
	}
	return event.Edit{Before: e.Session.Redact(before), After: e.Session.Redact(after), Created: d.Created}, true
}

// asHooksLeftThem returns a call's deltas, each leading to what its hooks have made of the file. So
// for the guard an edit that a formatter takes back changes nothing, and a hook's log is no progress.
func (j *job) asHooksLeftThem(own []changes.Delta) []changes.Delta {
	if len(j.hooked.deltas) == 0 {
		return own
	}
	own = slices.Clone(own)
	for _, later := range j.hooked.deltas {
		for i, d := range slices.Backward(own) {
			if d.Path == later.Path && d.Covered() && later.Covered() && later.IsFile() {
				own[i].After = later.After
				break
			}
		}
	}
	return slices.DeleteFunc(own, func(d changes.Delta) bool {
		_, before, after := d.Versions()
		return d.IsFile() && d.Covered() && before == after
	})
}
