package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/internal/secret"
	"agentd/test/rig"
	"agentd/workspace/command"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// goSource returns the src tree of the Go distribution.
func goSource(b *testing.B) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	rig.Must(b, err)
	return paths.Real(filepath.Join(strings.TrimSpace(string(root)), "src"))
}

// sideBySide times two functions in turn, and reports the median of each.
func sideBySide(b *testing.B, names [2]string, each ...func()) (first, second float64) {
	var times [2][]float64
	for b.Loop() {
		for i, f := range each {
			started := time.Now()
			f()
			times[i] = append(times[i], time.Since(started).Seconds()*1000)
		}
	}
	var medians [2]float64
	for i, all := range times {
		slices.Sort(all)
		medians[i] = all[len(all)/2]
		b.ReportMetric(medians[i], names[i]+"-ms")
	}
	b.ReportMetric(0, "ns/op")
	return medians[0], medians[1]
}

// No pattern has as many matches as the limit, so that both search the whole tree.
func BenchmarkGrep(b *testing.B) {
	ripgrep, dir := rig.Need(b, "rg"), goSource(b)
	checkout := open(b, dir, Rules{})
	for name, pattern := range map[string]string{
		"literal": `ErrShortWrite`, "absent": `no such text anywhere`, "ignoring case": `(?i)deadline exceeded`,
		"expression": `func \(\w+ \*Reader\) Read\w*\(`, "alternatives": `ErrShortWrite|ErrClosedPipe|ErrNoProgress`, "no literal": `\b[A-Z]{20}[0-9]`,
	} {
		b.Run(name, func(b *testing.B) {
			var ours, theirs int
			first, second := sideBySide(b, [2]string{"agentd", "ripgrep"}, func() {
				found, _ := checkout.Files.Grep(b.Context(), files.Query{Pattern: pattern, Limit: 500, Conceal: new(secret.Set).Conceal, TextOf: asItIs})
				ours = len(found.Lines)
			}, func() {
				found, _ := exec.Command(ripgrep, "--no-config", "--hidden", "--line-number", pattern, dir).Output()
				theirs = strings.Count(string(found), "\n")
			})
			rig.Equal(b, ours, theirs)
			b.ReportMetric(first/second, "ratio")
		})
	}
}

// A memoryStore keeps the speed of the disk out of a benchmark.
type memoryStore map[string][]byte

func (memoryStore) Rescue(string, io.Reader) (string, error) {
	return "", errors.ErrUnsupported
}

func (s memoryStore) Put(content io.Reader, _ int64) (string, error) {
	data, err := io.ReadAll(content)
	sum := sha256.Sum256(data)
	id := hex.EncodeToString(sum[:])
	s[id] = data
	return id, err
}

func (s memoryStore) WriteTo(w io.Writer, id string) error {
	_, err := w.Write(s[id])
	return err
}

// BenchmarkCommand runs a command that changes one file in a copy of Go's source,
// with the sandbox and undo, and bare.
func BenchmarkCommand(b *testing.B) {
	dir := paths.Real(b.TempDir())
	rig.Must(b, os.CopyFS(dir, os.DirFS(goSource(b))))
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir()}
	checkout := open(b, dir, Rules{Commands: command.Bounds{Env: env, Network: sandbox.Gated, Scratch: b.TempDir()}, Store: memoryStore{}})
	const script = "echo // >> errors/errors.go"
	bare := func() {
		cmd := exec.Command("bash", "-c", script)
		cmd.Dir, cmd.Env = dir, env
		rig.Must(b, cmd.Run())
	}
	b.Run("sandbox and undo", func(b *testing.B) {
		ours, theirs := sideBySide(b, [2]string{"agentd", "bare"}, func() {
			_, err := checkout.Commands.Run(b.Context(), command.Command{Script: script, Timeout: time.Minute})
			rig.Equal(b, []any{err, len(checkout.Changes.Deltas())}, []any{nil, 1})
		}, bare)
		b.ReportMetric(ours-theirs, "added-ms")
	})
	b.Run("undo by tracing", func(b *testing.B) {
		for b.Loop() {
			confinement := checkout.Commands.Confine(command.Command{}, checkout.Commands.ShadowNothing())
			rig.Require(b, confinement.Watched(), "a command's writes cannot be watched here")
			recording := checkout.Changes.Record(b.Context(), confinement)
			recording.Observer.Attempt(b.Context(), sandbox.Attempt{Path: dir + "/errors/errors.go", To: dir + "/errors/errors.go"})
			recording.Finish()
		}
	})
	b.Run("1000 writes", func(b *testing.B) {
		many := fmt.Sprintf("for i in {1..1000}; do : > %s/$i; done", b.TempDir())
		sideBySide(b, [2]string{"agentd", "bare"}, func() {
			_, err := checkout.Commands.Run(b.Context(), command.Command{Script: many, Timeout: time.Minute})
			rig.Must(b, err)
		}, func() { rig.Must(b, exec.Command("bash", "-c", many).Run()) })
	})
}

// BenchmarkBuild compiles net/http and all that it needs anew, contained and bare.
func BenchmarkBuild(b *testing.B) {
	dir := paths.Real(b.TempDir())
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir(), "CGO_ENABLED=0"}
	checkout := open(b, dir, Rules{Commands: command.Bounds{Env: env, Network: sandbox.Gated, Scratch: b.TempDir()}, Store: memoryStore{}})
	const script = "go build -a net/http"
	ours, theirs := sideBySide(b, [2]string{"agentd", "bare"}, func() {
		out, err := checkout.Commands.Run(b.Context(), command.Command{Script: script, Timeout: time.Hour})
		rig.Equal(b, []any{err, out.Status}, []any{nil, 0})
	}, func() {
		cmd := exec.Command("bash", "-c", script)
		cmd.Dir, cmd.Env = dir, env
		rig.Must(b, cmd.Run())
	})
	b.ReportMetric(ours/theirs, "ratio")
}

func asItIs(_ string, data []byte) []byte { return data }
