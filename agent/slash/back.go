package slash

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/internal/text"
)

// This file has the commands that go back. Each leaves a row in the session, which says what it did.

func (in *invocation) undo() error {
	err := agent.ErrNothingToUndo
	if in.State.Session != "" {
		_, err = in.agent.Undo(in.ctx, in.State.Session)
	}
	return in.wentBack(err, agent.ErrNothingToUndo)
}

func (in *invocation) redo() error {
	err := agent.ErrNothingToRedo
	var redone event.Redo
	if in.State.Session != "" {
		redone, err = in.agent.Redo(in.ctx, in.State.Session)
	}
	if err == nil && redone.Conversation && in.State.Kind == Plan {
		in.State.Kind = Chat // the rewind may have turned it on
		err = in.followPlanning()
	}
	return in.wentBack(err, agent.ErrNothingToRedo)
}

func (in *invocation) wentBack(err, nothing error) error {
	if errors.Is(err, nothing) {
		in.Text = text.Capitalize(nothing.Error()) + " in this conversation."
		return nil
	}
	in.Reload = true
	return err
}

// both is the word for a rewind of the files and the conversation. It is what a number alone means.
const both = "both"

func (in *invocation) rewind() error {
	if err := in.needIdle(); err != nil {
		return err
	}
	words := strings.Fields(strings.ToLower(in.arguments))
	words = slices.DeleteFunc(words, func(word string) bool { return word == "--only" })
	if len(words) == 0 {
		return in.pickMessage("Go back to just before", "/rewind %d ?")
	}
	number, err := in.messageNumber(words[0])
	if err != nil {
		return err
	}
	only := strings.Join(words[1:], " ")
	switch only {
	case "?":
		in.pickPart(number)
		return nil
	case both:
		only = ""
	}
	rewound, err := in.agent.Rewind(in.ctx, in.State.Session, number, only)
	if err != nil {
		return err
	}
	in.Input = rewound.Input
	in.Reload = true
	return in.followPlanning()
}

func (in *invocation) pickPart(number int) {
	line := func(part string) string { return fmt.Sprintf("/rewind %d %s", number, part) }
	in.Pick = &Pick{Title: "What goes back?", Items: []Item{
		{Label: "Files and conversation", Detail: "your own changes stay", Line: line(both)},
		{Label: "Only the conversation", Detail: "the files stay as they are", Line: line(event.OnlyConversation)},
		{Label: "Only the files", Detail: "the model remembers what it tried", Line: line(event.OnlyFiles)},
		{Label: "Fork from here", Detail: "a new session; this one and the files stay", Line: fmt.Sprint("/fork ", number)},
	}}
}

func (in *invocation) fork() (err error) {
	if in.State.Session == "" {
		return errNoMessage
	}
	number := 0
	if in.arguments != "" {
		if number, err = in.messageNumber(in.arguments); err != nil {
			return err
		}
	}
	forked, err := in.agent.Fork(in.State.Session, number)
	if err != nil {
		return err
	}
	in.Input = forked.Input
	in.turnTo(forked.Session)
	return in.followPlanning()
}

func (in *invocation) messageNumber(word string) (int, error) {
	if in.State.Session == "" {
		return 0, errNoMessage
	}
	number, err := strconv.Atoi(word)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not the number of a message. /rewind alone lists them", text.Brief(word, 40))
	}
	return number, nil
}

// pickMessage offers the user's messages, the newest first.
func (in *invocation) pickMessage(title, line string) error {
	view, err := in.State.View(in.agent)
	if err != nil {
		return err
	}
	messages := view.Messages()
	if len(messages) == 0 {
		return errNoMessage
	}
	in.Pick = &Pick{Title: title}
	for _, row := range slices.Backward(messages) {
		in.Pick.Items = append(in.Pick.Items, Item{Label: row.Caption(), Line: fmt.Sprintf(line, row.Message)})
	}
	return nil
}
