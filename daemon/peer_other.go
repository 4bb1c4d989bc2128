//go:build !linux

package daemon

import (
	"net"
	"os"
	"path/filepath"
)

// checkPeer admits every peer: here the rights on the folder and the token are the only guards.
func checkPeer(*net.UnixConn) error { return nil }

// shortAlias returns a link to dir in a temporary folder that is closed to others.
func shortAlias(dir string) (short string, release func(), err error) {
	temp, err := os.MkdirTemp("", "agentd-")
	if err != nil {
		return "", nil, err
	}
	short = filepath.Join(temp, "d")
	release = func() { _ = os.RemoveAll(temp) }
	if err := os.Symlink(dir, short); err != nil {
		release()
		return "", nil, err
	}
	return short, release, nil
}
