//go:build unix

package sandbox

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"agentd/test/rig"
)

// Each of its processes holds the output open for as long as it lives. With -m, a job gets
// a process group of its own; and `kill 0` must not take the watcher.
const family = `trap '' TERM; kill 0; (sleep 300 &); set -m; (sleep 300 & sleep 300) & echo ready; wait`

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	rig.Must(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	rig.Must(t, reader.SetReadDeadline(time.Now().Add(rig.Patience)))
	return reader, writer
}

func startScript(t *testing.T, script string, output *os.File) *Process {
	process, err := startGroup(Spec{Argv: []string{rig.Need(t, "bash"), "-c", script}, Env: []string{"PATH=/bin:/usr/bin"}, Output: output})
	rig.Must(t, err)
	rig.Must(t, output.Close())
	return process
}

// endFamily calls end once the family is up, and waits until all of it is gone.
func endFamily(t *testing.T, output io.Reader, end func()) {
	line, err := bufio.NewReader(output).ReadString('\n')
	rig.Equal(t, []any{line, err}, []any{"ready\n", nil})
	end()
	_, err = io.ReadAll(output)
	rig.Must(t, err)
}

func TestTheWatcherIsNotInTheWay(t *testing.T) {
	reader, writer := pipe(t)
	process := startScript(t, `wait; cat; { : <&3 || : >&4; } 2> /dev/null || echo "$PATH"; kill $$`, writer)
	defer process.End()
	printed, err := io.ReadAll(reader)
	rig.Equal(t, []any{string(printed), err, <-process.Exited}, []any{"/bin:/usr/bin\n", nil, 128 + 15})
}

func TestAGroupEndsWhole(t *testing.T) {
	rig.Need(t, "ps")
	reader, writer := pipe(t)
	endFamily(t, reader, startScript(t, family, writer).End)
}

func TestAGroupEndsWhenWeAreKilled(t *testing.T) {
	rig.Need(t, "ps")
	if os.Getenv("AGENTD_TEST_VICTIM") != "" {
		process := startScript(t, family, os.Stdout)
		defer process.End()
		<-process.Exited
		return
	}
	reader, writer := pipe(t)
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env, victim.Stdout = []string{"AGENTD_TEST_VICTIM=1", "PATH=" + os.Getenv("PATH")}, writer
	rig.Must(t, victim.Start())
	rig.Must(t, writer.Close())
	endFamily(t, reader, func() { _, _ = victim.Process.Kill(), victim.Wait() })
}

func TestAGroupCanHaveInputAndItsErrorsApart(t *testing.T) {
	dir := t.TempDir()
	open := func(name, content string) *os.File {
		rig.Must(t, os.WriteFile(dir+"/"+name, []byte(content), 0o600))
		file, err := os.OpenFile(dir+"/"+name, os.O_RDWR, 0)
		rig.Must(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	process, err := startGroup(Spec{Argv: []string{"/bin/sh", "-c", "echo out; read x; echo $x >&2"}, Input: open("in", "fed\n"), Output: open("out", ""), Errors: open("err", "")})
	rig.Must(t, err)
	<-process.Exited
	process.End()
	complained, _ := os.ReadFile(dir + "/err")
	rig.Equal(t, string(complained), "fed\n")
}
