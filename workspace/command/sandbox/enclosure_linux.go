package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"agentd/workspace/command/sandbox/helper"
	"agentd/workspace/files"

	"golang.org/x/sys/unix"
)

// An enclosure is the namespaces that the commands of one [Starter] have in common: their
// network, and the overlays on the caches. To make those anew would add half to the cost of
// a command, and two overlays on one folder would not see each other's changes.
//
// A process, the keeper, lives there and starts the helpers, since a Go program cannot join
// a user namespace.
type enclosure struct {
	keeper           child
	work             string         // the overlays' scratch folder, or ""
	removeSharedWork func()         // nil until it is furnished
	lookups          net.PacketConn // nil unless the network is Gated
	serving          sync.WaitGroup
	users            atomic.Int32

	keeperMu sync.Mutex // held from a request to the keeper until its reply
}

// openEnclosure returns an enclosure with one user.
func openEnclosure(spec Spec) (*enclosure, error) {
	namespaces := uintptr(unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWIPC)
	if spec.Network != Open {
		namespaces |= unix.CLONE_NEWNET
	}
	e := &enclosure{keeper: startProcess(helper.KeeperName, namespaces)}
	if e.keeper.err != nil {
		return nil, e.keeper.err
	}
	e.users.Store(1)
	if err := e.furnish(spec); err != nil {
		e.leave()
		return nil, err
	}
	return e, nil
}

func (e *enclosure) furnish(spec Spec) error {
	if len(spec.Caches) > 0 {
		// It has to be on the same file system as the private folders. If that is full, they start empty.
		e.work, _ = os.MkdirTemp(filepath.Dir(spec.Caches[0].Private), "work-")
	}
	plan := &helper.Plan{Dir: e.work, Loopback: spec.Network != Open, NameServer: spec.Network == Gated}
	for _, cache := range spec.Caches {
		if cache.Shared && e.work != "" {
			plan.Layers = append(plan.Layers, helper.Layer{Kind: helper.Overlay, At: cache.Private, Source: cache.Path})
		}
	}
	var err error
	if e.removeSharedWork, err = addShared(plan, spec.Relocation); err != nil {
		return err
	}
	fds, err := e.keeper.begin(plan, spec.Output)
	if err != nil || len(fds) == 0 {
		return err
	}
	socket := os.NewFile(uintptr(fds[0]), "lookups")
	defer socket.Close()
	if e.lookups, err = net.FilePacketConn(socket); err != nil {
		return err
	}
	e.serving.Go(func() { e.answerLookups(spec.Lookup) })
	return nil
}

func (e *enclosure) answerLookups(lookup func([]byte) []byte) {
	for query := make([]byte, 4096); ; {
		size, from, err := e.lookups.ReadFrom(query)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			_, _ = e.lookups.WriteTo(lookup(query[:size]), from)
		}
	}
}

// startHelper has the keeper start a helper.
func (e *enclosure) startHelper() child {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return child{err: err}
	}
	defer unix.Close(pair[1])
	e.keeperMu.Lock()
	defer e.keeperMu.Unlock()
	_ = unix.Sendmsg(e.keeper.control, []byte{0}, unix.UnixRights(pair[1]), nil, unix.MSG_NOSIGNAL)
	fds, err := e.keeper.awaitStart()
	if err != nil {
		_ = unix.Close(pair[0])
		return child{err: fmt.Errorf("keeper: %w", err)}
	}
	process := os.NewFile(uintptr(fds[0]), "helper")
	handle, _ := process.SyscallConn() // which keeps a late kill from using a closed descriptor
	return child{
		control: pair[0],
		kill: func() {
			_ = handle.Control(func(fd uintptr) { _ = unix.PidfdSendSignal(int(fd), unix.SIGKILL, nil, 0) })
		},
		wait: func() {
			for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
				_, err = unix.Poll([]unix.PollFd{{Fd: int32(fds[0]), Events: unix.POLLIN}}, -1)
			}
			_ = process.Close()
		},
	}
}

// refreshShared has the keeper show a copy's shared folders as they are now. It reports whether that took a new mount.
func (e *enclosure) refreshShared() (isReplaced bool, err error) {
	e.keeperMu.Lock()
	defer e.keeperMu.Unlock()
	_ = unix.Sendmsg(e.keeper.control, []byte{helper.Refresh}, nil, nil, unix.MSG_NOSIGNAL)
	message, _ := helper.Receive(e.keeper.control)
	if len(message) > 0 && message[0] == helper.Failed {
		return false, errors.New(string(message[1:]))
	}
	return len(message) > 0 && message[0] == helper.Replaced, nil
}

func (e *enclosure) enter() { e.users.Add(1) }

// leave closes the enclosure after its last user.
func (e *enclosure) leave() {
	if e.users.Add(-1) > 0 {
		return
	}
	e.keeper.discard()
	if e.lookups != nil {
		_ = e.lookups.Close()
	}
	e.serving.Wait()
	if e.work != "" {
		_ = files.RemoveAll(e.work)
	}
	if e.removeSharedWork != nil {
		e.removeSharedWork()
	}
}
