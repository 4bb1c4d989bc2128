package vscode

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

const (
	rightKey = "sk-the-right-key"
	refusal  = "Incorrect API key provided. You can find your key in the settings of your account, on the page that is called Keys, at the very end"
)

// TestScreen checks that what the screen says is so, and that it leads on. Each part can run alone.
func TestScreen(t *testing.T) {
	if !isolate(t) {
		return
	}
	e := newEditor(t, true)
	e.Write("src/retry.py", strings.Repeat("pass\n", 120)+"raise Needle\n")
	e.Write("src/twin.py", "pass\n")
	e.Write("lib/twin.py", "pass\n")
	e.Write(oddName, "a Needle\n")
	e.URL = e.provider(func(string) bool { return true })
	e.Configure()
	e.enterFolder()
	e.sit([]part{
		{"links", links},
		{"links with odd names", oddLinks},
		{"selection in a streaming answer", selectionStays},
		{"reasoning is folded", reasoningIsFolded},
		{"images", images},
		{"effort and captions", effortAndCaptions},
		{"undo lists its files", undoLists},
		{"problem cards", problemCards},
		{"switch in mid-run", switchInMidRun},
		{"editor's settings", editorSettings},
		{"set-up with a wrong key", wrongKey},
		{"set-up with a key that expires", keyByCommand},
	})
}

// provider puts a list of models and a check of the key before the scripted model, and returns the address.
func (e *editor) provider(accepts func(key string) bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !accepts(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
			http.Error(w, `{"error":{"message":"`+refusal+`"}}`, http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/v1/models"):
			_, _ = io.WriteString(w, `{"data":[{"id":"alpha-small"},{"id":"beta-large"},{"id":"scripted"}]}`)
		default:
			e.Model.ServeHTTP(w, r)
		}
	}))
	e.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/v1"
}

// pickProvider types the name, since the list is longer than the screen.
func (e *editor) pickProvider(name string) {
	e.t.Helper()
	e.do("see", "input", "Choose a provider")
	e.do("type", name)
	e.do("click", "pick", name)
}

func (e *editor) lastModelIs(name string) {
	e.t.Helper()
	requests := e.Model.Requests()
	rig.Contains(e.t, string(requests[len(requests)-1].Body), `"model":"`+name+`"`)
}

func oddLinks(_ *testing.T, e *editor) {
	for _, name := range []string{"app/[id]/page.tsx", "app/(shop)/page.tsx", "Makefile", "my docs/read me.md"} {
		e.Write(name, "one\nhaystack\n")
	}
	e.begin("Find them", scripted.Bash("grep -rn haystack ./app ./my*"), scripted.Say("See app/[id]/page.tsx:1 (app/(shop)/page.tsx:1).\n\nAnd Makefile:2."))
	for _, place := range []string{"app/[id]/page.tsx:1", "app/(shop)/page.tsx:1", "Makefile:2"} {
		e.do("see", "panelLink", place)
	}
	e.do("click", "panelCall", "grep -rn")
	e.do("see", "panelLink", "./app/[id]/page.tsx:2")
	e.do("click", "panelLink", "./my docs/read me.md:2")
	e.do("focused", "read me.md")
}

func links(_ *testing.T, e *editor) {
	e.Write("trace.sh", `printf '  File "src/retry.py", line 7, in main\nretry.py:9:2: odd\nsrc/twin.py(1,1): odd\n'`)
	e.begin("Find it", scripted.Call("grep_files", "pattern", "Needle"), scripted.Bash("sh trace.sh"), scripted.Say("Not `twin.py:1` or try.py:5, but retry.py:121."))
	e.do("click", "panelLink", "retry.py:121")
	e.do("focused", "retry.py")
	e.do("see", "status", "Ln 121,")
	e.do("count", "panelLink", "twin.py", 0)
	e.do("count", "panelLink", "try.py:5", 0)

	e.do("click", "panelCall", "sh trace.sh")
	e.do("click", "panelLink", `src/retry.py", line 7`)
	e.do("see", "status", "Ln 7,")
	e.do("click", "panelLink", "retry.py:9")
	e.do("see", "status", "Ln 9,")
	e.do("see", "panelLink", "src/twin.py(1")
	e.do("click", "panelCall", "Needle")
	e.do("see", "panelLink", "src/retry.py:121")
	e.do("click", "panelLink", oddName+":1")
	e.do("focused", oddName)
	e.do("screenshots", "links")
}

