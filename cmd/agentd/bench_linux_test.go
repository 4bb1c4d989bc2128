package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func reportMedian(b *testing.B, unit string, values []float64) {
	slices.Sort(values)
	b.ReportMetric(values[len(values)/2], unit)
	b.ReportMetric(0, "ns/op")
}

func milliseconds(since time.Time) float64 { return time.Since(since).Seconds() * 1000 }

// BenchmarkStart times a new process, with a new store, up to its first request and
// up to its answer to initialize.
func BenchmarkStart(b *testing.B) {
	for _, files := range []int{0, 100_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			p := rig.NewProject(b)
			for i := range files {
				p.Write(filepath.Join(fmt.Sprint(i/100), fmt.Sprint(i)), "")
			}
			syscall.Sync()
			initialize := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"rootUri":"file://%s","capabilities":{}}}`, p.Dir)
			var toRequest, toInitialize []float64
			for b.Loop() {
				rig.Must(b, os.RemoveAll(p.State))
				started := time.Now()
				p.Model.Play(Say("done").After(func() { toRequest = append(toRequest, milliseconds(started)) }))
				rig.Must(b, p.Command("run", "x").Run())

				server := p.Command("lsp")
				in, _ := server.StdinPipe()
				out, _ := server.StdoutPipe()
				started = time.Now()
				rig.Must(b, server.Start())
				fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(initialize), initialize)
				_, err := bufio.NewReader(out).ReadString('{')
				toInitialize = append(toInitialize, milliseconds(started))
				rig.Equal(b, []error{err, in.Close(), server.Wait()}, make([]error, 3))
			}
			reportMedian(b, "first-request-ms", toRequest)
			reportMedian(b, "initialize-ms", toInitialize)
			b.ReportMetric(float64(len(p.Model.Requests()[0].Body)), "first-request-bytes")
		})
	}
}

// BenchmarkStep times agentd from the end of a reply to the start of the next request.
func BenchmarkStep(b *testing.B) {
	const steps = 200
	for name, call := range map[string]func(string) Reply{"read": Read, "command": func(name string) Reply { return Bash("touch " + name) }} {
		b.Run(name, func(b *testing.B) {
			p := rig.NewProject(b)
			var (
				own, memory []float64
				replies     []string
				answered    time.Time
				cmd         atomic.Pointer[exec.Cmd]
			)
			// The replies are made beforehand, so that the model's own work is not counted.
			p.URL = serve(b, func(w http.ResponseWriter, r *http.Request) {
				if len(replies) <= steps {
					own = append(own, milliseconds(answered))
				}
				if len(replies) == 1 {
					memory = append(memory, peakMemory(cmd.Load().Process.Pid))
				}
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = io.WriteString(w, replies[0])
				replies, answered = replies[1:], time.Now()
			})
			p.Configure("limits.steps = 1000", `permissions.allow = ["touch"]`)
			for b.Loop() {
				model := &Model{}
				for i := range steps + 1 {
					if i < steps {
						model.Play(call(filepath.Base(p.Write(fmt.Sprint(i), "a line of text\n"))))
					}
					w := httptest.NewRecorder()
					model.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader("{}")))
					replies = append(replies, w.Body.String())
				}
				cmd.Store(p.Command("run", "--json", "x"))
				rig.Must(b, cmd.Load().Run())
			}
			reportMedian(b, "own-ms/step", own)
			reportMedian(b, "peak-MB", memory)
		})
	}
}

func serve(b testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	return server.URL
}

// peakMemory returns the most that a process has had resident, in MiB.
func peakMemory(pid int) (size float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &size)
	return size / 1024
}

// BenchmarkResume times a new process up to its first request, in a session of 5,000 steps
// whose history has never been compacted.
func BenchmarkResume(b *testing.B) {
	const steps = 5000
	p := rig.NewProject(b)
	var started time.Time
	var toRequest []float64
	step := 0
	p.URL = serve(b, func(w http.ResponseWriter, r *http.Request) {
		model := &Model{}
		if step++; step <= steps {
			model.Play(Read(filepath.Base(p.Write(fmt.Sprint(step), strings.Repeat("a line of text\n", 20)))))
		} else if !started.IsZero() {
			toRequest = append(toRequest, milliseconds(started))
		}
		_, _ = io.Copy(io.Discard, r.Body)
		model.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader("{}")))
	})
	p.Configure("limits.steps = 10000", "model.context_tokens = 10000000")
	rig.Must(b, p.Command("run", "--quiet", "x").Run())
	for b.Loop() {
		started = time.Now()
		rig.Must(b, p.Command("run", "--quiet", "--resume", "last").Run())
	}
	reportMedian(b, "first-request-ms", toRequest)
}
