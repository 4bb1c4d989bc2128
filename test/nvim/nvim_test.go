package nvim

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/internal/plain"
	"agentd/test/rig"
)

const (
	notes            = "one\ntwo\nthree\n"
	askAboutCommands = `approval = "edits"`
)

func TestAskAgent(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Write("total.sh", "total() {\n\techo $(($1 - $2))\n}\n")
	e.Write("test.sh", ". ./total.sh\n[ \"$(total 2 3)\" = 5 ] || { echo FAIL; exit 1; }\necho PASS\n")
	test := scripted.Bash("sh test.sh")
	e.Model.Play(test, scripted.Edit("total.sh", "$1 - $2", "$1 + $2"), test, scripted.Say("The test passes."))
	e.play("total.sh")
	rig.Contains(t, e.request(0), "make the failing test pass", "$1 - $2")
	rig.Contains(t, e.Results()[0], "FAIL", "exit status 1")
	rig.Contains(t, e.Results()[2], "PASS", "exit status 0")
	rig.Contains(t, e.Read("total.sh"), "$1 + $2")
}

func TestACopyIsNoSave(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("notes", "three", "3"))
	e.play(e.Write("notes", notes))
}

func TestANestedRepository(t *testing.T) {
	for _, order := range [][]string{{"notes", "lib/inner"}, {"lib/inner", "notes"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			e := newEditor(t)
			e.Write(".git/HEAD", "")
			e.Write("lib/.git", "gitdir: ../.git/modules/lib\n")
			e.Write("notes", notes)
			e.Write("lib/inner", notes)
			e.Model.Play(scripted.Read("lib/inner"), scripted.Edit("lib/inner", "three", "3"))
			e.play(order...)
			rig.Contains(t, e.Results()[0], "mine")
			rig.Equal(t, e.Read("lib/inner"), notes)
		})
	}
}

func TestPrompts(t *testing.T) {
	e := newEditor(t)
	e.Write("a.sh", "true\n# agent: make this retry\n")
	e.Model.Play(scripted.Say("first"), scripted.Say("second"))
	e.play("a.sh")
	rig.Equal(t, len(e.Model.Requests()), 2)
	rig.Contains(t, e.request(1), "make this retry\n\n", "first\n"+`and "quote" | it`)
}

func TestCustomCommand(t *testing.T) {
	e := newEditor(t)
	e.Write(".agentd/commands/audit.md", "---\ndescription: look for holes\n---\nAudit this for $ARGUMENTS.\n")
	e.Model.Play(scripted.Say("first"), scripted.Say("second"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(0), "Audit this for races.", "two")
	rig.Lacks(t, e.request(0), "three")
	rig.Contains(t, e.request(1), "Audit this for")
}

// It runs git, since commands that write with git are not shown unsaved text.
func TestTypingSurvives(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands, `permissions.allow = ["git add"]`)
	e.Write("notes", notes)
	e.Model.Play(
		scripted.Edit("notes", "three", "THREE").After(e.signal("typing")),
		scripted.Bash("git init && git add notes && cat notes"), scripted.Bash("git add notes"),
	)
	e.play("notes")
	rig.Worked(t, e.Results()...)
	rig.Contains(t, e.Results()[1], "one\ntwo\nTHREE\n", "unsaved")
	rig.Equal(t, e.Read("notes"), "before 1 after one\ntwo\nTHREE\n")
}

func TestStaleEdit(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.play("notes")
	rig.Worked(t, e.Results()...)
	rig.Equal(t, e.Read("notes"), notes)
}

func TestEditAcrossReload(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Edit("notes", "two", "2"), scripted.Say("first"), scripted.Edit("notes", "three", "3"))
	e.play("notes")
	rig.Equal(t, e.Read("notes"), "newest\nnewer\none\n2\n3\n")
}

func TestChangedWhileSaving(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.play("notes")
	rig.Equal(t, e.Read("notes"), "someone else's\n")
}

