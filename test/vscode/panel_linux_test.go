package vscode

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

const (
	storedKey = "sk-kept-in-secret-storage"
	oddName   = "mes notes é.txt"
	retryCode = `export interface Options {
  attempts: number;
  delay: number;
}

export async function retry(task: () => Promise<void>, options: Options) {
  let failure: unknown;
  for (let attempt = 1; attempt < options.attempts; attempt++) {
    try {
      return await task();
    } catch (error) {
      failure = error;
      await pause(options.delay);
    }
  }
  throw failure;
}

function pause(ms: number): Promise<void> {
  return new Promise((done) => setTimeout(done, ms));
}
`
)

// TestPanel is the sitting of a new user who works from the conversation panel.
func TestPanel(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, true)
	e.Write("src/retry.ts", retryCode)
	e.Write("tsconfig.json", `{ "compilerOptions": { "target": "es2022" } }`)
	e.Write("test.sh", "echo 3 tests passed\n")
	e.Write(oddName, "odd words\n")
	e.sit([]part{
		{"trust and a bundled program", firstRun},
		{"model and key", chooseModel},
		{"conversation", converse},
		{"recovery with guidance", guide},
		{"review and undo", review},
		{"the editor's language server", languageServer},
		{"allow a prefix", allowPrefix},
		{"a host", allowHost},
		{"autonomous run", autonomous},
		{"exit status and retry", exitAndRetry},
		{"a patch of two files", patchOfTwoFiles},
		{"two autonomous tasks", twoTasks},
		{"switches", switches},
		{"bad input", badInput},
		{"server dies", serverDies},
		{"restart in mid-run", restartOwnServer},
		{"daemon", daemon},
		{"restart in a run of the daemon", restartBeforeDaemon},
		{"5000 steps", longSession},
	})
}

// priced writes the settings with a price, the stored key and these lines.
func (e *editor) priced(lines ...string) {
	e.t.Helper()
	e.Configure(append(lines, "model.input_price = 3", "model.output_price = 15", `model.api_key_env = "AGENTD_EDITOR_KEY"`)...)
}

// begin starts a session from the panel.
func (e *editor) begin(prompt string, script ...scripted.Reply) {
	e.t.Helper()
	e.Model.Play(script...)
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("say", prompt)
}

func firstRun(t *testing.T, e *editor) {
	rig.Must(t, os.Remove(e.Config))
	e.do("visit", "http://"+address+"/?folder="+e.Dir)
	e.do("click", "dialog", "No, I don't trust")
	e.do("click", "status", "agentd: not set up")
	e.do("see", "panel", "This workspace is not trusted")
	e.do("screenshots", "untrusted")
	e.do("click", "panelButton", "Manage Trust")
	e.do("click", "trust", "Trust")
	e.do("see", "panel", "agentd is not installed")
	e.do("palette", "View: Close All Editor Groups")
	e.do("click", "panelButton", "How to Install")
	e.do("see", "step", "Choose a model")
	e.do("screenshots", "no-program")
	e.do("palette", "View: Close All Editor Groups")

	installed, err := filepath.Glob(filepath.Join(e.data, "extensions", "agentd.*"))
	rig.Must(t, err)
	notices, err := os.ReadFile(filepath.Join(installed[0], "dist", "THIRD-PARTY-NOTICES.txt"))
	rig.Must(t, err)
	rig.Contains(t, string(notices), "markdown-it", "highlight.js", "vscode-languageclient", "@vscode/codicons", "Permission is hereby granted")
	binary, err := os.ReadFile(program)
	rig.Must(t, err)
	rig.Must(t, os.Mkdir(filepath.Join(installed[0], "bin"), 0o755))
	rig.Must(t, os.WriteFile(filepath.Join(installed[0], "bin", "agentd"), binary, 0o644))
	e.do("click", "panelButton", "Try Again")
	e.do("see", "panel", "Choose a model")
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("screenshots", "no-model")
}

