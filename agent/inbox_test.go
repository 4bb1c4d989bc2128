package agent_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// steer sends a message as another process would.
func (h *harness) steer(text string) (err error) {
	h.with(func(a *agent.Agent) { _, err = a.Steer("", text) })
	return err
}

func TestSteeringThatArrivesWithTheFinalAnswerIsRead(t *testing.T) {
	for _, auto := range []bool{false, true} {
		h := newAuto(t)
		h.Env = append(h.Env, "AGENTD_API_KEY=sk-a-rather-long-secret-key")
		outsider := &harness{Project: &rig.Project{Env: h.Env[:len(h.Env)-1]}, t: t, folders: h.folders}
		script := []Reply{Say("Done.").After(func() { rig.Must(t, outsider.steer("Use tabs, and sk-a-rather-long-secret-key")) }), Say("With tabs.")}
		if auto {
			script = append([]Reply{MakePlan("One"), Mark(1, "done")}, script...)
		}
		rig.Equal(t, h.run(agent.Request{Auto: auto}, script...).Text, "With tabs.")
		rig.Contains(t, h.lastRequest("user"), "Use tabs")
		rig.Lacks(t, h.lastRequest("user"), "secret-key")
		rig.Equal(t, errors.Is(h.steer("Too late"), session.ErrNotRunning), true)
	}
}

func TestSteeringIsReadOrRefusedButNeverLost(t *testing.T) {
	h := newHarness(t)
	for range 20 {
		var sending sync.WaitGroup
		var taken []string
		h.onEvent = func(run *agent.Run, e event.Event) {
			if _, ok := e.(event.Start); ok {
				sending.Go(func() {
					for i := 0; i < 30 && run.Steer(fmt.Sprintf("message %d.", i)) == nil; i++ {
						taken = append(taken, fmt.Sprintf("message %d.", i))
					}
				})
			}
			if _, ok := e.(event.Result); ok {
				sending.Wait()
			}
		}
		h.complete()
		rig.Contains(t, h.lastRequest("user"), taken...)
		rig.Equal(t, strings.Count(h.lastRequest("user"), "message "), len(taken))
	}
}

func TestSteeringWithTooMuchContextIsRefused(t *testing.T) {
	h := newHarness(t)
	started := make(chan *agent.Run, 1)
	h.onEvent = func(run *agent.Run, e event.Event) {
		if _, ok := e.(event.Start); ok {
			started <- run
		}
	}
	var err error
	result := h.run(agent.Request{}, Say("Done.").After(func() { err = (<-started).Steer("Look", make([]agent.Focus, 60)...) }))
	rig.Contains(t, fmt.Sprint(err), "50 is the most")
	rig.Equal(t, result.Steps, 1)
}

func TestSteeringOutlivesAStop(t *testing.T) {
	h := newHarness(t)
	stall := Reply{Raw: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}
	result := h.run(agent.Request{}, stall.After(func() {
		rig.Must(t, h.steer("Use tabs"))
		h.with(func(a *agent.Agent) {
			_, err := a.Stop("")
			rig.Must(t, err)
		})
	}))
	rig.Equal(t, result.Stop, event.Cancelled)
	rig.Contains(t, last[event.Warning](h).Text, "before the model read your last message")
	rig.Equal(t, h.run(agent.Request{Session: "last"}).Stop, event.Completed)
	rig.Contains(t, h.lastRequest("user"), "Use tabs")
}

func TestGuidanceTakesThePlaceOfACall(t *testing.T) {
	h := newHarness(t, `approval = "ask"`)
	path := h.Write("a", "1\n2\n3\n4\n5\n6\n")
	h.answers = []string{"Allow"} // it comes too late
	h.onEvent = func(run *agent.Run, e event.Event) {
		if q, ok := e.(event.Question); ok {
			rig.Equal(t, []any{q.Path, q.Line}, []any{path, 5})
			rig.Must(t, run.Guide(q.ID, "Spell it out"))
		}
	}
	rig.Failed(t, h.one(Edit("a", "5", "V")), "denied")
	rig.Contains(t, h.lastRequest("user"), "Spell it out")
}

func TestAMessageLeftByACrashComesBeforeTheNextTask(t *testing.T) {
	h := newHarness(t)
	h.run(agent.Request{})
	sessions, err := session.Open(config.Env(h.Env).StateDir())
	rig.Must(t, err)
	err = sessions.Leave(last[event.Start](h).Session, session.Steering{Steering: event.Steering{Text: "Older"}})
	rig.Must(t, errors.Join(err, sessions.Close()))
	h.run(agent.Request{Session: "last", Prompt: "Newer"})
	rig.Contains(t, h.lastRequest("user"), "Older\nNewer")
}

func TestStopMeansTheRunThatBeganLast(t *testing.T) {
	h := newHarness(t)
	h.run(agent.Request{})
	older := last[event.Start](h).Session
	stall := Reply{Raw: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}
	h.Model.Play(stall, stall)
	h.with(func(a *agent.Agent) {
		for _, session := range []string{"", older} {
			run, err := a.Start(t.Context(), agent.Request{Prompt: "go", Session: session})
			rig.Must(t, err)
			defer func() {
				run.Stop()
				for range run.Events() {
				}
			}()
		}
		stopped, err := a.Stop("")
		rig.Equal(t, []any{stopped.ID, err}, []any{older, nil})
	})
}
