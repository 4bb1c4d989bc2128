package call

import (
	"fmt"
	"runtime"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/policy"
	"agentd/workspace"
)

// ApprovalHere returns the mode that a run with these settings starts in on this machine.
// Where commands cannot be contained, they are asked about.
func ApprovalHere(s *config.Settings) config.Approval {
	if s.Approval != config.Contained {
		return s.Approval
	}
	// Where the answer is all but sure, the trial can run while the model thinks.
	if s.Sandbox.Enabled && runtime.GOOS == "linux" && (workspace.LikelyContained() || workspace.Enforced().Contained) {
		return config.Contained
	}
	return config.Edits
}

// NotContained tells the user why a run is in another mode than they chose.
const NotContained = `Commands cannot be contained here, so approval is "edits" and they are asked about. ` + "`agentd doctor` says what is missing."

// AdmitSandbox is the check of [Executor.confirmSandbox] for the start of a run, unless it is all but sure to pass.
func AdmitSandbox(s *config.Settings) error {
	if workspace.LikelyEnforced() {
		return nil
	}
	return checkSandbox(s.Approval, s)
}

// confirmSandbox holds the mode to what the trial of the sandbox has found. It comes before the first call.
func (e *Executor) confirmSandbox() error {
	if mode := e.Strictness.Mode(); mode != config.Contained || workspace.Enforced().Contained {
		return checkSandbox(mode, e.Settings)
	}
	if err := e.Strictness.Tighten(config.Edits); err != nil {
		return err
	}
	return e.Session.Append(event.Warning{Text: NotContained})
}

// checkSandbox refuses to let commands run both unasked and unconfined, unless the
// user has chosen that.
func checkSandbox(mode config.Approval, s *config.Settings) error {
	if mode != config.Auto || !s.Sandbox.Enabled {
		return nil
	}
	if p := workspace.Enforced(); !p.Writes {
		return fmt.Errorf(`approval "auto" runs commands unasked, and no sandbox can be enforced here (%s). `+
			"Choose another mode, or accept the risk with sandbox.enabled = false", p.Why)
	}
	return nil
}

func newPolicy(mode config.Approval, s *config.Settings, checkout *workspace.Checkout) *policy.Policy {
	return policy.New(mode, policy.Settings{
		Allow: s.Permissions.Allow, Deny: s.Permissions.Deny, Readable: s.Permissions.Readable, Writable: s.Sandbox.Writable,
	}, policy.FilesOf(checkout))
}
