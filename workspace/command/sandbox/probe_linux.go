package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"sync"

	"agentd/workspace/command/sandbox/helper"

	"golang.org/x/sys/unix"
)

// Probe returns what this machine allows. It finds out by trying, once.
func Probe() Support { return probed() }

var probed = sync.OnceValue(func() Support {
	why := tryEnclosed()
	if why == nil {
		return Support{Level: Enclosed, Trace: true}
	}
	for _, level := range []Level{Isolated, Mounts, Landlock, None} {
		if level == Landlock && !helper.HasLandlock() {
			continue
		}
		// Tracing can fail by itself: for one, only one supervisor can watch a process.
		for _, observer := range []*probeObserver{{}, nil} {
			spec := Spec{Level: level}
			if observer != nil {
				spec.Observer = observer
			}
			if err := try(spec); err == nil {
				return Support{level, observer != nil && observer.saw, why}
			} else if level >= Mounts {
				why = err
			}
		}
	}
	return Support{Why: why}
})

// tryEnclosed also tries what the supervisor needs to make a connection for a command.
func tryEnclosed() error {
	observer := &probeObserver{standsIn: true}
	if err := try(Spec{Level: Enclosed, Network: Gated, Observer: observer, Gate: observer, Own: &OwnSockets{}}); err != nil {
		return err
	}
	if !observer.saw {
		return errors.New("a command's system calls cannot be read")
	}
	if observer.borrowing != nil {
		return fmt.Errorf("pidfd_getfd: %w", observer.borrowing)
	}
	if _, err := listenersAt(netip.MustParseAddrPort("127.0.0.1:1")); err != nil {
		return fmt.Errorf("the kernel does not list its sockets: %w", err)
	}
	return nil
}

func try(spec Spec) error {
	output, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer output.Close()
	spec.Argv = []string{"/bin/sh", "-c", ": > " + os.DevNull}
	spec.Dir = "/"
	spec.Output = output
	spec.Confined = true
	starter := &Starter{single: true}
	defer starter.Close()
	process, err := starter.Start(spec)
	if err != nil {
		return err
	}
	defer process.End()
	if status := <-process.Exited; status != 0 {
		return fmt.Errorf("a trial command ended with status %d, as it does before Linux 5.14", status)
	}
	return nil
}

type probeObserver struct {
	standsIn  bool // it opens the file for the command
	saw       bool
	borrowing error
}

func (o *probeObserver) Attempt(_ context.Context, a Attempt) Ruling {
	o.saw = o.saw || a.Path == os.DevNull
	if !o.standsIn {
		return Proceed
	}
	var fd int
	if fd, o.borrowing = a.Caller.borrow(0); o.borrowing == nil {
		_ = unix.Close(fd)
	}
	return Done
}

func (*probeObserver) Idle() {}
func (*probeObserver) Lost() {}

func (*probeObserver) Moved(Move)    {}
func (*probeObserver) Followed(Move) {}

func (*probeObserver) Admits(context.Context, Caller, string) bool { return false }

func (*probeObserver) Route(context.Context, Caller, Destination, func() uint16) (netip.AddrPort, error) {
	return netip.AddrPort{}, unix.EACCES
}

// Likely reports, at no cost, that Probe will almost surely find some level.
func Likely() bool { return helper.HasLandlock() }

// LikelyEnclosed is like [Likely], for the level [Enclosed]. It knows the usual obstacles: a
// container's filter, an old kernel, and the settings with which systems forbid namespaces.
func LikelyEnclosed() bool {
	if filtered, _ := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); filtered != 0 || !helper.HasLandlock() {
		return false
	}
	for name, forbidding := range map[string]string{
		"kernel/unprivileged_userns_clone": "0", "kernel/apparmor_restrict_unprivileged_userns": "1", "user/max_user_namespaces": "0",
	} {
		if value, _ := os.ReadFile("/proc/sys/" + name); strings.TrimSpace(string(value)) == forbidding {
			return false
		}
	}
	return true
}
