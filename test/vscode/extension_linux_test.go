package vscode

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

const (
	brokenCode = "add() {\n  echo $(($1 - $2))\n}\n"
	fixedCode  = "add() {\n  echo $(($1 + $2))\n}\n"
	brokenData = "{ \"a\": 1 \"b\": 2 }\n"
	digits     = "0123456 "
	testCode   = ". ./add.sh\n[ \"$(add 2 3)\" = 5 ] && echo PASS\n"

	askAboutCommands = `approval = "edits"`
)

// TestExtension is one sitting at the editor, since starting it is what takes the time.
// The panel stays hidden, so all comes in notifications and pages.
func TestExtension(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, false)
	e.Write("add.sh", brokenCode)
	e.Write("test.sh", testCode)
	e.Write("notes.txt", "one\ntwo\n")
	e.Write("flag.txt", "one\n"+digits+"left\n")
	e.Write("../second/data.json", brokenData)
	e.sit([]part{
		{"no program", noProgram},
		{"no model", noModel},
		{"ask agent fixes the failing test", askAgent},
		{"follow up with a long answer", longAnswer},
		{"dirty buffer", dirtyBuffer},
		{"fix and undo in a second folder", secondFolder},
		{"newer text on disk", newerOnDisk},
		{"stale edit", staleEdit},
		{"stop and resume", stopAndResume},
		{"failed run", failedRun},
		{"recovery question", recoveryQuestion},
		{"stuck question", stuckQuestion},
		{"warning and a dismissed question", warnAndDismiss},
		{"rewind", rewind},
		{"settings", settings},
		{"report", report},
		{"custom command", customCommand},
	})
}

// noProgram also shows that a workspace can choose neither the program nor its settings.
func noProgram(_ *testing.T, e *editor) {
	file := filepath.Join(e.Root, "both.code-workspace")
	e.configure(object{"agentd.path": "no-such-agentd"})
	e.writeJSON(file, object{
		"folders":  []object{{"path": "project"}, {"path": "second"}},
		"settings": object{"agentd.path": program, "agentd.settings": object{"approval": "auto"}},
	})
	e.do("visit", "http://"+address+"/?workspace="+file)
	e.do("see", "dialog", "Yes, I trust")
	e.do("count", "toast", "agentd", 0)
	e.do("click", "dialog", "Yes, I trust")
	e.do("see", "toast", `"no-such-agentd" is not on PATH`)
	e.do("count", "toast", "agentd", 1)
	e.do("screenshot", "no-program")
	e.do("palette", "Notifications: Clear All Notifications")

	e.configure(object{"agentd.path": rig.Need(e.t, "false")})
	e.do("see", "toast", "did not start")
	e.do("count", "toast", "", 1)
	e.do("palette", "Notifications: Clear All Notifications")
	e.configure(object{"agentd.path": program})
}

func noModel(t *testing.T, e *editor) {
	rig.Must(t, os.Remove(e.Config))
	e.do("open", "add.sh")
	e.do("codeAction", "Explain with agent")
	e.do("see", "toast", "no model is chosen")
	e.do("count", "toast", "", 1)
	e.do("screenshot", "no-model")
	e.do("click", "button", "Choose a Model")
	e.do("see", "pick", "anthropic")
	e.do("press", "Escape")
	e.Configure(askAboutCommands)
}

