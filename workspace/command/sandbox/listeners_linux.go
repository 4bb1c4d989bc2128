package sandbox

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// Survey says what is at an address, and whether only the session's own servers listen there.
// The destination has the real port of a server that was moved.
func (o *OwnSockets) Survey(to netip.AddrPort) (destination Destination, own bool) {
	destination = Destination{AddrPort: to, Local: isLocal(to.Addr())}
	if !destination.Local {
		return destination, false
	}
	port := o.ports.follow(to.Port())
	destination.AddrPort = netip.AddrPortFrom(to.Addr(), port)
	listeners, err := listenersAt(destination.AddrPort)
	isForeign := func(listener socketInode) bool { return !o.has(listener) }
	own = len(listeners) > 0 && !slices.ContainsFunc(listeners, isForeign)
	destination.barred = !own && (port != to.Port() || o.ports.keepsOff(port))
	destination.Vacant = err == nil && len(listeners) == 0 || destination.barred
	return destination, own
}

// isLocal reports whether an address is one of this machine's.
func isLocal(ip netip.Addr) bool {
	if ip.IsLoopback() || ip.IsUnspecified() {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == ip
	})
}

// listenersAt returns the sockets that could take a connection to a local address.
func listenersAt(to netip.AddrPort) ([]socketInode, error) {
	ip := to.Addr()
	if ip.IsUnspecified() {
		ip = netip.IPv6Loopback()
		if to.Addr().Is4() {
			ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
		}
	}
	var exact, wildcard []socketInode
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		err := eachListener(family, func(at netip.AddrPort, inode socketInode) {
			switch {
			case at.Port() != to.Port():
			case at.Addr() == ip:
				exact = append(exact, inode)
			case at.Addr().IsUnspecified() && (at.Addr().Is6() || ip.Is4()):
				wildcard = append(wildcard, inode)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if len(exact) > 0 {
		return exact, nil
	}
	return wildcard, nil
}

// eachListener asks the kernel as ss does. To read /proc/net/tcp takes many times as long.
func eachListener(family byte, visit func(netip.AddrPort, socketInode)) error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	// The kernel's struct nlmsghdr and struct inet_diag_req_v2.
	request := struct {
		header           unix.NlMsghdr
		family, protocol byte
		_                [2]byte
		states           uint32
		_                [48]byte
	}{family: family, protocol: unix.IPPROTO_TCP, states: 1 << unix.BPF_TCP_LISTEN}
	request.header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	encoded, _ := binary.Append(nil, binary.NativeEndian, request)
	if _, err := unix.Write(socket, encoded); err != nil {
		return err
	}
	for buffer := make([]byte, 32<<10); ; {
		size, err := unix.Read(socket, buffer)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:size])
		if err != nil {
			return err
		}
		for _, m := range messages {
			switch {
			case m.Header.Type == unix.NLMSG_DONE && binary.NativeEndian.Uint32(m.Data) == 0:
				return nil
			case m.Header.Type != unix.SOCK_DIAG_BY_FAMILY:
				return unix.EOPNOTSUPP
			}
			// It is a struct inet_diag_msg.
			ip := netip.AddrFrom16([16]byte(m.Data[8:24])).Unmap()
			if family == unix.AF_INET {
				ip = netip.AddrFrom4([4]byte(m.Data[8:12]))
			}
			visit(netip.AddrPortFrom(ip, binary.BigEndian.Uint16(m.Data[4:6])), socketInode(binary.NativeEndian.Uint32(m.Data[68:72])))
		}
	}
}
