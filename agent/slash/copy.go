package slash

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// This file has the commands for runs in a copy of the workspace.

func (in *invocation) isolate() error {
	if in.arguments != "" {
		in.beginAnew(in.arguments)
		return nil
	}
	in.State.Isolated = !in.State.Isolated
	in.Text = "New conversations work in your own files."
	if in.State.Isolated {
		in.Text = "New conversations work in a copy of the workspace, which /apply merges."
	}
	return nil
}

// beginAnew asks for an isolated run in a new conversation, and leaves any run of this one going.
func (in *invocation) beginAnew(task string) {
	in.State.Session = ""
	in.Request = new(in.State.Request(task))
	in.Request.Isolated = true
}

func (in *invocation) attempts() error {
	wish, task, err := readAttempts(in.arguments)
	if err != nil {
		return fmt.Errorf("%w. Write /attempts N [--models a,b] [--in-turn] TASK", err)
	}
	if in.State.Kind == Plan {
		in.State.Kind = Chat
	}
	in.beginAnew(task)
	in.Request.Auto = true
	in.Request.Attempts = &wish
	return nil
}

func readAttempts(arguments string) (wish agent.Attempts, task string, err error) {
	task = arguments
	if word, rest := nextWord(task); !strings.HasPrefix(word, "--") {
		if wish.Count, err = strconv.Atoi(word); err != nil || wish.Count < 1 {
			return wish, "", errors.New("the number of attempts is missing")
		}
		task = rest
	}
	for strings.HasPrefix(task, "--") {
		var flag, models string
		flag, task = nextWord(task)
		switch flag {
		case "--in-turn":
			wish.InTurn = true
		case "--models":
			models, task = nextWord(task)
			wish.Models = strings.FieldsFunc(models, func(r rune) bool { return r == ',' })
		default:
			return wish, "", fmt.Errorf("/attempts has no flag %s", text.Brief(flag, 40))
		}
	}
	if task == "" {
		return wish, "", errors.New("the task is missing")
	}
	return wish, task, nil
}

// nextWord parts the first word of a text from the rest, whose lines stay as they are.
func nextWord(words string) (word, rest string) {
	fields := strings.Fields(words)
	if len(fields) == 0 {
		return "", ""
	}
	_, rest, _ = strings.Cut(words, fields[0])
	return fields[0], strings.TrimSpace(rest)
}

// copyOfSession returns the copy of the conversation's session, which must have no run.
func (in *invocation) copyOfSession() (*present.Copy, error) {
	errNoCopy := errors.New("this conversation has no copy of the workspace. /runs lists those that have one")
	if in.State.Session == "" {
		return nil, errNoCopy
	}
	view, err := in.State.View(in.agent)
	if err != nil {
		return nil, err
	}
	status := view.Status()
	if status.Copy == nil || status.Copy.State == event.CopyDiscarded {
		return nil, errNoCopy
	}
	return status.Copy, in.needIdle()
}

func (in *invocation) apply() error {
	var how agent.Applying
	switch words := strings.Fields(in.arguments); {
	case len(words) == 1 && words[0] == "--markers":
		how.Markers = true
	case len(words) == 2 && words[0] == "--branch":
		how.Branch = words[1]
	case len(words) > 0:
		return errors.New("/apply takes either --branch NAME or --markers")
	}
	if _, err := in.copyOfSession(); err != nil {
		return err
	}
	applied, err := in.agent.Apply(in.ctx, in.State.Session, how)
	if errors.Is(err, agent.ErrNothingToApply) {
		in.Text = text.Capitalize(err.Error()) + "."
		return nil
	}
	if applied.IsRefused() {
		in.Pick = &Pick{Title: "Settle the conflict", Items: []Item{
			{Label: "Resolve with agent", Detail: "in the copy; apply again afterwards", Line: "/resolve"},
			{Label: "Apply with conflict markers", Detail: "to settle by hand", Line: "/apply --markers"},
		}}
	}
	in.Reload = true
	return err
}

func (in *invocation) resolve() error {
	if _, err := in.copyOfSession(); err != nil {
		return err
	}
	in.State.Kind = Chat
	in.Request = new(in.State.Request(""))
	in.Request.Resolve = true
	return nil
}

func (in *invocation) discard() error {
	const confirmed = "yes"
	copied, err := in.copyOfSession()
	switch {
	case err != nil:
		return err
	case in.arguments != confirmed && event.HoldsWork(copied.State):
		in.Pick = &Pick{Title: "The copy has not been applied, and a discard cannot be undone", Items: []Item{
			{Label: "Show the diff", Line: "/diff"},
			{Label: "Discard it", Line: "/discard " + confirmed},
		}}
		return nil
	}
	_, err = in.agent.Discard(in.State.Session)
	in.Reload = true
	return err
}

func (in *invocation) runs() error {
	runs, err := in.agent.Runs()
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		in.Text = "Nothing is running, and no copy waits to be applied."
		return nil
	}
	in.Pick = &Pick{Title: "Runs"}
	for _, run := range runs {
		in.Pick.Items = append(in.Pick.Items, Item{Label: text.Brief(run.Title, 70), Detail: run.Text, Line: "/resume " + run.Session})
	}
	return nil
}