func TestEndsOfFiles(t *testing.T) {
	e := newEditor(t)
	e.Configure(`approval = "auto"`)
	cases := []struct{ name, before, after string }{
		{"append", "a\n", "a\nb\nc\n"},
		{"blank", "a\n", "a\n\n"},
		{"shorten", "a\nb\nc\n", "a\n"},
		{"empty", "", "a\n"},
		{"open", "a", "a\nb\n"},
		{"crlf", "a\r\n", "b\r\nc\r\n"},
		{"wide é.txt", "😀 a 😀\n", "😀 b 😀\nc\n"},
	}
	files, writes := []string{"-o", "new/file"}, scripted.Write("new/file", "a\n")
	for _, c := range cases {
		files = append(files, e.Write(c.name, c.before))
		writes = writes.And(scripted.Write(c.name, c.after))
	}
	e.Model.Play(scripted.Read("new/file"), writes)
	e.play(files...)
	rig.Worked(t, e.Results()[1:]...)
	rig.Equal(t, e.Read("new/file"), "a\n")
	for _, c := range cases {
		rig.Equal(t, e.Read(c.name), c.after)
	}
}

func TestDeleteOpenFile(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Call("delete_file", "path", "doomed"))
	e.play("-o", e.Write("notes", notes), e.Write("doomed", notes))
	rig.Worked(t, e.Results()...)
	rig.Equal(t, e.Has("doomed"), false)
}

func TestCommandReloads(t *testing.T) {
	e := newEditor(t)
	e.Configure(`approval = "auto"`)
	e.Write("notes", notes)
	e.Model.Play(scripted.Bash("echo four >> notes; echo made > new"), scripted.Edit("new", "made", "edited").After(e.signal("reloaded")))
	e.play("-o", "notes", "new")
	rig.Worked(t, e.Results()...)
	rig.Equal(t, e.Read("new"), "edited\n")
}

func TestOptions(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.init = `vim.opt.runtimepath:prepend(vim.env.REPO .. "/editors/nvim")
require("agentd").setup({ autosave = false, settings = { approval = "ask" }, colour = 1 })`
	e.play("notes")
	rig.Equal(t, e.Read("notes"), notes)
}

func TestVisualRange(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", "😀 outside é🎉 inside 🚀tail\nsecond\nthird\n")
	e.Model.Play(scripted.Say("first"), scripted.Say("second"), scripted.Say("third"))
	e.play("notes")
	for _, index := range []int{0, 1} {
		rig.Contains(t, e.request(index), "🎉 inside 🚀\n")
		rig.Lacks(t, e.request(index), "é🎉", "🚀t")
	}
	rig.Contains(t, e.request(2), "second\nthird")
	rig.Lacks(t, e.request(2), "🚀")
}

func TestFixForwardsDiagnostics(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	e.Model.Play(scripted.Say("first"), scripted.Say("second"))
	e.play("notes")
	for index := range 2 {
		rig.Contains(t, e.request(index), "two is misspelt (speller)")
		rig.Lacks(t, e.request(index), "far away")
	}
}

func TestLongAnswer(t *testing.T) {
	e := newEditor(t)
	e.Write("notes", notes)
	answer := "# Title \x1b[31m %{execute('let g:ran=1')}\n"
	for i := range 300 {
		answer += fmt.Sprintf("line %d\n", i+1)
	}
	e.Model.Play(scripted.Say(answer + "vim: set tabstop=13 :"))
	e.play("notes")
}

func TestStop(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Write("notes", notes)
	stall := scripted.Reply{Raw: func(_ http.ResponseWriter, r *http.Request) {
		_ = os.WriteFile(e.Path("stalled"), nil, 0o600)
		<-r.Context().Done()
	}}
	e.Model.Play(stall, scripted.Bash("touch made"), scripted.Say("resumed"))
	e.play("notes")
	rig.Equal(t, e.Has("made"), false)
}

func TestAllowPrefix(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch -m first"), scripted.Bash("touch second"), scripted.Say("Both are there."))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Has("first") && e.Has("second"), true)
}

// The default mode asks only about the second command, which reaches for a server of the user's.
func TestHostQuestion(t *testing.T) {
	rig.Need(t, "curl")
	e := newEditor(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "served") }))
	defer server.Close()
	e.Model.Play(scripted.Bash("touch made"), scripted.Bash("curl -sS "+server.URL), scripted.Say("It answers."))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Has("made"), true)
	rig.Contains(t, e.Results()[1], "served")
}

