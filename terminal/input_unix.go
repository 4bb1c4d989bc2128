//go:build unix

package terminal

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// listen reads to the end of the input. It waits without the lock, and never in a read. A run
// that the shell has put in the background would be suspended for reading its terminal, so it
// waits for its turn instead.
func (in *input) listen() {
	signal.Ignore(syscall.SIGTTIN)
	for ended := false; !ended; {
		awaitInput(nil)
		in.readMu.Lock()
		read := in.readIfReady()
		ended = in.ended
		in.readMu.Unlock()
		if !read && inBackground() {
			time.Sleep(500 * time.Millisecond)
		}
	}
}

// awaitInput reports whether a read would return at once. It uses select, since poll does not
// work on a terminal in macOS.
func awaitInput(timeout *unix.Timeval) bool {
	for {
		var wanted unix.FdSet
		wanted.Set(unix.Stdin)
		ready, err := unix.Select(unix.Stdin+1, &wanted, nil, nil, timeout)
		if !errors.Is(err, syscall.EINTR) {
			return ready > 0 || err != nil // the read will meet that error too
		}
	}
}

func inBackground() bool {
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && foreground != 0 && foreground != syscall.Getpgrp()
}

// readIfReady reads once, and reports whether it did. The caller holds readMu.
func (in *input) readIfReady() bool {
	if in.ended || !awaitInput(&unix.Timeval{}) {
		return false
	}
	buffer := make([]byte, readSize)
	n, err := os.Stdin.Read(buffer)
	if errors.Is(err, syscall.EIO) && inBackground() {
		return false
	}
	in.add(buffer[:n], err)
	return true
}

// readUnfinished reads all that has been typed, with or without Enter. A terminal keeps an
// unfinished line to itself, unless its line editing is off. The caller holds readMu.
func (in *input) readUnfinished() {
	editing, err := unix.IoctlGetTermios(unix.Stdin, getTermios)
	if err != nil || inBackground() {
		return
	}
	// Whole lines come first: without line editing, a Ctrl+D among them would lose its meaning.
	for len(in.lines) < readSize {
		if !in.readIfReady() {
			break
		}
	}
	direct := *editing
	direct.Lflag &^= unix.ICANON
	direct.Cc[unix.VMIN] = 1
	direct.Cc[unix.VTIME] = 0
	if unix.IoctlSetTermios(unix.Stdin, setTermios, &direct) == nil {
		in.readIfReady()
		_ = unix.IoctlSetTermios(unix.Stdin, setTermios, editing) // it fails only if the terminal has gone
	}
}

// borrowEraseKeys has the terminal hand over a line at Backspace and Ctrl+U, with the key,
// as it does at Enter. It returns nil if there is no terminal to ask.
func borrowEraseKeys() *eraseKeys {
	usual, err := unix.IoctlGetTermios(unix.Stdin, getTermios)
	if err != nil || inBackground() {
		return nil
	}
	keys := &eraseKeys{letter: usual.Cc[unix.VERASE], line: usual.Cc[unix.VKILL]}
	keys.giveBack = func() { _ = unix.IoctlSetTermios(unix.Stdin, setTermios, usual) } // it fails only if the terminal has gone
	changed := *usual
	changed.Cc[unix.VERASE] = noKey
	changed.Cc[unix.VKILL] = noKey
	changed.Cc[unix.VEOL] = keys.letter
	changed.Cc[unix.VEOL2] = keys.line
	changed.Lflag &^= unix.ECHOCTL // or the keys would show as ^? and ^U
	if unix.IoctlSetTermios(unix.Stdin, setTermios, &changed) != nil {
		return nil
	}
	return keys
}
