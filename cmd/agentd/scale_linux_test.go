package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentd/daemon"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// Each of these benchmarks is one long measurement, so run them with -benchtime 1x.

// served starts an editor on a process, and returns the id of that too.
func served(p *rig.Project, cmd *exec.Cmd) (*rig.Editor, int) {
	var pid atomic.Int64
	editor := p.NewEditor(func(conn io.ReadWriter) error {
		cmd.Stdout = conn
		return rig.Converse(cmd, conn, func() { pid.Store(int64(cmd.Process.Pid)) })
	}, rig.EditorOptions{})
	return editor, int(pid.Load())
}

// reader answers each request with a read of a new file, so many times, and calls asked first.
func reader(b *testing.B, p *rig.Project, steps int, asked func(step int)) {
	for i := range steps {
		p.Write(fmt.Sprint(i), "a line of text\n")
	}
	p.URL = serve(b, func(w http.ResponseWriter, r *http.Request) {
		asked(-1)
		body, _ := io.ReadAll(r.Body)
		step, reply := strings.Count(string(body), `"role":"tool"`), Say("done")
		if step < steps {
			reply = Read(fmt.Sprint(step))
		}
		reply.Stream(w, step, len(body))
		asked(step)
	})
	p.Configure("limits.steps = 100000", "model.context_tokens = 10000000")
}

// BenchmarkLongRun times agentd from a reply to the start of the next request, early and late.
func BenchmarkLongRun(b *testing.B) {
	p := rig.NewProject(b)
	var own []float64
	var answered time.Time
	reader(b, p, 2010, func(step int) {
		if step < 0 {
			own = append(own, milliseconds(answered))
		}
		answered = time.Now()
	})
	for b.Loop() {
		own = nil
		rig.Must(b, p.Command("run", "--quiet", "x").Run())
	}
	reportMedian(b, "ms/step-20", own[10:30])
	reportMedian(b, "ms/step-2000", own[1990:2010])
}

// BenchmarkHugeWorkspace has 500,000 files, of which 400,000 are ignored, and allows four watches.
func BenchmarkHugeWorkspace(b *testing.B) {
	p := rig.NewProject(b)
	p.Configure(`permissions.allow = ["touch"]`)
	p.Write(".gitignore", "ignored\n")
	for i := range 500_000 {
		if name := filepath.Join([]string{"src", "ignored"}[min(i%5, 1)], fmt.Sprint(i/500), fmt.Sprint(i, ".go")); i%5000 == 0 {
			p.Write(name, "package p\n\nfunc Needle() {}\n")
		} else {
			p.Write(name, "")
		}
	}
	script := []Reply{Call("grep_files", "pattern", "Needle"), Call("repo_map"), Call("list_directory", "path", "ignored"), Bash("touch made")}
	for i := range 20 {
		script = append(script, Edit(fmt.Sprintf("src/%d/%d.go", 10*i, 5000*i), "Needle()", "Needle() "))
	}
	var toInitialize, memory []float64
	for range 5 {
		started := time.Now()
		editor, _ := served(p, p.Command("lsp"))
		toInitialize = append(toInitialize, milliseconds(started))
		editor.Quit()
	}
	for b.Loop() {
		cmd := exec.Command("unshare", "--map-root-user", "sh", "-ec", `echo 4 > /proc/sys/user/max_inotify_watches; exec "$0" lsp`, rig.Program())
		cmd.Dir, cmd.Env = p.Dir, p.Env
		editor, pid := served(p, cmd)
		rig.Worked(b, editor.Complete(script...)...)
		memory = append(memory, peakMemory(pid))
	}
	reportMedian(b, "initialize-ms", toInitialize)
	reportMedian(b, "peak-MB", memory)
}

func percentile(values []float64, percent int) float64 {
	slices.Sort(values)
	return values[len(values)*percent/100]
}

// BenchmarkCodeAction times round trips while a run takes a step every 5 ms.
func BenchmarkCodeAction(b *testing.B) {
	p := rig.NewProject(b)
	reader(b, p, 5000, func(step int) { time.Sleep(time.Duration(min(step+1, 1)) * 5 * time.Millisecond) })
	p.Write("main.go", strings.Repeat("a line of code, of a usual length\n", 2000))
	editor, _ := served(p, p.Command("lsp"))
	buffer, at := editor.Open("main.go"), rig.Position{Line: 1000}
	editor.Execute("agentd.ask", "x")
	var times []float64
	for b.Loop() {
		for range 3000 {
			started := time.Now()
			editor.Actions(buffer, rig.Range{Start: at, End: at})
			times = append(times, milliseconds(started))
			time.Sleep(time.Millisecond)
		}
	}
	rig.Equal(b, editor.Execute("agentd.status").State, "running")
	b.ReportMetric(percentile(times, 99), "p99-ms")
	reportMedian(b, "median-ms", times)
}