func askAgent(t *testing.T, e *editor) {
	check := exec.CommandContext(t.Context(), "sh", "test.sh")
	if check.Dir = e.Dir; check.Run() == nil {
		t.Fatal("the project's test passes before the fix")
	}
	e.Model.Play(scripted.Read("add.sh"), scripted.Edit("add.sh", "$1 - $2", "$1 + $2"), scripted.Bash("sh test.sh"),
		scripted.Say("add subtracted. It adds now, and the test passes."))

	e.do("open", "add.sh")
	e.do("press", "Control+a")
	e.do("codeAction", "Ask agent")
	e.do("see", "input", "Ask agent")
	e.do("press", "Escape")
	e.do("gone", "input", "Ask agent")
	e.do("codeAction", "Ask agent")
	e.do("enter", "Ask agent", "make the failing test pass")

	e.do("see", "code", "$1 + $2")
	e.do("hold", "Run `sh test.sh`")
	e.do("see", "status", "agentd has a question")
	e.do("see", "lens", "Always Allow")
	e.do("screenshot", "question")
	rig.Equal(t, e.Read("add.sh"), fixedCode)
	e.do("click", "button", "Allow")
	e.do("told", "It adds now, and the test passes.")
	e.do("gone", "status", "agentd has a question")
	e.do("gone", "lens", "Allow")
	e.do("screenshot", "short-answer")

	rig.Equal(t, len(e.Model.Requests()), 4) // the cancelled input box started nothing
	rig.Contains(t, e.lastRequest(), "make the failing test pass")
	rig.Contains(t, e.Model.Requests()[0].Texts("user")[0], "echo $(($1 - $2))")
	rig.Contains(t, e.Results()[2], "PASS", "exit status 0")
}

func longAnswer(t *testing.T, e *editor) {
	answer := "# Why it failed\n\n" + strings.Repeat("The function subtracted where it should have added. ", 12) + "End of the long line.\n\n"
	answer += "```sh\n" + fixedCode + "```\n\n![image](http://127.0.0.1:8080/image.png)\n\n"
	for i := range 200 {
		answer += fmt.Sprintf("- point %d\n", i+1)
	}
	e.Model.Play(scripted.Say(answer))
	e.do("open", "add.sh")
	e.do("palette", "agentd: Follow Up")
	e.do("enter", "Follow up", "why did it fail?")
	e.do("see", "page", "End of the long line.")
	e.do("see", "page", "![image]")
	e.do("screenshot", "long-answer")
	rig.Contains(t, e.lastRequest(), "make the failing test pass", "why did it fail?")

	// The keyboard is still in the code.
	e.do("press", "Control+End")
	e.do("type", "# typed on")
	e.do("see", "code", "# typed on")
	e.do("press", "Control+s")
	e.do("gone", "dirty", "add.sh")

	e.do("click", "tab", "Answer")
	e.do("press", "Control+End")
	e.do("see", "page", "point 200")
	e.do("palette", "agentd: Show Transcript")
	e.do("see", "page", "make the failing test pass")
	e.do("screenshot", "transcript")
	e.do("palette", "View: Close All Editor Groups")
	e.do("gone", "tab", "")
}

// dirtyBuffer runs git, since commands that write with git are not shown unsaved text.
func dirtyBuffer(t *testing.T, e *editor) {
	e.Model.Play(scripted.Edit("notes.txt", "two", "three"), scripted.Bash("git init"), scripted.Bash("git add notes.txt"),
		scripted.Say("[Click](command:workbench.action.files.saveAll) for more."))
	e.do("open", "notes.txt")
	e.do("type", "mine ")
	e.do("see", "dirty", "notes.txt")
	e.ask("count on")
	e.do("see", "code", "three")
	e.do("see", "lens", "Allow")
	e.do("codeAction", "Allow")

	e.do("hold", "unsaved changes in project/notes.txt")
	e.do("see", "toast", "git add notes.txt")
	e.do("count", "toast", "git init", 0)
	e.do("screenshot", "unsaved")
	rig.Equal(t, e.Read("notes.txt"), "one\ntwo\n")
	e.do("click", "button", "Save")
	e.do("gone", "dirty", "notes.txt")
	rig.Equal(t, e.Read("notes.txt"), "mine one\nthree\n")

	e.do("open", "notes.txt")
	e.do("type", "again ")
	e.do("see", "dirty", "notes.txt")
	e.do("codeAction", "Allow")
	e.do("told", "for more.")
	rig.Contains(t, e.Results()[2], "unsaved")
	e.do("count", "toast", "unsaved changes", 0)
	e.do("count", "link", "", 0)
	e.do("gone", "lens", "Allow")
	e.do("palette", "File: Revert File")
	e.do("gone", "dirty", "notes.txt")
}