func selectionStays(_ *testing.T, e *editor) {
	answer, release := e.halting("Selected words stay", " while **more** comes.\n\n- and a list")
	e.begin("Talk", answer)
	e.do("selectWord", "Selected words")
	e.do("selected", "Selected")
	release()
	e.do("see", "panelRow", "Selected words stay while more comes.")
	e.do("see", "panelEnding", "Completed")
	e.do("selected", "Selected")
}

func undoLists(_ *testing.T, e *editor) {
	e.begin("Write two", scripted.Write("first.txt", "1\n"), scripted.Write("second.txt", "2\n"), scripted.Say("Written."))
	e.do("see", "panelEnding", "Completed")
	e.do("palette", "agentd: Undo")
	e.do("see", "toast", " · ")
	e.do("screenshot", "undo")
	e.do("click", "button", "Show Details")
	e.do("see", "page", "second.txt")
	e.do("see", "panelDetail", "first.txt")
	e.do("count", "panelDetail", ".txt", 2)
	e.do("palette", "View: Close All Editor Groups")
}

func problemCards(t *testing.T, e *editor) {
	e.chargeForOutput("auto.cost = 0.5")
	e.Model.Play(costing(100, scripted.MakePlan("Spend it all")))
	e.do("palette", "agentd: Start an Autonomous Run")
	e.do("enter", "autonomous run", "Meet a limit")
	e.do("see", "panelEnding", "cost limit")
	e.do("click", "panelButton", "Open Settings")
	e.do("focused", "config.toml")
	e.do("palette", "View: Close All Editor Groups")

	e.Configure()
	e.begin("Have no credit", scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusPaymentRequired) }})
	e.do("click", "panelButton", "Switch Model")
	e.do("see", "pick", "beta-large")
	e.do("press", "Escape")

	e.Write(".agentd.toml", "# ours\nlimits.steps = \"many\"\n")
	e.do("see", "panelProblem", "The settings need mending")
	e.do("see", "button", "Open Settings")
	e.do("screenshots", "broken-settings")
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("click", "panelButton", "Open Settings")
	e.do("focused", ".agentd.toml")
	e.do("see", "status", "Ln 2,")
	e.do("press", "Control+a", "Backspace", "Control+s")
	e.do("gone", "panelProblem", "")
	rig.Equal(t, e.Read(".agentd.toml"), "")
	e.do("palette", "View: Close All Editor Groups")
	e.do("palette", "Notifications: Clear All Notifications")
}

func (e *editor) switchMode(item string) {
	e.t.Helper()
	e.do("click", "panelSwitch", "Approval")
	e.do("click", "pick", item)
}

func switchInMidRun(t *testing.T, e *editor) {
	edit, release := e.held(scripted.Write("asked.txt", "new\n"))
	e.begin("Go slowly", edit, scripted.Say("First over."), scripted.Say("Second over."), scripted.Say("Third over."))
	e.do("see", "panelActivity", "Thinking")
	e.do("click", "panelSwitch", "scripted")
	e.do("see", "pick", "alpha-small")
	e.do("type", "beta")
	e.do("see", "pick", `Use "beta" as typed`)
	e.do("press", "Enter")
	e.do("see", "panelSwitch", "scripted(next run: beta-large)")
	e.switchMode("asks before each edit")
	e.do("see", "panelSwitch", "Approval: ask")
	e.switchMode("edits at once")
	e.do("see", "panelSwitch", "Approval: ask(next run: edits)")
	e.do("see", "status", "scripted (next run: beta-large) · ask (next run: edits)")
	e.do("screenshots", "next-run")
	release()
	e.do("click", "panelChoice", "Deny")
	e.do("see", "panelRow", "First over.")
	e.lastModelIs("scripted")
	rig.Equal(t, e.Has("asked.txt"), false)
	e.do("see", "status", "beta-large · edits")

	e.do("reload")
	e.do("see", "status", "beta-large · edits")
	e.do("see", "panelSwitch", "beta-large")
	e.do("say", "Again")
	e.do("see", "panelRow", "Second over.")
	e.lastModelIs("beta-large")

	e.do("click", "status", "beta-large")
	e.do("see", "pick", "alpha-small")
	e.do("type", "Back")
	e.do("see", "pick", `Use "Back" as typed`)
	e.do("press", "Enter")
	e.do("see", "panelSwitch", "scripted")
	e.switchMode("Back to the settings")
	e.do("see", "status", "scripted · contained")
	e.do("reload")
	e.do("see", "status", "scripted · contained")
	e.do("click", "panelButton", "Autonomous")
	e.do("see", "panelSwitch", "Approval: auto")
	e.do("click", "panelButton", "Autonomous")
	e.do("say", "And again")
	e.do("see", "panelRow", "Third over.")
	e.lastModelIs("scripted")
}

