package call

import (
	"cmp"
	"slices"
	"strings"

	"agentd/agent/guard"
	"agentd/agent/guard/classify"
	"agentd/agent/tool"
	"agentd/internal/text"
	"agentd/workspace/changes"
)

func (j *job) arguments() string { return cmp.Or(j.call.Canonical, j.raw.Arguments) }

// intentOf returns what the guard can know of a call before it runs.
func (e *Executor) intentOf(j *job) guard.Observation {
	return j.call.Intent(e.Session.Steps(), text.Brief(j.raw.Name, 80), j.arguments())
}

// observationOf returns a finished call in the guard's terms.
func (e *Executor) observationOf(j *job, deltas []changes.Delta) guard.Observation {
	o := e.intentOf(j)
	o.Blocked = j.blocked.Level > guard.Fine
	hidesStatus := o.Class == guard.Validation && !j.call.Verifies
	o.Failed = j.failed() || hidesStatus && classify.ShowsFailure(j.output.Text)
	o.Effect = j.call.Effect && !o.Failed
	e.addChange(&o, j, deltas)
	if j.call.Sleeps && j.err == nil {
		o.Waited = classify.Wait(j.took)
	}
	e.addResult(&o, j)
	e.addStanding(&o, j)
	o.Class = classify.Outcome(o.Class, o.Change != 0, j.ran())
	return o
}

// addChange says what a call has changed, less its by-products.
func (e *Executor) addChange(o *guard.Observation, j *job, deltas []changes.Delta) {
	isCheck := o.Class == guard.Validation
	if !isCheck && !o.Failed {
		o.Change = guard.Digest(j.output.Unrecorded)
	}
	isPlainCheck := isCheck && !strings.Contains(j.call.Script, "<<")
	for _, d := range deltas {
		path, _, _ := d.Versions()
		switch {
		case d.Git != nil || d.InGit != "":
		case d.Ignored && (isCheck || o.Failed):
			// A test writes its coverage anew each time.
		case isPlainCheck && (slices.Contains(j.call.Outputs, e.Env.Files.Abs(path)) || !o.Edit && classify.IsByProduct(path)):
			// A check that writes its own log or report has changed nothing.
		case d.Covered():
			o.Change ^= guard.ChangeDigest(d.Versions())
			o.Files += guard.DigestOf(path)
		case j.call.Script == "":
			o.Change ^= o.Call
		}
	}
}

// addResult says what a call has told the model.
func (e *Executor) addResult(o *guard.Observation, j *job) {
	// The name of a saved output changes with any noise in it.
	raw := strings.Replace(j.result.Text, j.saved, "", 1)
	raw = cmp.Or(j.hooked.refusedBy, raw) // in whatever words it says no
	said := guard.WithoutNoise(raw, j.arguments())
	o.Result = guard.DigestOf(said)
	if o.Failed && o.Command != 0 {
		o.Result, o.Shape = guard.FailureDigests(raw, j.arguments())
	}
	if j.call.Source != "" {
		said = raw // the lines of a log may differ in nothing but their times
	}
	for _, image := range j.output.Images { // two screenshots of one size have the same text
		o.Result = o.Result.With(guard.DigestOf(image.Digest))
		said += "\n|" + image.Digest
	}
	o.Text = e.watchdog.read(j, *o, said)
	if o.Text == guard.SeenText && j.call.Source != "" {
		o.Target = guard.DigestOf(e.Env.Files.NameOf(j.call.Source)) // whichever part of it
	}

	saidWhy := o.Failed && o.Class != guard.Exploration && j.output.Printed >= classify.LeastError
	switch unusable := cmp.Or(j.paused, j.output.Missing, missingModule(j)); {
	case unusable != "": // however it is called
		o.Error = true
		o.Result = guard.DigestOf("unusable", unusable)
	case !j.broke() && (j.err != nil || saidWhy):
		o.Error = true
		o.Gist = j.call.Gist(j.arguments())
	}
}

var noModule = text.Pattern(`(?m)^\S+: No module named ([\w.]+)$`)

// missingModule returns the one that `python -m` has not found, or "".
func missingModule(j *job) string {
	if !j.output.ExitedBadly() || !strings.Contains(j.call.Script, " -m ") {
		return ""
	}
	return noModule().FindString(j.output.Text)
}

// read notes the lines of a result as seen, and says whether they were.
func (w *watchdog) read(j *job, o guard.Observation, said string) guard.Text {
	source := cmp.Or(o.Command, o.Call)
	switch {
	case j.call.Source != "":
		source = guard.DigestOf(j.call.Source)
	case o.Class == guard.Validation:
		source = 0 // that the tests pass is no news for being asked in another way
	}
	isCommand := j.output.ExitCode != nil
	firstLine, _, _ := strings.Cut(j.output.Text, "\n")
	switch {
	case isCommand && j.output.Printed == 0:
		return guard.NoText
	case isCommand && o.Class == guard.Other && !j.call.Effect && j.output.Printed <= len(firstLine)+1 && strings.Contains(j.call.Script, firstLine):
		return guard.SeenText // it only echoes the model's own words
	case !isCommand && j.call.Source != "" && j.err == nil:
		numbered, bare := tool.LinesRead(said)
		w.seen.Add(source, bare) // for a command that shows them again
		return w.seen.Add(source, numbered)
	case isCommand && !o.Failed:
		said = strings.TrimSuffix(said, "exit status 0")
	}
	return w.seen.Add(source, said)
}

// addStanding says what the call has cost, and whether the work is supposed to be over.
func (e *Executor) addStanding(o *guard.Observation, j *job) {
	state := e.Session.State
	spent := state.Spending().Charged()
	o.Cost = spent - e.watchdog.spent
	e.watchdog.spent = spent

	o.Budget = e.Settings.Limits.Cost
	if auto := state.Run.Auto; auto != nil {
		o.Budget = auto.Cost
		o.Finished = j.raw.Name == "bash" && len(state.Plan.Tasks) > 0 && state.Plan.Current() == nil && state.Run.FailedChecks == 0
	}
}
