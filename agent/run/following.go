package run

import (
	_ "embed"

	"agentd/agent/event"
	"agentd/agent/plan"
	"agentd/agent/session"
	"agentd/agent/tool"
)

//go:embed prompts/follow.txt
var followPrompt string

// following is the mode of a plain run in a session whose user has been proposed a plan. The model
// keeps the checklist up to date, but the user is there, so its answer ends the run whatever is left.
type following struct{ chat }

func (*following) equip(setup *Setup) {
	setup.Kit.Plan = true
	setup.Env.Checks = &tool.Checks{Work: &setup.Session.Work}
}

func (*following) open(r *Run, _ *event.Start, _ bool) ([]session.Record, error) {
	if last := r.session.Run; last.Kind == "" && last.Auto == nil {
		return nil, nil // it has been told
	}
	return []session.Record{session.Note{Text: followPrompt}}, nil
}

func (*following) briefing(r *Run, most int) string {
	return "\n" + followPrompt + planBriefing(r, most)
}

func (*following) close(r *Run, result *event.Result) []event.Event {
	result.Tasks = countTasks(r)
	return nil
}

// planBriefing returns the plan as a summary has it.
func planBriefing(r *Run, most int) string {
	if len(r.session.Plan.Tasks) == 0 {
		return ""
	}
	return "\nThe plan:\n" + r.session.Plan.Listing(most)
}

func countTasks(r *Run) event.TaskCounts {
	tasks := &r.session.Plan
	return event.TaskCounts{Total: len(tasks.Tasks), Done: tasks.Count(plan.Done), Skipped: tasks.Count(plan.Skipped)}
}
