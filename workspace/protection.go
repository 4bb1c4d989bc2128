package workspace

import "agentd/workspace/command/sandbox"

// A Protection is what the sandbox can enforce on this machine.
type Protection struct {
	Contained  bool   // all that approval "contained" rests on: the closed home and sockets, the hosts, the private caches, the copies
	Writes     bool   // commands can write only where they may, and the network can be cut
	Namespaces bool   // they see unsaved buffers, and .git and hidden paths hold even inside writable folders
	Processes  bool   // they cannot see or signal other processes
	Traced     bool   // their writes are told apart from those of others
	Why        string // why it is not more
	Seatbelt   bool   // it is macOS's sandbox-exec: .git and hidden paths hold even inside writable folders
}

// Enforced finds out what the sandbox can enforce, by trying it.
func Enforced() Protection {
	s := sandbox.Probe()
	p := Protection{
		Contained: s.Level == sandbox.Enclosed,
		Writes:    s.Level > sandbox.None, Namespaces: s.Level >= sandbox.Mounts, Processes: s.Level >= sandbox.Isolated,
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

// LikelyContained is like [LikelyEnforced], for [Protection.Contained].
func LikelyContained() bool { return sandbox.LikelyEnclosed() }