func chooseModel(t *testing.T, e *editor) {
	// A message that cannot be sent comes back.
	e.do("say", "hello")
	e.do("see", "toast", "no model is chosen")
	e.do("draft", "hello")
	e.do("press", "Control+a", "Backspace")
	e.do("palette", "Notifications: Clear All Notifications")

	e.do("click", "panelButton", "Choose a Model")
	e.pickProvider("other")
	e.do("enter", "address", e.URL)
	e.do("enter", "API key", storedKey)
	e.do("see", "input", "Choose a model")
	e.do("type", "scripted")
	e.do("click", "pick", "scripted")
	e.do("see", "panel", "What shall we work on?")
	e.do("palette", "Notifications: Clear All Notifications")
	settings, err := os.ReadFile(e.Config)
	rig.Must(t, err)
	rig.Lacks(t, string(settings), storedKey)

	e.priced(askAboutCommands, `permissions.allow = ["printenv"]`)
	e.begin("What is in the environment?", scripted.Bash("printenv"), scripted.Say("Nothing secret."))
	e.do("see", "panelRow", "Nothing secret.")
	requests := e.Model.Requests()
	rig.Equal(t, requests[len(requests)-1].Header.Get("Authorization"), "Bearer "+storedKey)
	rig.Contains(t, e.Results()[0], "HOME=")
	rig.Lacks(t, e.Results()[0], "AGENTD_EDITOR_KEY")
}

func converse(t *testing.T, e *editor) {
	check, release := e.held(scripted.Bash("sh test.sh"))
	e.Model.Play(scripted.Read("src/retry.ts").Saying("I'll read the **loop** first."), check, scripted.Say(
		"The loop at `src/retry.ts:8` stops early, and `missing.ts:3` is no file. See also `"+oddName+"`.\n\n```ts\nconst attempts = 3;\n```\n\n"+
			"![image](http://"+address+"/image.png) <img src=x onerror=alert(1)> <script>alert(1)</script>\n\n"+
			"[Save](command:workbench.action.files.saveAll), [run](javascript:alert(1)) and [out](../settings/config.toml)."))
	e.do("palette", "agentd: New Session")
	e.do("see", "panelButton", "What is in the environment?")
	e.do("screenshots", "welcome")

	// All by the keyboard.
	e.do("goTo", "retry.ts")
	e.do("press", "Shift+ArrowDown", "Shift+ArrowDown")
	e.do("palette", "agentd: Add Selection to agentd")
	e.do("see", "panelChip", "retry.ts:1-2")
	e.do("typing")
	e.do("type", "Compare it with @NOTES")
	e.do("see", "panelMention", oddName)
	e.do("screenshots", "context")
	e.do("press", "Enter")
	e.do("see", "panelChip", oddName)
	e.do("press", "Enter")
	e.do("see", "panelCall", "src/retry.ts")
	e.do("see", "status", "step 2 · $0.00")
	rig.Contains(t, e.lastRequest(), "Compare it with "+oddName, "odd words", "attempts: number;")

	// The question leaves the keyboard in the editor.
	e.do("goTo", oddName)
	e.do("type", "before ")
	release()
	e.do("see", "panelQuestion", "sh test.sh")
	e.do("see", "lens", "Give Guidance")
	e.do("type", "1 after ")
	e.do("see", "code", "before 1 after odd words")
	e.do("count", "toast", "", 0)
	e.do("see", "panelChoice", "Allow")
	e.do("screenshots", "approval")
	e.do("press", "Control+s", "Control+Shift+1")
	e.do("see", "panelRow", "Completed in 3 steps")
	e.do("see", "panelHeader", "$0.0")

	e.do("see", "panelLink", oddName)
	e.do("see", "panelRow", "<script>alert(1)</script>")
	e.do("count", "panelLoader", "", 0)
	for _, text := range []string{"missing.ts", "Save", "run", "out"} {
		e.do("count", "panelLink", text, 0)
	}
	e.do("count", "panelRow", "3 tests passed", 0)
	e.do("click", "panelCall", "sh test.sh")
	e.do("see", "panelRow", "3 tests passed")
	e.do("click", "panelLink", "src/retry.ts:8")
	e.do("focused", "retry.ts")
	e.do("see", "status", "Ln 8,")
	e.do("screenshots", "answer")
}

// guide opens a circuit with three timeouts, and answers first at the code and then in the panel.
func guide(t *testing.T, e *editor) {
	e.priced(askAboutCommands, `permissions.allow = ["sleep"]`, `breaker = { cooldown = "5m" }`)
	e.Model.Play(append(timeouts(4), scripted.Bash("rm test.sh"), scripted.Say("I'll leave it."))...)
	e.do("palette", "View: Show Explorer")
	e.do("goTo", "retry.ts")
	e.ask("Wait for the server")
	e.do("see", "panelQuestion", "sleep 102: the command was ended")
	e.do("see", "lens", "Reset All & Retry")
	e.do("focused", "retry.ts")
	e.do("screenshots", "recovery")
	e.do("codeAction", "Give Guidance…")
	e.do("enter", "Give guidance", "The server is down, so do not wait")
	e.do("see", "panelQuestion", "rm test.sh")
	rig.Contains(t, e.lastRequest(), "The server is down, so do not wait")
	e.do("palette", "agentd: Add File to agentd")
	e.do("see", "panelChip", "retry.ts")
	e.do("see", "panelIntent", "Enter answers the question")
	e.do("say", "Keep that file")
	e.do("see", "panelRow", "I'll leave it.")
	rig.Contains(t, e.lastRequest(), "Keep that file", "src/retry.ts:1-21")
	rig.Equal(t, e.Has("test.sh"), true)
}

