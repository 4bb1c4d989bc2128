package nvim

import (
	"os/exec"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// commit makes the project a repository, with all its files committed.
func (e *editor) commit() {
	e.t.Helper()
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "first"}} {
		git := exec.CommandContext(e.t.Context(), rig.Need(e.t, "git"), args...)
		git.Dir = e.Dir
		git.Env = e.Env
		rig.Must(e.t, git.Run())
	}
}

func TestFindings(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Write("closed", "old\n")
	e.commit()
	e.Write("closed", "new\n")
	e.Model.Play(
		scripted.Say("- notes:2: high: the number is misspelt\n- closed:1: low: this says too little"),
		scripted.Edit("notes", "twö 🎉", "two"), scripted.Say("Spelt it."),
	)
	e.play(e.Write("notes", "one\ntwö 🎉\nthree\n"))
	rig.Contains(t, e.request(1), "the number is misspelt")
	rig.Equal(t, e.Read("notes"), notes)
}