func secondFolder(t *testing.T, e *editor) {
	e.Model.Play(scripted.Edit("data.json", "1 ", "1, "), scripted.Say("A comma was missing."))
	e.do("open", "data.json")
	e.do("see", "problem", "")
	e.do("palette", "agentd: Fix with Agent")
	e.do("told", "A comma was missing.")
	rig.Contains(t, e.lastRequest(), "Expected comma")
	rig.Equal(t, e.Read("../second/data.json"), "{ \"a\": 1, \"b\": 2 }\n")

	e.do("palette", "agentd: Undo")
	e.do("told", "Undid")
	e.do("gone", "code", "1,")
	rig.Equal(t, e.Read("../second/data.json"), brokenData)
}

// newerOnDisk changes a file behind VS Code's back, which neither watches files here
// nor minds overwriting them.
func newerOnDisk(t *testing.T, e *editor) {
	e.Model.Play(scripted.Edit("test.sh", "PASS", "OK").After(func() { e.Write("test.sh", testCode+"# newer\n") }), scripted.Say("Reworded."))
	e.do("open", "test.sh")
	e.ask("reword it")
	e.do("told", "Reworded.")
	e.do("see", "code", "echo OK")
	e.do("see", "dirty", "test.sh")
	rig.Equal(t, e.Read("test.sh"), testCode+"# newer\n")
}

// staleEdit has the user type while an edit is on its way, by holding up the process
// that runs the extension.
func staleEdit(t *testing.T, e *editor) {
	wire, host := filepath.Join(e.Root, "wire"), filepath.Join(e.Root, "host")
	wrapper := e.Write("../wrapper", fmt.Sprintf("#!/bin/sh\nprintf $PPID >%q\n%q lsp | tee %q\n", host, program, wire))
	rig.Must(t, os.Chmod(wrapper, 0o755))
	e.reconfigure(object{"agentd.path": wrapper})
	edits := func() int { return strings.Count(e.Read("../wire"), "workspace/applyEdit") }

	asked := len(e.Model.Requests())
	edit, release := e.held(scripted.Edit("notes.txt", "three", "four"))
	e.Model.Play(edit, scripted.Say("Counted."))
	e.do("open", "notes.txt")
	e.ask("count on")
	rig.Await(t, "the request", func() bool { return len(e.Model.Requests()) > asked })
	pid, err := strconv.Atoi(e.Read("../host"))
	rig.Must(t, err)
	rig.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
	release()
	rig.Await(t, "the edit", func() bool { return edits() == 1 })
	e.do("press", "Control+End", "ArrowUp")
	e.do("type", "not ")
	e.do("see", "code", "not three")
	rig.Must(t, syscall.Kill(pid, syscall.SIGCONT))

	e.do("told", "Counted.")
	e.do("see", "code", "not four")
	if edits() < 2 {
		t.Error("the stale edit was not refused")
	}
	rig.Equal(t, e.Read("notes.txt"), "mine one\nthree\n")
}

func stopAndResume(t *testing.T, e *editor) {
	e.Configure(`permissions.allow = ["sleep", "echo"]`)
	defer e.Configure()
	e.Model.Play(scripted.Bash("sleep 600; echo '$(bug)'"), scripted.Say("Resumed."))
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("palette", "File: New Untitled Text File")
	e.do("focused", "Untitled-1")
	e.do("type", "unnamed words")
	e.ask("wait")
	e.do("see", "status", "(bug)") // as text, not as an icon
	e.do("see", "status", "Stop agent")
	e.do("screenshot", "progress")
	rig.Contains(t, e.lastRequest(), "unnamed words")
	e.do("palette", "agentd: Show Status")
	e.do("told", "is running")
	e.do("palette", "agentd: Stop")
	e.do("told", "Stopped after 1 step")
	e.do("gone", "status", "Stop agent")
	e.do("palette", "agentd: Resume")
	e.do("told", "Resumed.")
	rig.Equal(t, len(e.Results()), 1)
}

var unauthorized = scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, `{"error":{"message":"that key is wrong"}}`, http.StatusUnauthorized)
}}

