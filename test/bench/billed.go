package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/scripted"
)

// usualWorkspace stands for the workspace when tokens are counted. The bench's own path is long,
// which would count against a contestant that repeats it.
const usualWorkspace = "/home/user/pflag"

// downloadProject returns the folder of the task's project, in Go's module cache.
func downloadProject(ctx context.Context) (string, error) {
	said, err := output(exec.CommandContext(ctx, "go", "mod", "download", "-json", taskModule))
	if err != nil {
		return "", err
	}
	var module struct{ Dir string }
	err = json.Unmarshal([]byte(said), &module)
	return module.Dir, err
}

func loadProject(dir string) (project, error) {
	p, tree := project{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		p[name] = string(data)
		return err
	})
	return p, err
}

// billTask takes each contestant through the task, on a track of its own.
func billTask(ctx context.Context, contestants []contestant, projectDir, scratch string) ([]bill, error) {
	fmt.Fprintln(os.Stderr, "the billed task")
	start, err := loadProject(projectDir)
	if err != nil {
		return nil, err
	}
	// Go's build cache is shared, so that the standard library is compiled once. It is in the
	// folder for temporary files, where each sandbox lets commands write.
	temporary := filepath.Join(scratch, "tmp")
	if err := os.MkdirAll(temporary, 0o755); err != nil {
		return nil, err
	}
	env := []string{
		"PATH=" + taskPath(), "TMPDIR=" + temporary,
		"GOCACHE=" + filepath.Join(temporary, "go-build"), "CGO_ENABLED=0", "GOTOOLCHAIN=local",
	}
	var bills []bill
	for _, c := range contestants {
		t, err := newTrack(ctx, c.forBilling(env), filepath.Join(scratch, "billed", c.name), start)
		if err != nil {
			return nil, err
		}
		defer t.model.Close()
		// With a cold cache, Codex would stop waiting for the tests, and need more steps.
		if _, err := output(t.prepare(ctx, "go", "test", "./...")); err != nil {
			return nil, err
		}
		b, err := t.bill(ctx, start, taskSteps)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		bills = append(bills, b)
	}
	return bills, nil
}

// forBilling returns the contestant as it does the billed task, with some more variables.
func (c contestant) forBilling(env []string) contestant {
	c.args = c.billed.args
	c.env = slices.Concat(c.env, c.billed.env, env)
	c.wire = responses
	return c
}

// taskPath adds Go to the usual programs, and ripgrep, which opencode would otherwise download.
func taskPath() string {
	path := systemPath
	for _, program := range []string{"rg", "go"} {
		if found, err := exec.LookPath(program); err == nil {
			path = filepath.Dir(found) + ":" + path
		}
	}
	return path
}

// bill plays some steps in a workspace that holds a project. Unless each of them did its
// work, there is no bill.
func (t *track) bill(ctx context.Context, start project, steps []step) (bill, error) {
	tools := t.billed.tools(t.workspace)
	var script []scripted.Reply
	for _, s := range steps {
		script = append(script, s.call(tools))
	}
	script = append(script, scripted.Say(taskAnswer))
	r, err := t.play(ctx, script, nil)
	if err != nil {
		return bill{}, err
	}
	if r.status != 0 || len(r.exchanges) != len(script) {
		return bill{}, r.failed("it made %d requests for %d steps, with exit status %d", len(r.exchanges), len(steps), r.status)
	}

	count := newCounter()
	m := meter{steps: steps, count: func(text string) int { return count(strings.ReplaceAll(text, t.workspace, usualWorkspace)) }}
	expected := maps.Clone(start)
	for done, exchange := range r.exchanges {
		p, err := parsePrompt(exchange.request)
		if err != nil {
			return bill{}, err
		}
		results := p.results()
		if len(results) != done {
			return bill{}, fmt.Errorf("after %d steps, the model had %d results", done, len(results))
		}
		if done > 0 {
			if err := learned(results[done-1], steps[done-1].follow(expected)); err != nil {
				return bill{}, fmt.Errorf("step %d %w", done, err)
			}
		}
		m.charge(p, script[done])
	}
	return m.bill, t.holds(expected)
}

func learned(result string, facts []fact) error {
	for _, f := range facts {
		if !f.in(result) {
			return fmt.Errorf("did not bring %q to the model; its result was:\n%s", strings.Join(f, " "), result)
		}
	}
	return nil
}

// holds checks that the workspace has the text of each file of a project.
func (t *track) holds(p project) error {
	for name, want := range p {
		if got, _ := os.ReadFile(filepath.Join(t.workspace, name)); string(got) != want {
			return fmt.Errorf("the steps did not leave %s as they should", name)
		}
	}
	return nil
}
