package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"agentd/agent/config"
)

const (
	answerTime = 10 * time.Second // for a daemon to start, or to stop
	maxStderr  = 1 << 20
)

var (
	// ErrDied means that the daemon went away while it was serving.
	ErrDied = errors.New("the daemon has stopped")

	// ErrAbsent means that no daemon is running.
	ErrAbsent = errors.New("no daemon is running")

	errLeaving = errors.New("the daemon is exiting")
)

// A Client is an editor's connection to the daemon.
type Client struct {
	conn *net.UnixConn
	in   *bufio.Reader
}

// Dial connects to the daemon. If there is none, it starts this program with args.
// Several clients may do so at once: the daemons that do not get the lock exit.
func Dial(ctx context.Context, env config.Env, version string, args ...string) (*Client, error) {
	env = withAbsolutePaths(env)
	dir, err := ensureFolder(env)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	var exited <-chan struct{} // nil while no daemon of ours is starting
	pause := 2 * time.Millisecond
	for {
		c, err := connect(ctx, dir, hello{Version: version, Env: env})
		if !errors.Is(err, ErrAbsent) && !errors.Is(err, errLeaving) {
			return c, err
		}
		if exited == nil {
			exited, err = startDaemon(dir, env, args)
			if err != nil {
				return nil, fmt.Errorf("cannot start the daemon: %w", err)
			}
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("the daemon did not start: see %s", filepath.Join(dir, stderrName))
		case <-time.After(pause):
		}
		pause = min(pause*3/2, 500*time.Millisecond)
		select {
		case <-exited:
			exited = nil
		default:
		}
	}
}

// Stop has the daemon stop its runs, and waits until it has exited.
func Stop(ctx context.Context, env config.Env) error {
	dir, err := ensureFolder(env)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	found := false // a daemon has shown itself, if only by its lock
	told := false
	for {
		// Once one has been told, any daemon that answers would be the next one.
		if !told {
			_, err := connect(ctx, dir, hello{Stop: true})
			told = errors.Is(err, errLeaving)
			if !told && !errors.Is(err, ErrAbsent) {
				return err
			}
		}
		locked, err := isLocked(dir)
		if err != nil {
			return err
		}
		found = found || told || locked
		if !found {
			return ErrAbsent
		}
		if !locked {
			return nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			if told {
				return fmt.Errorf("the daemon has not exited yet: %w", ctx.Err())
			}
			return fmt.Errorf("a daemon is running, but has no socket in %s. End its `agentd serve` process yourself; its runs can be resumed", dir)
		}
	}
}

// connect returns ErrAbsent if nothing can be reached, and errLeaving if the daemon is exiting.
func connect(ctx context.Context, dir string, h hello) (*Client, error) {
	conn, err := atSocket(dir, func(address string) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: address})
	})
	if err != nil {
		return nil, ErrAbsent
	}
	keepOpen := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer keepOpen()
	c := &Client{conn: conn, in: bufio.NewReader(conn)}
	if err := c.sayHello(ctx, dir, h); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) sayHello(ctx context.Context, dir string, h hello) error {
	// The hello holds the keys, so the daemon is checked before it is sent.
	err := checkPeer(c.conn)
	if errors.Is(err, os.ErrNotExist) {
		return errLeaving
	}
	if err != nil {
		return fmt.Errorf("the daemon cannot be trusted: %w", err)
	}

	// Only now that we are connected is the token sure to be this daemon's.
	token, err := os.ReadFile(filepath.Join(dir, tokenName))
	if len(token) == 0 && !errors.Is(err, os.ErrPermission) {
		return ErrAbsent // it was removed, and the daemon is about to restore it
	}
	h.Token = string(token)

	_ = json.NewEncoder(c.conn).Encode(h) // a refusal may have come first
	var w welcome
	err = readLine(c.in, &w)
	switch {
	case ctx.Err() != nil:
		return errors.New("the daemon does not answer")
	case err != nil || w.Leaving:
		return errLeaving
	case w.Refusal != "":
		return errors.New(w.Refusal)
	}
	return nil
}

// startDaemon starts a daemon that shares nothing with the editor: no terminal, no pipe, no folder.
func startDaemon(dir string, env config.Env, args []string) (exited <-chan struct{}, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, stderrName)
	if info, err := os.Stat(path); err == nil && info.Size() > maxStderr {
		_ = os.Remove(path)
	}
	stderr, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Dir(dir) // not dir, which may be removed under it
	cmd.Env = daemonEnv(env)
	cmd.Stderr = stderr
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(done)
	}()
	return done, nil
}

// Relay passes bytes between an editor and the daemon, until either goes away or ctx ends.
func (c *Client) Relay(ctx context.Context, in io.Reader, out io.Writer) error {
	defer c.conn.Close()
	keepOpen := context.AfterFunc(ctx, func() { _ = c.conn.Close() })
	defer keepOpen()
	go func() {
		_, _ = io.Copy(c.conn, in)
		_ = c.conn.CloseWrite()
	}()
	for {
		kind, content, err := readPacket(c.in)
		switch {
		case ctx.Err() != nil, kind == packetEnd && len(content) == 0:
			return nil
		case err != nil:
			return ErrDied
		case kind == packetEnd:
			return errors.New(string(content))
		}
		if _, err := out.Write(content); err != nil {
			return nil // the editor has gone
		}
	}
}
