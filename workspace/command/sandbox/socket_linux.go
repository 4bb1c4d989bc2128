package sandbox

import (
	"context"
	"encoding/binary"
	"net/netip"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// On a Gated network a command lives in a network namespace that leads nowhere, so UDP,
// ping and abstract sockets stay inside. Only its TCP sockets are of the real network, which
// is why a browser reaches a server that it starts. Such a socket goes nowhere without
// connect, and the supervisor never lets the kernel go on with a connect: it makes the
// connection itself, to the address that it has read once.

// lendSocket answers a call for a TCP socket with one of the real network.
func (s *supervisor) lendSocket(call *heldCall) {
	family, kind, protocol := int(int32(call.args[0])), int(int32(call.args[1])), int32(call.args[2])
	if protocol != 0 && protocol != unix.IPPROTO_TCP {
		call.finish(unix.EPROTONOSUPPORT)
		return
	}
	socket, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		call.finish(err)
		return
	}
	call.finishWith(socket, kind&unix.SOCK_CLOEXEC != 0)
}

// A socketInode names a socket for as long as the machine runs.
type socketInode uint32

func (s *supervisor) noteListener(call *heldCall) {
	defer call.proceed()
	socket, err := call.caller().borrow(int(int32(call.args[0])))
	if err != nil {
		return
	}
	defer unix.Close(socket)
	var info unix.Stat_t
	if unix.Fstat(socket, &info) == nil {
		s.spec.Own.add(socketInode(info.Ino))
	}
}

// An address is a struct sockaddr.
type address []byte

func (c *heldCall) address(at, size uint64) (address, error) {
	const most = 128 // of struct sockaddr_storage
	if uint32(size) > most {
		return nil, unix.EINVAL
	}
	return c.read(at, make([]byte, uint32(size)))
}

func (a address) family() uint16 {
	if len(a) < 2 {
		return unix.AF_UNSPEC
	}
	return binary.NativeEndian.Uint16(a)
}

// unixName returns the path of a Unix socket, or @ and the name of an abstract one.
func (a address) unixName() (name string, isPath bool) {
	if a.family() != unix.AF_UNIX || len(a) == 2 {
		return "", false
	}
	if a[2] == 0 {
		return "@" + string(a[3:]), false
	}
	name, _, _ = strings.Cut(string(a[2:]), "\x00")
	return name, true
}

func (a address) inet() (to netip.AddrPort, ok bool) {
	var ip netip.Addr
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		ip = netip.AddrFrom4([4]byte(a[4:8]))
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		ip = netip.AddrFrom16([16]byte(a[8:24])).Unmap()
	default:
		return to, false
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(a[2:4])), true
}

// use makes a call such as connect or bind with the address.
func (a address) use(number uintptr, socket int) error {
	for {
		_, _, errno := unix.Syscall(number, uintptr(socket), uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(len(a)))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}

func (s *supervisor) connect(ctx context.Context, call *heldCall) {
	to, err := call.address(call.args[1], call.args[2])
	if err != nil {
		call.finish(err)
		return
	}
	name, isPath := to.unixName()
	if isPath {
		if name, err = s.resolve(call.caller(), "cwd", name, true); err != nil {
			call.finish(err)
			return
		}
	}
	socket, err := call.caller().borrow(int(int32(call.args[0])))
	if err != nil {
		call.finish(err)
		return
	}
	root := s.root
	s.connecting.Go(func() {
		defer call.failOnPanic()
		// A connect that blocks must not outlast the command.
		interrupted := make(chan struct{})
		spare := context.AfterFunc(ctx, func() {
			_ = unix.Shutdown(socket, unix.SHUT_RDWR)
			close(interrupted)
		})
		var err error
		switch {
		case isPath:
			err = s.connectPath(ctx, call.caller(), socket, root, name)
		case name != "" && !s.admitsAbstract(ctx, call.caller(), name):
			err = unix.EACCES
		case s.spec.Network != Cut && isTCP(socket) && to.family() != unix.AF_UNSPEC:
			err = s.connectTCP(ctx, call.caller(), socket, to)
		default:
			err = to.use(unix.SYS_CONNECT, socket)
		}
		if !spare() {
			<-interrupted
		}
		// Ours goes first, so that the caller's close really closes the socket.
		_ = unix.Close(socket)
		call.finish(err)
	})
}

func isTCP(socket int) bool {
	protocol, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PROTOCOL)
	return protocol == unix.IPPROTO_TCP
}

func (s *supervisor) connectTCP(ctx context.Context, caller Caller, socket int, asked address) error {
	to, ok := asked.inet()
	if !ok {
		return unix.EAFNOSUPPORT
	}
	destination, own := s.spec.Own.Survey(to)
	if destination.barred {
		return unix.ECONNREFUSED
	}
	if destination.Port() != to.Port() {
		s.spec.Gate.Followed(Move{Asked: to.Port(), Real: destination.Port()})
	}
	if own {
		return asked.withPort(destination.Port()).use(unix.SYS_CONNECT, socket)
	}
	family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	routed, err := s.spec.Gate.Route(ctx, caller, destination, func() uint16 { return ownPort(socket, family) })
	switch {
	case err != nil:
		return err
	case routed == to:
		return asked.use(unix.SYS_CONNECT, socket)
	case family == unix.AF_INET6:
		return unix.Connect(socket, &unix.SockaddrInet6{Addr: routed.Addr().As16(), Port: int(routed.Port())})
	case routed.Addr().Is4():
		return unix.Connect(socket, &unix.SockaddrInet4{Addr: routed.Addr().As4(), Port: int(routed.Port())})
	}
	return unix.ENETUNREACH
}

// ownPort returns the port of a socket, and gives it one first if it has none.
func ownPort(socket, family int) uint16 {
	var anyPort unix.Sockaddr = &unix.SockaddrInet4{}
	if family == unix.AF_INET6 {
		anyPort = &unix.SockaddrInet6{}
	}
	_ = unix.Bind(socket, anyPort)
	switch bound, _ := unix.Getsockname(socket); bound := bound.(type) {
	case *unix.SockaddrInet4:
		return uint16(bound.Port)
	case *unix.SockaddrInet6:
		return uint16(bound.Port)
	}
	return 0
}
