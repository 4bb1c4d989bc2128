package agent_test

import (
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == serverArgument {
		serveMCP(os.Args[2])
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// A harness is a door for tests, on a project with real files and a real store.
type harness struct {
	*rig.Project
	t       testing.TB
	folders []string
	answers []string // to the next questions; with none at the start of a run, nobody can be asked

	events    []event.Event      // of the last run
	view      *present.Presenter // of its session, with all events so far
	questions []event.Question
	onEvent   func(*agent.Run, event.Event)
}

func newHarness(t testing.TB, settings ...string) *harness {
	p := rig.NewProject(t)
	p.Configure(settings...)
	return &harness{Project: p, t: t, folders: []string{p.Dir}}
}

const (
	auto  = `approval = "auto"`
	edits = rig.Asking
)

// newAuto returns a harness whose commands run unasked, in the sandbox if there is one.
func newAuto(t testing.TB, settings ...string) *harness {
	if !workspace.Enforced().Writes {
		settings = append(settings, "sandbox.enabled = false")
	}
	return newHarness(t, append(settings, auto)...)
}

// with calls use with a new agent, as after a restart.
func (h *harness) with(use func(*agent.Agent)) {
	ws := workspace.New(nil)
	defer ws.Close()
	for _, folder := range h.folders {
		rig.Must(h.t, ws.AddFolder(folder))
	}
	a := agent.New(agent.Options{Workspace: ws, Settings: config.Sources{Env: h.Env}})
	defer a.Close()
	use(a)
}

func (h *harness) run(req agent.Request, script ...scripted.Reply) (result event.Result) {
	h.t.Helper()
	h.Model.Play(script...)
	h.events, h.questions, req.Attended = nil, nil, len(h.answers) > 0
	if req.Prompt == "" && req.Session == "" {
		req.Prompt = "do the task"
	}
	h.with(func(a *agent.Agent) {
		run, err := a.Start(h.t.Context(), req)
		rig.Must(h.t, err)
		h.view = run.View()
		var drawn picture
		drawn.Apply(h.view.Snapshot())
		for e := range run.Events() {
			drawn.Apply(h.view.Show(e))
			h.events = append(h.events, e)
			if h.onEvent != nil {
				h.onEvent(run, e)
			}
			switch e := e.(type) {
			case event.Question:
				if h.questions = append(h.questions, e); len(h.answers) == 0 {
					h.t.Errorf("an unexpected question: %s", e.Text)
					run.Stop()
					continue
				}
				rig.Must(h.t, run.Answer(e.ID, h.answers[0]))
				h.answers = h.answers[1:]
			case event.Result:
				result = e
			}
		}
		h.checkSameStory(a, result, drawn)
	})
	rig.Equal(h.t, len(h.answers), 0)
	return result
}

// complete plays a script to its end in a new session, and returns the tool results.
func (h *harness) complete(script ...scripted.Reply) []string {
	h.t.Helper()
	if result := h.run(agent.Request{}, script...); result.Stop != event.Completed {
		h.t.Fatalf("the run did not complete: %+v", result)
	}
	return h.Results()
}

// one returns the result of a single call.
func (h *harness) one(call scripted.Reply) string {
	h.t.Helper()
	return h.complete(call)[0]
}

// lastRequest returns the content of the messages with a role, or of all for "".
func (h *harness) lastRequest(role string) string {
	requests := h.Model.Requests()
	return strings.Join(requests[len(requests)-1].Texts(role), "\n")
}

// undo returns what the user is told.
func (h *harness) undo() (report string) {
	h.t.Helper()
	h.with(func(a *agent.Agent) {
		undone, err := a.Undo(h.t.Context(), "")
		if report = undone.String(); err != nil {
			report = err.Error()
		}
	})
	return report
}

// sh runs a command as the user would, outside agentd.
func (h *harness) sh(command string) string {
	h.t.Helper()
	cmd := exec.Command("sh", "-ec", command)
	cmd.Dir, cmd.Env = h.Dir, h.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func (h *harness) gitInit() {
	rig.Need(h.t, "git")
	h.Write("../home/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
	h.sh("git init -q . && git add -A && git commit -q --allow-empty -m first")
}

func (h *harness) link(target, name string) { rig.Must(h.t, os.Symlink(target, h.Path(name))) }
