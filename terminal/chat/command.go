package chat

import (
	"context"
	"strings"

	"agentd/agent/slash"
	"agentd/terminal/styled"
)

// A result is the outcome of a command, with what had to be read to show it.
type result struct {
	slash.Outcome
	setup  slash.Setup
	stored *storedSession // nil if the session is as it was
}

// interpret carries out a message that starts with a slash.
func (m *model) interpret(msg message) {
	a, state := m.agent, m.state
	m.begin(strings.Fields(msg.words)[0], func(ctx context.Context) step {
		var r result
		var err error
		r.Outcome, err = slash.Interpret(ctx, a, state, msg.words)
		if err == nil {
			r.setup, err = slash.Describe(a, r.State)
		}
		if err == nil && (r.Reload || r.State.Session != state.Session) {
			r.stored = new(storedSession)
			*r.stored, err = loadSession(a, r.State.Session)
		}
		return func(m *model) {
			if err != nil {
				m.echo(msg)
				m.complain(err)
				return
			}
			if r.Request != nil && ctx.Err() != nil {
				m.refuse(msg, nil)
				return
			}
			m.carryOut(r, msg)
		}
	})
}

// echo shows a command, which has no row.
func (m *model) echo(msg message) { m.print(promptLines(msg.typed, nil, m.window.room())...) }

func (m *model) carryOut(r result, msg message) {
	if r.Request != nil && r.Request.Session == "" && m.state.Session != "" {
		m.startApart(r, msg)
		return
	}
	if r.Request != nil && m.shown.isRunning() {
		m.deliverInMidRun(msg)
		return
	}
	if r.Pick == nil && (r.Request == nil || r.Request.Compact) {
		m.echo(msg)
	}
	if r.State.Session != m.state.Session {
		m.turnTo(r.State.Session)
	}
	m.state = r.State
	m.setup = r.setup
	if r.stored != nil {
		m.show(*r.stored)
		m.transcript.printFinished(&m.scrollback.page, m.window.room())
	}
	m.printOutcome(r, msg)
	if r.Input != "" && m.input.IsEmpty() {
		m.restore(r.Input)
	} else {
		m.giveBack(m.asMessage(r.Input))
	}
	switch {
	case r.Exit:
		m.leave()
	case r.Pick != nil:
		m.openPick(r.Pick)
	case r.Request != nil:
		m.start(*r.Request, msg)
	}
}

// startApart starts a run in a new conversation. The present one stays on the screen until that has worked.
func (m *model) startApart(r result, msg message) {
	m.giveBackWaiting()
	r.State.Session = m.state.Session
	m.state = r.State
	m.setup = r.setup
	m.printOutcome(r, msg)
	m.start(*r.Request, msg)
}

// restore puts a message of the conversation in the box.
func (m *model) restore(message string) {
	m.setInput(m.asMessage(message))
	m.restored = m.input.Text()
}

// commandAfterRestored returns a command that was typed without clearing the box of a restored message.
func (m *model) commandAfterRestored(typed string) (command string, found bool) {
	command, found = strings.CutPrefix(typed, m.restored)
	return command, found && m.restored != "" && slash.IsBuiltIn(command)
}

// turnTo draws a line under one conversation, before another is shown.
func (m *model) turnTo(session string) {
	title := "New conversation"
	if session != "" {
		title = "Session " + session
	}
	m.transcript.printFinished(&m.scrollback.page, m.window.room())
	m.transcript = transcript{}
	m.offer.settled = "" // another session may have a question of that id
	m.giveBackWaiting()
	m.say(styled.Faint, "── "+title+" ──")
}

func (m *model) printOutcome(r result, msg message) {
	if r.Text != "" && r.Pick == nil {
		m.say(styled.Plain, r.Text)
	}
	if r.Diff != "" {
		m.print(diffLines(r.Diff, m.window.room(), whole.context, true)...)
	}
	if strings.EqualFold(msg.words, "/help") && r.Request == nil {
		m.print(keyLines(m.window.room())...)
	}
}

// deliverInMidRun steers with a message that only starts with a path. A command waits for a run of its own.
func (m *model) deliverInMidRun(msg message) {
	if strings.Count(strings.Fields(msg.words)[0], "/") > 1 {
		m.deliver(msg)
	} else {
		m.afterRun = append(m.afterRun, msg.words)
	}
}

func (m *model) openPick(pick *slash.Pick) {
	items := make([]item, len(pick.Items))
	for i, offered := range pick.Items {
		items[i] = item{label: offered.Label, detail: offered.Detail, value: offered.Line}
	}
	m.picker = newPicker(pick.Title, items, func(m *model, line string) { m.outbox = append(m.outbox, line) })
}
