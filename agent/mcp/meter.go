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

const tailBytes = 500

// A tail keeps the end of what a server has printed beside its messages.
type tail struct {
	keptMu sync.Mutex
	kept   []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.keptMu.Lock()
	defer t.keptMu.Unlock()
	t.kept = lastBytes(append(t.kept, lastBytes(p)...))
	return len(p), nil
}

func lastBytes(p []byte) []byte { return p[max(len(p)-tailBytes, 0):] }

func (t *tail) String() string {
	t.keptMu.Lock()
	defer t.keptMu.Unlock()
	return text.Brief(strings.ToValidUTF8(string(t.kept), ""), tailBytes)
}
