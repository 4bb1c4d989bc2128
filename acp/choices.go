package acp

import (
	"cmp"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/slash"
)

// choices are what the client's pickers show for a session. A picker or a typed command changes them.
type choices struct {
	// Approval is never empty. While the session plans or is autonomous, it is the mode to go back to.
	slash.Switches
	kind    slash.Kind
	hasCopy bool // the session is isolated for good, whatever the switch says

	configured config.Model // which holds as far as nothing is picked
	listed     []agent.Listing
}

// shown is the value of each picker.
type shown struct {
	mode          sdk.SessionModeId
	model, effort string
	isolated      bool
}

func (c choices) shown() shown {
	return shown{
		mode:     sdk.SessionModeId(cmp.Or(modeOfKind[c.kind], c.Approval)),
		model:    cmp.Or(c.Model, c.configured.Name),
		effort:   cmp.Or(c.Effort, string(c.configured.Effort), slash.OwnEffort),
		isolated: c.Isolated || c.hasCopy,
	}
}

func (s *openSession) chosen() choices {
	s.choicesMu.Lock()
	defer s.choicesMu.Unlock()
	return s.choices
}

// choose changes the choices. It returns the runs that are going, if a picker's value has changed.
func (s *openSession) choose(change func(*choices)) (affected []*agent.Run) {
	s.choicesMu.Lock()
	defer s.choicesMu.Unlock()
	before := s.choices.shown()
	change(&s.choices)
	if s.choices.shown() == before {
		return nil
	}
	return s.running
}

// chooseAndTell is for a change that has not come from a picker, and so is news to the client.
func (s *openSession) chooseAndTell(change func(*choices)) {
	before := s.chosen().shown()
	s.choose(change)
	after := s.chosen().shown()
	if after.mode != before.mode {
		s.tellMode()
	}
	if after != before {
		s.offerOptions()
	}
}

// addRunning notes a run of the session's. It returns the mode that the client shows now.
func (s *openSession) addRunning(run *agent.Run) sdk.SessionModeId {
	s.choicesMu.Lock()
	defer s.choicesMu.Unlock()
	s.running = append(s.running, run)
	return s.choices.shown().mode
}

func (s *openSession) forgetRunning() {
	s.choicesMu.Lock()
	defer s.choicesMu.Unlock()
	s.running = nil
}

// state returns the session as a command sees it. The caller holds promptMu.
func (s *openSession) state() slash.State {
	c := s.chosen()
	state := slash.State{Session: s.current, Switches: c.Switches, Kind: c.kind, Settings: s.settings()}
	if c.kind != slash.Chat {
		state.Approval = "" // the client shows none
	}
	return state
}

// adopt takes over what a command has changed, and no more: a picker may have been used meanwhile.
func (s *openSession) adopt(before, after slash.State) {
	s.chooseAndTell(func(c *choices) {
		if after.Model != before.Model {
			c.Model = after.Model
		}
		if after.Effort != before.Effort {
			c.Effort = after.Effort
		}
		if after.Isolated != before.Isolated {
			c.Isolated = after.Isolated
		}
		if after.Kind != before.Kind {
			c.kind = after.Kind
		}
		if after.Approval != before.Approval {
			c.setMode(sdk.SessionModeId(after.Approval))
		}
	})
}
