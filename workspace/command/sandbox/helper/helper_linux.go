package helper

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// To take over in init also makes it work in a test's binary, and keeps it on one thread,
// which matters since capabilities and filters belong to a thread.
func init() {
	if len(os.Args) == 0 {
		return
	}
	var err error
	switch os.Args[0] {
	case Name:
		err = serve()
	case KeeperName:
		err = keep()
	default:
		return
	}
	if err != nil {
		reportFailure(err)
	}
	unix.Exit(0)
}

// serve runs one command, and stays as the parent of all that it starts.
func serve() error {
	plan, streams, err := receivePlan()
	if err != nil {
		return err
	}
	if err := confine(plan); err != nil {
		return err
	}
	rights, err := installFilter(plan)
	if err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	// A daemon that leaves its session still comes back to us when its parent ends.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	files := []uintptr{0, uintptr(streams[0]), uintptr(streams[0])}
	if len(streams) == 3 {
		files = []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])}
	}
	child, err := syscall.ForkExec(plan.Argv[0], plan.Argv, &syscall.ProcAttr{
		Dir: plan.Dir, Env: plan.Env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return fmt.Errorf("%s in %s: %w", plan.Argv[0], plan.Dir, err)
	}
	for _, stream := range streams {
		_ = unix.Close(stream)
	}
	reply([]byte{Started}, rights)
	go func() {
		Receive(controlFD)
		for {
			killChildren(child)
			time.Sleep(2 * time.Millisecond)
		}
	}()
	reap(child)
	return nil
}

func confine(plan *Plan) error {
	if !plan.Mounts && !plan.Confined {
		return nil
	}
	if plan.Mounts {
		if err := mountAll(plan); err != nil {
			return err
		}
	}
	if plan.Loopback {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("loopback: %w", err)
		}
	}
	if plan.Landlock {
		if err := restrict(plan); err != nil {
			return fmt.Errorf("landlock: %w", err)
		}
	}
	// The helper's other threads keep their capabilities, so it must not be traceable.
	return errors.Join(dropCapabilities(), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// installFilter puts the plan's filter on this thread and its children, and returns its
// listener as rights to send.
func installFilter(plan *Plan) (rights []byte, err error) {
	if plan.Filter == "" {
		return nil, nil
	}
	instructions := []byte(plan.Filter)
	program := unix.SockFprog{Len: uint16(len(instructions) / unix.SizeofSockFilter), Filter: (*unix.SockFilter)(unsafe.Pointer(&instructions[0]))}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	if !plan.Supervised {
		if _, errno := install(0); errno != 0 {
			return nil, errno
		}
		return nil, nil
	}
	// Where the kernel can, keep a signal from interrupting a call that is being ruled on.
	listener, errno := install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		listener, errno = install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	if errno != 0 {
		return nil, errno
	}
	return unix.UnixRights(int(listener)), nil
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
		message := []byte{Exited, byte(status.ExitStatus()), 0}
		if status.Signaled() {
			message[1] = 128 + byte(status.Signal())
		}
		if _, err := unix.Wait4(-1, nil, unix.WALL|unix.WNOHANG, nil); errors.Is(err, unix.ECHILD) {
			message[2] = 1
		}
		reply(message, nil)
	}
}

// killChildren kills the helper's children. Theirs then become its own.
func killChildren(group int) {
	if os.Getpid() == 1 {
		_ = unix.Kill(-1, unix.SIGKILL) // all else in our PID namespace
		return
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		_ = unix.Kill(-group, unix.SIGKILL)
	}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		data, _ := os.ReadFile("/proc/self/task/" + thread.Name() + "/children")
		for field := range strings.FieldsSeq(string(data)) {
			if pid, err := strconv.Atoi(field); err == nil && pid > 0 {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
	}
}