// allowPrefix comes to the input box in each of the ways. Only the last answers the question.
func allowPrefix(t *testing.T, e *editor) {
	const choice, box = "Always Allow Prefix…", "Always allow a prefix"
	e.priced(askAboutCommands)
	e.do("goTo", "retry.ts")
	e.begin("Make two files", scripted.Bash("touch -m first"), scripted.Bash("touch second"), scripted.Say("Both are there."))
	cancel := func(keys ...any) {
		e.do("offered", box, "touch -m first")
		e.do(append([]any{"press"}, keys...)...)
		e.do("gone", "input", box)
	}
	e.do("click", "panelButton", choice)
	cancel("Escape")
	e.do("click", "lens", choice+" (5)")
	cancel("Backspace", "Enter")
	e.do("click", "status", "agentd has a question")
	e.do("click", "pick", choice)
	cancel("Escape")
	e.do("goTo", "retry.ts")
	e.do("codeAction", choice)
	e.do("enter", box, "rm")
	e.do("told", `"rm" is not the first words`)
	e.do("palette", "Notifications: Clear All Notifications")
	rig.Equal(t, e.Has("first"), false)

	e.do("press", "Control+Shift+5")
	e.do("enter", box, "touch")
	e.do("see", "panelRow", "Both are there.")
	rig.Equal(t, e.Has("first") && e.Has("second"), true)
}

// allowHost is in the default mode, which asks only about the second command.
func allowHost(t *testing.T, e *editor) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served") }))
	defer server.Close()
	e.priced()
	e.begin("Try my server", scripted.Bash("mkdir made"), scripted.Bash("curl -sS "+server.URL), scripted.Say("It answers."))
	e.do("see", "panelButton", "Always Allow Everywhere")
	e.do("see", "lens", "Give Guidance… (5)")
	e.do("see", "panelChoice", "Allow")
	e.do("screenshots", "host")
	e.do("press", "Control+Shift+4")
	e.do("see", "panelRow", "It answers.")
	rig.Equal(t, e.Has("made"), true)
	rig.Contains(t, e.Results()[1], "served")
}

func autonomous(t *testing.T, e *editor) {
	e.priced()
	e.startOver("persist")
	type task struct {
		Title string `json:"title"`
		Check string `json:"check,omitempty"`
	}
	edit, release := e.held(scripted.Edit("src/retry.ts", "  delay: number;", "  /** Doubles after each failure. */\n  delay: number;"))
	e.Model.Play(
		scripted.Call("create_plan", "goal", "Back off between attempts", "tasks", []task{
			{"Double the delay each time", "grep -qF '2 **' src/retry.ts"}, {"Document the option", "sh test.sh"}, {Title: "Note it in the changelog"},
		}),
		scripted.Edit("src/retry.ts", "pause(options.delay)", "pause(options.delay * 2 ** (attempt - 1))"),
		scripted.Mark(1, "done"), scripted.Mark(2, "in_progress"), edit,
		rateLimited("500"),
		scripted.Mark(2, "done"), scripted.Call("update_task", "id", 3, "status", "skipped", "result", "there is none"),
		scripted.Say("The delay now doubles."), scripted.Say("The delay now doubles."))
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("click", "panelButton", "Autonomous")
	e.do("say", "Make retry back off")
	e.do("see", "panelTaskDone", "verified")
	e.do("see", "panelDiff", "2 ** (attempt - 1)")
	e.do("see", "status", "step 5 · 1 of 3 tasks")
	e.do("say", "Keep the comment short")
	e.do("see", "panelQueue", "Keep the comment short")
	e.do("screenshots", "plan")
	release()
	e.do("see", "panelActivity", "Trying again in ")
	e.do("see", "panelRow", "Keep the comment short")
	rig.Contains(t, e.lastRequest(), "Keep the comment short")
	e.do("screenshots", "retry")
	e.do("click", "status", "Stop agent")
	e.do("see", "panelEnding", "Stopped after 5 steps")
	e.do("screenshots", "stopped")
	e.do("click", "panelButton", "Resume")
	e.do("see", "panelRow", "2 done, of which 1 verified")
	e.do("screenshots", "report")
}

