package daemon

import (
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
	peer, err := peerCredentials(conn)
	if err != nil {
		return err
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

func peerCredentials(conn *net.UnixConn) (*unix.Ucred, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var peer *unix.Ucred
	var optionErr error
	err = raw.Control(func(fd uintptr) {
		peer, optionErr = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err != nil {
		return nil, err
	}
	return peer, optionErr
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
	found := confinement{noPrivileges: strings.Contains(string(status), "\nNoNewPrivs:\t1")}
	if _, err := os.Lstat("/proc/self/ns/user"); err != nil {
		return found, nil // the kernel has no such namespaces
	}
	found.namespace, err = os.Readlink("/proc/" + process + "/ns/user")
	return found, err
}

// shortAlias goes through /proc, where no command can put a link of its own.
func shortAlias(dir string) (short string, release func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprint("/proc/self/fd/", f.Fd()), func() { _ = f.Close() }, nil
}
