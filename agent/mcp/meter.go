package mcp

import (
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"agentd/internal/text"
)

// maxBytes is the most that a server may send from one call to the next.
const maxBytes = 16 << 20

var errFlood = errors.New("it sent more than 16 MiB")

// A meter counts what a server sends, in whatever way.
type meter struct {
	count   atomic.Int64
	flooded func()
}

func (m *meter) reset() { m.count.Store(0) }

func (m *meter) Write(p []byte) (int, error) {
	if m.count.Add(int64(len(p))) > maxBytes {
		m.flooded()
		return 0, errFlood
	}
	return len(p), nil
}

func (m *meter) reader(r io.Reader) io.Reader { return io.TeeReader(r, m) }

func (m *meter) writer(w io.Writer) io.Writer { return io.MultiWriter(m, w) }

// A tail keeps the end of what a server has printed beside its messages.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 500
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(len(p)-most, 0):]...)
	t.kept = t.kept[max(len(t.kept)-most, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return text.Brief(strings.ToValidUTF8(string(t.kept), ""), 500)
}
