package daemon

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"agentd/agent/config"
)

const (
	maxHello  = 4 << 20
	helloTime = 10 * time.Second
	distrust  = "the daemon does not trust this process: "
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
	token string
	exit  context.CancelFunc

	mu       sync.Mutex
	busy     int
	outdated bool // a client has been refused, so it should make way as soon as it can
	idle     *time.Timer
}

// Serve runs the daemon until it has been idle for long enough, or is told to stop,
// or ctx ends.
func Serve(ctx context.Context, options Options) error {
	dir, err := folder(options.Env)
	if err != nil {
		return err
	}
	socket := filepath.Join(dir, socketName)
	lock := flock.New(filepath.Join(dir, lockName))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock the daemon's folder: %w", err)
	} else if !locked {
		return fmt.Errorf("a daemon is running already, at %s. `agentd serve --stop` ends it", socket)
	}
	defer lock.Close()
	s := &server{Options: options, token: rand.Text()}
	if err := os.WriteFile(filepath.Join(dir, tokenName), []byte(s.token), 0o600); err != nil {
		return fmt.Errorf("cannot write in the daemon's folder: %w", err)
	}
	listener, err := listen(dir)
	if err != nil {
		return fmt.Errorf("cannot listen at %s: %w", socket, err)
	}
	own, _ := os.Lstat(socket)
	options.Listening(socket)

	ctx, s.exit = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		// If the state folder was removed meanwhile, the socket may be another daemon's.
		if now, err := os.Lstat(socket); err == nil && os.SameFile(own, now) {
			_ = os.Remove(socket)
		}
		_ = listener.Close()
	})
	s.occupy(0)
	var clients sync.WaitGroup
	for {
		switch conn, err := listener.AcceptUnix(); {
		case err == nil:
			clients.Go(func() { s.serve(ctx, conn) })
		case errors.Is(err, net.ErrClosed):
			clients.Wait()
			return nil
		default:
			slog.Warn("cannot accept a client", "error", err)
			time.Sleep(100 * time.Millisecond) // such as for a file descriptor to come free
		}
	}
}

// listen is for the holder of the lock, to whom any socket that is there is a dead one.
func listen(dir string) (*net.UnixListener, error) {
	return atSocket(dir, func(address string) (*net.UnixListener, error) {
		_ = os.Remove(address)
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
		if err == nil {
			listener.SetUnlinkOnClose(false) // the address may be an alias
			_ = os.Chmod(address, 0o600)     // the folder protects it, where a socket has no mode
		}
		return listener, err
	})
}

// occupy changes the count of clients, and arranges the exit if none is left.
func (s *server) occupy(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.idle != nil {
		s.idle.Stop()
	}
	switch s.busy += change; {
	case s.busy > 0:
	case s.outdated:
		s.exit()
	case s.Idle > 0:
		s.idle = time.AfterFunc(s.Idle, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.busy == 0 {
				s.exit()
			}
		})
	}
}

func (s *server) serve(ctx context.Context, conn *net.UnixConn) {
	defer conn.Close()
	if err := checkPeer(conn); err != nil {
		slog.Warn("a client was refused", "error", err)
		_ = json.NewEncoder(conn).Encode(welcome{Refusal: distrust + err.Error()})
		return
	}
	s.occupy(+1)
	defer s.occupy(-1)
	c := &Conn{conn: conn, daemon: ctx, Reader: bufio.NewReader(conn)}
	h, err := c.hello()
	if err != nil {
		return
	}
	answer := s.welcome(ctx, h)
	if json.NewEncoder(conn).Encode(answer) == nil && answer == (welcome{}) {
		c.Env = h.Env
		s.Handle(ctx, c)
	}
}

func (s *server) welcome(ctx context.Context, h hello) welcome {
	if subtle.ConstantTimeCompare([]byte(h.Token), []byte(s.token)) == 0 {
		return welcome{Refusal: distrust + "it does not know the token in the daemon's folder"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	refusal := s.mismatch(h)
	s.outdated = s.outdated || refusal != ""
	if h.Stop || refusal != "" && s.busy == 1 {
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

// A Conn is the daemon's connection to a client.
type Conn struct {
	*bufio.Reader
	Env config.Env // the client's

	conn   *net.UnixConn
	daemon context.Context
}

func (c *Conn) hello() (h hello, err error) {
	ctx, cancel := context.WithTimeout(c.daemon, helloTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = c.conn.Close() })()
	err = readLine(c.Reader, &h)
	return h, err
}

// readLine decodes one line of JSON, and reads no further.
func readLine(r *bufio.Reader, v any) error {
	var line []byte
	for len(line) < maxHello {
		part, err := r.ReadSlice('\n')
		if line = append(line, part...); err == nil {
			return json.Unmarshal(line, v)
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return io.ErrShortBuffer
}

// Write sends bytes that reach the editor whole or not at all.
func (c *Conn) Write(data []byte) (int, error) { return len(data), c.send(packetData, data) }

// Hangup tells the client that its editor has been served, and with what error. If
// the daemon is exiting under the editor, the client gets [ErrDied].
func (c *Conn) Hangup(err error) {
	defer c.conn.Close()
	if c.daemon.Err() != nil {
		return
	}
	var message []byte
	if err != nil {
		message = []byte(err.Error())
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(time.Second))
	_ = c.send(packetEnd, message)
}

func (c *Conn) send(kind byte, content []byte) error {
	_, err := c.conn.Write(append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(content))), content...))
	return err
}
