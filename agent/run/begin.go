package run

import (
	_ "embed"

	"agentd/agent/call"
	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/session"
	"agentd/internal/text"
)

// SystemPrompt is what every run starts from.
//
//go:embed prompts/system.txt
var SystemPrompt string

// OpeningBytes returns the size of what an autonomous run begins with, whatever its task.
func OpeningBytes() int { return len(SystemPrompt) + len(autoPrompt) }

// An Opening is what a run begins with.
type Opening struct {
	Prompt   session.Prompt   // without text, the last run is resumed
	Paths    []string         // of the files that it is about
	Notes    []string         // for the model
	Warnings []string         // for the user
	Records  []session.Record // more, which follow the prompt
	Attempt  *event.Attempt   // nil unless the run is one
}

// Begin writes the records that lead up to the first request, all or none.
func (r *Run) Begin(o Opening) error {
	checkout := r.checkout()
	start := event.Start{Session: r.session.ID, Workspace: checkout.Project.Path, Model: r.settings.Model.Name, Effort: string(r.settings.Model.Effort), Approval: string(r.settings.Approval)}
	start.Attempt = o.Attempt
	if checkout.Copy != nil {
		start.Copy = checkout.Root
	}
	if r.model.IgnoresEffort() {
		if r.session.Run.Model != start.Model { // once is enough
			o.Warnings = append(o.Warnings, start.Model+" does not think, so the effort "+start.Effort+" has no effect.")
		}
		start.Effort = ""
	}
	prompted := o.Prompt.Text != ""
	briefing, err := r.mode.open(r, &start, prompted)
	if err != nil {
		return err
	}
	for _, path := range o.Paths {
		r.instructions.enter(checkout.Files.Path(path))
	}

	// Mail that an earlier run left unread is older than the prompt, so it goes between these two.
	before := append(call.AfterCrash(r.session.State, checkout.Changes), start)
	var after []session.Record
	unsent := len(o.Prompt.Text) + len(message.Message{Parts: o.Prompt.Attached}.Text())

	if len(r.session.History.Messages()) == 0 {
		standing := r.survey()
		if err := r.session.Create(checkout.Project.Path, text.Brief(o.Prompt.Text, 100)); err != nil {
			return err
		}
		system, warnings := r.instructions.system(SystemPrompt)
		system += standing()
		before = append(before, session.System{Text: r.session.Redact(system)})
		o.Warnings = append(o.Warnings, warnings...)
		unsent += len(system)
	}
	if start.Auto != nil {
		if steps, limited := r.model.Steps(&r.session.History, unsent+len(autoPrompt)); limited {
			start.Auto.Steps = &steps
		}
	}
	for _, words := range o.Notes {
		before = append(before, note("%s", words))
	}
	if prompted {
		after = append(after, o.Prompt)
	} else if r.session.Answered && start.Kind != event.Compacting {
		after = append(after, note("The user resumed the session. Go on with whatever is left of the task."))
	}
	after = append(after, o.Records...)
	after = append(after, briefing...)
	for _, warning := range o.Warnings {
		after = append(after, event.Warning{Text: warning})
	}
	return r.session.Open(before, after)
}
