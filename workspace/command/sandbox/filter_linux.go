package sandbox

import (
	"golang.org/x/sys/unix"

	"agentd/workspace/command/sandbox/helper"
)

// filterCutsNetwork reports whether there is no network namespace to do that.
func (s *Spec) filterCutsNetwork() bool { return s.Confined && s.Network == Cut && s.Level < Mounts }

func filterFor(spec Spec, traced bool) filter {
	const x32 = 0x40000000

	// A 32-bit program has other numbers, so nothing that it does could be ruled on.
	foreign := allow()
	if spec.enclosed() || spec.filterCutsNetwork() {
		foreign = fail(unix.ENOSYS)
	}
	program := join(
		load(archOffset), unless(auditArch, foreign),
		load(numberOffset), ifAnyBit(x32, foreign),
		// io_uring opens files and sockets without a system call. Programs do without it.
		ifEqual(unix.SYS_IO_URING_SETUP, fail(unix.ENOSYS)),
	)
	if spec.filterCutsNetwork() {
		program = join(program, ifEqual(unix.SYS_SOCKET, argument(1), ifEqual(unix.AF_UNIX, allow()), fail(unix.ENETUNREACH)))
	}
	if traced {
		program = join(program, writeFilter())
	}
	if spec.enclosed() {
		program = join(program, socketFilter(spec.Network), mountFilter())
		// The kernel keeps Kerberos tickets and the like for the whole login session.
		program = join(program, ifEqual(unix.SYS_KEYCTL, fail(unix.ENOSYS)), ifEqual(unix.SYS_REQUEST_KEY, fail(unix.ENOSYS)))
	}
	return join(program, allow())
}

func writeFilter() (program filter) {
	for number, call := range writeCalls() {
		if call.flags > 0 && !call.flagsInStruct {
			program = join(program, ifEqual(number, argument(call.flags), ifAnyBit(writeFlags, hold()), allow()))
		} else {
			program = join(program, ifEqual(number, hold()))
		}
	}
	return join(program, ifEqual(unix.SYS_CHROOT, hold()))
}

// mountFilter keeps a command from giving the workspace a second name, in a namespace of its
// own, under which its writes would not be recognised.
func mountFilter() (program filter) {
	for _, number := range []uint32{unix.SYS_MOUNT, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN, unix.SYS_PIVOT_ROOT} {
		program = join(program, ifEqual(number, fail(unix.EPERM)))
	}
	return program
}

func socketFilter(network Network) filter {
	// TCP Fast Open connects without connect.
	var noFastOpen filter
	if network == Gated {
		noFastOpen = ifAnyBit(unix.MSG_FASTOPEN, fail(unix.EOPNOTSUPP))
	}
	hasAddress := join(argument(5), unless(0, hold()), highHalf(5), unless(0, hold()))
	program := join(
		ifEqual(unix.SYS_CONNECT, hold()),
		ifEqual(unix.SYS_BIND, hold()),
		ifEqual(unix.SYS_SENDTO, argument(4), noFastOpen, hasAddress, allow()),
		ifEqual(unix.SYS_SENDMSG, argument(3), noFastOpen, ifEqual(helper.MessageFlags, allow()), hold()),
		ifEqual(unix.SYS_SENDMMSG, argument(4), noFastOpen, hold()),
	)
	if network != Cut {
		program = join(program, ifEqual(unix.SYS_LISTEN, hold()))
	}
	if network == Open {
		return program
	}
	internet := allow()
	if network == Gated {
		const typeBits = 0xf // the others are flags
		internet = join(argument(2), mask(typeBits), ifEqual(unix.SOCK_STREAM, hold()), allow())
	}
	// Some families, such as the one that leads out of a virtual machine, know no namespaces.
	return join(program, ifEqual(unix.SYS_SOCKET, argument(1),
		ifEqual(unix.AF_UNIX, allow()), ifEqual(unix.AF_NETLINK, allow()),
		ifEqual(unix.AF_INET, internet), ifEqual(unix.AF_INET6, internet),
		fail(unix.EAFNOSUPPORT)))
}
