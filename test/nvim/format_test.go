package nvim

import (
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// untidyGo has imports that gofmt sorts, and a line that it spaces.
const untidyGo = "package a\n\nimport (\n\t\"os\"\n\t\"fmt\"\n)\n\nfunc Divide(a, b int) int {\n\treturn a/b\n}\n"

const gofmtOnSave = `
vim.api.nvim_create_autocmd("BufWritePre", { pattern = "*.go", callback = function(event)
  local formatted = vim.fn.systemlist("gofmt", vim.api.nvim_buf_get_lines(event.buf, 0, -1, true))
  if vim.v.shell_error == 0 then
    vim.api.nvim_buf_set_lines(event.buf, 0, -1, true, formatted)
  end
end })`

var guardsZero = scripted.Edit("a.go", "\treturn", "if(b==0){panic(\"zero\")\n return 0} \n\treturn")

func TestFormatOnSave(t *testing.T) {
	rig.Need(t, "gofmt")
	for _, how := range []string{"revert all", "undo"} {
		t.Run(how, func(t *testing.T) {
			e := newEditor(t)
			e.init += gofmtOnSave
			e.Env = append(e.Env, "HOW="+how)
			e.Model.Play(guardsZero, scripted.Say("Guarded."))
			e.play(e.Write("a.go", untidyGo))
			rig.Contains(t, e.Results()[0], "reformatted", "if b == 0 {")
			rig.Equal(t, e.Read("a.go"), untidyGo)
		})
	}
}

func TestTheUsersOwnSaveFormats(t *testing.T) {
	rig.Need(t, "gofmt")
	e := newEditor(t)
	e.init += gofmtOnSave
	e.Model.Play(guardsZero, scripted.Say("Guarded."))
	e.play(e.Write("a.go", untidyGo))
	rig.Equal(t, e.Read("a.go"), "// Mine.\npackage a\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n\nfunc Divide(a, b int) int {\n\treturn a / b\n}\n")
}

func TestReviewAfterARestart(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("letters", "a", "👎").And(scripted.Edit("letters", "c", "C")), scripted.Say("Changed."))
	e.play(e.Write("letters", "\ufeff👍a\r\nb\r\nc\r\n"))
	e.Env = append(e.Env, "AGAIN=1")
	e.play("letters")
	rig.Equal(t, e.Read("letters"), "\ufeff👍👎\r\nb\r\nc\r\n")
}
