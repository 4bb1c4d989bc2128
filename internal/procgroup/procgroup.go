// Package procgroup owns the life of a program together with all that it starts: they end
// when told to, and when this process dies, even by SIGKILL.
//
// On Unix the program gets a session of its own, beside a watcher that kills it when a pipe
// from this process closes. On Windows it runs in a job object. This is no sandbox: on Unix
// a process escapes if it leaves its group and outlives its parent, as a daemon does. So does
// the program, if this process is killed within [Start], before it has told the watcher of it.
package procgroup

import (
	"os/exec"
	"sync"
)

// Start starts cmd apart from the user's terminal, and sets its SysProcAttr for that. The
// caller waits for cmd as usual. It must also call kill, even if cmd has exited by itself:
// that ends whatever is left.
func Start(cmd *exec.Cmd) (kill func(), err error) {
	kill, err = start(cmd)
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(kill), nil
}
