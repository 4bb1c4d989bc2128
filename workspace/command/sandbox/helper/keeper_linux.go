package helper

import (
	"fmt"
	"path"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// keep sets up the namespaces that a run's commands have in common, and then starts a helper
// in them for each descriptor that it is sent.
func keep() error {
	plan, streams, err := receivePlan()
	if err != nil {
		return err
	}
	_ = unix.Close(streams[0]) // it is the first command's, whose end must be seen
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("mount: %w", err)
	}
	shared, err := mountShared(plan)
	if err != nil {
		return err
	}
	for i, layer := range plan.Layers {
		// Where that cannot be done, as on NFS, the cache starts empty.
		_ = mountOverlay(layer, path.Join(plan.Dir, strconv.Itoa(i)))
	}
	var rights []byte
	if plan.Loopback {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("loopback: %w", err)
		}
	}
	if plan.NameServer {
		socket, err := listenForLookups()
		if err != nil {
			return fmt.Errorf("name server: %w", err)
		}
		rights = unix.UnixRights(socket)
	}
	reply([]byte{Started}, rights)
	for {
		switch message, fds := Receive(controlFD); {
		case len(fds) == 1:
			spawnHelper(fds[0])
		case len(message) == 1 && message[0] == Refresh:
			refreshAll(shared)
		default:
			return nil
		}
	}
}

// refreshAll answers a [Refresh].
func refreshAll(folders []*sharedFolder) {
	answer := byte(Started)
	for _, folder := range folders {
		isReplaced, err := folder.refresh()
		if err != nil {
			reportFailure(err)
			return
		}
		if isReplaced {
			answer = Replaced
		}
	}
	reply([]byte{answer}, nil)
}

// raiseLoopback brings up the one interface of a new network namespace.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		return err
	}
	// glibc looks up no names for some programs on a machine whose only address is 127.0.0.1.
	second, _ := unix.NewIfreq("lo:1")
	_ = second.SetInet4Addr([]byte{127, 0, 0, 2})
	return unix.IoctlIfreq(socket, unix.SIOCSIFADDR, second)
}

func listenForLookups() (int, error) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	return socket, unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 53})
}

// spawnHelper starts a helper on a control socket, and replies with a pidfd of it.
func spawnHelper(control int) {
	defer unix.Close(control)
	pidfd := -1
	pid, err := syscall.ForkExec("/proc/self/exe", []string{Name}, &syscall.ProcAttr{
		Env: Env, Files: []uintptr{0, 1, 2, uintptr(control)},
		Sys: &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID, PidFD: &pidfd},
	})
	if err != nil {
		reportFailure(err)
		return
	}
	reply([]byte{Started}, unix.UnixRights(pidfd))
	_ = unix.Close(pidfd)
	go func() { _, _ = unix.Wait4(pid, nil, 0, nil) }()
}
