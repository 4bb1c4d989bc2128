// Package emacs tests the configuration in editors/emacs, in real Emacs with Eglot.
package emacs

import (
	"fmt"
	"os"
	"testing"

	"agentd/test/internal/plain"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestMainJob(t *testing.T) {
	program := rig.Need(t, "emacs")
	plain.Play(t, func(p *rig.Project, file string) (*tmux.Screen, plain.Editor) {
		rig.Must(t, os.CopyFS(p.Path("../home/.emacs.d"), os.DirFS("../../editors/emacs")))
		// With this idle time, Eglot holds changes back as it does while the user keeps typing.
		p.Write("../home/.emacs.d/init.el", `(load (locate-user-emacs-file "agentd.el")) (setq eglot-send-changes-idle-time 3600)`)
		// Emacs would otherwise compile its libraries in the background.
		p.Write("../home/.emacs.d/early-init.el", "(setq native-comp-jit-compilation nil native-comp-enable-subr-trampolines nil)")
		screen := tmux.Start(t, p, 120, 30, program, "--no-window-system", "--no-splash", file)
		screen.See("echo last")
		e := emacs{screen}
		e.run("eglot")
		screen.See("[eglot:")
		return screen, e
	})
}

type emacs struct{ *tmux.Screen }

func (e emacs) run(command string) {
	e.Press("M-x")
	e.Type(command + "\r")
}

func (e emacs) Send(command, prompt string) {
	e.run("agentd")
	e.Type(command[len("agentd."):] + "\r")
	if prompt != "" {
		e.Type(prompt + "\r")
	}
}

func (e emacs) Act(line int, title string) {
	e.run(fmt.Sprint("goto-line\r", line))
	e.run("eglot-code-actions")
	e.See("Pick an action")
	e.Type(title + "\r")
}

func (e emacs) Insert(line int, text string) {
	e.run(fmt.Sprint("goto-line\r", line))
	e.Type(text)
}

func (e emacs) Save() { e.Press("C-x", "C-s") }
