// Package shell runs commands, and makes sure that they end.
package shell

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"agentd/internal/secret"
	"agentd/internal/text"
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
	Flooded          // it printed more than it may
	Cancelled        // the context ended
)

// A Result is what a command did.
type Result struct {
	Status int // 128 plus the signal's number if it was killed
	Ending Ending
	Piped  []PipeFailure
}

// PipedStatus returns the status by which a command has failed although the shell says that it has not, or 0.
func (r Result) PipedStatus() int {
	if i := slices.IndexFunc(r.Piped, func(f PipeFailure) bool { return f.Decides }); i >= 0 && r.Status == 0 {
		return r.Piped[i].Status
	}
	return 0
}

// Report says how the command has ended, for the model.
func (r Result) Report() string {
	var b strings.Builder
	for _, failure := range r.Piped {
		if failure.CutOff {
			fmt.Fprintf(&b, "The pipe closed before `%s` had ended, so whether it passes is not known.\n", failure.Command)
			continue
		}
		fmt.Fprintf(&b, "Before the pipe, `%s` failed with status %d.\n", failure.Command, failure.Status)
	}
	fmt.Fprintf(&b, "exit status %d", r.Status)
	return b.String()
}

var findShell = sync.OnceValues(func() (string, error) {
	if path, err := exec.LookPath("bash"); err == nil {
		return path, nil
	}
	return exec.LookPath("sh")
})

// A Job is a script to run, and where to.
type Job struct {
	Script    string
	Spec      sandbox.Spec // without Argv and Output
	Temporary string       // a folder that the script can write, or ""
	Secrets   *secret.Set
	Feed      *Feed // nil for no input

	// Waited says for how long the script has been held up by the user, which does not count towards its timeout.
	Waited func() time.Duration
}

// A Command is one that has started, with no terminal.
type Command struct {
	process *sandbox.Process
	reader  *os.File
	out     *output
	pipes   *pipeLog // nil if it keeps none
	fed     *feeding // nil without a [Feed]
	linger  time.Duration
	drained chan bool // yields true for each stream that floods, and is closed once all are read
	waited  func() time.Duration
}

// Start starts a job. The caller must call Wait or Serve.
func Start(starter *sandbox.Starter, job Job) (*Command, error) {
	shell, err := findShell()
	if err != nil {
		return nil, fmt.Errorf("neither bash nor sh is on PATH: %w", err)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	source, pipes := logPipes(job.Script, dialectOf(shell), job.Temporary)
	c := &Command{reader: reader, out: newOutput(job.Secrets), pipes: pipes, linger: lingerTime, drained: make(chan bool, 2), waited: job.Waited}
	job.Spec.Argv = []string{shell, "-c", source}
	job.Spec.Output = writer
	defer writer.Close()
	most := int64(maxOutput)
	if job.Feed != nil {
		if c.fed, err = job.Feed.connect(&job.Spec, job.Secrets); err != nil {
			c.release()
			return nil, err
		}
		defer job.Spec.Input.Close()
		defer job.Spec.Errors.Close()
		most = job.Feed.MostOutput
		c.linger = job.Feed.Linger
	}
	if c.process, err = starter.Start(job.Spec); err != nil {
		c.release()
		return nil, err
	}
	go c.drain(most)
	return c, nil
}

// streams returns where each pipe from the command leads.
func (c *Command) streams() map[*os.File]*output {
	streams := map[*os.File]*output{c.reader: c.out}
	if c.fed != nil {
		streams[c.fed.reader] = c.fed.errors
	}
	return streams
}

func (c *Command) drain(most int64) {
	defer close(c.drained)
	var copying sync.WaitGroup
	for reader, out := range c.streams() {
		copying.Go(func() {
			n, _ := io.CopyN(out, reader, most)
			out.close()
			if n == most {
				c.drained <- true
			}
		})
	}
	copying.Wait()
}

func dialectOf(shell string) syntax.LangVariant {
	if strings.HasPrefix(filepath.Base(shell), "bash") {
		return syntax.LangBash
	}
	return syntax.LangPOSIX
}

func (c *Command) release() {
	_ = c.reader.Close()
	if c.fed != nil {
		_ = c.fed.input.Close()
		_ = c.fed.reader.Close()
	}
	if c.pipes != nil {
		c.pipes.remove()
	}
}

// Output returns what both streams have had since the last call, as a terminal would show it.
func (c *Command) Output() string { return c.out.take() }

// Wait waits for the command. However that ends, its children end with it.
func (c *Command) Wait(ctx context.Context, timeout time.Duration) Result {
	return c.end(c.await(ctx, time.After(timeout), c.linger))
}

// Serve is like Wait, but without an end to its patience, for the shell's children too.
func (c *Command) Serve(ctx context.Context) Result { return c.end(c.await(ctx, nil, math.MaxInt64)) }

func (c *Command) end(result Result) Result {
	defer c.release()
	c.process.End()
	// What is in the pipe can still be read, but a child that got away must not hold us.
	for reader := range c.streams() {
		if reader.SetReadDeadline(time.Now().Add(100*time.Millisecond)) != nil {
			_ = reader.Close()
		}
	}
	for <-c.drained { //nolint:revive // until it is closed
	}
	if c.pipes != nil {
		result.Piped = c.pipes.failures()
	}
	for i, failure := range result.Piped {
		result.Piped[i].Command = text.Brief(c.out.secrets.Conceal(failure.Command), 100)
	}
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
		case flooded := <-drained:
			if drained = nil; flooded {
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
