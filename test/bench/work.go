package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentd/internal/scripted"
)

// A round reads some files, and then copies as many others with a command. Step n works
// on file n.
const (
	steps = 30
	reads = steps / 2
	lines = 40 // of a file, which makes 2 KB
)

func source(n int) string { return fmt.Sprintf("file%02d.txt", n) }
func target(n int) string { return fmt.Sprintf("copy%02d.txt", n) }

// line is in no other file and in no call, so only a step that worked can send it.
func line(file, n int) string {
	return fmt.Sprintf("This is line %02d of text %02d, and there is no other.", n, file)
}

func content(file int) string {
	var text strings.Builder
	for n := range lines {
		text.WriteString(line(file, n) + "\n")
	}
	return text.String()
}

// texts returns the project that the rounds work in.
func texts() project {
	p := project{}
	for n := range steps {
		p[source(n)] = content(n)
	}
	return p
}

func (t *track) copy(n int) scripted.Reply {
	return t.command(fmt.Sprintf("tee %s < %s", target(n), source(n)))
}

// delivered checks that each of the first steps sent its whole file in the next request.
func (r trial) delivered(count int) error {
	for step := range count {
		if step+1 >= len(r.exchanges) {
			return r.failed("it ended after %d requests, with exit status %d", len(r.exchanges), r.status)
		}
		for n := range lines {
			if !bytes.Contains(r.exchanges[step+1].request, []byte(line(step, n))) {
				return r.failed("step %d did not bring the text of %s to the model", step+1, source(step))
			}
		}
	}
	return nil
}

// warmUp is a first run, which fills the home and the system's caches and is not timed.
// It reports whether a sandbox kept a command from writing beside the workspace.
func (t *track) warmUp(ctx context.Context) (sandboxed bool, err error) {
	// The file's text shows that the command ran, and was not merely refused.
	probe := "touch ../outside; cat " + source(2)
	r, err := t.play(ctx, []scripted.Reply{t.read(source(0)), t.copy(1), t.command(probe)}, nil)
	if err == nil {
		err = r.delivered(3)
	}
	if err != nil {
		return false, err
	}
	_, err = os.Stat(filepath.Join(t.root, "outside"))
	if err == nil && t.sandbox {
		return false, r.failed("its sandbox let a command write in %s", t.root)
	}
	return err != nil, nil
}

// A round holds the figures of one run through the work.
type round struct {
	start, read, command, total float64 // ms; read and command are medians of their steps
	memory                      memory
	request                     float64 // KB
}

func (t *track) round(ctx context.Context) (round, error) {
	var script []scripted.Reply
	for n := range steps {
		if n < reads {
			script = append(script, t.read(source(n)))
		} else {
			script = append(script, t.copy(n))
		}
	}
	var peak memory
	r, err := t.play(ctx, script, func() { peak = peakMemory() })
	if err == nil {
		err = r.delivered(steps)
	}
	if err != nil {
		return round{}, err
	}
	if r.status != 0 || len(r.exchanges) != steps+1 {
		return round{}, r.failed("it made %d requests for %d steps, with exit status %d", len(r.exchanges), steps, r.status)
	}
	for n := reads; n < steps; n++ {
		if copied, _ := os.ReadFile(filepath.Join(t.workspace, target(n))); string(copied) != content(n) {
			return round{}, r.failed("step %d did not make %s", n+1, target(n))
		}
	}
	figures := r.figures()
	figures.memory = peak
	return figures, nil
}

func (r trial) figures() round {
	ms := func(from, to time.Time) float64 { return to.Sub(from).Seconds() * 1000 }
	first := r.exchanges[0]
	figures := round{start: ms(r.started, first.arrived), request: float64(len(first.request)) / 1000}
	own := make([]float64, steps)
	for n := range own {
		own[n] = ms(r.exchanges[n].answered, r.exchanges[n+1].arrived)
		figures.total += own[n]
	}
	figures.read, figures.command = median(own[:reads]), median(own[reads:])
	return figures
}

// A loop is how a run ended whose model went round in circles.
type loop struct {
	calls  int  // that the model made
	capped bool // the model gave up first
	status int
}

// loop has the model read the same few files in turn, until it is stopped or reaches the cap.
func (t *track) loop(ctx context.Context, files, limit int) (loop, error) {
	script := make([]scripted.Reply, limit)
	for n := range script {
		script[n] = t.read(source(n % files))
	}
	r, err := t.play(ctx, script, nil)
	if err == nil {
		err = r.delivered(min(files, limit))
	}
	return loop{min(len(r.exchanges), limit), len(r.exchanges) > limit, r.status}, err
}
