// Package helix tests the configuration in editors/helix, in real Helix.
package helix

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentd/test/internal/plain"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestMainJob(t *testing.T) {
	plain.Play(t, func(p *rig.Project, file string) (*tmux.Screen, plain.Editor) {
		configure(t, p)
		h := open(t, p, file)
		return h.Screen, h
	})
}

// configure installs the configuration that the manual gives.
func configure(t *testing.T, p *rig.Project) {
	t.Helper()
	rig.Must(t, os.CopyFS(filepath.Join(p.Root, "home/.config/helix"), os.DirFS("../../editors/helix")))
}

// open starts Helix on a file, and returns once agentd is attached.
func open(t *testing.T, p *rig.Project, file string) helix {
	t.Helper()
	screen := tmux.Start(t, p, 120, 30, rig.Need(t, "hx"), file)
	screen.See("NOR")
	// Helix completes a command once its server has started.
	rig.Await(t, "agentd", func() bool {
		screen.Type(":lsp-workspace-command agentd.")
		screen.See(":lsp-workspace-command agentd.")
		ready := strings.Contains(screen.Text(), "agentd.ask")
		screen.Press("C-c")
		screen.Gone(":lsp-workspace-command")
		return ready
	})
	return helix{screen}
}

type helix struct{ *tmux.Screen }

func (h helix) Send(command, prompt string) {
	if prompt != "" {
		command += fmt.Sprintf(" %q", prompt)
	}
	h.Type(":lsp-workspace-command " + command + "\r")
}

func (h helix) Act(line int, title string) {
	h.Type(fmt.Sprintf("%dG a", line))
	h.See(title, "Ask agent")
	// Quick fixes come first, and agentd's own order holds among them.
	before := regexp.MustCompile(`(?s)(New question|Reset All|Keep Change).*` + title).FindString(h.Text())
	for range strings.Count(before, "\n") {
		h.Press("Down")
	}
	h.Press("Enter")
}

func (h helix) Insert(line int, text string) {
	h.Type(fmt.Sprintf("%dGi%s", line, text))
	h.See("INS")
	h.Press("Escape")
	h.See("NOR")
}

func (h helix) Save() { h.Type(":write\r") }
