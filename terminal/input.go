package terminal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// longestLine is where Linux cuts what is typed, without a word.
	longestLine = 4095
	// readSize is as much as a terminal keeps for its reader.
	readSize = longestLine + 1
)

// An input makes lines of standard input.
type input struct {
	// lines is closed at the end of the input. It has room for all that a terminal can hold,
	// since its reader too adds to it, in [input.takeTyped].
	lines chan string

	readMu    sync.Mutex // held from a read until its bytes are in lines, or in what follows
	begun     string     // the part of the next line that was typed before a question or a live line
	remainder string     // the rest of it, so far
	ended     bool
	borrowed  *eraseKeys // set for as long as a part of the line is in begun
	emptied   bool       // all of that line was erased
}

// standardInput is first called when a line is wanted, so that no input is taken needlessly.
var standardInput = sync.OnceValue(func() *input {
	in := &input{lines: make(chan string, 4*readSize)}
	go in.listen()
	return in
})

// linesTyped counts the lines that have been read, each of which has moved a terminal's cursor down.
var linesTyped atomic.Int64

func typedLines() <-chan string { return standardInput().lines }

// add takes the outcome of a read. The caller holds readMu.
func (in *input) add(data []byte, err error) {
	const most = 1 << 20 // what goes on for longer is not typing
	if in.borrowed != nil {
		data = in.applyErasures(data)
	}
	parts := strings.Split(in.remainder+string(data), "\n")
	last := len(parts) - 1
	in.remainder = parts[last]
	for _, part := range parts[:last] {
		in.endLine(part)
	}
	if err == nil && len(in.remainder) <= most {
		return
	}
	if in.begun+in.remainder != "" {
		in.endLine(in.remainder)
	}
	in.remainder = ""
	in.ended = true
	close(in.lines)
}

func (in *input) endLine(rest string) {
	linesTyped.Add(1)
	line := in.begun + rest
	in.begun = ""
	in.returnEraseKeys()
	if len(rest) == longestLine {
		Complain("that line was not sent, since the terminal cuts lines at 4,095 bytes. Break it up, or put it in a file and name that.")
		return
	}
	in.lines <- strings.TrimRight(line, " \t\r")
}

// takeTyped returns the whole lines that have been typed up to now. It also returns the line
// that is being typed, with which the next of in.lines will begin.
func (in *input) takeTyped() (whole []string, begun string) {
	in.readMu.Lock()
	defer in.readMu.Unlock()
	in.readBegun()
	in.emptied = false
	for len(in.lines) > 0 {
		whole = append(whole, <-in.lines)
	}
	return whole, in.begun
}

// isBegun reports whether a line is being typed.
func (in *input) isBegun() bool {
	in.readMu.Lock()
	defer in.readMu.Unlock()
	if in.begun == "" {
		in.readBegun()
	}
	return in.begun != ""
}

// readBegun takes the line that is being typed from the terminal, which tells of it in no other way. The caller holds readMu.
func (in *input) readBegun() {
	in.readUnfinished()
	in.begun += in.remainder
	in.remainder = ""
	if in.begun != "" && in.borrowed == nil {
		in.borrowed = borrowEraseKeys()
	}
}

// dropBegun forgets the start of a line that has been taken from the terminal.
func (in *input) dropBegun() {
	in.readMu.Lock()
	defer in.readMu.Unlock()
	in.begun = ""
	in.returnEraseKeys()
}

// readLine prompts for a line. It reports false at the end of input or of ctx.
func readLine(ctx context.Context, prompt string) (string, bool) {
	fmt.Fprint(os.Stderr, prompt)
	select {
	case line, ok := <-typedLines():
		if ok {
			return strings.TrimSpace(line), true
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(os.Stderr)
	return "", false
}

// withRest returns a line with those that follow it at once, as in a paste.
func withRest(first string) string {
	lines := []string{first}
	for open := true; open; {
		var line string
		select {
		case line, open = <-typedLines():
			lines = append(lines, line)
		case <-time.After(100 * time.Millisecond):
			open = false
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
