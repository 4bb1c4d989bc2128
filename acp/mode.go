package acp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/session"
	"agentd/agent/slash"
)

// The modes that are not approval modes. A client has one picker for both sorts.
const (
	planning   = "plan"
	autonomous = "autonomous"
)

var modeOfKind = map[slash.Kind]string{slash.Plan: planning, slash.Auto: autonomous}

// allModes are offered both as modes and as a config option, since some clients know only one of the two.
func allModes() []sdk.SessionMode {
	approval := func(id config.Approval, name string) sdk.SessionMode {
		return sdk.SessionMode{Id: sdk.SessionModeId(id), Name: name, Description: new(slash.DescribeMode(id))}
	}
	return []sdk.SessionMode{
		approval(config.ReadOnly, "Read Only"),
		approval(config.Ask, "Ask"),
		approval(config.Edits, "Edits"),
		approval(config.Contained, "Contained"),
		approval(config.Auto, "Auto"),
		{Id: planning, Name: "Plan", Description: new("Only reads, and proposes a plan for you to start")},
		{Id: autonomous, Name: "Autonomous", Description: new("Plans, works and checks by itself, within auto.turns and auto.cost")},
	}
}

func (c *choices) setMode(mode sdk.SessionModeId) {
	switch mode {
	case planning:
		c.kind = slash.Plan
	case autonomous:
		c.kind = slash.Auto
	default:
		c.kind = slash.Chat
		c.Approval = string(mode)
	}
}

func (s *openSession) modes() *sdk.SessionModeState {
	return &sdk.SessionModeState{CurrentModeId: s.chosen().shown().mode, AvailableModes: allModes()}
}

func (s *openSession) tellMode() {
	s.update(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: s.chosen().shown().mode}})
}

// applyApproval gives a request the session's approval mode. That goes for an autonomous run
// that is resumed, too. One that is asked for as autonomous has auto.approval instead.
func (c choices) applyApproval(req *agent.Request) {
	flags := slash.Switches{Approval: c.Approval}.Flags()
	if !req.Auto {
		maps.Copy(req.Settings, flags)
		return
	}
	for key := range flags {
		delete(req.Settings, key)
	}
}

// showAutonomous has the client show that mode for one run, until the function that it returns is called.
func (s *openSession) showAutonomous() (restore func()) {
	before := s.chosen().kind
	s.chooseAndTell(func(c *choices) { c.kind = slash.Auto })
	return func() {
		s.chooseAndTell(func(c *choices) {
			if c.kind == slash.Auto { // else the user has picked another since
				c.kind = before
			}
		})
	}
}

// keepTightenedMode opens a stored session in no looser a mode than its last run was switched to.
func (s *openSession) keepTightenedMode(stored session.Info) error {
	tightened, err := s.agent.TightenedTo(stored)
	if tightened != "" {
		s.choose(func(c *choices) { c.Approval = string(config.Approval(c.Approval).AtMost(tightened)) })
	}
	return err
}

func (s *openSession) setMode(mode sdk.SessionModeId) error {
	var known []string
	for _, m := range allModes() {
		known = append(known, string(m.Id))
	}
	if !slices.Contains(known, string(mode)) {
		return refusal(invalid, fmt.Errorf("%q is not one of the modes: %s", mode, strings.Join(known, ", ")))
	}
	if runs := s.choose(func(c *choices) { c.setMode(mode) }); len(runs) > 0 {
		return refusal(failed, s.switchInMidRun(mode, runs...))
	}
	return nil
}

// switchInMidRun applies a stricter mode at once, and says so of any other.
func (s *openSession) switchInMidRun(mode sdk.SessionModeId, runs ...*agent.Run) (err error) {
	run := runs[0] // several are attempts, and all autonomous
	holds := false
	switch mode {
	case planning:
		_, err = tighten(runs, config.ReadOnly)
		s.note("From the next call on, the run only reads. Planning starts with your next message.")
		return err
	case autonomous:
		holds = run.IsAutonomous()
	default:
		holds, err = tighten(runs, config.Approval(mode))
	}
	switch {
	case !holds:
		s.note("The new mode" + fromNextMessage)
	case mode != autonomous && run.IsAutonomous():
		s.note("The new mode holds from the next call on. The run stays autonomous until it ends or you stop it.")
	}
	return err
}

// tighten reports whether a mode holds in any of some runs. One that has ended takes none.
func tighten(runs []*agent.Run, mode config.Approval) (holds bool, err error) {
	for _, run := range runs {
		holdsThere, failure := run.Tighten(mode)
		holds = holds || holdsThere
		err = errors.Join(err, failure)
	}
	return holds, err
}

func (s *server) SetSessionMode(_ context.Context, req sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	session, err := s.session(req.SessionId)
	if err == nil {
		err = session.setMode(req.ModeId)
	}
	if err == nil {
		session.offerOptions()
	}
	return sdk.SetSessionModeResponse{}, err
}
