package sandbox

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A socketFile names the file of a Unix socket. Its number alone would be used again.
type socketFile struct {
	major, minor uint32
	inode        uint64
	born         unix.StatxTimestamp
}

// An abstractName is that of a Unix socket without a file.
type abstractName string

// A boundPath is where a command is about to make a socket.
type boundPath struct {
	path  string
	since time.Time
}

// openSocketFile returns a handle for what the command has at a real path. The caller must close it.
func openSocketFile(root int, path string) (handle int, file socketFile, err error) {
	handle, err = unix.Openat2(root, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return -1, file, err
	}
	var info unix.Statx_t
	err = unix.Statx(handle, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE|unix.STATX_INO|unix.STATX_BTIME, &info)
	if err != nil || info.Mode&unix.S_IFMT != unix.S_IFSOCK {
		_ = unix.Close(handle)
		return -1, file, unix.ECONNREFUSED
	}
	return handle, socketFile{info.Dev_major, info.Dev_minor, info.Ino, info.Btime}, nil
}

func (s *supervisor) socketFileAt(path string) (socketFile, bool) {
	handle, file, err := openSocketFile(s.root, path)
	if err == nil {
		_ = unix.Close(handle)
	}
	return file, err == nil
}

// bind notes the Unix sockets that the command makes, and the ports that it asks for.
func (s *supervisor) bind(call *heldCall) {
	at, _ := call.address(call.args[1], call.args[2])
	if to, isInternet := at.inet(); isInternet && to.Port() != 0 && s.spec.Network != Cut {
		s.bindPort(call, at, to.Port())
		return
	}
	name, isPath := at.unixName()
	if name != "" && !isPath && s.spec.Network == Open {
		call.finish(s.bindAbstract(call, at, name))
		return
	}
	if isPath {
		path, err := s.resolve(call.caller(), "cwd", name, false)
		if _, taken := s.socketFileAt(path); err == nil && !taken {
			s.binding = append(s.binding, boundPath{path, time.Now()})
		}
	}
	call.proceed()
}

// bindAbstract binds for the command, since only a name that it really gets is its own.
func (s *supervisor) bindAbstract(call *heldCall, at address, name string) error {
	socket, err := call.caller().borrow(int(int32(call.args[0])))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if err = at.use(unix.SYS_BIND, socket); err == nil {
		s.spec.Own.add(abstractName(name))
	}
	return err
}

// noteBoundPaths looks for the files that bind has made. It is called before each later
// call, and so before the socket can be connected to or moved.
func (s *supervisor) noteBoundPaths() {
	s.binding = slices.DeleteFunc(s.binding, func(bound boundPath) bool {
		file, made := s.socketFileAt(bound.path)
		if made {
			s.spec.Own.add(file)
		}
		return made || time.Since(bound.since) > time.Second
	})
}

// admitsAbstract has little to do where the command has a network namespace of its own.
func (s *supervisor) admitsAbstract(ctx context.Context, caller Caller, name string) bool {
	return s.spec.Network != Open || s.spec.Own.has(abstractName(name)) || s.spec.Gate.Admits(ctx, caller, name)
}

// connectPath connects through a handle, so that the file which was ruled on is the one that is used.
func (s *supervisor) connectPath(ctx context.Context, caller Caller, socket, root int, path string) error {
	handle, file, err := openSocketFile(root, path)
	if err != nil && s.spec.Access(path) == Unseen {
		// One such as Docker's is out of sight, but a yes can still open it.
		handle, file, err = openRealSocketFile(path)
	}
	if err != nil {
		return err
	}
	defer unix.Close(handle)
	if !s.spec.Own.has(file) && !s.spec.Gate.Admits(ctx, caller, path) {
		return unix.EACCES
	}
	// A Unix socket whose queue is full would wait for ever, whatever becomes of the command.
	patience, _ := unix.GetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO)
	if patience != nil && patience.Nano() == 0 {
		_ = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &unix.Timeval{Sec: 5})
		defer func() { _ = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO, patience) }()
	}
	return unix.Connect(socket, &unix.SockaddrUnix{Name: fmt.Sprintf("/proc/self/fd/%d", handle)})
}

func openRealSocketFile(path string) (int, socketFile, error) {
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, socketFile{}, err
	}
	defer unix.Close(root)
	return openSocketFile(root, path)
}

// send rules on a datagram for a Unix socket, which needs no connection.
func (s *supervisor) send(ctx context.Context, call *heldCall) {
	for _, to := range call.recipients() {
		name, isPath := to.unixName()
		admitted := name == "" || !isPath && s.admitsAbstract(ctx, call.caller(), name)
		if isPath {
			path, _ := s.resolve(call.caller(), "cwd", name, true)
			file, exists := s.socketFileAt(path)
			admitted = !exists || s.spec.Own.has(file) || s.spec.Gate.Admits(ctx, call.caller(), path)
		}
		if !admitted {
			call.finish(unix.EACCES)
			return
		}
	}
	call.proceed()
}

// recipients returns the addresses in a call of sendto, sendmsg or sendmmsg.
func (c *heldCall) recipients() (all []address) {
	if c.number == unix.SYS_SENDTO {
		to, _ := c.address(c.args[4], c.args[5])
		return []address{to}
	}
	const (
		stride = int(unsafe.Sizeof(unix.Msghdr{})) + 8 // of struct mmsghdr
		most   = 1024
	)
	count := 1
	if c.number == unix.SYS_SENDMMSG {
		count = int(min(uint32(c.args[2]), most))
	}
	headers, _ := c.read(c.args[1], make([]byte, count*stride))
	for header := range slices.Chunk(headers, stride) {
		if len(header) < 12 {
			break
		}
		if name := binary.NativeEndian.Uint64(header); name != 0 {
			to, _ := c.address(name, uint64(min(binary.NativeEndian.Uint32(header[8:]), unix.SizeofSockaddrUnix)))
			all = append(all, to)
		}
	}
	return all
}
