package agent

import (
	"agentd/agent/call"
	"agentd/agent/config"
	"agentd/agent/session"
)

// Tighten holds the run to an approval mode from its next call on, if that is stricter than
// its own. It reports whether the run is now as strict as that mode makes it here, and no stricter.
func (r *Run) Tighten(mode config.Approval) (holds bool, err error) {
	l := r.live.Load()
	if l == nil {
		return false, nil
	}
	wanted := *l.settings
	wanted.Approval = mode
	mode = call.ApprovalHere(&wanted)

	// Only "auto" keeps a user who is there from being asked. This comes first, so that
	// no call meets the new mode with nobody to ask.
	if mode != config.Auto && l.req.Attended {
		r.asker.Attend()
	}
	err = l.strictness.Tighten(mode)
	return l.strictness.Mode() == mode, err
}

// IsAutonomous reports whether the run is one that auto.approval is for.
func (r *Run) IsAutonomous() bool { return r.autonomous }

// TightenedTo returns the mode that a session's last run was tightened to, or "".
func (a *Agent) TightenedTo(info session.Info) (config.Approval, error) {
	store, err := a.openStore()
	if err != nil {
		return "", err
	}
	log, err := store.Log(info.ID)
	if err != nil {
		return "", err
	}
	if last := log.State().Run; last.Tightened {
		return config.Approval(last.Approval), nil
	}
	return "", nil
}
