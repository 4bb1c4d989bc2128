package shell

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
)

// Enough is kept of each end for both to fit one tool result, with room for notes.
const (
	headSize = 8 << 10
	tailSize = 20 << 10
)

// An output keeps the start and the end of what a command prints.
type output struct {
	printedMu  sync.Mutex // guards the rest
	head, tail []byte
	total      int64
}

func (o *output) Write(p []byte) (int, error) {
	o.printedMu.Lock()
	defer o.printedMu.Unlock()
	o.total += int64(len(p))
	n := min(len(p), headSize-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if len(o.tail) > 4*tailSize {
		o.tail = o.tail[:copy(o.tail, o.tail[len(o.tail)-tailSize:])]
	}
	return len(p), nil
}

// take returns what has been kept, and starts again.
func (o *output) take() string {
	o.printedMu.Lock()
	head, tail, total := o.head, o.tail[max(len(o.tail)-tailSize, 0):], o.total
	o.head, o.tail, o.total = nil, nil, 0
	o.printedMu.Unlock()
	if total == int64(len(head)+len(tail)) {
		return strings.ToValidUTF8(string(head)+string(tail), "?")
	}
	// Cut between lines, unless that would lose much.
	const slack = 1 << 10
	if i := bytes.LastIndexByte(head, '\n'); i >= len(head)-slack {
		head = head[:i]
	}
	if i := bytes.IndexByte(tail, '\n'); 0 <= i && i < slack {
		tail = tail[i+1:]
	}
	note := fmt.Sprintf("\n[%d bytes of output were cut here. To see them, filter the output with grep, head or tail]\n", total-int64(len(head)+len(tail)))
	return strings.ToValidUTF8(string(head)+note+string(tail), "?")
}