// BenchmarkKeystroke times each change to a buffer of 10 MB, with a request after it that shows that it is done.
func BenchmarkKeystroke(b *testing.B) {
	const lines = 10 << 20 / 32
	p := rig.NewProject(b)
	p.Write("big.txt", strings.Repeat("a line of exactly 32 characters\n", lines))
	editor, _ := served(p, p.Command("lsp"))
	big, small := editor.Open("big.txt"), editor.OpenText("untitled:1", "")
	var times []float64
	for b.Loop() {
		for i := range 1000 {
			at, started := rig.Position{Line: lines * i / 1000}, time.Now()
			editor.Notify("textDocument/didChange", rig.Object{
				"textDocument": rig.Object{"uri": big.URI, "version": 2 + len(times)}, "contentChanges": []rig.Object{{"range": rig.Range{Start: at, End: at}, "text": "x"}},
			})
			editor.Actions(small, rig.Range{})
			times = append(times, milliseconds(started))
		}
	}
	b.ReportMetric(percentile(times, 99), "p99-ms")
	reportMedian(b, "median-ms", times)
}

// BenchmarkDaemon has 5 editors start 10 runs each, of 20 steps, and then leaves the daemon idle for 10 s.
func BenchmarkDaemon(b *testing.B) {
	const editors, each = 5, 10
	p := rig.NewProject(b)
	b.Cleanup(func() { _ = daemon.Stop(context.Background(), p.Env) })
	var waiting atomic.Int64
	together := make(chan struct{})
	reader(b, p, 20, func(step int) {
		if step < 0 && waiting.Add(1) == editors*each {
			close(together)
		}
		<-together
	})
	for b.Loop() {
		started, sessions := time.Now(), map[string]*rig.Editor{}
		for range editors {
			editor := attached(p, rig.EditorOptions{})
			for range each {
				sessions[editor.Execute("agentd.ask", "x").Session] = editor
			}
		}
		for session, editor := range sessions {
			rig.Equal(b, editor.AwaitState(session, "ended").Stop, "completed")
		}
		b.ReportMetric(milliseconds(started), "50-runs-ms")
	}
	pid := daemons(p)[0]
	b.ReportMetric(peakMemory(pid), "peak-MB")
	time.Sleep(time.Second)
	before := processorTime(pid)
	time.Sleep(10 * time.Second)
	reportMedian(b, "idle-cpu-ms/10s", []float64{processorTime(pid) - before})
}

// processorTime returns the milliseconds for which a process has run.
func processorTime(pid int) (total float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		data, _ := os.ReadFile(thread)
		nanoseconds, _ := strconv.ParseFloat(strings.Fields(string(data) + " 0")[0], 64)
		total += nanoseconds / 1e6
	}
	return total
}

// BenchmarkManySessions times whole commands on a store of 10,000 sessions in one workspace.
func BenchmarkManySessions(b *testing.B) {
	p := rig.NewProject(b)
	p.Model.Play(Write("a", "text"), Read("a"), Read("b"))
	rig.Equal(b, agentd(p, "run", "x").status, 0)
	db, err := sql.Open("sqlite", filepath.Join(p.State, "agentd.db"))
	rig.Must(b, err)
	_, err = db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)
		INSERT INTO sessions SELECT printf('%012x', i), workspace, title, created FROM n, sessions;
		INSERT INTO log (session, time, kind, data) SELECT s.id, time, kind, data FROM sessions s, log r WHERE s.id <> r.session ORDER BY s.id, r.id`)
	rig.Equal(b, []error{err, db.Close()}, []error{nil, nil})
	times := map[string][]float64{}
	for b.Loop() {
		for range 5 {
			for name, args := range map[string][]string{"run": {"run", "x"}, "resume": {"run", "--resume", "last"}, "show": {"show"}, "stop": {"stop"}, "sessions": {"sessions"}} {
				started := time.Now()
				rig.Equal(b, agentd(p, args...).status, 0)
				times[name] = append(times[name], milliseconds(started))
			}
		}
	}
	for name, values := range times {
		reportMedian(b, name+"-ms", values)
	}
}
