package terminal

import (
	"fmt"
	"os"
	"strings"
)

// eraseKeys are Backspace and Ctrl+U, while they are borrowed from the terminal. It cannot
// erase the part of a line that has been read from it.
type eraseKeys struct {
	letter, line byte
	giveBack     func()
}

// applyErasures edits the line whose start has been read, and returns what is left of
// a read. The caller holds readMu.
func (in *input) applyErasures(data []byte) []byte {
	start := 0
	for i, key := range data {
		if key == '\n' {
			break
		}
		if key != in.borrowed.letter && key != in.borrowed.line {
			continue
		}
		typed := []rune(in.begun + in.remainder + string(data[start:i]))
		kept := 0
		if key == in.borrowed.letter {
			kept = max(len(typed)-1, 0)
		}
		fmt.Fprint(os.Stderr, strings.Repeat("\b \b", len(typed)-kept))
		in.begun = string(typed[:kept])
		in.remainder = ""
		in.emptied = in.emptied || kept == 0
		start = i + 1
	}
	return data[start:]
}

// wasEmptied reports whether all has been erased of the line that [input.takeTyped] last found begun.
func (in *input) wasEmptied() bool {
	in.readMu.Lock()
	defer in.readMu.Unlock()
	return in.emptied
}

// leaveTerminal undoes any change to the terminal's settings.
func (in *input) leaveTerminal() {
	in.readMu.Lock()
	defer in.readMu.Unlock()
	in.returnEraseKeys()
}

// returnEraseKeys lets the terminal edit lines again. The caller holds readMu.
func (in *input) returnEraseKeys() {
	if in.borrowed != nil {
		in.borrowed.giveBack()
		in.borrowed = nil
	}
}
