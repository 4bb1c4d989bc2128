package sandbox

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Starter starts commands. Starting a helper is most of the cost of that, so after
// each command it keeps one ready for the next. The zero Starter is ready for use.
type Starter struct {
	mu     sync.Mutex
	spare  <-chan helper // nil if there is none
	closed bool
}

// A helper is one that waits for its spec.
type helper struct {
	namespaces uintptr
	process    *os.Process
	control    int
	err        error
}

// Close ends the helper that is kept ready.
func (s *Starter) Close() {
	s.mu.Lock()
	spare := s.spare
	s.spare, s.closed = nil, true
	s.mu.Unlock()
	if spare != nil {
		(<-spare).discard()
	}
}

func (s *Starter) take(namespaces uintptr) helper {
	s.mu.Lock()
	spare := s.spare
	s.spare = nil
	s.mu.Unlock()
	if spare != nil {
		h := <-spare
		// A helper that waits has nothing to say, so anything to read is its end.
		if gone, _ := unix.Poll([]unix.PollFd{{Fd: int32(h.control), Events: unix.POLLIN}}, 0); h.err == nil && gone == 0 && h.namespaces == namespaces {
			return h
		}
		h.discard()
	}
	return startHelper(namespaces)
}

func (s *Starter) prepare(namespaces uintptr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spare == nil && !s.closed {
		spare := make(chan helper, 1)
		s.spare = spare
		go func() { spare <- startHelper(namespaces) }()
	}
}

func (h helper) discard() {
	if h.err == nil {
		_ = unix.Close(h.control)
		go func() { _, _ = h.process.Wait() }()
	}
}

func startHelper(namespaces uintptr) helper {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return helper{err: err}
	}
	defer null.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return helper{err: err}
	}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()

	// In a session of its own, a program that opens /dev/tty to ask for a password
	// fails instead of taking the user's terminal.
	attributes := &syscall.SysProcAttr{Setsid: true, Cloneflags: namespaces}
	if namespaces != 0 {
		attributes.UidMappings, attributes.GidMappings = idMaps()
		attributes.GidMappingsEnableSetgroups = attributes.GidMappings[0].Size > 1
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	}
	h := helper{namespaces: namespaces, control: pair[0]}
	h.process, h.err = os.StartProcess("/proc/self/exe", []string{helperName}, &os.ProcAttr{
		Env: []string{"GOMAXPROCS=1", "GODEBUG=containermaxprocs=0,updatemaxprocs=0"}, Files: []*os.File{null, null, null, theirs}, Sys: attributes,
	})
	if h.err != nil {
		_ = unix.Close(h.control)
	}
	return h
}

func (s Spec) usesMounts() bool { return s.Level >= Mounts && (s.Confined || len(s.Overlays) > 0) }

// namespaces returns the flags for the namespaces that the spec needs.
func (s Spec) namespaces() (flags uintptr) {
	if !s.usesMounts() {
		return 0
	}
	if s.Confined && s.Level == Isolated {
		flags |= unix.CLONE_NEWPID
	}
	if s.Confined && s.Offline {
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
