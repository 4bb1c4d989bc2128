package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agentd/internal/scripted"
)

// patience bounds one run. It only turns a hang into a failure.
const patience = 10 * time.Minute

const systemPath = "/usr/local/bin:/usr/bin:/bin"

// A track is where one contestant runs: a home, a workspace and a model of its own.
// The home is kept from run to run, as a user's is.
type track struct {
	contestant
	root, workspace string
	environ         []string
	model           *model
}

func newTrack(ctx context.Context, c contestant, root string, start project) (*track, error) {
	home := filepath.Join(root, "home")
	t := &track{contestant: c, root: root, workspace: filepath.Join(root, "workspace"), model: newModel()}
	address := strings.NewReplacer("$URL", t.model.URL+"/v1")
	t.environ = []string{"PATH=" + systemPath, "SHELL=/bin/bash", "LANG=C.UTF-8", "HOME=" + home, "TMPDIR=" + filepath.Join(root, "tmp")}
	for _, variable := range c.env {
		t.environ = append(t.environ, address.Replace(variable))
	}
	files := map[string]string{filepath.Join(root, "tmp/.keep"): ""}
	for name, content := range c.home {
		files[filepath.Join(home, name)] = address.Replace(content)
	}
	for name, content := range start {
		files[filepath.Join(t.workspace, name)] = content
	}
	for path, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return nil, err
		}
	}
	_, err := output(t.prepare(ctx, "sh", "-c", "git init -q && git add . && git -c user.name=bench -c user.email= commit -qm start"))
	return t, err
}

func (t *track) prepare(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = t.workspace, t.environ
	return cmd
}

func (t *track) version(ctx context.Context) (string, error) {
	said, err := output(t.prepare(ctx, t.program, t.versionArg))
	said, _, _ = strings.Cut(said, "\n")
	return strings.TrimPrefix(strings.TrimPrefix(said, t.name+"-cli "), t.name+" "), err
}

// A trial is what came of one run.
type trial struct {
	started   time.Time
	exchanges []exchange
	status    int
	output    string
}

// play runs the contestant against a script, from a workspace as it was committed.
func (t *track) play(ctx context.Context, script []scripted.Reply, atEnd func()) (trial, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := output(t.prepare(ctx, "git", "clean", "-fdq")); err != nil {
		return trial{}, err
	}
	// A file, since a pipe would have this process compete for the CPU.
	log, err := os.Create(filepath.Join(t.root, "output"))
	if err != nil {
		return trial{}, err
	}
	defer log.Close()
	cmd := t.prepare(ctx, t.program, t.args...)
	cmd.Stdout, cmd.Stderr = log, log
	t.model.play(t.wire, script, atEnd)
	started := time.Now()
	err = cmd.Run()
	endDescendants()
	if cmd.ProcessState == nil {
		return trial{}, err
	}
	said, err := os.ReadFile(log.Name())
	r := trial{started, t.model.played(), cmd.ProcessState.ExitCode(), string(said)}
	if r.status < 0 {
		return r, r.failed("it hung or was killed (%s)", cmd.ProcessState)
	}
	return r, err
}

// failed returns an error that ends with the contestant's last words.
func (r trial) failed(format string, args ...any) error {
	return fmt.Errorf("%s; its output ends:\n%s", fmt.Sprintf(format, args...), r.output[max(0, len(r.output)-2000):])
}

// output runs a command and returns its standard output.
func output(cmd *exec.Cmd) (string, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	said, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &complaint)
	}
	return string(said), nil
}
