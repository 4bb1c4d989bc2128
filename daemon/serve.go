package daemon

import (
	"bufio"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"agentd/agent/config"
)

const (
	// restoreInterval is how long the daemon can be out of reach after its files were
	// removed. It must be well below answerTime.
	restoreInterval = 500 * time.Millisecond

	distrust = "the daemon does not trust this process: "
)

// Options configure a daemon.
type Options struct {
	Env     config.Env // the process's own
	Version string
	Idle    time.Duration // how long it stays with nothing to do; 0 for ever

	// Listening is called with the socket's path, once clients can connect.
	Listening func(socket string)

	// Handle serves one client, and hangs up on it. The daemon counts as busy until
	// it returns, which it must do soon after ctx ends.
	Handle func(ctx context.Context, c *Conn)
}

type server struct {
	Options
	token      string
	exit       context.CancelFunc
	goroutines sync.WaitGroup // those that accept clients, and those that serve them

	// clientsMu guards the fields below, from which the time to exit follows. No other
	// mutex is taken under it.
	clientsMu sync.Mutex
	clients   int
	outdated  bool // a client has been refused, so it should make way as soon as it can
	idleTimer *time.Timer
}

// Serve runs the daemon until it has been idle for long enough, or is told to stop,
// or ctx ends. It also ends, with an error, if the state folder is removed.
func Serve(ctx context.Context, options Options) error {
	dir, err := ensureFolder(options.Env)
	if err != nil {
		return err
	}
	e, err := claimEndpoint(dir)
	if err != nil {
		return err
	}
	// Stop waits for the lock, so that is released only when every client has been served.
	defer e.lock.release()

	ctx, exit := context.WithCancel(ctx)
	defer exit()
	s := &server{Options: options, token: e.token, exit: exit}
	e.onListen = func(listener *net.UnixListener) {
		s.goroutines.Go(func() { s.accept(ctx, listener) })
	}
	if err := e.listen(); err != nil {
		return err
	}
	options.Listening(e.socketPath())
	s.countClients(0) // starts the idle timer

	err = stayReachable(ctx, e)
	exit()
	e.stopListening()
	s.goroutines.Wait()
	return err
}

// stayReachable restores the daemon's files until ctx ends. It gives up if the state folder
// goes: the sessions have gone with it, and nobody could stop the daemon any more.
func stayReachable(ctx context.Context, e *endpoint) error {
	ticker := time.NewTicker(restoreInterval)
	defer ticker.Stop()
	warned := false
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		err := e.restore()
		if errors.Is(err, errStateRemoved) {
			return fmt.Errorf("the daemon has stopped, since %w", err)
		}
		if err != nil && !warned {
			slog.Warn("cannot restore the daemon's files", "error", err)
		}
		warned = err != nil
	}
}

// accept serves the clients of a listener, until that is closed.
func (s *server) accept(ctx context.Context, listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			slog.Warn("cannot accept a client", "error", err)
			time.Sleep(100 * time.Millisecond) // such as for a file descriptor to come free
			continue
		}
		s.goroutines.Go(func() { s.serveClient(ctx, conn) })
	}
}

// countClients changes the count of clients, and arranges the exit if none is left.
func (s *server) countClients(change int) {
	s.clientsMu.Lock()
	defer s.clientsMu.Unlock()
	if s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	s.clients += change
	if s.clients > 0 {
		return
	}
	if s.outdated {
		s.exit()
	} else if s.Idle > 0 {
		s.idleTimer = time.AfterFunc(s.Idle, s.exitIfIdle)
	}
}

// exitIfIdle looks again, since a client may have come as the timer fired.
func (s *server) exitIfIdle() {
	s.clientsMu.Lock()
	defer s.clientsMu.Unlock()
	if s.clients == 0 {
		s.exit()
	}
}

func (s *server) serveClient(ctx context.Context, conn *net.UnixConn) {
	defer conn.Close()
	if err := checkPeer(conn); err != nil {
		slog.Warn("a client was refused", "error", err)
		_ = json.NewEncoder(conn).Encode(welcome{Refusal: distrust + err.Error()})
		return
	}
	s.countClients(+1)
	defer s.countClients(-1)
	c := &Conn{Reader: bufio.NewReader(conn), conn: conn, daemonLife: ctx}
	h, err := c.readHello()
	if err != nil {
		return
	}
	answer := s.answerHello(ctx, h)
	err = json.NewEncoder(conn).Encode(answer)
	if err != nil || answer != (welcome{}) {
		return
	}
	c.Env = h.Env
	s.Handle(ctx, c)
}

func (s *server) answerHello(ctx context.Context, h hello) welcome {
	if subtle.ConstantTimeCompare([]byte(h.Token), []byte(s.token)) == 0 {
		return welcome{Refusal: distrust + "it does not know the token in the daemon's folder"}
	}
	s.clientsMu.Lock()
	defer s.clientsMu.Unlock()
	refusal := s.mismatch(h)
	if refusal != "" {
		s.outdated = true
	}
	onlyClient := s.clients == 1
	if h.Stop || refusal != "" && onlyClient {
		s.exit()
	}
	if ctx.Err() != nil {
		return welcome{Leaving: true}
	}
	return welcome{Refusal: refusal}
}

// mismatch returns why this daemon is not the one for a client, or "".
func (s *server) mismatch(h hello) string {
	if h.Version != s.Version {
		return fmt.Sprintf("the daemon is agentd %s, this is %s, and the daemon is still in use", s.Version, h.Version)
	}
	for _, name := range processWide {
		if h.Env.Get(name) != s.Env.Get(name) {
			return fmt.Sprintf("the daemon has another %s than this editor, and is still in use", name)
		}
	}
	return ""
}
