package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel's struct seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	notification struct {
		id     uint64
		pid    uint32
		_      uint32
		number uint32
		_      uint32
		_      uint64
		args   [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
	descriptorResponse struct {
		id       uint64
		flags    uint32
		source   uint32
		_        uint32
		newFlags uint32
	}
)

// A supervisor answers the system calls that the filter holds for one command.
type supervisor struct {
	spec     Spec
	listener int
	writes   map[uint32]writeCall

	connecting sync.WaitGroup // a connection can take long, and has a goroutine of its own

	// These belong to the goroutine that listens.
	root    int  // the command's root folder, or -1 until it is needed
	chroots bool // some process has changed its root
	binding []boundPath
	memory  [unix.PathMax]byte
}

// A heldCall is a system call that waits for its answer.
type heldCall struct {
	notification
	listener int
}

// supervise answers each call that the filter holds, until stop is called.
func supervise(listener int, spec Spec) (stop func()) {
	s := &supervisor{spec: spec, listener: listener, writes: writeCalls(), root: -1}
	ctx, cancel := context.WithCancel(context.Background())
	wake, _ := unix.Eventfd(0, unix.EFD_CLOEXEC)
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.listen(ctx, wake)
	}()
	return func() {
		cancel()
		_, _ = unix.Write(wake, binary.NativeEndian.AppendUint64(nil, 1))
		<-done
		s.connecting.Wait()
		if spec.Own != nil {
			spec.Own.ports.releaseAll(s)
		}
		for _, fd := range []int{wake, listener, s.root} {
			_ = unix.Close(fd)
		}
	}
}

func (s *supervisor) listen(ctx context.Context, wake int) {
	const idleMillis = 10
	_ = unix.IoctlSetInt(s.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		fds := []unix.PollFd{{Fd: int32(s.listener), Events: unix.POLLIN}, {Fd: int32(wake), Events: unix.POLLIN}}
		ready, err := unix.Poll(fds, idleMillis)
		s.noteBoundPaths()
		switch {
		case err != nil:
		case ready == 0:
			s.spec.Observer.Idle()
		case fds[1].Revents != 0 || fds[0].Revents&unix.POLLIN == 0:
			return
		default:
			call := &heldCall{listener: s.listener}
			// It fails if the process was interrupted, which will then ask again.
			if call.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call.notification)) == nil {
				s.answer(ctx, call)
			}
		}
	}
}

func (s *supervisor) answer(ctx context.Context, call *heldCall) {
	defer call.failOnPanic()
	if s.root < 0 {
		s.root, _ = unix.Open(call.caller().file("root"), unix.O_PATH|unix.O_CLOEXEC, 0)
	}
	switch call.number {
	case unix.SYS_SOCKET:
		s.lendSocket(call)
	case unix.SYS_BIND:
		s.bind(call)
	case unix.SYS_LISTEN:
		s.noteListener(call)
	case unix.SYS_CONNECT:
		s.connect(ctx, call)
	case unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG:
		s.send(ctx, call)
	case unix.SYS_CHROOT:
		s.chroots = true
		call.proceed()
	default:
		s.write(ctx, call)
	}
}

// failOnPanic keeps a bug from leaving the command waiting, or ending the server. It must be deferred.
func (c *heldCall) failOnPanic() {
	if cause := recover(); cause != nil {
		slog.Error("panic while a command was held", "cause", cause)
		c.finish(unix.EIO)
	}
}

func (c *heldCall) caller() Caller { return Caller(c.pid) }

func (c *heldCall) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.listener), request, uintptr(argument))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR || request == unix.SECCOMP_IOCTL_NOTIF_RECV {
			return errno
		}
	}
}

// proceed has the kernel make the call.
func (c *heldCall) proceed() {
	_ = c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}))
}

// finish ends the call without making it, with success if err is nil.
func (c *heldCall) finish(err error) {
	errno, isErrno := errors.AsType[unix.Errno](err)
	if err != nil && !isErrno {
		errno = unix.EIO
	}
	_ = c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response{id: c.id, errno: -int32(errno)}))
}

// finishWith ends the call with a descriptor as its result, and closes ours.
func (c *heldCall) finishWith(fd int, closeOnExec bool) {
	defer unix.Close(fd)
	r := descriptorResponse{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd)}
	if closeOnExec {
		r.newFlags = unix.O_CLOEXEC
	}
	if err := c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&r)); err != nil {
		c.finish(err)
	}
}

// read fills as much of a buffer as the process has memory at an address.
func (c *heldCall) read(address uint64, buffer []byte) ([]byte, error) {
	if len(buffer) == 0 {
		return nil, nil
	}
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(len(buffer))
	size, err := unix.ProcessVMReadv(int(c.pid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}, 0)
	return buffer[:max(size, 0)], err
}

// borrow returns a copy of one of the caller's descriptors.
func (c Caller) borrow(fd int) (int, error) {
	process, err := unix.PidfdOpen(c.status("Tgid"), 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, fd, 0)
}
