package vscode

import (
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func review(t *testing.T, e *editor) {
	e.priced(`permissions.allow = ["sh"]`)
	e.Write("todo.txt", "one\ntwo\n")
	e.do("goTo", "retry.ts")
	e.begin("Why does retry give up early? Make it back off, too.",
		scripted.Read("src/retry.ts"),
		scripted.Edit("src/retry.ts", "attempt < options", "attempt <= options"),
		scripted.Edit("src/retry.ts", "      await pause(options.delay);", "      const backoff = 2 ** (attempt - 1);\n      await pause(options.delay * backoff);"),
		scripted.Bash("sh test.sh"),
		scripted.Say("The loop at `src/retry.ts:8` stopped **one attempt short**. It now makes them all, and the delay doubles after each failure."))
	e.do("see", "panelRow", "Completed")
	e.do("see", "panelChanges", "1 file+3−2")
	e.do("see", "lens", "Revert Change")
	e.do("see", "mark", "")
	e.do("screenshots", "review")

	// The user's typing moves the hunks, and is on both sides of the diff.
	e.do("goTo", "retry.ts")
	e.do("press", "Control+Home")
	e.do("type", "let mine;\n")
	e.do("palette", "agentd: Show the Agent's Changes in This File")
	e.do("see", "diff", "attempt < options")
	e.do("see", "diff", "attempt <= options")
	e.do("count", "diff", "let mine;", 2)
	e.do("screenshots", "diff")
	e.do("palette", "View: Close Editor")
	e.do("gone", "diff", "")

	e.do("palette", "agentd: Go to Next Change")
	e.do("see", "status", "Ln 9,")
	e.do("palette", "agentd: Go to Next Change")
	e.do("see", "status", "Ln 14,")
	e.do("palette", "agentd: Revert Change")
	e.do("gone", "code", "backoff")
	e.do("see", "panelChanges", "1 file+1−1")
	e.do("click", "lens", "Keep Change")
	e.do("gone", "panelChanges", "")
	e.do("gone", "mark", "")
	e.do("goTo", "retry.ts")
	e.do("press", "Control+s")
	e.do("gone", "dirty", "retry.ts")
	kept := "let mine;\n" + strings.Replace(retryCode, "attempt <", "attempt <=", 1)
	rig.Equal(t, e.Read("src/retry.ts"), kept)

	// Files that are not open, from the panel's list.
	e.Model.Play(scripted.Edit("todo.txt", "two\n", ""), scripted.Write("new.txt", "new\n"), scripted.Say("Tidied."))
	e.do("say", "Tidy up")
	e.do("see", "panelRow", "Tidied.")
	rig.Contains(t, e.lastRequest(), "reverted")
	e.do("click", "panelFold", "2 files")
	e.do("see", "panelButton", "todo.txt")
	e.do("palette", "agentd: Review All Changes")
	e.do("see", "diff", "two")
	e.do("screenshots", "all-changes")
	e.do("palette", "View: Close Editor")
	e.do("click", "panelButton", "Revert")
	e.do("gone", "panelChanges", "")
	rig.Await(t, "the revert", func() bool { return e.Read("todo.txt") == "one\ntwo\n" && !e.Has("new.txt") })

	e.Model.Play(scripted.Edit("src/retry.ts", "throw failure", "throw new Error()"), scripted.Say("Thrown."))
	e.do("say", "Throw an Error")
	e.do("see", "code", "throw new Error()")
	e.do("see", "panelRow", "Thrown.")
	e.do("palette", "agentd: Undo")
	e.do("told", "Undid")
	e.do("gone", "code", "throw new Error()")
	e.do("gone", "panelChanges", "")
	rig.Await(t, "the undo", func() bool { return e.Read("src/retry.ts") == kept })
	e.do("palette", "Notifications: Clear All Notifications")
}

// startOver puts retryCode back, in an editor that does not watch files and still shows other text.
func (e *editor) startOver(other string) {
	e.t.Helper()
	e.Write("src/retry.ts", retryCode)
	e.do("goTo", "retry.ts")
	e.do("palette", "File: Revert File")
	e.do("gone", "code", other)
}

// languageServer uses VS Code's own TypeScript server, on a file that is open and one that is not.
func languageServer(t *testing.T, e *editor) {
	e.priced(`editor.diagnostics_wait = "30s"`)
	e.Write("src/main.ts", "import { retry } from \"./retry\";\n\nexport const done = retry(async () => {}, { attempts: 3, delay: 10 });\n")
	e.startOver("let mine;")
	e.begin("Break it",
		scripted.Edit("src/retry.ts", "pause(options.delay)", "pause(options.wait)"),
		scripted.Edit("src/main.ts", "attempts: 3", `attempts: "3"`),
		scripted.Call("find_definition", "path", "src/main.ts", "line", 3, "symbol", "retry"),
		scripted.Call("find_references", "path", "src/retry.ts", "line", 19, "symbol", "pause"),
		scripted.Call("find_definition", "path", "test.sh", "line", 1, "symbol", "echo"),
		scripted.Say("Broken."))
	e.do("see", "panelRow", "Broken.")
	results := e.Results()
	rig.Contains(t, results[0], "'wait' does not exist")
	rig.Contains(t, results[1], "not assignable to type 'number'")
	rig.Lacks(t, results[1], "'wait'")
	rig.Contains(t, results[2], "src/retry.ts:6")
	rig.Contains(t, results[3], "src/retry.ts:13")
	rig.Contains(t, results[4], "no language server")
	e.do("count", "tab", "main.ts", 0)

	e.priced()
	e.Model.Play(scripted.Call("rename_symbol", "path", "src/retry.ts", "line", 6, "symbol", "retry", "new_name", "persist"), scripted.Say("Renamed."))
	e.do("say", "Rename it")
	e.do("see", "panelRow", "Renamed.")
	e.do("see", "code", "function persist")
	rig.Contains(t, e.Read("src/main.ts"), "import { persist }", "= persist(")
	e.do("click", "panelButton", "Keep")
	e.do("gone", "panelChanges", "")
}
