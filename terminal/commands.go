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
	before := c.state.Session
	c.state = outcome.State
	c.exit = outcome.Exit
	parts := []string{outcome.Text, outcome.Diff}
	if outcome.Reload {
		parts = append(parts, c.news(before))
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
func (c *commands) news(sessionBefore string) string {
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
	if rows := view.Rows(); c.state.Session == sessionBefore && len(rows) > 0 && rows[len(rows)-1].Ending == nil {
		return rows[len(rows)-1].String() // such as that of an apply
	}
	return "This is now session " + c.state.Session + "."
}

// sayHowTheCopyStands says what to type next, if the session is isolated.
func (c *commands) sayHowTheCopyStands() {
	if info, err := c.agent.Session(c.state.Session); c.state.Session == "" || err != nil || info.Copy == "" {
		return
	}
	if view, err := c.state.View(c.agent); err == nil && view.Status().Copy != nil {
		copied := view.Status().Copy
		fmt.Fprintln(os.Stderr, text.Join(". Next: ", copied.Text, CommandsFor(copied)))
	}
}

// takeInMidRun carries out a command, and returns anything else, to steer the run with. Outside a
// conversation, c is nil and takes nothing.
func (c *commands) takeInMidRun(typed string) (message string) {
	if c == nil {
		return typed
	}
	before := c.state
	switch req := c.take(typed); {
	case req == nil:
		return ""
	case req.Session == "" && slash.IsBuiltIn(strings.ToLower(typed)):
		c.state = before
		Complain("plain lines show one run at a time, so that was not started. Let this run end, or use another terminal")
		return ""
	}
	return typed
}
