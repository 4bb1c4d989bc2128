//go:build !unix

package terminal

import "os"

// listen reads to the end of the input.
func (in *input) listen() {
	buffer := make([]byte, readSize)
	for ended := false; !ended; {
		n, err := os.Stdin.Read(buffer)
		in.readMu.Lock()
		in.add(buffer[:n], err)
		ended = in.ended
		in.readMu.Unlock()
	}
}

// readUnfinished does nothing, since a console keeps a line to itself until Enter.
func (in *input) readUnfinished() {}

// borrowEraseKeys does nothing, since the console still has the whole line.
func borrowEraseKeys() *eraseKeys { return nil }