func editorSettings(_ *testing.T, e *editor) {
	e.reconfigure(object{"agentd.path": program, "agentd.settings": object{"approval": "ask", "model": object{"name": "alpha-small"}}})
	e.do("see", "status", "alpha-small · ask")
	e.begin("Which one?", scripted.Say("The small one."))
	e.do("see", "panelRow", "The small one.")
	e.do("see", "panelSwitch", "alpha-small")
	e.do("see", "panelSwitch", "Approval: ask")
	e.lastModelIs("alpha-small")

	e.do("palette", "agentd: Choose a Provider")
	e.pickProvider("other")
	e.do("enter", "address", e.URL)
	e.do("enter", "API key", "")
	e.do("click", "pick", "beta-large")
	e.do("see", "toast", "beta-large answers, but alpha-small stays in use")
	e.do("palette", "Notifications: Clear All Notifications")
	e.reconfigure(object{"agentd.path": program})
	e.do("see", "status", "beta-large · contained")
}

func wrongKey(t *testing.T, e *editor) {
	url := e.provider(func(key string) bool { return key == rightKey })
	before, err := os.ReadFile(e.Config)
	rig.Must(t, err)
	e.do("palette", "agentd: Choose a Provider")
	e.pickProvider("other")
	e.do("enter", "address", url)
	e.do("enter", "API key", "sk-a-wrong-key")
	e.do("see", "toast", refusal)
	e.do("count", "input", "Choose a model", 0)
	e.do("screenshot", "wrong-key")
	after, err := os.ReadFile(e.Config)
	rig.Must(t, err)
	rig.Equal(t, string(after), string(before))

	e.do("click", "button", "Try Again")
	e.do("offered", "address", url)
	e.do("press", "Enter")
	e.do("enter", "API key", rightKey)
	e.do("enter", "Choose a model", "small")
	e.do("told", "alpha-small answers, and is now your model.")
	e.do("see", "status", "alpha-small")

	for _, c := range []struct{ key, says string }{
		{"sk-a-wrong-key", "The key is stored, but the call with it failed: " + url + " answered 401: " + refusal},
		{rightKey, "The key is stored, and works with alpha-small."},
		{"", "The stored key is removed."},
		{"", "No key was stored"},
	} {
		e.do("palette", "Notifications: Clear All Notifications")
		e.do("palette", "agentd: Set API Key")
		e.do("enter", "API key", c.key)
		e.do("told", c.says)
	}
}

func keyByCommand(t *testing.T, e *editor) {
	// VS Code takes its PATH from a login shell. With this one alone, no real gcloud can be found.
	wrapper := e.Write("../bin/agentd", "#!/bin/sh\nPATH='"+e.Path("../bin")+"' exec '"+program+"' \"$@\"\n")
	rig.Must(t, os.Chmod(wrapper, 0o755))
	rig.Must(t, os.Chmod(e.Write("../bin/gcloud", "#!/bin/sh\necho "+rightKey+"\n"), 0o755))
	e.reconfigure(object{"agentd.path": wrapper})
	url := e.provider(func(key string) bool { return key == rightKey })
	e.do("palette", "Notifications: Clear All Notifications")
	e.do("palette", "agentd: Choose a Provider")
	e.pickProvider("vertex")
	e.do("enter", "address", url)
	e.do("click", "pick", "Run gcloud auth print-access-token")
	e.do("enter", "Choose a model", "in-the-cloud")
	e.do("told", "in-the-cloud answers, and is now your model.")
	saved, err := os.ReadFile(e.Config)
	rig.Must(t, err)
	rig.Contains(t, string(saved), "print-access-token")
	rig.Lacks(t, string(saved), rightKey)
}