// failedRun starts from a comment, which needs no input box.
func failedRun(t *testing.T, e *editor) {
	e.Model.Play(unauthorized)
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("open", "test.sh")
	e.do("press", "Control+End")
	e.do("type", "# agent: say hello")
	e.do("codeAction", "Ask agent")
	e.do("see", "toast", "that key is wrong")
	requests := e.Model.Requests()
	prompt, _, _ := strings.Cut(requests[len(requests)-1].Texts("user")[0], "\n")
	rig.Equal(t, prompt, "say hello")
	e.do("count", "toast", "", 1)
	e.do("screenshot", "failed")
	e.do("palette", "Notifications: Clear All Notifications")
}

func timeouts(n int) (script []scripted.Reply) {
	for i := range n {
		script = append(script, scripted.Call("bash", "command", fmt.Sprint("sleep ", 100+i), "timeout", 0.05))
	}
	return script
}

// recoveryQuestion opens a circuit with three timeouts. The fourth call brings the
// question, and the fifth shows whether the circuit is still open.
func recoveryQuestion(t *testing.T, e *editor) {
	e.Configure(`permissions.allow = ["sleep"]`, `breaker = { cooldown = "5m", quiet = "5m" }`)
	defer e.Configure()
	script := append(timeouts(4), scripted.Bash("sleep 0"))
	for _, c := range []struct{ choice, fourth, fifth string }{
		{"Reset All & Retry", "error: timeout", "exit status 0"},
		{"Continue", "error: timeout", "error: circuit_open"},
		{"Skip This Step", `"skipped":true`, "error: circuit_open"},
		{"Save & Exit", "error: interrupted", "exit status 0"},
	} {
		e.runIntoQuestion(script)
		e.do("see", "page", "sleep 102: the command was ended")
		e.do("screenshot", "recovery")
		e.choose(c.choice)
		rig.Contains(t, e.Results()[3], c.fourth)
		rig.Contains(t, e.Results()[4], c.fifth)
	}
}

// stuckQuestion repeats a call. The sixth is blocked, and the seventh brings the question.
func stuckQuestion(t *testing.T, e *editor) {
	for _, c := range []struct{ choice, seventh string }{
		{"Skip This Step", `"skipped":true`},
		{"Save & Exit", "error: blocked"},
		{"Continue", digits},
	} {
		e.runIntoQuestion(slices.Repeat([]scripted.Reply{scripted.Read("flag.txt")}, 7))
		e.do("see", "page", "stuck at `read_file flag.txt`")
		e.do("screenshot", "stuck")
		e.choose(c.choice)
		rig.Contains(t, e.Results()[5], "error: blocked")
		rig.Contains(t, e.Results()[6], c.seventh)
	}

	// The question's notification is still under the bell, with its buttons.
	asked := len(e.Model.Requests())
	e.do("palette", "Notifications: Show Notifications")
	e.do("click", "oldButton", "Rewind")
	e.do("see", "oldToast", "That question is no longer open.")
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("palette", "agentd: Show Status")
	e.do("told", "Completed in 8 steps")
	rig.Equal(t, len(e.Model.Requests()), asked)
}

// warnAndDismiss has a model without a price, which brings a warning, and closes the question of a stuck run.
func warnAndDismiss(_ *testing.T, e *editor) {
	e.Configure("# no input_price")
	defer e.Configure()
	e.Model.Play(slices.Repeat([]scripted.Reply{scripted.Read("flag.txt")}, 7)...)
	e.do("palette", "Notifications: Clear All Notifications")
	e.ask("go")
	e.do("see", "status", "agentd has a question")
	e.do("palette", "Notifications: Show Notifications")
	e.do("see", "oldButton", "Rewind")
	e.do("count", "oldToast", "The price of scripted is unknown", 1)
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("told", "Got stuck")
	e.do("gone", "lens", "Rewind")
	e.do("gone", "status", "Stop agent")
}