// switches also follows up in an earlier session.
func switches(t *testing.T, e *editor) {
	e.priced()
	e.do("click", "panelButton", "scripted")
	e.do("see", "input", "Choose a model")
	e.do("type", "second")
	e.do("click", "pick", "second")
	e.do("click", "panelButton", "Approval: contained")
	e.do("click", "pick", "asks before each edit")
	e.do("see", "panelButton", "Approval: ask")
	old := serverOf(t)
	e.do("palette", "agentd: Restart Server")
	e.awaitEnd(old)

	e.Model.Play(scripted.Edit("src/retry.ts", "throw failure", "throw failure ?? new Error()"), unauthorized)
	e.do("palette", "agentd: Earlier Sessions")
	e.do("click", "pick", "Compare it with")
	e.do("see", "panelRow", "stops early")
	e.do("say", "And with no attempts?")
	e.do("see", "panelQuestion", "throw failure ?? new Error()")
	e.do("see", "lens", "Deny")
	e.do("screenshots", "preview")
	requests := e.Model.Requests()
	rig.Contains(t, string(requests[len(requests)-1].Body), `"model":"second"`, "stops early")
	e.do("click", "panelButton", "Deny")
	e.do("see", "panelRow", "that key is wrong")
	e.do("screenshots", "failed")

	old = serverOf(t)
	e.do("click", "panelButton", "Set API Key")
	e.do("enter", "API key", "sk-another-key")
	e.do("told", "The key is stored, and works with second.")
	e.awaitEnd(old)
	e.Model.Play(scripted.Say("That key works."))
	e.do("click", "panelButton", "Resume")
	e.do("see", "panelRow", "That key works.")
	requests = e.Model.Requests()
	rig.Equal(t, requests[len(requests)-1].Header.Get("Authorization"), "Bearer sk-another-key")
	e.do("palette", "agentd: Switch Approval Mode")
	e.do("click", "pick", "edits at once")
	e.do("see", "panelButton", "Approval: edits")

	// The prices of the later parts are those of the model in the settings.
	e.do("click", "panelSwitch", "second")
	e.do("click", "pick", "Back to the settings")
	e.do("see", "panelSwitch", "scripted")
}

func badInput(t *testing.T, e *editor) {
	// An unnamed document, and a file outside the workspace.
	outside := e.Write("../outside.txt", "far words\n")
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("palette", "File: New Untitled Text File")
	e.do("focused", "Untitled-1")
	e.do("type", "unnamed words")
	e.do("palette", "agentd: Add File to agentd")
	e.do("see", "panelChip", "Untitled-1")
	e.do("typing")
	e.do("goTo", outside)
	e.do("palette", "agentd: Add File to agentd")
	e.do("see", "panelChip", "outside.txt")
	e.Model.Play(scripted.Edit(outside, "far", "near"), scripted.Say("Out of reach."))
	e.do("say", "Change these")
	e.do("see", "panelCall", "outside workspace")
	rig.Contains(t, e.lastRequest(), "unnamed words", "far words")
	rig.Equal(t, e.Read("../outside.txt"), "far words\n")

	// An editor that refuses the edit.
	e.Write("locked.txt", "locked\n")
	e.do("goTo", e.Path("locked.txt"))
	e.begin("Unlock it", scripted.Edit("locked.txt", "locked", "open"), scripted.Say("It is read-only."))
	e.do("see", "panelRow", "It is read-only.")
	rig.Contains(t, e.Results()[0], "error: ", "read-only")
	e.do("count", "code", "open", 0)
	rig.Equal(t, e.Read("locked.txt"), "locked\n")

	// Two runs on one file, which is closed and then renamed under the first.
	e.Write("shared.txt", "one\ntwo\nthree\n")
	e.do("goTo", e.Path("shared.txt"))
	closed, releaseClosed := e.held(scripted.Edit("shared.txt", "one", "ONE"))
	renamed, releaseRenamed := e.held(scripted.Edit("shared.txt", "two", "TWO"))
	e.begin("First run", closed, scripted.Edit("shared.txt", "three", "THREE"), scripted.Say("Second done."), renamed, scripted.Say("First done."))
	rig.Await(t, "the first run", func() bool { return strings.Contains(e.lastRequest(), "First run") })
	e.do("palette", "agentd: New Session")
	e.do("see", "panel", "What shall we work on?")
	e.do("say", "Second run")
	e.do("see", "panelRow", "Second done.")
	e.do("goTo", e.Path("shared.txt"))
	e.do("palette", "View: Close Editor")
	e.do("gone", "tab", "shared.txt")
	releaseClosed()
	rig.Await(t, "both edits", func() bool { return e.Read("shared.txt") == "ONE\ntwo\nTHREE\n" })
	rig.Must(t, os.Rename(e.Path("shared.txt"), e.Path("moved.txt")))
	releaseRenamed()
	e.do("told", "First done.") // the panel shows the other session
	rig.Failed(t, e.Results()[1], "not_found")
	rig.Equal(t, e.Read("moved.txt"), "ONE\ntwo\nTHREE\n")
	e.do("palette", "Notifications: Clear All Notifications")
}

