package sandbox

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Two runs on copies of one project ask for the same port, often in the same moment. The kernel
// does not keep them apart: with SO_REUSEADDR both binds succeed and the second listen fails, and
// with SO_REUSEPORT the two would share the connections. So a run first claims the port, by binding
// an abstract Unix socket that is named after it. That name has the scope of the port itself, only
// one process can have it, and it goes when that process dies.

// bindPort answers a bind to a fixed port.
func (s *supervisor) bindPort(call *heldCall, at address, asked uint16) {
	socket, err := call.caller().borrow(int(int32(call.args[0])))
	if err != nil {
		call.proceed()
		return
	}
	own := s.spec.Own
	// agentd may have the right to a low port, and must not lend that to the command.
	isOrdinary := isTCP(socket) && asked >= firstOrdinaryPort()
	if !isOrdinary || !own.ports.apart.Load() {
		_ = unix.Close(socket)
		if isOrdinary {
			own.ports.announce(asked, s)
		}
		call.proceed()
		return
	}
	given, err := own.place(asked, s, func(port uint16) error { return at.withPort(port).use(unix.SYS_BIND, socket) })
	_ = unix.Close(socket) // ours goes first, so that the caller's close really frees the port
	if err == nil && given != asked {
		s.spec.Gate.Moved(Move{Asked: asked, Real: given})
	}
	call.finish(err)
}

func firstOrdinaryPort() uint16 {
	setting, _ := os.ReadFile("/proc/sys/net/ipv4/ip_unprivileged_port_start")
	port, err := strconv.ParseUint(strings.TrimSpace(string(setting)), 10, 16)
	if err != nil {
		return 1024
	}
	return uint16(port)
}

// withPort returns a copy of an internet address, with another port.
func (a address) withPort(port uint16) address {
	changed := slices.Clone(a)
	binary.BigEndian.PutUint16(changed[2:4], port)
	return changed
}

// place binds the port that a command has asked for, or else one in its place, and returns which.
func (o *OwnSockets) place(asked uint16, holder any, bind func(port uint16) error) (uint16, error) {
	p := &o.ports
	p.portsMu.Lock()
	defer p.portsMu.Unlock()
	last := cmp.Or(p.moved[asked], asked)
	// Where the session has the port already, the kernel says what becomes of a second bind.
	if own, foreign := o.listenersOn(last); own || p.claims[last] != nil && !foreign {
		p.claim(last, holder)
		return last, bind(last)
	}
	// A server that is started again gets the port that it had, which the user may have open.
	for _, port := range slices.Concat([]uint16{asked, last}, sparePorts()) {
		if own, foreign := o.listenersOn(port); own || foreign || p.claims[port] != nil || !p.claim(port, holder) {
			continue
		}
		err := bind(port)
		if err == nil {
			p.noteMove(asked, port)
			return port, nil
		}
		p.release(port, holder)
		if !errors.Is(err, unix.EADDRINUSE) {
			return 0, err
		}
	}
	return 0, unix.EADDRINUSE
}

// sparePorts returns some of the ports above those that Linux gives to outgoing connections. No service is registered there.
func sparePorts() (spare []uint16) {
	const first, count, tries = 61000, 4536, 32
	for range tries {
		spare = append(spare, uint16(first+rand.IntN(count)))
	}
	return spare
}

// listenersOn reports whose servers listen on a port, at any address.
func (o *OwnSockets) listenersOn(port uint16) (own, foreign bool) {
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		// If the kernel does not say, a bind that fails still does.
		_ = eachListener(family, func(at netip.AddrPort, inode socketInode) {
			if at.Port() == port {
				own = own || o.has(inode)
				foreign = foreign || !o.has(inode)
			}
		})
	}
	return own, foreign
}

func (p *ports) noteMove(asked, given uint16) {
	if given == asked {
		delete(p.moved, asked)
		return
	}
	if p.moved == nil {
		p.moved = map[uint16]uint16{}
	}
	p.moved[asked] = given
}

// follow returns the port that a connection to this machine is for.
func (p *ports) follow(asked uint16) uint16 {
	p.portsMu.Lock()
	defer p.portsMu.Unlock()
	return cmp.Or(p.moved[asked], asked)
}

// keepsOff reports whether a port is another run's, and so not for a session that is kept apart.
// A script that waits for its own server to come up would take the other for it.
func (p *ports) keepsOff(port uint16) bool {
	p.portsMu.Lock()
	defer p.portsMu.Unlock()
	return p.apart.Load() && p.claims[port] == nil && isClaimed(port)
}

// announce claims a port that the command binds whatever others do, so that they keep off it.
func (p *ports) announce(port uint16, holder any) {
	p.portsMu.Lock()
	defer p.portsMu.Unlock()
	p.claim(port, holder)
}

func claimName(port uint16) unix.Sockaddr {
	return &unix.SockaddrUnix{Name: fmt.Sprint("@agentd/port/", port)}
}

// claim reports whether the port is now the session's. portsMu must be held.
func (p *ports) claim(port uint16, holder any) bool {
	if held := p.claims[port]; held != nil {
		held.holders[holder] = true
		return true
	}
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	if unix.Bind(socket, claimName(port)) != nil {
		_ = unix.Close(socket)
		return false
	}
	_ = unix.Shutdown(socket, unix.SHUT_RD) // it is only a name, and takes no messages
	if p.claims == nil {
		p.claims = map[uint16]*claim{}
	}
	p.claims[port] = &claim{socket: socket, holders: map[any]bool{holder: true}}
	return true
}

func isClaimed(port uint16) bool {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(socket)
	return unix.Connect(socket, claimName(port)) == nil
}

// release ends one command's part in a claim. portsMu must be held.
func (p *ports) release(port uint16, holder any) {
	held := p.claims[port]
	delete(held.holders, holder)
	if len(held.holders) == 0 {
		_ = unix.Close(held.socket)
		delete(p.claims, port)
	}
}

// releaseAll is for a command that has ended.
func (p *ports) releaseAll(holder any) {
	p.portsMu.Lock()
	defer p.portsMu.Unlock()
	for port := range p.claims {
		p.release(port, holder)
	}
}
