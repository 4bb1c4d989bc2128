package command

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"agentd/internal/procgroup"
	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/paths"
)

// StartProgram starts one of the user's own, such as an MCP server, which no sandbox confines. For a checkout
// in a copy, it finds the copy in the original's place. Its input must be a pipe of its own. The caller
// must call both wait and kill, as with [procgroup.Start].
func StartProgram(r paths.Relocation, cmd *exec.Cmd) (wait func() error, kill func(), err error) {
	if r.Mounted {
		return startMounted(r, cmd)
	}
	if r.Copy != "" {
		cmd.Path = r.InCopy(cmd.Path)
		cmd.Dir = r.InCopy(cmd.Dir)
		for _, words := range [][]string{cmd.Args, cmd.Env} {
			for i, word := range words {
				words[i] = text.ReplacePath(word, r.Original, r.Copy)
			}
		}
	}
	kill, err = procgroup.Start(cmd)
	return cmd.Wait, kill, err
}

func startMounted(r paths.Relocation, cmd *exec.Cmd) (wait func() error, kill func(), err error) {
	spec := sandbox.Spec{Argv: append([]string{cmd.Path}, cmd.Args[1:]...), Dir: cmd.Dir, Env: cmd.Env, Level: sandbox.Probe().Level, Relocation: r}
	spec.Input = cmd.Stdin.(*os.File)
	defer spec.Input.Close()
	var copying sync.WaitGroup
	for stream, to := range map[**os.File]io.Writer{&spec.Output: cmd.Stdout, &spec.Errors: cmd.Stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, nil, err
		}
		defer writer.Close()
		*stream = writer
		copying.Go(func() {
			defer reader.Close()
			_, _ = io.Copy(to, reader)
		})
	}
	var starter sandbox.Starter
	defer starter.Close()
	process, err := starter.Start(spec)
	if err != nil {
		return nil, nil, err
	}
	kill = sync.OnceFunc(process.End)
	return func() error {
		status := <-process.Exited
		kill() // a child may hold its output open
		copying.Wait()
		if status != 0 {
			return fmt.Errorf("exit status %d", status)
		}
		return nil
	}, kill, nil
}
