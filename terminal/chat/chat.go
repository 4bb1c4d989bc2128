// Package chat is the conversation in a terminal. It draws inline: what is finished goes to the
// terminal's own scrollback, and only the live part below that is redrawn.
//
// All state is in one model, which only Bubble Tea's goroutine touches. Whatever may block runs
// beside it, and comes back as a [step].
package chat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/slash"
	"agentd/internal/text"
	"agentd/terminal"
)

// Options say how a conversation begins.
type Options struct {
	Version        string
	Env            config.Env
	State          slash.State   // any session in it is shown first
	Attached       []agent.Focus // for the first message
	Timeout        time.Duration // of each run
	CheckMayChange bool          // in each autonomous run
	Notifications  bool
}

// Fits reports whether there is a screen to draw on.
func Fits() bool {
	return terminal.IsTerminal(os.Stdin) && terminal.IsTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
}

// Open holds a conversation until the user leaves it, or ctx ends.
func Open(ctx context.Context, a *agent.Agent, options Options) error {
	working, stopWork := context.WithCancel(ctx)
	defer stopWork()
	m, err := newModel(working, a, options)
	if err != nil {
		return err
	}
	defer m.past.close()

	// The colours are those that every terminal has, so there is nothing to find out about it.
	program := tea.NewProgram(m, tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))
	stopListening := quitOnSignal(ctx, program)
	dismiss := watchForCrash()
	_, err = program.Run()
	dismiss()
	stopListening()
	m.keepDraft()

	m.sayHowToGoOn()
	switch {
	case errors.Is(err, tea.ErrProgramPanic):
		return terminal.Failure(err)
	case m.signalled || ctx.Err() != nil || err != nil: // any other error is a terminal that has gone
		return terminal.ErrCancelled
	}
	return nil
}

// sayHowToGoOn names the sessions that the user leaves, once the screen is gone.
func (m *model) sayHowToGoOn() {
	if m.state.Session != "" {
		fmt.Println("\nTo go on later: agentd --resume " + m.state.Session)
	}
	if next := terminal.NextForCopy(m.agent, m.state.Session); next != "" {
		fmt.Println(next)
	}
	for _, s := range m.background {
		fmt.Printf("To go on with %s: agentd --resume %s\n", text.Visible(s.name()), s.id)
	}
}