func serverDies(t *testing.T, e *editor) {
	e.begin("Test it", scripted.Bash("sh test.sh"), scripted.Say("Back again."))
	e.do("see", "panelQuestion", "sh test.sh")
	e.do("palette", "agentd: Steer the Run")
	e.do("enter", "Steer", "Mind the clock")
	e.do("see", "panelQueue", "Mind the clock")
	rig.Must(t, syscall.Kill(serverOf(t), syscall.SIGKILL))
	e.do("see", "panelEnding", "Cut short")
	e.do("see", "panelQueue", "Mind the clock")
	e.do("gone", "status", "Stop agent")
	e.do("see", "button", "Not Now")
	e.do("screenshot", "server-died")
	e.do("click", "button", "Resume")
	e.do("see", "panelRow", "Back again.")
	e.do("gone", "panelQueue", "")
	rig.Contains(t, e.lastRequest(), "Mind the clock")
	rig.Failed(t, e.Results()[0], "interrupted")
	e.do("palette", "Notifications: Clear All Notifications")
}

func daemon(t *testing.T, e *editor) {
	e.priced(askAboutCommands)
	e.reconfigure(object{"agentd.daemon": true})
	e.begin("Outlive the window", scripted.Read("test.sh").Saying("Said before."), scripted.Bash("sh test.sh"), scripted.Say("Still here."))
	e.do("see", "panelQuestion", "sh test.sh")
	e.do("reload")
	e.do("see", "panelQuestion", "sh test.sh")
	e.do("see", "panelRow", "Said before.")
	e.do("click", "panelButton", "Allow")
	e.do("see", "panelRow", "Still here.")
	e.do("count", "panelCall", "sh test.sh", 1)
	rig.Contains(t, e.Results()[1], "3 tests passed")
}

// longSession has a model of its own, which does not keep 5,000 growing requests.
func longSession(t *testing.T, e *editor) {
	const steps = 5000
	var lines strings.Builder
	for i := range steps {
		fmt.Fprintln(&lines, i)
	}
	e.Write("long.txt", lines.String())
	var asked atomic.Int64
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost { // agentd asks what the server knows of its model
			http.NotFound(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		r.Body = io.NopCloser(strings.NewReader("{}"))
		once, n := &scripted.Model{}, asked.Add(1)
		if n < steps {
			once.Play(scripted.Call("read_file", "path", "long.txt", "offset", n, "limit", 1).Saying(fmt.Sprintf("Step **%d**.", n)))
		}
		once.ServeHTTP(w, r)
	}))
	defer model.Close()
	e.URL = model.URL
	e.Configure("limits.steps = 6000", "model.context_tokens = 10000000")

	e.begin("Read it all")
	e.do("see", "panelCall", "long.txt")
	e.do("type", "typed meanwhile")
	e.do("draft", "typed meanwhile")
	for reached := int64(500); reached <= steps; reached += 500 {
		rig.Await(t, "500 more steps", func() bool { return asked.Load() >= reached })
	}
	e.do("see", "panelRow", "Completed in 5000 steps")
	e.do("fewer", "panelRow", 400)

	e.do("palette", "agentd: New Session")
	e.do("click", "panelButton", "Read it all")
	e.do("see", "panelRow", "Step 4999.")
	e.do("count", "panelRow", "Step 4930.", 0)
	e.do("click", "panelButton", "Show earlier")
	e.do("see", "panelRow", "Step 4930.")
	e.do("screenshots", "long")
}
