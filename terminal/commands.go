package terminal

import (
	"context"
	"fmt"
	"os"
	"strings"

	"agentd/agent"
	"agentd/agent/slash"
	"agentd/internal/text"
)

// commands are the slash commands of a conversation in plain lines.
type commands struct {
	ctx   context.Context
	agent *agent.Agent
	state slash.State
	exit  bool
}

// take carries out a command, or returns the run that something typed asks for.
func (c *commands) take(typed string) *agent.Request {
	if typed == "" {
		return nil
	}
	if !strings.HasPrefix(typed, "/") {
		return new(c.state.Request(typed))
	}
	outcome, err := slash.Interpret(c.ctx, c.agent, c.state, typed)
	if err != nil {
		Complain(err.Error())
		return nil
	}
	c.state = outcome.State
	c.exit = outcome.Exit
	parts := []string{outcome.Text, outcome.Diff}
	if outcome.Reload {
		parts = append(parts, c.news())
	}
	if outcome.Input != "" {
		parts = append(parts, "Your message was:\n"+indented(outcome.Input))
	}
	if outcome.Pick != nil {
		parts = append(parts, outcome.Pick.Title)
		for _, item := range outcome.Pick.Items {
			parts = append(parts, "  "+text.Join("  ", item.Line, item.Label, item.Detail))
		}
	}
	if said := text.Join("\n", parts...); said != "" {
		fmt.Fprintln(os.Stderr, text.Visible(strings.TrimRight(said, "\n")))
	}
	return outcome.Request
}

// news says what a command has done to the session, since plain lines cannot show that anew.
func (c *commands) news() string {
	if c.state.Session == "" {
		return "This is a new conversation."
	}
	view, err := c.state.View(c.agent)
	if err != nil {
		return err.Error()
	}
	if row, found := view.WentBack(); found {
		return row.String()
	}
	return "This is now session " + c.state.Session + "."
}

// takeInMidRun carries out a command, and returns anything else, to steer the run with. Outside a
// conversation, c is nil and takes nothing.
func (c *commands) takeInMidRun(typed string) (message string) {
	if c != nil && c.take(typed) == nil {
		return ""
	}
	return typed
}
