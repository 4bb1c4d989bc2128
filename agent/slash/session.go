package slash

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/internal/text"
)

// This file has the commands that look at a session, or turn to another.

var errNoMessage = errors.New("this conversation has no message yet")

// View returns the conversation's session as it is shown now.
func (s State) View(a *agent.Agent) (*present.Presenter, error) {
	if s.Session == "" {
		return nil, errNoMessage
	}
	info, err := a.Session(s.Session)
	if err != nil {
		return nil, err
	}
	return a.View(info)
}

// FollowProposal turns planning on if the session's plan waits, so that a message revises the plan and does not start on it.
func (s *State) FollowProposal(a *agent.Agent) error {
	view, err := s.View(a)
	if err == nil && view.Status().Proposed {
		s.Kind = Plan
	}
	return err
}

func (in *invocation) cost() error {
	if in.State.Session == "" {
		in.Text = "Nothing has been used yet."
		return nil
	}
	view, err := in.State.View(in.agent)
	if err != nil {
		return err
	}
	in.Text = view.Snapshot().Totals.Account()
	return nil
}

func (in *invocation) diff() (err error) {
	var others []string
	if in.State.Session != "" {
		in.Diff, others, err = in.agent.Diff(in.State.Session)
	}
	switch {
	case len(others) > 0:
		in.Text = "Changed, with no diff: " + text.Brief(strings.Join(others, ", "), 2000)
	case in.Diff == "":
		in.Text = "No file differs from what it was before this session."
	}
	return err
}

func (in *invocation) compact() error {
	if in.State.Session == "" {
		return errNoMessage
	}
	state := in.State
	state.Kind = Chat
	if err := in.begin(state, in.arguments); err != nil {
		return err
	}
	in.Request.Compact = true
	return nil
}

func (in *invocation) renew() error {
	in.turnTo("")
	return nil
}

func (in *invocation) turnTo(session string) {
	in.State.Session = session
	in.Reload = true
}

func (in *invocation) resume() error {
	if in.arguments != "" {
		info, err := in.agent.OwnSession(in.arguments)
		if err != nil {
			return err
		}
		in.turnTo(info.ID)
		return in.followPlanning()
	}
	const most = 100
	sessions, err := in.agent.Sessions(false)
	if err != nil {
		return err
	}
	if len(sessions) == 0 {
		in.Text = "There is no session in this workspace yet."
		return nil
	}
	in.Pick = &Pick{Title: "Resume"}
	for _, info := range sessions[:min(len(sessions), most)] {
		detail := fmt.Sprintf("%s · %s · %.6s", age(info.Updated), info.Outcome, info.ID)
		in.Pick.Items = append(in.Pick.Items, Item{Label: text.Brief(info.Title, 70), Detail: detail, Line: "/resume " + info.ID})
	}
	return nil
}

// followPlanning sets the kind of run for a session that a command has opened or taken back.
func (in *invocation) followPlanning() error {
	if strings.HasPrefix(in.Input, "/plan ") {
		in.State.Kind = Plan
	}
	return in.State.FollowProposal(in.agent)
}

func age(t time.Time) string {
	switch since := time.Since(t); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return text.Count(int(since.Minutes()), "minute") + " ago"
	case since < 24*time.Hour:
		return text.Count(int(since.Hours()), "hour") + " ago"
	}
	return t.Format("2 Jan 2006")
}