// Three timeouts open the circuit. The fourth call brings the question, and the fifth
// shows whether the circuit is still open.
func TestRecoveryQuestion(t *testing.T) {
	for choice, want := range map[string][2]string{
		"Reset All & Retry": {"error: timeout", "exit status 0"},
		"Continue":          {"error: timeout", "error: circuit_open"},
		"Skip This Step":    {`"skipped":true`, "error: circuit_open"},
		"Save & Exit":       {"error: interrupted", "exit status 0"},
	} {
		t.Run(choice, func(t *testing.T) {
			e := newEditor(t)
			e.Configure(`permissions.allow = ["sleep"]`, `breaker = { cooldown = "5m", quiet = "5m" }`)
			e.Env = append(e.Env, "CHOICE="+choice)
			e.Model.Play(append(plain.Timeouts(), scripted.Bash("sleep 0"))...)
			e.play(e.Write("notes", notes))
			rig.Contains(t, e.Results()[3], want[0])
			rig.Contains(t, e.Results()[4], want[1])
		})
	}
}

// The sixth identical call is blocked, and the seventh brings the question.
func TestStuckQuestion(t *testing.T) {
	for choice, want := range map[string]string{"Continue": "three", "Skip This Step": `"skipped":true`, "Save & Exit": "error: blocked"} {
		t.Run(choice, func(t *testing.T) {
			e := newEditor(t)
			e.Env = append(e.Env, "CHOICE="+choice)
			e.Model.Play(slices.Repeat([]scripted.Reply{scripted.Read("notes")}, 7)...)
			e.play(e.Write("notes", notes))
			rig.Contains(t, e.Results()[5], "error: blocked")
			rig.Contains(t, e.Results()[6], want)
		})
	}
}

// No two edits are spelled alike, so none is blocked, and the loop ends half way round.
func TestRewind(t *testing.T) {
	const digits = "0123456 "
	e := newEditor(t)
	script, sides := []scripted.Reply{scripted.Edit("notes", "one", "kept")}, []string{"left", "right"}
	for i := range 13 {
		script = append(script, scripted.Edit("notes", digits[i/2:]+sides[i%2], digits[i/2:]+sides[1-i%2]))
	}
	e.Model.Play(script...)
	e.play(e.Write("notes", "one\n"+digits+"left\n"))
	rig.Equal(t, e.Read("notes"), "kept\n"+digits+"left\n")
	rig.Equal(t, len(e.Results()), 1)
	rig.Contains(t, e.request(len(script)), "The user rewound")
}

func TestLateAnswer(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(slices.Repeat([]scripted.Reply{scripted.Read("notes")}, 13)...)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.Results()[12], `"skipped":true`)
}

func TestStuckWithNobodyToAsk(t *testing.T) {
	e := newEditor(t)
	e.Configure(`approval = "auto"`)
	e.Model.Play(slices.Repeat([]scripted.Reply{scripted.Read("notes")}, 7)...)
	e.play(e.Write("notes", notes))
}

func TestUndo(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("notes", "two", "2"), scripted.Write("new", notes), scripted.Say("first"), scripted.Edit("notes", "three", "3"))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Read("notes"), notes)
	rig.Equal(t, e.Has("new"), false)
}

func TestUnnamedBuffer(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Say("first"), scripted.Say("second"))
	e.play()
	rig.Contains(t, e.request(1), "renamed", "some text")
}

func TestHomeIsNoWorkspace(t *testing.T) {
	e := newEditor(t)
	e.Write("../home/.git/HEAD", "")
	e.cwd = filepath.Dir(e.Write("../home/notes", notes))
	e.play("notes")
	rig.Equal(t, len(e.Model.Requests()), 0)
}

func TestInstallWithPack(t *testing.T) {
	e := newEditor(t)
	clone := filepath.Join(e.Root, "agentd")
	for _, dir := range []string{"plugin", "lua", "editors/nvim"} {
		rig.Must(t, os.CopyFS(filepath.Join(clone, dir), os.DirFS(filepath.Join(e.repo, dir))))
	}
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m plugin"} {
		git := exec.CommandContext(t.Context(), rig.Need(t, "git"), strings.Fields(args)...)
		git.Dir, git.Env = clone, e.Env
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	e.init = fmt.Sprintf("vim.pack.add({ %q }, { confirm = false }); require('agentd').setup({ autosave = true })", "file://"+clone)
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(0), "hello")
}
