package vscode

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

// untidyGo has imports that gofmt sorts, and a line that it spaces.
const untidyGo = "package a\n\nimport (\n\t\"os\"\n\t\"fmt\"\n)\n\nfunc Divide(a, b int) int {\n\treturn a/b\n}\n"

// TestSaving checks that review and undo give the user's text back, in an editor that formats on save.
func TestSaving(t *testing.T) {
	rig.Need(t, "gofmt")
	if !isolate(t) {
		return
	}
	e := newEditor(t, false)
	e.installGofmt()
	e.writeJSON(e.Path(".vscode/settings.json"), object{"editor.formatOnSave": true, "files.trimTrailingWhitespace": true})
	e.Write("a.go", untidyGo)
	e.Write("b.go", untidyGo)
	e.Write("mood.txt", "\ufeffmood: 👍\r\nsame\r\nlast: 😀😁\r\n")
	e.Write("steps.txt", "typed?\n\n1\n\n2\n\n3\n")
	e.enterFolder()
	e.do("see", "status", "package ready")
	e.sit([]part{
		{"format on save", formatOnSave},
		{"undo in a document that is not in front", undoBehind},
		{"wide characters, a BOM and CRLF", wideCharacters},
		{"a kept hunk after a reload", keptAfterReload},
		{"a restored buffer", restoredBuffer},
	})
}

// installGofmt installs an extension that formats Go with gofmt, as the Go extension does.
func (e *editor) installGofmt() {
	e.t.Helper()
	file, err := os.Create(filepath.Join(e.Root, "gofmt.vsix"))
	rig.Must(e.t, err)
	archive := zip.NewWriter(file)
	rig.Must(e.t, archive.AddFS(fstest.MapFS{
		"extension/package.json": {Data: []byte(`{
			"name": "gofmt", "publisher": "test", "version": "1.0.0", "engines": {"vscode": "^1.100.0"},
			"main": "main.js", "activationEvents": ["*"]}`)},
		"extension/main.js": {Data: []byte(`
			const { languages, window, Range, TextEdit } = require("vscode");
			const gofmt = (input) => require("node:child_process").execFileSync(` + strconv.Quote(rig.Need(e.t, "gofmt")) + `, { input, encoding: "utf8" });
			exports.activate = () => {
				languages.registerDocumentFormattingEditProvider("go", {
					provideDocumentFormattingEdits: (document) => [TextEdit.replace(new Range(0, 0, document.lineCount, 0), gofmt(document.getText()))],
				});
				window.setStatusBarMessage(gofmt("package ready"));
			};`)},
	}))
	rig.Must(e.t, archive.Close())
	rig.Must(e.t, file.Close())
	run(e.t, e.codeServer("--install-extension", file.Name()))
}

func guardZero(name string) scripted.Reply {
	return scripted.Edit(name, "\treturn", "if(b==0){panic(\"zero\")\n return 0} \n\treturn")
}

func (e *editor) awaitFile(name, want string) {
	e.t.Helper()
	rig.Await(e.t, name+" to hold "+want, func() bool { return e.Read(name) == want })
}

func formatOnSave(t *testing.T, e *editor) {
	e.do("goTo", "a.go")
	e.begin("Guard it", guardZero("a.go"), scripted.Say("Guarded."))
	e.do("see", "panelRow", "Guarded.")
	rig.Contains(t, e.Read("a.go"), "\t\"fmt\"\n\t\"os\"\n", "\tif b == 0 {\n", "a / b")
	rig.Contains(t, e.Results()[0], "reformatted")

	// The block is one hunk with the line that gofmt has spaced below it.
	e.do("goTo", "a.go")
	e.do("press", "Control+End", "ArrowUp", "ArrowUp", "ArrowUp")
	e.do("palette", "agentd: Revert Change")
	e.awaitFile("a.go", strings.Replace(untidyGo, "\"os\"\n\t\"fmt\"", "\"fmt\"\n\t\"os\"", 1))
	e.do("click", "panelButton", "Revert")
	e.awaitFile("a.go", untidyGo)
	e.do("gone", "panelChanges", "")
	e.do("gone", "dirty", "")
}

