package shell

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"agentd/internal/secret"
	"agentd/workspace/command/screen"
)

// keptSize is how much is kept of each end of an output. Both together stay a file that can be read.
const keptSize = 8 << 20

// An output keeps what a command prints, as a terminal would show it.
type output struct {
	secrets *secret.Set

	printedMu  sync.Mutex // guards the rest
	screen     *screen.Screen
	head, tail []byte // of what has scrolled off the screen
	total      int64  // all of that
	taken      string // the text on the screen that take has returned already
	closed     bool
}

func newOutput(secrets *secret.Set) *output {
	o := &output{secrets: secrets}
	o.screen = screen.New(o.keep, o.secrets.Conceal)
	return o
}

func (o *output) Write(p []byte) (int, error) {
	o.printedMu.Lock()
	defer o.printedMu.Unlock()
	o.screen.Print(p)
	return len(p), nil
}

// close notes that nothing more will be written.
func (o *output) close() {
	o.printedMu.Lock()
	defer o.printedMu.Unlock()
	o.closed = true
}

// keep is called by the screen, and so under printedMu.
func (o *output) keep(text []byte) {
	o.total += int64(len(text))
	n := min(len(text), keptSize-len(o.head))
	o.head = append(o.head, text[:n]...)
	o.tail = append(o.tail, text[n:]...)
	if len(o.tail) > 2*keptSize {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keptSize:]...)
	}
}

// take returns what is new since the last call. The last line stays on the screen, since the
// command may go on with it or redraw it.
func (o *output) take() string {
	o.printedMu.Lock()
	defer o.printedMu.Unlock()
	unfinished := o.screen.Scroll()
	if !o.closed {
		filter := o.secrets.Filter()
		unfinished = filter.Next(unfinished) + filter.BreakOff()
	}
	fresh := o.takeScrolled() + unfinished
	if o.taken != "" {
		fresh = strings.TrimPrefix(o.secrets.Conceal(fresh), o.taken)
	}
	o.taken = unfinished
	return fresh
}

// takeScrolled returns what has been kept, and starts again.
func (o *output) takeScrolled() string {
	head := o.head
	tail := o.tail[max(len(o.tail)-keptSize, 0):]
	total := o.total
	o.head, o.tail, o.total = nil, nil, 0
	if total == int64(len(head)+len(tail)) {
		return string(head) + string(tail)
	}
	// Cut between words, so that no part of a secret or of a character is left.
	const spaces = " \t\n"
	if i := bytes.LastIndexAny(head, spaces); i > keptSize/2 {
		head = head[:i]
	}
	if i := bytes.IndexAny(tail, spaces); i < keptSize/2 {
		tail = tail[i+1:]
	}
	lost := total - int64(len(head)+len(tail))
	// The model is shown only the two ends, so the last line must say it.
	return fmt.Sprintf("%s\n[%d bytes are lost here]\n%s\n[The middle of this output is lost: only its first and last %d MiB are kept]",
		head, lost, bytes.TrimSuffix(tail, []byte("\n")), keptSize>>20)
}
