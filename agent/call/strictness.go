package call

import (
	"context"
	"sync"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/policy"
	"agentd/agent/session"
)

// A Strictness is the approval mode of a run, which can only get stricter while that goes
// on. It is safe for concurrent use.
type Strictness struct {
	session *session.Session

	modeMu sync.Mutex // held while a change is recorded, so that none follows the run's result
	mode   config.Approval
	final  bool
}

// NewStrictness returns that of a run which begins in a mode.
func NewStrictness(s *session.Session, mode config.Approval) *Strictness {
	return &Strictness{session: s, mode: mode}
}

// Mode returns the mode for the next call.
func (s *Strictness) Mode() config.Approval {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	return s.mode
}

// Tighten changes to a mode if that is stricter. The change is recorded at once, and not at
// the next call, since a crash may come first. It holds even if it cannot be recorded.
func (s *Strictness) Tighten(mode config.Approval) error {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	if s.final || s.mode.AtMost(mode) == s.mode {
		return nil
	}
	s.mode = mode
	tightened := event.Tightened{Approval: string(mode)}
	err := s.session.Write(tightened)
	s.session.Emit(tightened)
	return err
}

// Settle ends all change. It comes before the run's last records.
func (s *Strictness) Settle() {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	s.final = true
}

// currentPolicy returns the policy of the mode that the run is in now.
func (e *Executor) currentPolicy() *policy.Policy {
	if mode := e.Strictness.Mode(); e.policy.Mode() != mode {
		e.policy = newPolicy(mode, e.Settings, e.Env.Checkout)
	}
	return e.policy
}

// passMode decides anew about a call if the mode has changed while it waited, for the calls
// before it or for a question of the guard's or a breaker's.
func (e *Executor) passMode(_ context.Context, j *job) error {
	if j.decidedBy == e.currentPolicy() {
		return nil
	}
	if err := e.decide(j); err != nil {
		j.refuse(err)
	}
	return nil
}
