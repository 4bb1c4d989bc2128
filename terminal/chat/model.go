package chat

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentd/agent"
	"agentd/agent/slash"
	"agentd/terminal/editor"
)

// A model is a conversation as it stands.
type model struct {
	ctx     context.Context
	agent   *agent.Agent
	options Options
	state   slash.State
	setup   slash.Setup // what the next run gets

	shown      *followedSession
	background []*followedSession // those with a run of this process that is going, or that has ended unseen
	contests   []*contest         // whose winner has yet to be named
	transcript transcript
	scrollback scrollback

	input      editor.Editor
	restored   string // the message that a rewind or a fork has put in the box
	past       *past
	completion completion
	picker     *picker // nil unless it is open
	offer      offer
	tray       []attachment

	outbox   []string // entered, and waiting for the job
	afterRun []string // entered, and waiting for the run to end
	job      *job     // nil unless one is going

	window   window
	frame    frame
	hint     hint
	focus    focus
	ticking  bool
	commands []tea.Cmd // what this update has come to

	hidden    bool // the live part is off the screen, since agentd is leaving that
	lent      bool // another program has the terminal
	leaving   bool
	signalled bool
}

// A step is what is left to do, on the model's goroutine, of work that was done beside it.
type step func(*model)

func newModel(ctx context.Context, a *agent.Agent, options Options) (*model, error) {
	m := &model{ctx: ctx, agent: a, options: options, state: options.State, shown: &followedSession{}, window: windowNow()}
	var err error
	if m.setup, err = slash.Describe(a, m.state); err != nil {
		return nil, err
	}
	stored, err := loadSession(a, m.state.Session)
	if err != nil {
		return nil, err
	}
	m.printBanner()
	m.show(stored)
	m.attach(options.Attached)
	m.openPast()
	return m, nil
}

// Init implements [tea.Model]. The first update, which brings the window's size, sets all going.
func (m *model) Init() tea.Cmd { return nil }

// Update implements [tea.Model].
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case step:
		msg(m)
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.WindowSizeMsg:
		m.resize(window{msg.Width, msg.Height})
	case tea.FocusMsg:
		m.focus = focus{known: true}
	case tea.BlurMsg:
		m.focus = focus{known: true, away: true}
	case tea.ResumeMsg:
		m.hidden = false
	}
	m.nameWinners()
	m.sendNext()
	m.updateOffer()
	m.updateCompletion()
	m.layOut()
	m.flush()
	m.keepTicking()
	if m.leaving && m.isAllOver() && m.job == nil && m.scrollback.isDone() {
		m.hidden = true
		m.do(tea.Quit)
	}
	commands := m.commands
	m.commands = nil
	return m, tea.Batch(commands...)
}

func (m *model) do(command tea.Cmd) { m.commands = append(m.commands, command) }

// beside runs work that may block. It must not touch the model, which is for the step that it returns.
func (m *model) beside(work func() step) { m.do(func() tea.Msg { return work() }) }

func (m *model) after(delay time.Duration, then step) {
	m.do(tea.Tick(delay, func(time.Time) tea.Msg { return then }))
}

// redraw is the step of work that leaves nothing to do.
func redraw(*model) {}

// keepTicking redraws the live line for as long as there is one.
func (m *model) keepTicking() {
	if m.ticking || !m.shown.isRunning() && m.job == nil {
		return
	}
	m.ticking = true
	m.after(spinnerStep, func(m *model) { m.ticking = false })
}
