package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"agentd/workspace/command/sandbox/helper"

	"golang.org/x/sys/unix"
)

// A Starter starts commands. Starting a helper is most of the cost of that, so after
// each command it keeps one ready for the next. The zero Starter is ready for use.
type Starter struct {
	spareMu   sync.Mutex   // guards the rest, and is taken before an enclosure's own
	spare     <-chan child // nil if there is none
	spareKind uintptr      // see [Spec.namespaces]
	enclosure *enclosure   // nil until a command needs it
	closed    bool
	single    bool // it starts only one command, and so keeps no helper ready
}

// A child is a helper or a keeper, which waits for its plan.
type child struct {
	control    int
	kill, wait func()
	err        error
}

// Close ends the helper that is kept ready. Commands that are running go on.
func (s *Starter) Close() {
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	s.discardSpare()
	if s.enclosure != nil {
		s.enclosure.leave()
	}
	s.enclosure = nil
	s.closed = true
}

func (s *Starter) discardSpare() {
	if s.spare != nil {
		(<-s.spare).discard()
		s.spare = nil
	}
}

// take returns a helper for a spec, and what to call once its command has ended.
func (s *Starter) take(spec Spec) (h child, release func()) {
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	release = func() {}
	if spec.enclosed() {
		if s.closed {
			return child{err: errors.New("the run has ended")}, release
		}
		if err := s.readyEnclosure(spec); err != nil {
			return child{err: err}, release
		}
		s.enclosure.enter()
		release = s.enclosure.leave
	}
	if spare := s.spare; spare != nil {
		s.spare = nil
		h := <-spare
		// A helper that waits has nothing to say, so anything to read is its end.
		gone, _ := unix.Poll([]unix.PollFd{{Fd: int32(h.control), Events: unix.POLLIN}}, 0)
		if h.err == nil && gone == 0 && s.spareKind == spec.namespaces() {
			return h, release
		}
		h.discard()
	}
	return startHelper(spec, s.enclosure), release
}

// readyEnclosure opens one, or brings the shared folders of the open one up to date.
func (s *Starter) readyEnclosure(spec Spec) (err error) {
	if s.enclosure == nil {
		s.enclosure, err = openEnclosure(spec)
		return err
	}
	if len(spec.Relocation.Shared) == 0 {
		return nil
	}
	isReplaced, err := s.enclosure.refreshShared()
	if isReplaced {
		s.discardSpare()
	}
	return err
}

// prepare starts a helper for the next command that is like this one.
func (s *Starter) prepare(spec Spec) {
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	if s.spare != nil || s.closed || s.single {
		return
	}
	spare, within := make(chan child, 1), s.enclosure
	s.spare = spare
	s.spareKind = spec.namespaces()
	go func() { spare <- startHelper(spec, within) }()
}

func startHelper(spec Spec, within *enclosure) child {
	if spec.enclosed() {
		return within.startHelper()
	}
	return startProcess(helper.Name, spec.namespaces())
}

// begin sends the child its plan, and returns the descriptors that it answers with.
func (h child) begin(plan *helper.Plan, streams ...*os.File) ([]int, error) {
	if err := helper.Send(h.control, plan, streams...); err != nil {
		return nil, fmt.Errorf("the sandbox's helper ended early: %w", err)
	}
	return h.awaitStart()
}

func (h child) awaitStart() ([]int, error) {
	message, fds := helper.Receive(h.control)
	switch {
	case len(message) == 0:
		return nil, errors.New("the sandbox's helper ended early")
	case message[0] != helper.Started:
		return nil, errors.New(string(message[1:]))
	}
	return fds, nil
}

func (h child) discard() {
	if h.err == nil {
		_ = unix.Close(h.control)
		go h.wait()
	}
}

// startProcess starts this program as a helper or a keeper.
func startProcess(name string, namespaces uintptr) child {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return child{err: err}
	}
	defer null.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return child{err: err}
	}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()

	// In a session of its own, a program that opens /dev/tty to ask for a password
	// fails instead of taking the user's terminal.
	attributes := &syscall.SysProcAttr{Setsid: true, Cloneflags: namespaces}
	if namespaces != 0 {
		attributes.UidMappings, attributes.GidMappings = idMaps()
		attributes.GidMappingsEnableSetgroups = attributes.GidMappings[0].Size > 1
		// An overlay works with the rights of whoever mounted it.
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}
	}
	process, err := os.StartProcess("/proc/self/exe", []string{name}, &os.ProcAttr{Env: helper.Env, Files: []*os.File{null, null, null, theirs}, Sys: attributes})
	if err != nil {
		_ = unix.Close(pair[0])
		return child{err: err}
	}
	return child{control: pair[0], kill: func() { _ = process.Kill() }, wait: func() { _, _ = process.Wait() }}
}

func (s *Spec) enclosed() bool { return s.Confined && s.Level == Enclosed }

func (s *Spec) usesMounts() bool {
	return s.Level >= Mounts && (s.Confined || len(s.Shadows) > 0 || s.Relocation.Mounted)
}

// namespaces returns the flags for the namespaces that the spec's helper has to itself.
func (s *Spec) namespaces() (flags uintptr) {
	switch {
	case !s.usesMounts():
		return 0
	case s.enclosed():
		return unix.CLONE_NEWNS | unix.CLONE_NEWPID
	}
	if s.Confined && s.Level == Isolated {
		flags |= unix.CLONE_NEWPID
	}
	if s.Confined && s.Network == Cut {
		flags |= unix.CLONE_NEWNET
	}
	return flags | unix.CLONE_NEWUSER | unix.CLONE_NEWNS
}

// idMaps keeps the user's ids as they are. Root keeps all, so that it can still
// work on the files of other users, as in a container with a mounted project.
var idMaps = sync.OnceValues(func() (users, groups []syscall.SysProcIDMap) {
	identity := func(file string, own int) []syscall.SysProcIDMap {
		var ranges []syscall.SysProcIDMap
		data, _ := os.ReadFile(file)
		for fields := strings.Fields(string(data)); len(fields) >= 3 && os.Geteuid() == 0; fields = fields[3:] {
			first, _ := strconv.Atoi(fields[0])
			size, _ := strconv.Atoi(fields[2])
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
		if ranges == nil {
			return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
		}
		return ranges
	}
	return identity("/proc/self/uid_map", os.Geteuid()), identity("/proc/self/gid_map", os.Getegid())
})
