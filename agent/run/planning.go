package run

import (
	"context"
	_ "embed"

	"agentd/agent/event"
	"agentd/agent/session"
)

//go:embed prompts/plan.txt
var planPrompt string

// planning is the mode of a run that only reads, and ends with a plan for the user to judge.
type planning struct {
	chat
	reminded bool // that there is no plan
}

func (*planning) equip(setup *Setup) {
	setup.Kit.Plan = true
	setup.Kit.Asks = setup.Asker.Attended()
}

func (p *planning) open(r *Run, start *event.Start, prompted bool) ([]session.Record, error) {
	start.Kind = event.Planning
	switch {
	case r.session.Run.Kind != event.Planning:
		return []session.Record{p.briefingNote(r)}, nil
	case prompted:
		return []session.Record{note("You are still planning, and can only read. If the user wants the plan changed, call create_plan again with all of it.")}, nil
	}
	return nil, nil
}

func (*planning) briefingNote(r *Run) session.Note {
	if r.calls.Asker.Attended() {
		return session.Note{Text: planPrompt + "- Where the user's choice would change the plan, and the code does not tell, call ask_user first.\n"}
	}
	return session.Note{Text: planPrompt + "- Nobody can answer a question. Say in your answer what you have assumed.\n"}
}

func (p *planning) endTurn(ctx context.Context, r *Run, ended error) (sequel, error) {
	switch {
	case ended != nil || r.session.Planned && r.session.Plan.Current() != nil:
		return p.chat.endTurn(ctx, r, ended)
	case p.reminded:
		return end, &event.Ending{Stop: event.NoPlan, Detail: "the model proposed no plan, even when it was reminded to"}
	}
	p.reminded = true
	return goOn, r.session.Append(note("The user can start only a plan that you have made with create_plan. Call it now, even if the job is one small task."))
}

func (p *planning) briefing(r *Run, most int) string {
	return "\n" + p.briefingNote(r).Text + planBriefing(r, most)
}

func (*planning) close(r *Run, result *event.Result) []event.Event {
	result.Tasks = countTasks(r)
	return nil
}