func undoBehind(t *testing.T, e *editor) {
	e.do("goTo", "b.go")
	e.do("palette", "View: Keep Editor")
	e.do("goTo", "a.go")
	e.begin("Guard both", guardZero("a.go").And(guardZero("b.go")), scripted.Say("Both guarded."))
	e.do("see", "panelRow", "Both guarded.")
	rig.Contains(t, e.Read("b.go"), "\tif b == 0 {\n")
	e.do("palette", "agentd: Undo")
	e.awaitFile("a.go", untidyGo)
	e.awaitFile("b.go", untidyGo)
	e.do("gone", "panelChanges", "")
	e.do("goTo", "b.go")
	e.do("see", "code", "return a/b")
	e.do("gone", "dirty", "")
	e.do("palette", "Notifications: Clear All Notifications")
}

func wideCharacters(t *testing.T, e *editor) {
	e.do("goTo", "mood.txt")
	e.begin("Be sad", scripted.Edit("mood.txt", "👍", "👎"), scripted.Edit("mood.txt", "😀😁", "😁😢"), scripted.Say("Sad."))
	e.do("see", "panelRow", "Sad.")
	rig.Worked(t, e.Results()...)
	rig.Equal(t, e.Read("mood.txt"), "\ufeffmood: 👎\r\nsame\r\nlast: 😁😢\r\n")
}

func keptAfterReload(_ *testing.T, e *editor) {
	e.do("click", "lens", "Keep Change")
	e.do("see", "panelChanges", "1 file+1−1")
	e.do("reload")
	e.do("see", "lens", "Revert Change")
	e.do("palette", "agentd: Review All Changes")
	e.do("see", "diff", "last:")
	e.do("palette", "agentd: Revert All Changes")
	e.awaitFile("mood.txt", "\ufeffmood: 👎\r\nsame\r\nlast: 😀😁\r\n")
	e.do("palette", "View: Close All Editors")
}

// awaitBackup waits until VS Code has put an unsaved text where it restores that from.
func (e *editor) awaitBackup(part string) {
	e.t.Helper()
	rig.Await(e.t, "the backup", func() bool {
		backups, _ := filepath.Glob(filepath.Join(e.data, "User", "Backups", "*", "*", "*"))
		return slices.ContainsFunc(backups, func(path string) bool {
			content, _ := os.ReadFile(path)
			return strings.Contains(string(content), part)
		})
	})
}

func restoredBuffer(t *testing.T, e *editor) {
	e.reconfigure(object{"agentd.path": program, "agentd.daemon": true})
	e.do("goTo", "steps.txt")
	e.do("type", "yes, ")
	second, closed := e.held(scripted.Edit("steps.txt", "2", "two"))
	third, reopened := e.held(scripted.Edit("steps.txt", "3", "three"))
	e.begin("Spell them", scripted.Edit("steps.txt", "1", "one"), second, third, scripted.Say("Spelt."))
	e.do("see", "code", "one")
	e.awaitBackup("yes, typed?\n\none\n")

	e.do("visit", "about:blank")
	e.awaitFile("steps.txt", "typed?\n\none\n\n2\n\n3\n")
	closed()
	e.awaitFile("steps.txt", "typed?\n\none\n\ntwo\n\n3\n")

	e.do("visit", "http://"+address+"/?folder="+e.Dir)
	e.do("see", "status", "step 3")
	e.do("goTo", "steps.txt")
	e.do("see", "code", "two")
	reopened()
	e.do("see", "status", "completed in 4 steps")
	e.do("palette", "agentd: Open the Conversation")
	e.do("see", "panelChanges", "1 file+3−3")
	e.do("goTo", "steps.txt")
	e.do("press", "Control+s")
	e.do("gone", "dirty", "")
	rig.Equal(t, e.Read("steps.txt"), "yes, typed?\n\none\n\ntwo\n\nthree\n")
}
