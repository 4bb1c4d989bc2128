// Package tmux runs a program on a real screen, for tests that type into it and read it.
package tmux

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentd/test/rig"
)

// A Screen is a terminal with one program in it, on a tmux server of its own.
type Screen struct {
	t       *testing.T
	project *rig.Project
	program string
	socket  string
}

// Start runs a command in a project, with the built agentd on its PATH.
func Start(t *testing.T, p *rig.Project, columns, rows int, command ...string) *Screen {
	t.Helper()
	dir, err := os.MkdirTemp("", "tmux") // the project's path may be too long for a socket
	rig.Must(t, err)
	s := &Screen{t: t, project: p, program: rig.Need(t, "tmux"), socket: filepath.Join(dir, "socket")}
	t.Cleanup(func() {
		s.close()
		_ = os.RemoveAll(dir)
	})
	s.tmux(slices.Concat([]string{
		"-f", os.DevNull, "set", "-g", "status", "off", ";", "set", "-g", "remain-on-exit", "on", ";",
		"set", "-g", "default-terminal", "xterm-256color", ";",
		"new-session", "-d", "-c", p.Dir, "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "--", "env",
	}, command)...)
	return s
}

func (s *Screen) tmux(args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(context.Background(), s.program, append([]string{"-u", "-S", s.socket}, args...)...)
	path := "PATH=" + filepath.Dir(rig.Program()) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = slices.Concat(s.project.Env, []string{path, "LANG=C.UTF-8"})
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// close hangs up, and waits until the program's agentd has let go of the project's state.
func (s *Screen) close() {
	s.tmux("kill-server")
	rig.Await(s.t, "the project to be removed", func() bool { return os.RemoveAll(s.project.Root) == nil })
}

// Type types text as it is.
func (s *Screen) Type(text string) {
	s.t.Helper()
	s.tmux("send-keys", "-l", "--", text)
}

// Press presses keys by tmux's names for them, such as Enter and C-s.
func (s *Screen) Press(keys ...string) {
	s.t.Helper()
	s.tmux(append([]string{"send-keys", "--"}, keys...)...)
}

// Paste pastes text, as a terminal does for a program that has asked to be told of that.
func (s *Screen) Paste(text string) {
	s.t.Helper()
	file := filepath.Join(filepath.Dir(s.socket), "paste")
	rig.Must(s.t, os.WriteFile(file, []byte(text), 0o600))
	s.tmux("load-buffer", file, ";", "paste-buffer", "-p", "-r")
}

// Resize changes the size of the terminal.
func (s *Screen) Resize(columns, rows int) {
	s.t.Helper()
	s.tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// Text returns what is on the screen.
func (s *Screen) Text() string {
	s.t.Helper()
	return s.tmux("capture-pane", "-p")
}

// Scrollback returns what has scrolled away, and then what is on the screen.
func (s *Screen) Scrollback() string {
	s.t.Helper()
	return s.tmux("capture-pane", "-p", "-S", "-")
}

// Styled returns what is on the screen, with the escape codes of its colours.
func (s *Screen) Styled() string {
	s.t.Helper()
	return s.tmux("capture-pane", "-p", "-e")
}

// Record adds all that the program prints from now on to a file.
func (s *Screen) Record(path string) {
	s.t.Helper()
	s.tmux("pipe-pane", "cat >> '"+path+"'")
}

// Ask returns what tmux makes of a format, such as #{cursor_x}.
func (s *Screen) Ask(format string) string {
	s.t.Helper()
	return strings.TrimSpace(s.tmux("display", "-p", format))
}

// See waits until all the parts are on the screen at once.
func (s *Screen) See(parts ...string) {
	s.t.Helper()
	s.await(true, parts)
}

// Gone waits until none of the parts is on the screen.
func (s *Screen) Gone(parts ...string) {
	s.t.Helper()
	s.await(false, parts)
}

func (s *Screen) await(present bool, parts []string) {
	s.t.Helper()
	deadline := time.Now().Add(rig.Patience)
	for tick := time.Tick(20 * time.Millisecond); ; <-tick {
		shown := s.Text()
		i := slices.IndexFunc(parts, func(part string) bool { return strings.Contains(shown, part) != present })
		if i < 0 {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%q on the screen: want %v\n%s", parts[i], present, shown)
		}
	}
}
