//go:build unix

package procgroup

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

//go:embed watch.sh
var watchScript string

// watcherTime bounds the wait for a watcher that has been stopped.
const watcherTime = 5 * time.Second

// start runs the watcher beside the program, and not around it: a shell would add to the
// program's environment, and drop the variables whose names it cannot spell.
func start(cmd *exec.Cmd) (kill func(), err error) {
	watcher := exec.Command("/bin/sh", "-c", watchScript)
	watcher.Dir = "/"
	watcher.Env = []string{"PATH=" + os.Getenv("PATH")}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it must survive a signal to our group
	lifeline, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watcher.Start(); err != nil {
		return nil, fmt.Errorf("cannot start a watcher for it: %w", err)
	}
	dismissWatcher := func() error {
		_ = lifeline.Close()
		stuck := time.AfterFunc(watcherTime, func() { _ = watcher.Process.Kill() })
		defer stuck.Stop()
		return watcher.Wait()
	}

	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = dismissWatcher()
		return nil, err
	}
	group := cmd.Process.Pid
	_, _ = fmt.Fprintln(lifeline, group)
	return func() {
		if err := dismissWatcher(); err != nil {
			_ = syscall.Kill(-group, syscall.SIGKILL) // the watcher may have been killed
		}
	}, nil
}
