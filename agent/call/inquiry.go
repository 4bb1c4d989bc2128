package call

import (
	"context"
	"slices"

	"agentd/agent/event"
	"agentd/agent/tool"
)

// inquire settles a call of ask_user with the user's answer.
func (e *Executor) inquire(ctx context.Context, j *job) error {
	inquiry, isOne := j.call.Action.(*tool.Inquiry)
	if !isOne {
		return nil
	}
	var choices []string
	for _, choice := range inquiry.Choices {
		choices = append(choices, e.Session.Redact(choice))
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == event.ChoiceYouDecide || choice == event.ChoiceGuide })
	reply, err := e.Asker.Ask(ctx, event.Question{Kind: event.Inquiry, Text: inquiry.Question, Choices: append(choices, event.ChoiceYouDecide)})
	if err != nil {
		return err
	}
	j.settled = true
	switch {
	case reply.Guided:
		j.output.Text = "The user has sent the message that follows. If that is no answer, they had not seen your question yet: ask again."
	case slices.Contains(choices, reply.Choice):
		j.output.Text = "The user chose: " + reply.Choice
	default:
		j.output.Text = "The user leaves it to you. Decide, and say what you chose."
	}
	return nil
}
