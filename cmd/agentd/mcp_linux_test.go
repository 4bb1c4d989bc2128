package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// wrappedServer stands for a launcher such as npx. Neither it nor its descendants mind the
// end of their input, and one has a process group of its own. Each holds the pipe "alive"
// open for as long as it lives. It waits for a first message, which shows that its start is complete.
const wrappedServer = `read -r _
exec 9> alive
trap '' TERM
(sleep 120 &)
set -m
bash -c 'sleep 120 & wait' &
echo "ready $(printenv odd.name)" >&9
wait
`

func TestAnMCPServersDescendantsEndWithAgentd(t *testing.T) {
	rig.Need(t, "ps")
	for name, end := range map[string]func(pid int, finish func()) error{
		"a completed run":   func(_ int, finish func()) error { finish(); return nil },
		"SIGTERM":           func(pid int, _ func()) error { return syscall.Kill(pid, syscall.SIGTERM) },
		"SIGKILL":           func(pid int, _ func()) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"SIGKILL, as a job": func(pid int, _ func()) error { return syscall.Kill(-pid, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Configure(
				fmt.Sprintf("mcp.s.command = [%q, %q]", rig.Need(t, "bash"), p.Write("server.sh", wrappedServer)),
				`mcp.s.env = { "odd.name" = "kept" }`)
			rig.Must(t, syscall.Mkfifo(p.Path("alive"), 0o600))
			alive, err := os.OpenFile(p.Path("alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
			rig.Must(t, err)
			defer alive.Close()
			rig.Must(t, alive.SetReadDeadline(time.Now().Add(rig.Patience)))

			answer, _, finish := held(t, Say("Done."))
			p.Model.Play(answer)
			run := p.Command("run", "go")
			run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			rig.Must(t, run.Start())
			var line string
			rig.Await(t, "the server", func() bool {
				line, _ = bufio.NewReader(alive).ReadString('\n')
				return strings.HasPrefix(line, "ready")
			})
			rig.Equal(t, line, "ready kept\n")

			rig.Must(t, end(run.Process.Pid, finish))
			_ = run.Wait()
			_, err = io.ReadAll(alive)
			rig.Must(t, err)
		})
	}
}
