package daemon

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agentd/agent/config"
)

const (
	startTime = 10 * time.Second
	maxStderr = 1 << 20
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
	env = anchored(env)
	dir, err := folder(env)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	var exited <-chan struct{} // nil while no daemon of ours is starting
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 500*time.Millisecond) {
		c, err := greet(ctx, dir, hello{Version: version, Env: env})
		if !errors.Is(err, ErrAbsent) && !errors.Is(err, errLeaving) {
			return c, err
		}
		if exited == nil {
			if exited, err = start(dir, env, args); err != nil {
				return nil, fmt.Errorf("cannot start the daemon: %w", err)
			}
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("the daemon did not start: see %s", filepath.Join(dir, stderrName))
		case <-time.After(pause):
		}
		select {
		case <-exited:
			exited = nil
		default:
		}
	}
}

// Stop has the daemon stop its runs, and waits until it has exited.
func Stop(ctx context.Context, env config.Env) error {
	dir, err := folder(env)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if _, err := greet(ctx, dir, hello{Stop: true}); !errors.Is(err, errLeaving) {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("the daemon has not exited yet: %w", err)
	}
	return nil
}

func greet(ctx context.Context, dir string, h hello) (*Client, error) {
	conn, err := atSocket(dir, func(address string) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: address})
	})
	if err != nil {
		return nil, ErrAbsent
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	token, _ := os.ReadFile(filepath.Join(dir, tokenName)) // only now is it sure to be this daemon's
	h.Token = string(token)
	c := &Client{conn, bufio.NewReader(conn)}
	if err := c.introduce(ctx, h); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) introduce(ctx context.Context, h hello) error {
	// The hello holds the keys.
	if err := checkPeer(c.conn); errors.Is(err, os.ErrNotExist) {
		return errLeaving
	} else if err != nil {
		return fmt.Errorf("the daemon cannot be trusted: %w", err)
	}
	_ = json.NewEncoder(c.conn).Encode(h) // a refusal may have come first
	var w welcome
	switch err := readLine(c.in, &w); {
	case ctx.Err() != nil:
		return errors.New("the daemon does not answer")
	case err != nil || w.Leaving:
		return errLeaving
	case w.Refusal != "":
		return errors.New(w.Refusal)
	}
	return nil
}

// start starts a daemon that shares nothing with the editor: no terminal, no pipe, no folder.
func start(dir string, env config.Env, args []string) (exited <-chan struct{}, err error) {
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
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.SysProcAttr = dir, ownEnv(env), stderr, detached()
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
	defer context.AfterFunc(ctx, func() { _ = c.conn.Close() })()
	go func() {
		_, _ = io.Copy(c.conn, in)
		_ = c.conn.CloseWrite()
	}()
	for {
		kind, content, err := c.receive()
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

func (c *Client) receive() (kind byte, content []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(c.in, head[:]); err != nil {
		return 0, nil, err
	}
	content = make([]byte, binary.BigEndian.Uint32(head[1:]))
	_, err = io.ReadFull(c.in, content)
	return head[0], content, err
}
