// Package plain takes an editor that has no plugin through agentd's main job.
package plain

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/internal/tmux"
	"agentd/test/rig"
)

// An Editor is what a user types to get something done.
type Editor interface {
	// Send sends one of agentd's commands, with a prompt unless that is empty.
	Send(command, prompt string)
	// Act picks a code action on a line, from 1.
	Act(line int, title string)
	// Insert types text on a line, and Save saves the file.
	Insert(line int, text string)
	Save()
}

// Timeouts returns three calls of sleep that open its circuit, and a fourth that brings
// the recovery question.
func Timeouts() (script []scripted.Reply) {
	for i := range 4 {
		script = append(script, scripted.Call("bash", "command", fmt.Sprint("sleep ", 100+i), "timeout", 0.05))
	}
	return script
}

// Play asks, watches the progress, answers a recovery question while typing, reverts one
// hunk and undoes the rest. Open starts the editor on a file, and returns once agentd is attached.
func Play(t *testing.T, open func(p *rig.Project, file string) (*tmux.Screen, Editor)) {
	const file, before = "é notes.sh", "echo 😀 first\n# 2\n# 3\n# 4\n\n# 6\n# 7\n# 8\necho last\n"
	p := rig.NewProject(t)
	p.Configure(`permissions.allow = ["sleep"]`)
	p.Write(".git/HEAD", "")
	p.Write(file, before)
	thoughts := make(chan string, 1)
	script := []scripted.Reply{
		rig.Pondering(thoughts, scripted.Edit(file, "first", "FIRST")),
		scripted.Edit(file, "last", "LAST"),
	}
	script = append(script, Timeouts()...)
	p.Model.Play(append(script, scripted.Say("Both lines shout now."))...)

	screen, editor := open(p, file)
	editor.Send("agentd.ask", "make it shout")
	screen.See("step 1: thinking")
	thoughts <- "100%b loud"
	screen.See("step 1: thinking: 100%b loud")
	close(thoughts)
	screen.See("FIRST", "LAST", "sleep keeps failing")
	editor.Insert(5, "# mine")
	screen.See("# mine")

	editor.Act(1, "Skip This Step")
	screen.See("Both lines shout now.")
	rig.Contains(t, p.Model.Requests()[0].Texts("user")[0], "make it shout")
	rig.Contains(t, p.Results()[5], `"skipped":true`)

	editor.Send("agentd.review", "")
	screen.See("to review")
	editor.Act(9, "Revert Change")
	screen.See("echo last", "FIRST")

	editor.Send("agentd.undo", "")
	screen.Gone("FIRST")
	editor.Save()
	rig.Await(t, "the file to be saved", func() bool {
		saved, _ := os.ReadFile(p.Path(file)) // Helix moves the old one away first
		return strings.Contains(string(saved), "mine")
	})
	rig.Equal(t, p.Read(file), "echo 😀 first\n# 2\n# 3\n# 4\n# mine\n# 6\n# 7\n# 8\necho last\n")
}
