package tool

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentd/internal/fault"
	"agentd/internal/text"
)

var askUser = Spec{
	Name:        "ask_user",
	Description: "Ask the user one question, and wait for the answer. They can also answer in words of their own.",
	Verb:        "Ask",
	Kind:        Thinks,
	Subject:     "question",
	ReadOnly:    true,
	Offered:     func(kit Kit) bool { return kit.Asks },
	New:         func(Kit) Action { return &Inquiry{} },
}

// An Inquiry is a call of ask_user. The executor asks it in place of running it, since only the run's own goroutine may ask.
type Inquiry struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitzero" doc:"short answers to pick from, the one that you recommend first"`
}

// Validate implements [Action].
func (a *Inquiry) Validate(Env) (string, error) {
	const (
		mostChoices = 8
		longest     = 200
	)
	var choices []string
	for _, choice := range a.Choices {
		choice = strings.Join(strings.Fields(choice), " ")
		if len(choice) > longest {
			return "", fault.New(fault.TooLarge, "the choice %q has over %d bytes. Put the details in the question", text.Brief(choice, 40), longest)
		}
		if choice != "" && !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	if len(choices) > mostChoices {
		return "", fault.New(fault.TooLarge, "there are %d choices, and %d is the most. Offer the likeliest", len(choices), mostChoices)
	}
	a.Choices = choices
	return a.Question, checkText("question", &a.Question, maxPlanText)
}

func (*Inquiry) describe(c *Call, _ Env) { c.Alone = true }

// Run implements [Action].
func (*Inquiry) Run(context.Context, Env) (Result, error) {
	return Result{}, errors.New("the question was not put to the user")
}
