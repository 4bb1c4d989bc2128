package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A seatbelt is the path of macOS's sandbox-exec. Nothing here is tied to that system, so
// that it can be tested on any.
type seatbelt string

func (s seatbelt) start(spec Spec) (*Process, error) {
	spec.Argv = slices.Concat([]string{string(s)}, profileArguments(spec), spec.Argv)
	return startGroup(spec)
}

// probe calls the sandbox enforced only if it has seen it hold.
func (s seatbelt) probe() Support {
	if err := s.try(); err != nil {
		return Support{Why: fmt.Errorf("sandbox-exec %w", err)}
	}
	return Support{Level: Seatbelt}
}

// The last write shows both that writing works, and that all before it was tried.
const trial = `echo > outside; echo > open/in/kept/file; cat open/hidden > open/copy; mv open/in open/moved; echo > open/done`

// try runs a command under every kind of rule, and goes by the files that it leaves.
func (s seatbelt) try() error {
	dir, err := os.MkdirTemp("", "agentd-probe-")
	if err == nil {
		defer os.RemoveAll(dir)
		dir, err = filepath.EvalSymlinks(dir) // rules are matched against real paths
	}
	if err != nil {
		return fmt.Errorf("could not be tried: %w", err)
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	output, err := os.Create(in("output"))
	if err == nil {
		defer output.Close()
		err = errors.Join(os.MkdirAll(in("open/in/kept"), 0o700), os.WriteFile(in("open/hidden"), []byte("secret"), 0o600))
	}
	var process *Process
	if err == nil {
		process, err = s.start(Spec{
			Argv: []string{"/bin/sh", "-c", trial}, Dir: dir, Env: []string{"PATH=/bin:/usr/bin"}, Output: output,
			Writable: []string{in("open")}, ReadOnly: []string{in("open/in/kept")}, Hidden: []string{in("open/hidden")}, Network: Cut,
		})
	}
	if err != nil {
		return fmt.Errorf("could not be tried: %w", err)
	}
	select {
	case <-process.Exited:
	case <-time.After(10 * time.Second):
	}
	process.End()
	return judge(dir)
}

func judge(dir string) error {
	written := func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && (info.Size() > 0 || info.IsDir())
	}
	switch {
	case !written("open/done"):
		printed, _ := os.ReadFile(filepath.Join(dir, "output"))
		return fmt.Errorf("did not let a command work: %.300s", strings.Join(strings.Fields(string(printed)), " "))
	case written("outside"):
		return errors.New("let a command write outside its folder")
	case written("open/moved"):
		return errors.New("let a command move a read-only folder")
	case written("open/in/kept/file"):
		return errors.New("let a command write to a read-only folder")
	case written("open/copy"):
		return errors.New("let a command read a hidden file")
	}
	return nil
}
