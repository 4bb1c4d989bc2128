// Package daemon owns the socket in the state folder, and the life of the one process that
// serves all of a user's editors there. It carries bytes, and knows nothing of what they say.
//
// A lock says whether a daemon lives, and the socket is the only way to it. No process is
// ever signalled by its number, which may have passed to another. So a daemon whose files
// are removed makes them anew, and a client that finds the lock held waits for that.
//
// A client sends a hello and gets a welcome, each a line of JSON. From then on it
// sends the editor's bytes as they are. The daemon answers in packets, so that the
// client can tell an orderly end from a death, and passes on no half of a message.
// The hello and the welcome pass between versions: add to them, and change nothing.
package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentd/agent/config"
)

// The files in the daemon's folder.
const (
	socketName = "socket"
	lockName   = "lock"   // held by the daemon for as long as it lives
	tokenName  = "token"  // a client must know it; Landlock hides files from a command, but not sockets
	stderrName = "stderr" // of a daemon that a client started
)

// processWide are the variables that Go reads once for a whole process. An editor
// can share a daemon only if it agrees with it on these.
var processWide = []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"}

// daemonEnv returns what a daemon gets of the environment of the client that starts
// it. It will serve other clients too, so it gets no key.
func daemonEnv(env config.Env) config.Env {
	own := config.Env{"AGENTD_STATE_DIR=" + env.StateDir()}
	for _, name := range slices.Concat(processWide, []string{"PATH", "TMPDIR", "TEMP", "SystemRoot", "SYSTEMROOT", "AGENTD_LOG"}) {
		if value := env.Get(name); value != "" {
			own = append(own, name+"="+value)
		}
	}
	return own
}

// withAbsolutePaths makes agentd's own paths absolute, since the daemon works in another folder.
func withAbsolutePaths(env config.Env) config.Env {
	env = slices.Clip(env)
	for _, name := range []string{"AGENTD_CONFIG", "AGENTD_STATE_DIR", "AGENTD_LOG"} {
		if path := env.Get(name); path != "" && !filepath.IsAbs(path) {
			if abs, err := filepath.Abs(path); err == nil {
				env = append(env, name+"="+abs)
			}
		}
	}
	return env
}

// ensureFolder returns the daemon's folder, which it makes if need be, and closes to others.
func ensureFolder(env config.Env) (string, error) {
	if env.StateDir() == "" {
		return "", errors.New("there is no state folder for the daemon's socket. Set HOME or AGENTD_STATE_DIR")
	}
	dir := filepath.Join(env.StateDir(), "daemon")
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.Chmod(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use the daemon's folder: %w", err)
	}
	return dir, nil
}

// atSocket calls use with an address of the socket in dir. An address may have only
// about 100 bytes, so a longer one goes by an alias of the folder.
func atSocket[T any](dir string, use func(address string) (T, error)) (T, error) {
	const longestFolder = 90
	if len(dir) <= longestFolder {
		return use(filepath.Join(dir, socketName))
	}
	alias, release, err := shortAlias(dir)
	if err != nil {
		var none T
		return none, err
	}
	defer release()
	return use(filepath.Join(alias, socketName))
}
