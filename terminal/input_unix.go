//go:build unix

package terminal

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// foregroundInput returns standard input. A run that the shell has put in the background
// would be suspended for reading its terminal, so it waits for its turn instead.
func foregroundInput() io.Reader {
	signal.Ignore(syscall.SIGTTIN)
	return patientInput{}
}

type patientInput struct{}

func (patientInput) Read(p []byte) (int, error) {
	for ; ; time.Sleep(500 * time.Millisecond) {
		n, err := os.Stdin.Read(p)
		if !errors.Is(err, syscall.EIO) {
			return n, err
		}
		if _, gone := unix.IoctlGetInt(0, unix.TIOCGPGRP); gone != nil {
			return n, err
		}
	}
}
