package vscode

import (
	"context"
	"encoding/json"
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

// address is free, since the test has a network of its own.
const address = "127.0.0.1:8080"

type object = map[string]any

// An editor is VS Code with the extension installed, and a browser that shows it.
type editor struct {
	*rig.Project
	t       *testing.T
	data    string // VS Code's own folder
	send    *json.Encoder
	receive *json.Decoder
}

func newEditor(t *testing.T, revealPanel bool) *editor {
	t.Helper()
	p := rig.NewProject(t)
	e := &editor{Project: p, t: t, data: filepath.Join(p.Root, "code")}
	e.writeJSON(filepath.Join(e.data, "User", "settings.json"), object{
		"agentd.revealPanel":                           revealPanel,
		"window.autoDetectColorScheme":                 true,
		"editor.minimap.enabled":                       false,
		"files.readonlyInclude":                        object{"**/locked.txt": true},
		"files.autoSave":                               "off",
		"files.saveConflictResolution":                 "overwriteFileOnDisk",
		"files.watcherExclude":                         object{"**": true},
		"chat.disableAIFeatures":                       true,
		"editor.quickSuggestions":                      object{"other": "off"},
		"git.enabled":                                  false,
		"security.workspace.trust.startupPrompt":       "always",
		"workbench.secondarySideBar.defaultVisibility": "hidden",
		"workbench.startupEditor":                      "none",
	})

	driver := e.command("node", filepath.Join(extensionDir, "test", "driver.mjs"), rig.Need(t, "chromium"), os.Getenv("AGENTD_TEST_SCREENSHOTS"))
	in, err := driver.StdinPipe()
	rig.Must(t, err)
	out, err := driver.StdoutPipe()
	rig.Must(t, err)
	e.send, e.receive = json.NewEncoder(in), json.NewDecoder(out)
	driver.Stderr = os.Stderr
	rig.Must(t, driver.Start())

	run(t, e.codeServer("--install-extension", vsix))
	server := e.codeServer("--auth", "none", "--bind-addr", address, "--disable-telemetry", "--disable-update-check")
	server.Stderr = os.Stderr
	rig.Must(t, server.Start())
	t.Cleanup(func() {
		// End the test's descendants, in whatever group, before their folders are removed.
		for _, pid := range processes(t, "") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		_, _ = driver.Wait(), server.Wait()
		rig.Await(t, "the processes to end", func() bool { return len(processes(t, "")) == 0 })
	})
	// It listens a moment before it has its routes.
	rig.Await(t, "code-server", func() bool {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/", nil)
		rig.Must(t, err)
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return e
}

func (e *editor) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(e.t.Context(), name, args...)
	cmd.Env = append(slices.Clone(e.Env), "TMPDIR="+e.Root)
	return cmd
}

func (e *editor) codeServer(args ...string) *exec.Cmd {
	path := rig.Need(e.t, "code-server")
	cmd := e.command(path, append([]string{"--user-data-dir", e.data, "--extensions-dir", filepath.Join(e.data, "extensions")}, args...)...)
	// conda-forge's code-server needs the node that lies beside it.
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(path)+":"+os.Getenv("PATH"), "EXTENSIONS_GALLERY={}")
	return cmd
}

// configure replaces the machine's settings.
func (e *editor) configure(settings object) {
	e.t.Helper()
	e.writeJSON(filepath.Join(e.data, "Machine", "settings.json"), settings)
}

// reconfigure replaces the machine's settings, and waits for the restart that follows.
func (e *editor) reconfigure(settings object) {
	e.t.Helper()
	old := serverOf(e.t)
	e.configure(settings)
	e.awaitEnd(old)
}

func (e *editor) awaitEnd(server int) {
	e.t.Helper()
	rig.Await(e.t, "the restart", func() bool { return !slices.Contains(processes(e.t, "agentd"), server) })
}

func (e *editor) writeJSON(path string, value any) {
	e.t.Helper()
	data, err := json.Marshal(value)
	rig.Must(e.t, err)
	rig.Must(e.t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Must(e.t, os.WriteFile(path, data, 0o644))
}

// do calls a method of the Workbench in editors/vscode/test/workbench.mjs.
func (e *editor) do(call ...any) {
	e.t.Helper()
	rig.Must(e.t, e.send.Encode(call))
	failure := ""
	rig.Must(e.t, e.receive.Decode(&failure))
	if failure != "" {
		e.t.Fatalf("%q: %s", call, failure)
	}
}

// A part is one stretch of a sitting at the editor. Each builds on those before it.
type part struct {
	name string
	run  func(*testing.T, *editor)
}

func (e *editor) sit(parts []part) {
	whole := e.t
	for _, part := range parts {
		if !whole.Run(part.name, func(t *testing.T) {
			e.t = t
			part.run(t, e)
		}) {
			return
		}
	}
}

// held returns a reply that the model gives only once release has been called.
func (e *editor) held(reply scripted.Reply) (_ scripted.Reply, release func()) {
	waiting, release := context.WithCancel(e.t.Context())
	return reply.After(func() { <-waiting.Done() }), release
}

// ask starts a run from the palette.
func (e *editor) ask(prompt string) {
	e.t.Helper()
	e.do("palette", "agentd: Ask Agent")
	e.do("enter", "Ask agent", prompt)
}

// lastRequest returns all that the model was last told.
func (e *editor) lastRequest() string {
	requests := e.Model.Requests()
	return strings.Join(requests[len(requests)-1].Texts(""), "\n")
}

// processes returns the test's live descendants whose names start with prefix. Nothing
// else is in its PID namespace.
func processes(t *testing.T, prefix string) []int {
	t.Helper()
	if os.Getpid() != 1 {
		t.Fatal("the test has no PID namespace of its own")
	}
	files, err := filepath.Glob("/proc/[0-9]*/stat")
	rig.Must(t, err)
	var pids []int
	for _, file := range files {
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		stat, err := os.ReadFile(file)
		if err == nil && pid != 1 && !strings.Contains(string(stat), ") Z ") && strings.Contains(string(stat), "("+prefix) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// serverOf returns the process of the one server that the extension has started.
func serverOf(t *testing.T) int {
	t.Helper()
	pids := processes(t, "agentd")
	if len(pids) != 1 {
		t.Fatalf("%d servers are running", len(pids))
	}
	return pids[0]
}
