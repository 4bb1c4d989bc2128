package daemon

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

var errStateRemoved = errors.New("the state folder has been removed")

// An endpoint is the files by which clients find the daemon: the lock, the token and the
// socket. Only the goroutine of [Serve] uses it.
type endpoint struct {
	dir         string
	stateFolder os.FileInfo
	lock        *lock
	token       string

	listener *net.UnixListener // nil unless it listens
	socket   os.FileInfo       // the listener's file

	// onListen is given each new listener, which is closed once it is no longer of use.
	onListen func(*net.UnixListener)
}

// claimEndpoint takes the lock and writes a new token. It does not listen yet.
func claimEndpoint(dir string) (*endpoint, error) {
	e := &endpoint{dir: dir, token: rand.Text()}
	var err error
	if e.stateFolder, err = os.Stat(filepath.Dir(dir)); err != nil {
		return nil, fmt.Errorf("cannot use the state folder: %w", err)
	}
	e.lock, err = takeLock(dir)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("a daemon is running already, at %s. `agentd serve --stop` ends it", e.socketPath())
	}
	if err != nil {
		return nil, err
	}
	if err := e.writeToken(); err != nil {
		e.lock.release()
		return nil, err
	}
	return e, nil
}

func (e *endpoint) socketPath() string { return filepath.Join(e.dir, socketName) }

func (e *endpoint) tokenPath() string { return filepath.Join(e.dir, tokenName) }

func (e *endpoint) writeToken() error {
	if err := os.WriteFile(e.tokenPath(), []byte(e.token), 0o600); err != nil {
		return fmt.Errorf("cannot write in the daemon's folder: %w", err)
	}
	return nil
}

// listen makes a new socket. We hold the lock, so any socket that is there is a dead one.
func (e *endpoint) listen() error {
	e.stopListening()
	listener, err := atSocket(e.dir, func(address string) (*net.UnixListener, error) {
		_ = os.Remove(address)
		return net.ListenUnix("unix", &net.UnixAddr{Name: address})
	})
	if err != nil {
		return fmt.Errorf("cannot listen at %s: %w", e.socketPath(), err)
	}
	listener.SetUnlinkOnClose(false)    // the address may have been an alias
	_ = os.Chmod(e.socketPath(), 0o600) // the folder protects it, where a socket has no mode
	e.listener = listener
	e.socket, _ = os.Stat(e.socketPath())
	e.onListen(listener)
	return nil
}

// stopListening leaves the clients that are connected as they are.
func (e *endpoint) stopListening() {
	if e.listener == nil {
		return
	}
	// If the state folder was removed meanwhile, the socket may be another daemon's.
	if isAt(e.socket, e.socketPath()) {
		_ = os.Remove(e.socketPath())
	}
	_ = e.listener.Close()
	e.listener = nil
}

// restore makes anew whichever of the files have been removed. It returns errStateRemoved
// if there is no place left for them.
func (e *endpoint) restore() error {
	stateFolder, err := os.Stat(filepath.Dir(e.dir))
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(stateFolder, e.stateFolder) {
		return errStateRemoved
	}
	if err := os.Mkdir(e.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// The lock comes first, since without it the other two may be another daemon's.
	if err := e.lock.renew(e.dir); err != nil {
		return err
	}
	socketLost := e.listener == nil || !isAt(e.socket, e.socketPath())
	if _, err := os.Stat(e.tokenPath()); err != nil || socketLost {
		if err := e.writeToken(); err != nil {
			return err
		}
	}
	if socketLost {
		return e.listen()
	}
	return nil
}
