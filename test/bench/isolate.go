package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
)

// scratchVariable names the folder for the homes and workspaces. It is set only for
// the process in the namespaces.
const scratchVariable = "AGENTD_BENCH_SCRATCH"

// projectVariable tells that process where the billed task's project is.
const projectVariable = "AGENTD_BENCH_PROJECT"

// errReported stands for an error that the process in the namespaces has printed.
var errReported = errors.New("reported")

// isolate runs this program again where there is no network but loopback, and where no
// process outlives it.
func isolate(ctx context.Context, cache, projectDir string) error {
	unshare := func(command ...string) *exec.Cmd {
		namespaces := []string{"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"}
		return exec.CommandContext(ctx, "unshare", slices.Concat(namespaces, command)...)
	}
	if _, err := output(unshare("true")); err != nil {
		return fmt.Errorf("this needs Linux, and a user who may make namespaces: %w", err)
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.MkdirAll(cache, 0o755)); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(cache, "run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	inner := unshare(slices.Concat([]string{self, "-cache", cache}, os.Args[1:])...)
	inner.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin", scratchVariable + "=" + scratch, projectVariable + "=" + projectDir}
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	if err = inner.Run(); inner.ProcessState.ExitCode() == 1 {
		return errReported
	}
	return err
}

// enter makes sure that this process is where [isolate] puts it, and brings loopback up.
func enter(ctx context.Context) error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	// Some kernels give each new namespace tunnel devices, which are down.
	if os.Getpid() != 1 || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 }) {
		return fmt.Errorf("%s is set, but this is not a new namespace; unset it", scratchVariable)
	}
	_, err = output(exec.CommandContext(ctx, "ip", "link", "set", "lo", "up"))
	return err
}
