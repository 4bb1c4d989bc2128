package workspace

import "agentd/workspace/internal/sandbox"

// A Protection is what the sandbox can enforce on this machine.
type Protection struct {
	Writes     bool   // commands can write only where they may, and the network can be cut
	Namespaces bool   // they see unsaved buffers, and .git and hidden paths hold even inside writable folders
	Processes  bool   // they cannot see or signal other processes
	Traced     bool   // their writes are told apart from those of others
	Why        string // why there are no namespaces, or on macOS no sandbox-exec
	Seatbelt   bool   // it is macOS's sandbox-exec: .git and hidden paths hold even inside writable folders
}

// Enforced finds out what the sandbox can enforce, by trying it.
func Enforced() Protection {
	s := sandbox.Probe()
	p := Protection{
		Writes: s.Level > sandbox.None, Namespaces: s.Level >= sandbox.Mounts, Processes: s.Level >= sandbox.Isolated,
		Traced: s.Trace, Seatbelt: s.Level == sandbox.Seatbelt,
	}
	if s.Why != nil {
		p.Why = s.Why.Error()
	}
	return p
}

// LikelyEnforced reports, without the time that a trial takes, that [Enforced] will almost
// surely find writes to be confined.
func LikelyEnforced() bool { return sandbox.Likely() }
