package slash

import (
	"errors"
	"fmt"
	"strings"

	"agentd/agent"
	"agentd/internal/text"
)

// This file has the commands that choose the kind of run.

func (in *invocation) plan() error {
	if in.arguments != "" {
		in.State.Kind = Plan // it stays, so that the next message revises the plan
		return in.begin(in.State, in.arguments)
	}
	in.toggle(Plan, "Planning is on: the agent only reads, and proposes a plan.", "Planning is off.")
	return nil
}

func (in *invocation) auto() error {
	if in.arguments == "" {
		in.toggle(Auto, "Your next message starts an autonomous run.", "Your next message starts an ordinary run.")
		return nil
	}
	if in.State.Kind == Plan {
		in.State.Kind = Chat
	}
	once := in.State
	once.Kind = Auto
	task, mayChange := strings.CutPrefix(in.arguments, "--check-may-change ")
	if err := in.begin(once, task); err != nil {
		return err
	}
	in.Request.CheckMayChange = mayChange
	return nil
}

func (in *invocation) toggle(kind Kind, on, off string) {
	if in.State.Kind == kind {
		in.State.Kind = Chat
		in.Text = off
		return
	}
	in.State.Kind = kind
	in.Text = on
}

func (in *invocation) start() error {
	isAlone := strings.EqualFold(in.arguments, "alone")
	if in.arguments != "" && !isAlone {
		return fmt.Errorf("/start takes only the word alone, not %q", text.Brief(in.arguments, 60))
	}
	errNoPlan := errors.New("there is no plan to start. /plan TASK makes one")
	if in.State.Session == "" {
		return errNoPlan
	}
	view, err := in.State.View(in.agent)
	if err != nil {
		return err
	}
	if plan := view.Plan(); plan.Closed == len(plan.Tasks) {
		return errNoPlan
	}
	in.State.Kind = Chat
	once := in.State
	if isAlone {
		once.Kind = Auto
	}
	return in.begin(once, agent.StartPlan)
}

// begin asks for a run, which needs the session to have none.
func (in *invocation) begin(state State, prompt string) error {
	in.Request = new(state.Request(prompt))
	return in.needIdle()
}

func (in *invocation) needIdle() error {
	if in.State.Session == "" {
		return nil
	}
	working, err := in.agent.IsWorking(in.State.Session)
	if working {
		return fmt.Errorf("/%s has to wait, since the agent is still at work. Stop it or let it end", in.name)
	}
	return err
}
