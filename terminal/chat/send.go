package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/agent"
	"agentd/agent/session"
	"agentd/terminal"
)

// A message is something that the user has entered, on its way to the model.
type message struct {
	typed    string // as it was in the box
	words    string // with the pastes, and without the lines that only attach files
	attached []attachment
	question string // the id of the one that it answers, if any
}

// enter takes what is in the box.
func (m *model) enter() {
	if m.answerByName() {
		return
	}
	answers := m.offer.takesWords()
	raw := m.input.Take()
	if command, found := m.commandAfterRestored(raw); found {
		m.past.add(m.restored, "", false)
		raw = command
	}
	m.restored = ""
	typed := strings.TrimSpace(raw)
	if typed == "" {
		return
	}
	m.past.add(typed, m.input.Expand(typed), !strings.HasPrefix(raw, " "))
	if answers && m.job == nil && len(m.outbox) == 0 {
		m.send(typed, m.offer.question.ID)
	} else {
		m.outbox = append(m.outbox, typed)
	}
}

func (m *model) sendNext() {
	for m.job == nil && len(m.outbox) > 0 && !m.leaving {
		typed := m.outbox[0]
		m.outbox = m.outbox[1:]
		m.send(typed, "")
	}
}

// send looks for files only in what was typed: a large paste is someone else's text.
func (m *model) send(typed, question string) {
	if line, ok := strings.CutPrefix(typed, shellMark); ok {
		m.runShell(strings.TrimSpace(m.input.Expand(line)))
		return
	}
	folder := m.setup.Folder
	m.begin("Reading files", func(ctx context.Context) step {
		files, words, err := terminal.ReadAttachments(typed)
		mentioned := readMentions(folder, words)
		return func(m *model) {
			if err != nil && words != "" {
				err = fmt.Errorf("%w\nThe message was not sent. To only mention an image, put its path in `backticks`", err)
			}
			if err != nil || ctx.Err() != nil {
				m.refuse(message{typed: typed}, err)
				return
			}
			if words == "" {
				m.attach(files)
				return
			}
			attached := withFiles(withFiles(m.tray, files), mentioned)
			msg := message{typed: typed, words: m.input.Expand(words), attached: attached, question: question}
			if strings.HasPrefix(words, "/") {
				m.interpret(msg)
			} else {
				m.deliver(msg)
			}
		}
	})
}

// refuse gives back a message that has gone nowhere, and says why unless the user has stopped it.
func (m *model) refuse(msg message, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		m.complain(err)
	}
	m.giveBack(msg.typed)
}

// deliver starts a run, or steers the one that is going.
func (m *model) deliver(msg message) {
	a, run, id := m.agent, m.shown.run, m.state.Session
	switch {
	case !m.shown.isRunning():
		m.start(m.state.Request(msg.words), msg)
	case run == nil:
		msg.attached = nil // another process takes only words, so the tray waits
		m.steer(msg, func() error {
			_, err := a.Steer(id, msg.words)
			return err
		})
	case run.Ending():
		m.afterRun = append(m.afterRun, msg.typed)
	case msg.question != "":
		m.steer(msg, func() error { return run.Guide(msg.question, msg.words, fociOf(msg.attached)...) })
	default:
		m.steer(msg, func() error { return run.Steer(msg.words, fociOf(msg.attached)...) })
	}
}

func (m *model) steer(msg message, deliver func() error) {
	m.expectRowOf(msg) // it can come before the job has ended
	m.begin("Sending", func(context.Context) step {
		err := deliver()
		return func(m *model) {
			if err != nil {
				m.transcript.attached = nil
			}
			switch tooLate := errors.Is(err, session.ErrNotRunning); {
			case tooLate && m.shown.isRunning():
				m.afterRun = append(m.afterRun, msg.typed)
			case tooLate && !m.leaving:
				m.deliver(msg)
			case err != nil:
				m.refuse(msg, err)
			case len(msg.attached) > 0:
				m.tray = nil
			}
		}
	})
}

func (m *model) start(req agent.Request, msg message) {
	req.Attended = true
	req.Timeout = m.options.Timeout
	req.CheckMayChange = req.CheckMayChange || req.Auto && req.Attempts == nil && m.options.CheckMayChange
	if req.Compact { // there is no message for the files to go with
		msg.attached = nil
	}
	req.Context = append(req.Context, fociOf(msg.attached)...)
	doing := "Starting"
	if req.Session == "" && (req.Isolated || req.Attempts != nil) {
		doing = "Copying the workspace"
	}
	a := m.agent
	running, cancel := context.WithCancel(m.ctx) // it outlives the job, unless that is stopped
	m.begin(doing, func(ctx context.Context) step {
		detach := context.AfterFunc(ctx, cancel)
		run, attempts, err := launch(running, a, req)
		detach()
		if err != nil {
			cancel()
			return func(m *model) { m.refuse(msg, err) }
		}
		return func(m *model) {
			m.showStarted(run, attempts)
			m.expectRowOf(msg)
			if len(msg.attached) > 0 {
				m.tray = nil
			}
			if ctx.Err() != nil {
				cancel()
			}
		}
	})
	m.job.inFront = true
}

// launch starts a run, or attempts, of which it returns the first.
func launch(ctx context.Context, a *agent.Agent, req agent.Request) (*agent.Run, *contest, error) {
	if req.Attempts != nil {
		return startContest(ctx, a, req)
	}
	run, err := a.Start(ctx, req)
	return run, nil, err
}

// showStarted turns to a run that the user has started. Unless it is nil, attempts are those that it is the first of.
func (m *model) showStarted(run *agent.Run, attempts *contest) {
	m.forgetEnded()
	if m.state.Session != "" && m.state.Session != run.Session() {
		m.turnTo(run.Session())
	}
	m.adopt(m.followRun(run))
	if attempts != nil {
		m.followContest(attempts, m.shown)
	}
}
