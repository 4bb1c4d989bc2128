// Package shell runs commands, and makes sure that they end.
package shell

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"sync"
	"time"

	"agentd/internal/secret"
	"agentd/workspace/command/sandbox"
)

const (
	maxOutput = 1 << 30

	// lingerTime is how long the children of a finished command may keep printing.
	lingerTime = 5 * time.Second
)

// An Ending says why a command is over.
type Ending int

// The ways to end.
const (
	Exited    Ending = iota
	Lingered         // it exited, but left children that held its output
	TimedOut         // it, or such a child, ran past the timeout
	Flooded          // it printed more than maxOutput
	Cancelled        // the context ended
)

// A Result is what a command did.
type Result struct {
	Status int // 128 plus the signal's number if it was killed
	Ending Ending
}

var findShell = sync.OnceValues(func() (string, error) {
	if path, err := exec.LookPath("bash"); err == nil {
		return path, nil
	}
	return exec.LookPath("sh")
})

// Argv returns the command line that runs a script.
func Argv(script string) ([]string, error) {
	shell, err := findShell()
	if err != nil {
		return nil, fmt.Errorf("neither bash nor sh is on PATH: %w", err)
	}
	return []string{shell, "-c", script}, nil
}

// A Command is one that has started, with no input and no terminal.
type Command struct {
	process *sandbox.Process
	reader  *os.File
	out     *output
	drained chan int64 // yields the bytes printed, once the output is closed
	waited  func() time.Duration
}

// Start starts a command. waited says for how long it has been held up by the user, which does
// not count towards its timeout. The caller must call Wait or Serve.
func Start(starter *sandbox.Starter, spec sandbox.Spec, secrets *secret.Set, waited func() time.Duration) (*Command, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	spec.Output = writer
	process, err := starter.Start(spec)
	_ = writer.Close()
	if err != nil {
		_ = reader.Close()
		return nil, err
	}
	c := &Command{process: process, reader: reader, out: newOutput(secrets), drained: make(chan int64, 1), waited: waited}
	go func() {
		defer close(c.drained)
		n, _ := io.CopyN(c.out, reader, maxOutput)
		c.out.close()
		c.drained <- n
	}()
	return c, nil
}

// Output returns what both streams have had since the last call, as a terminal would show it.
func (c *Command) Output() string { return c.out.take() }

// Wait waits for the command. However that ends, its children end with it.
func (c *Command) Wait(ctx context.Context, timeout time.Duration) Result {
	return c.end(c.await(ctx, time.After(timeout), lingerTime))
}

// Serve is like Wait, but without an end to its patience, for the shell's children too.
func (c *Command) Serve(ctx context.Context) Result { return c.end(c.await(ctx, nil, math.MaxInt64)) }

func (c *Command) end(result Result) Result {
	defer c.reader.Close()
	c.process.End()
	// What is in the pipe can still be read, but a child that got away must not hold us.
	if c.reader.SetReadDeadline(time.Now().Add(100*time.Millisecond)) != nil {
		_ = c.reader.Close()
	}
	<-c.drained
	return result
}

// await waits until the shell has exited and its output is closed, or until
// there is a reason to wait no longer.
func (c *Command) await(ctx context.Context, deadline <-chan time.Time, patience time.Duration) (result Result) {
	var (
		linger   <-chan time.Time
		credited time.Duration
	)
	// extension gives back the time that questions have taken, or returns nil if there is none.
	extension := func() <-chan time.Time {
		owed := c.waited() - credited
		if owed <= 0 {
			return nil
		}
		credited += owed
		return time.After(owed)
	}
	for exited, drained := c.process.Exited, c.drained; result.Ending == Exited && (exited != nil || drained != nil); {
		select {
		case result.Status = <-exited:
			exited, linger = nil, time.After(patience)
		case printed := <-drained:
			if drained = nil; printed >= maxOutput {
				result.Ending = Flooded
			}
		case <-linger:
			if linger = extension(); linger == nil {
				result.Ending = Lingered
			}
		case <-deadline:
			if deadline = extension(); deadline == nil {
				result.Ending = TimedOut
			}
		case <-ctx.Done():
			result.Ending = Cancelled
		}
	}
	return result
}
