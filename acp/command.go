package acp

import (
	"context"
	"errors"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/slash"
)

const resumeHint = "Send /resume to go on."

// offerCommandsAfter tells the client of the commands once a request has been answered,
// which ends its context. Clients drop an update for a session that they do not know yet,
// and Zed goes on dropping this one until it has drawn the session. So it is repeated.
func (s *openSession) offerCommandsAfter(request context.Context) {
	context.AfterFunc(request, func() {
		for _, wait := range []time.Duration{200 * time.Millisecond, 2 * time.Second, 10 * time.Second} {
			time.AfterFunc(wait, func() { s.offerCommands() })
		}
	})
}

// offerCommands sends the commands, and returns what is wrong with any that is left out.
func (s *openSession) offerCommands() (problems []string) {
	if s.lasting.Err() != nil {
		return nil
	}
	commands, problems := s.commands()
	var offered []sdk.AvailableCommand
	for _, c := range commands {
		one := sdk.AvailableCommand{Name: c.Name, Description: c.Description}
		if c.Arguments != "" {
			one.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: c.Arguments}}
		}
		offered = append(offered, one)
	}
	s.update(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: offered}})
	return problems
}

// commands returns the user's, and the built-in ones but for those that open or leave a session: only the client can do that.
func (s *openSession) commands() (commands []agent.Command, problems []string) {
	own, _ := s.agent.CommandsWith(s.settings())
	isOwn := map[string]bool{}
	for _, c := range own {
		isOwn[c.Name] = true
	}
	all, problems := slash.Commands(s.agent, slash.State{Settings: s.settings()})
	for _, c := range all {
		switch {
		case isOwn[c.Name] && c.Arguments == "":
			c.Arguments = "arguments, if any"
		case isOwn[c.Name]:
		case c.Name == "new", c.Name == "exit":
			continue
		case c.Name == "resume":
			c = agent.Command{Name: c.Name, Description: "Go on with a run that was stopped"}
		case c.Name == "runs":
			c.Description = "List the runs, with their state, cost and open question"
		}
		commands = append(commands, c)
	}
	return commands, problems
}

// carryOut does what a message says, which may be a command. The caller holds promptMu.
func (s *openSession) carryOut(ctx context.Context, m message) (sdk.StopReason, error) {
	s.followSettings()
	before := s.state()
	outcome, err := s.interpret(ctx, before, m.text)
	if err != nil {
		return "", err
	}
	if outcome.Request == nil {
		return sdk.StopReasonEndTurn, s.showOutcome(before, outcome)
	}
	s.adopt(before, outcome.State)
	outcome.Request.Context = m.context
	return s.run(ctx, *outcome.Request)
}

// interpret is [slash.Interpret], but for the two commands that differ in this door.
func (s *openSession) interpret(ctx context.Context, state slash.State, typed string) (slash.Outcome, error) {
	outcome := slash.Outcome{State: state}
	switch {
	case s.callsBuiltIn(typed, "help"):
		outcome.Pick = &slash.Pick{Title: "Commands"}
		commands, _ := s.commands() // the problems are told after each message
		for _, c := range commands {
			outcome.Pick.Items = append(outcome.Pick.Items, slash.Item{Label: c.Description, Line: "/" + c.Name})
		}
	case !s.callsBuiltIn(typed, "resume"):
		return slash.Interpret(ctx, s.agent, state, typed)
	case state.Session == "":
		return outcome, errors.New("nothing has run in this session yet. Say what the agent should do")
	default:
		outcome.Request = new(state.Request(""))
	}
	return outcome, nil
}

// callsBuiltIn reports whether a message is one command alone, and the user has none of that name.
func (s *openSession) callsBuiltIn(typed, name string) bool {
	if !strings.EqualFold(typed, "/"+name) {
		return false
	}
	isOwn, err := s.agent.HasCommand(name, s.settings(), false)
	return !isOwn && err == nil
}
