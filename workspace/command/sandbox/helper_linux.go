package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const controlFD = 3

// The helper and the keeper take over in init. That spares them the start-up of the packages
// that come later, makes them work in a test's binary too, and keeps them on one thread,
// which matters since capabilities and filters belong to a thread.
func init() {
	if len(os.Args) == 0 {
		return
	}
	var err error
	switch os.Args[0] {
	case helperName:
		err = serve()
	case keeperName:
		err = keep()
	default:
		return
	}
	if err != nil {
		reportFailure(err)
	}
	unix.Exit(0)
}

func reportFailure(err error) {
	_ = unix.Sendmsg(controlFD, append([]byte{msgFailed}, err.Error()...), nil, nil, helperFlags)
}

func serve() error {
	unix.CloseOnExec(controlFD)
	spec, traced, err := receiveSpec(controlFD)
	if err != nil {
		return err
	}
	if err := confine(spec); err != nil {
		return err
	}
	var rights []byte
	if traced || spec.filterCutsNetwork() {
		listener, err := installFilter(spec, traced)
		if err != nil {
			return fmt.Errorf("seccomp: %w", err)
		}
		if traced {
			rights = unix.UnixRights(listener)
		}
	}
	// A daemon that leaves its session still comes back to us when its parent ends.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	child, err := syscall.ForkExec(spec.Argv[0], spec.Argv, &syscall.ProcAttr{
		Dir: spec.Dir, Env: spec.Env, Files: []uintptr{0, spec.Output.Fd(), spec.Output.Fd()}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return fmt.Errorf("%s in %s: %w", spec.Argv[0], spec.Dir, err)
	}
	_ = spec.Output.Close()
	_ = unix.Sendmsg(controlFD, []byte{msgStarted}, rights, nil, helperFlags)
	go func() {
		receive(controlFD)
		for {
			killChildren(child)
			time.Sleep(2 * time.Millisecond)
		}
	}()
	reap(child)
	return nil
}

func confine(spec Spec) error {
	if spec.usesMounts() {
		if err := mountAll(spec); err != nil {
			return err
		}
		if spec.namespaces()&unix.CLONE_NEWNET != 0 {
			if err := raiseLoopback(); err != nil {
				return fmt.Errorf("loopback: %w", err)
			}
		}
	} else if spec.Confined && spec.Level == Landlock {
		if err := restrict(spec); err != nil {
			return fmt.Errorf("landlock: %w", err)
		}
	}
	if !spec.Confined && !spec.usesMounts() {
		return nil
	}
	// The helper's other threads keep their capabilities, so it must not be traceable.
	return errors.Join(dropCapabilities(), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// dropCapabilities leaves root what it needs to work on files, and nothing with
// which to undo a mount. For any other user it leaves nothing.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID | 1<<unix.CAP_KILL |
		1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE | 1<<unix.CAP_SETFCAP
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	// With no_new_privs set, no program can gain what is dropped here.
	left := sets[0].Permitted & kept
	if os.Geteuid() != 0 {
		left = 0
	}
	sets = [2]unix.CapUserData{{Effective: left, Permitted: left}}
	return unix.Capset(&header, &sets[0])
}

// reap reports the end of the command's own process, and returns once no other is left.
func reap(child int) {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		}
		if pid != child {
			continue
		}
		message := []byte{msgExited, byte(status.ExitStatus()), 0}
		if status.Signaled() {
			message[1] = 128 + byte(status.Signal())
		}
		if _, err := unix.Wait4(-1, nil, unix.WALL|unix.WNOHANG, nil); errors.Is(err, unix.ECHILD) {
			message[2] = 1
		}
		_ = unix.Sendmsg(controlFD, message, nil, nil, helperFlags)
	}
}

// killChildren kills the helper's children. Theirs then become its own.
func killChildren(group int) {
	if os.Getpid() == 1 {
		_ = unix.Kill(-1, unix.SIGKILL) // all else in our PID namespace
		return
	}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	if len(lists) == 0 {
		_ = unix.Kill(-group, unix.SIGKILL)
	}
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			if pid, err := strconv.Atoi(field); err == nil && pid > 0 {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
	}
}
