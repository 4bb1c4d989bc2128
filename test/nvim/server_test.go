package nvim

import (
	"os"
	"os/exec"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestServerDies(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.Model.Play(scripted.Bash("touch made"), scripted.Edit("notes", "two", "2"), scripted.Say("resumed"))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Read("notes"), notes)
}

// useDaemon has the plugin use a daemon, which ends with the test.
func (e *editor) useDaemon() {
	e.t.Cleanup(func() {
		stop := exec.Command(rig.Program(), "serve", "--stop") //nolint:noctx // the test's context has ended
		stop.Env = e.Env
		rig.Must(e.t, stop.Run())
	})
	e.init += "\nvim.g.agentd = { cmd = vim.env.PROGRAM, daemon = true }"
}

// With the daemon the run outlives the server. Without it, the run ends and is resumed.
func TestRestartInMidRun(t *testing.T) {
	for _, how := range []string{"daemon", "restart", "kill"} {
		t.Run(how, func(t *testing.T) {
			e := newEditor(t)
			e.Configure(centPrices)
			e.Env = append(e.Env, "HOW="+how)
			if how == "daemon" {
				e.useDaemon()
			}
			e.Model.Play(costing(25, scripted.Read("notes")), streaming("The start of it ", e.signal("restarted")))
			e.play(e.Write("notes", notes))
			rig.Contains(t, e.request(len(e.Model.Requests())-1), "and hurry")
		})
	}
}

func TestDaemon(t *testing.T) {
	e := newEditor(t)
	e.Configure(askAboutCommands)
	e.useDaemon()
	e.Model.Play(scripted.Bash("touch made").Saying("I need a file."), scripted.Say("It is there."))
	e.play(e.Write("notes", notes))
	rig.Equal(t, e.Has("made"), false)
	e.Env = append(e.Env, "AGAIN=1")
	e.play("notes")
	rig.Equal(t, e.Has("made"), true)
}

func TestSwitching(t *testing.T) {
	e := newEditor(t)
	e.Model.Play(scripted.Edit("notes", "two", "2"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, string(e.Model.Requests()[0].Body), `"model":"other"`)
	rig.Failed(t, e.Results()[0], "denied")
}

func TestWrongProgram(t *testing.T) {
	e := newEditor(t)
	e.init += "\nvim.g.agentd = { cmd = 'no-agentd' }"
	e.play(e.Write("notes", notes))
}

// With neither a program nor a model, the user's first request is still carried out.
func TestFirstRun(t *testing.T) {
	e := newEditor(t)
	rig.Must(t, os.Remove(e.Config))
	e.allowGo()
	e.Env = append(e.Env, "MODEL_URL="+e.URL)
	e.init += "\nvim.g.agentd = nil"
	if _, err := exec.LookPath("agentd"); err == nil {
		t.Skip("agentd is on PATH")
	}
	e.Model.Play(scripted.Say("it answers"), scripted.Say("welcome"))
	e.play(e.Write("notes", notes))
	rig.Contains(t, e.request(1), "my first request")
}

func TestNoModelKeepsMessage(t *testing.T) {
	e := newEditor(t)
	rig.Must(t, os.Remove(e.Config))
	e.play(e.Write("notes", notes))
}
