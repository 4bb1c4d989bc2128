package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentd/workspace"
)

// checkPeer insists on a process of this user's that is not in a sandbox. A command
// of the agent's could otherwise start a run without one, since the socket and the
// token are not hidden from it if its run has another state folder.
func checkPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var peer *unix.Ucred
	if failed := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) }); cmp.Or(failed, err) != nil {
		return cmp.Or(failed, err)
	}
	if int(peer.Uid) != os.Geteuid() {
		return errOtherUser
	}
	if peer.Pid == 0 { // it is out of our sight
		return errConfined
	}
	ours, err := confinementOf("self")
	if err != nil {
		return err
	}
	theirs, err := confinementOf(strconv.Itoa(int(peer.Pid)))
	switch {
	case err != nil:
		return err
	case theirs.namespace != ours.namespace:
		return errConfined
	// Landlock leaves no other trace than this. Some editors set it too, so it
	// counts only where Landlock is all that commands get.
	case theirs.noPrivileges && !ours.noPrivileges && !workspace.Enforced().Namespaces:
		return errConfined
	}
	return nil
}

var (
	errOtherUser = errors.New("it belongs to another user")
	errConfined  = errors.New("one of the two is in a sandbox or a container")
)

type confinement struct {
	namespace    string
	noPrivileges bool
}

func confinementOf(process string) (confinement, error) {
	status, err := os.ReadFile("/proc/" + process + "/status")
	if err != nil {
		return confinement{}, err
	}
	namespace, err := os.Readlink("/proc/" + process + "/ns/user")
	if _, own := os.Lstat("/proc/self/ns/user"); own != nil {
		err = nil // the kernel has no such namespaces
	}
	return confinement{namespace, strings.Contains(string(status), "\nNoNewPrivs:\t1")}, err
}

// alias goes through /proc, where no command can put a link of its own.
func alias(dir string) (short string, release func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprint("/proc/self/fd/", f.Fd()), func() { _ = f.Close() }, nil
}
