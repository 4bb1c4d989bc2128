package slash

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"agentd/agent/config"
	"agentd/internal/text"
)

// This file has the commands that choose how the next run works.

func (in *invocation) model() error {
	if strings.ContainsFunc(in.arguments, unicode.IsSpace) {
		return fmt.Errorf("/model takes one name, not %q. Send your message by itself", text.Brief(in.arguments, 60))
	}
	in.State.Model = cmp.Or(in.arguments, in.State.Model)
	setup, err := in.tellModel()
	if err != nil || in.arguments != "" {
		return err
	}
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(in.ctx, patience)
	defer cancel()
	models, _ := in.agent.Models(ctx) // a server need not list them, and a name can always be typed
	if len(models) == 0 {
		in.Text += " The server lists no models, so type /model NAME to switch."
		return nil
	}
	in.Pick = &Pick{Title: "Model"}
	for _, m := range models {
		in.offer(m.Name, m.Caption, setup.Model)
	}
	return nil
}

func (in *invocation) effort() error {
	levels := append([]string{OwnEffort}, config.Efforts()...)
	chosen := strings.ToLower(in.arguments)
	if chosen != "" && !slices.Contains(levels, chosen) {
		return fmt.Errorf("%q is not one of the efforts: %s", text.Brief(in.arguments, 60), strings.Join(levels, ", "))
	}
	in.State.Effort = cmp.Or(chosen, in.State.Effort)
	setup, err := in.tellModel()
	if err != nil || chosen != "" {
		return err
	}
	in.Pick = &Pick{Title: "Effort"}
	for _, level := range levels {
		in.offer(level, "", cmp.Or(setup.Effort, OwnEffort))
	}
	return nil
}

func (in *invocation) tellModel() (Setup, error) {
	setup, err := Describe(in.agent, in.State)
	in.Text = fmt.Sprintf("Your next task goes to %s, with effort %s.", cmp.Or(setup.Model, "no model"), cmp.Or(setup.Effort, OwnEffort))
	return setup, err
}

// offer adds a value of the command's argument to its pick.
func (in *invocation) offer(value, detail, present string) {
	if value == present {
		detail = text.Join(" · ", "in use", detail)
	}
	in.Pick.Items = append(in.Pick.Items, Item{Label: value, Detail: detail, Line: "/" + in.name + " " + value})
}

// DescribeMode says in a few words what an approval mode does.
func DescribeMode(mode config.Approval) string {
	return map[config.Approval]string{
		config.ReadOnly:  "Reads and answers, and changes nothing",
		config.Ask:       "Asks before each edit and command",
		config.Edits:     "Edits at once, and asks before commands",
		config.Contained: "Edits and runs commands in the sandbox, and asks only to go beyond it",
		config.Auto:      "Asks nothing, and runs commands in the sandbox",
	}[mode]
}

func (in *invocation) mode() error {
	chosen := strings.ToLower(in.arguments)
	if chosen != "" && !slices.Contains(config.Approvals(), chosen) {
		return fmt.Errorf("%q is not one of the approval modes: %s", text.Brief(in.arguments, 60), strings.Join(config.Approvals(), ", "))
	}
	in.State.Approval = cmp.Or(chosen, in.State.Approval)
	working := in.State
	if working.Kind == Plan {
		working.Kind = Chat
	}
	setup, err := Describe(in.agent, working)
	if err != nil {
		return err
	}
	in.Text = fmt.Sprintf("The mode is %s. %s.", setup.Approval, DescribeMode(config.Approval(setup.Approval)))
	if chosen != "" {
		return in.tighten(config.Approval(chosen))
	}
	in.Pick = &Pick{Title: "Approval mode"}
	for _, mode := range config.Approvals() {
		in.offer(mode, DescribeMode(config.Approval(mode)), setup.Approval)
	}
	return nil
}

// tighten holds the conversation's run, if it has one here, to a stricter mode at once.
func (in *invocation) tighten(mode config.Approval) error {
	for _, run := range in.agent.Running() {
		if run.Session() != in.State.Session {
			continue
		}
		holds, err := run.Tighten(mode)
		if !holds {
			in.Text += " That holds from your next message on."
		}
		return err
	}
	return nil
}
