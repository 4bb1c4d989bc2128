package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Trust accepts the settings file of the workspace in dir, with exactly the content that it has
// now, and returns that content. Without such a file, the error has [fs.ErrNotExist] in its chain.
func Trust(env Env, dir string) (string, error) {
	l, err := readLayer(filepath.Join(dir, WorkspaceFile))
	switch {
	case err != nil:
		return "", err
	case l.data == nil:
		return "", fmt.Errorf("%s: %w", l.origin, fs.ErrNotExist)
	}
	if err := l.applyTo(defaults()); err != nil {
		return "", err
	}
	return l.source, l.mark(env).store()
}

// TrustMCPFile is like [Trust] for the workspace's .mcp.json. Neither trust extends to the other file.
func TrustMCPFile(env Env, dir string) (*MCPFile, error) {
	f, err := readMCPFile(dir)
	if err != nil {
		return nil, err
	}
	return f, f.mark(env).store()
}

// A trustMark is the file that records the trust in one file of a workspace.
type trustMark struct {
	path   string // named by the SHA-256 of the workspace's real path; "" without a state folder
	digest string // the SHA-256 of the trusted content
}

func (l *layer) mark(env Env) trustMark { return newTrustMark(env, l.origin, "", l.data) }

func (f *MCPFile) mark(env Env) trustMark { return newTrustMark(env, f.Path, ".mcp", f.data) }

func newTrustMark(env Env, file, suffix string, content []byte) trustMark {
	if env.StateDir() == "" {
		return trustMark{}
	}
	dir, _ := filepath.Abs(filepath.Dir(file))
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	name := fmt.Sprintf("%x%s", sha256.Sum256([]byte(dir)), suffix)
	return trustMark{path: filepath.Join(env.StateDir(), "trust", name), digest: fmt.Sprintf("%x\n", sha256.Sum256(content))}
}

func (m trustMark) holds() bool {
	accepted, err := os.ReadFile(m.path)
	return err == nil && string(accepted) == m.digest
}

func (m trustMark) store() error {
	if m.path == "" {
		return errors.New("there is no home folder to keep the trust in; set AGENTD_STATE_DIR")
	}
	if err := os.MkdirAll(filepath.Dir(m.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(m.path, []byte(m.digest), 0o600)
}