// rewind spells no two edits alike, so that none is blocked, and the loop ends half way round.
func rewind(t *testing.T, e *editor) {
	script, sides := []scripted.Reply{scripted.Edit("flag.txt", "one", "kept")}, []string{"left", "right"}
	for i := range 13 {
		script = append(script, scripted.Edit("flag.txt", digits[i/2:]+sides[i%2], digits[i/2:]+sides[1-i%2]))
	}
	e.runIntoQuestion(script)
	e.do("see", "code", digits+"right")
	e.do("see", "page", "is stuck") // opening it lays the editor out anew
	e.do("click", "lens", "Rewind")
	e.do("told", "Went on.")
	e.do("told", "Rewound the files")
	e.do("see", "code", digits+"left")
	e.do("gone", "dirty", "flag.txt")
	e.do("screenshot", "rewound")
	rig.Equal(t, e.Read("flag.txt"), "kept\n"+digits+"left\n")
	rig.Equal(t, len(e.Results()), 1)
	rig.Contains(t, e.lastRequest(), "The user rewound")
	e.do("palette", "Notifications: Clear All Notifications")
}

// runIntoQuestion starts a session in flag.txt, and waits for the question that the script brings.
func (e *editor) runIntoQuestion(script []scripted.Reply) {
	e.t.Helper()
	e.Model.Play(slices.Concat(script, []scripted.Reply{scripted.Say("Went on.")})...)
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("open", "flag.txt")
	e.ask("go")
	e.do("see", "status", "agentd has a question")
}

// choose answers the open question from the status bar, and sees the run to its end.
func (e *editor) choose(choice string) {
	e.t.Helper()
	e.do("click", "status", "agentd has a question")
	e.do("click", "pick", choice)
	if choice == "Save & Exit" {
		e.do("told", "Saved after")
		e.do("palette", "agentd: Resume")
	}
	e.do("told", "Went on.")
	e.do("gone", "tab", "Question")
	e.do("gone", "lens", choice)
}

// settings turns on approval of edits, so that a question has a diff, and turns off saving.
func settings(t *testing.T, e *editor) {
	e.reconfigure(object{"agentd.path": program, "agentd.settings": object{"approval": "ask"}, "agentd.autoSave": false})
	before := e.Read("add.sh")
	e.Model.Play(scripted.Edit("add.sh", "add() {", "# add prints the sum of two numbers.\nadd() {"), scripted.Say("Documented."))
	e.do("open", "add.sh")
	e.ask("document it")
	e.do("hold", "Edit add.sh?")
	e.do("see", "page", "+# add prints the sum of two numbers.")
	e.do("screenshot", "question-diff")
	e.do("click", "link", "Show details")
	e.do("see", "pick", "Always Allow")
	e.do("press", "Escape")
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("click", "status", "agentd has a question")
	e.do("see", "pick", "Deny")
	e.do("screenshot", "question-pick")
	e.do("click", "pick", "Allow")
	e.do("told", "Documented.")
	e.do("see", "code", "# add prints")
	e.do("see", "dirty", "add.sh")
	e.do("gone", "tab", "Question")
	rig.Equal(t, e.Read("add.sh"), before)
}

func report(t *testing.T, e *editor) {
	e.reconfigure(object{"agentd.path": program})
	// The message comes before the call of this reply, so the model makes it again.
	last, release := e.held(scripted.Mark(2, "done"))
	e.Model.Play(scripted.MakePlan("Look: true", "Tidy"), scripted.Mark(1, "done"), last, scripted.Mark(2, "done"), scripted.Say("Tidy."), scripted.Say("Tidy."))
	e.do("palette", "agentd: Start an Autonomous Run")
	e.do("enter", "autonomous run", "tidy up")
	e.do("see", "status", "1 of 2 tasks")
	e.do("palette", "agentd: Steer the Run")
	e.do("enter", "Steer", "leave the tests alone")
	e.do("see", "status", "at its next step")
	release()
	e.do("see", "page", "2 done, of which 0 verified")
	e.do("screenshot", "report")
	rig.Contains(t, e.lastRequest(), "tidy up", "leave the tests alone")
}

func customCommand(t *testing.T, e *editor) {
	e.Write("../settings/commands/audit.md", "---\ndescription: Look for bugs\n---\nAudit this for $ARGUMENTS.\n")
	e.Model.Play(scripted.Say("Audited."))
	e.do("palette", "agentd: Run a Custom Command")
	e.do("click", "pick", "Look for bugs")
	e.do("enter", "Agent: audit", "races")
	e.do("told", "Audited.")
	rig.Contains(t, e.lastRequest(), "Audit this for races.")
}
