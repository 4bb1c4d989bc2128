package nvim

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestMentions(t *testing.T) {
	e := newEditor(t)
	e.Write("src/retry.py", "the completed file\n")
	e.Write("my dir/é b.txt", "the spaced file\n")
	e.Write("typed.txt", "the typed file\n")
	e.Write("example.org", "part of an address\n")
	e.Write(".env", "TOKEN=made-up-secret\n")
	e.Write("../outside", "beyond the workspace\n")
	e.Model.Play(scripted.Say("looked"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(0), "the completed file", "the spaced file", "the typed file")
	rig.Lacks(t, e.request(0), "part of an address", "made-up-secret", "beyond the workspace")
}

func TestOwnCompletionSettings(t *testing.T) {
	e := newEditor(t)
	e.init += `
vim.o.completeopt, vim.o.autocomplete = "menu,longest", true
vim.api.nvim_create_autocmd("FileType", { pattern = "agentd-input", command = "inoremap <buffer> <Tab> [mine]" })`
	e.Write("src/nothing", "")
	e.play(e.Write("notes", notes))
}

func TestHistory(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Say("one answer"), scripted.Say("another answer"), scripted.Say("a third answer"))
	e.play(e.Write("notes", notes))
	e.Env = append(e.Env, "RESTARTED=1")
	e.play("notes")
	rig.Contains(t, e.request(2), "two\nlines again")
}

func TestSlashCommands(t *testing.T) {
	e := newEditor(t)
	e.Write(".agentd/commands/greet.md", "Greet $ARGUMENTS warmly.\n")
	e.Write("added", "the added file\n")
	e.Model.Play(scripted.Edit("notes", "two", "2"), scripted.Say("Greeted."), scripted.Say("Afresh."))
	e.play(e.Write("notes", notes))
	rig.Equal(t, len(e.Model.Requests()), 3)
	rig.Contains(t, e.request(0), "Greet the world warmly.", "the added file")
	rig.Lacks(t, e.request(2), "Greeted.")
}
