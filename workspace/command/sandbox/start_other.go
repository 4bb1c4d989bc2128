//go:build !linux

package sandbox

import (
	"errors"
	"net/netip"
	"runtime"
	"sync"

	"agentd/workspace/paths"
)

const sandboxExec seatbelt = "/usr/bin/sandbox-exec" // not from PATH, which a command could supply

// Probe returns what this machine allows. It finds out by trying, once.
func Probe() Support { return probed() }

var probed = sync.OnceValue(func() Support {
	if runtime.GOOS == "darwin" {
		return sandboxExec.probe()
	}
	return Support{Why: errors.New("agentd has no sandbox for " + runtime.GOOS)}
})

// A Starter starts commands. The zero Starter is ready for use.
type Starter struct{}

// Close does nothing here.
func (*Starter) Close() {}

// Start starts a command.
func (*Starter) Start(spec Spec) (*Process, error) {
	if spec.Confined {
		return sandboxExec.start(spec)
	}
	return startGroup(spec)
}

// Survey knows of no server here, where nobody sees a command listen.
func (*OwnSockets) Survey(to netip.AddrPort) (destination Destination, own bool) {
	return Destination{AddrPort: to, Local: to.Addr().IsLoopback()}, false
}

// Closed reports whether it is certain that nobody has a file open for writing.
func Closed(string) bool { return false }

// Take is for a command that is held, which none is here.
func (Caller) Take(string, func([]byte) bool) ([]byte, error) { return nil, errors.ErrUnsupported }

// TryShared fails here, where there are no overlays.
func TryShared(paths.Relocation) error { return errors.ErrUnsupported }

// LikelyEnclosed is false here, where no command can be.
func LikelyEnclosed() bool { return false }

// Likely is false here, where only a trial can tell.
func Likely() bool { return false }
