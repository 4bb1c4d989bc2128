package agent_test

import (
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// readAll shows a run's presenter its events, and calls then at each standby. It returns the result.
func readAll(run *agent.Run, then func(event.Standby)) event.Result {
	for e := range run.Events() {
		run.View().Apply(e)
		if standby, ok := e.(event.Standby); ok {
			then(standby)
		}
	}
	return *run.Result()
}

// storedStatus returns how a session stands for another agent, which has only the store.
func (h *harness) storedStatus(id string) (status present.Status) {
	h.with(func(other *agent.Agent) {
		info, err := other.Session(id)
		rig.Must(h.t, err)
		view, err := other.View(info)
		rig.Must(h.t, err)
		status = view.Status()
	})
	return status
}

func TestIsolatedRunsPastTheLimitWaitTheirTurn(t *testing.T) {
	h := newAuto(t, "limits.isolated_runs = 1")
	asked, answer := make(chan struct{}), make(chan struct{})
	h.Model.Play(Say("first").After(func() {
		close(asked)
		<-answer
	}), Say("ordinary"), Say("third"), Say("fourth"))
	h.with(func(a *agent.Agent) {
		h.with(func(b *agent.Agent) {
			start := func(in *agent.Agent, isolated bool) *agent.Run {
				run, err := in.Start(t.Context(), agent.Request{Prompt: "go", Isolated: isolated})
				rig.Must(t, err)
				return run
			}
			first := start(a, true)
			<-asked
			second, third, fourth := start(b, true), start(a, true), start(b, true)
			rig.Equal(t, readAll(start(b, false), nil).Text, "ordinary")

			stopped := readAll(second, func(event.Standby) { second.Stop() })
			rig.Equal(t, []any{stopped.Stop, stopped.Steps}, []any{event.Cancelled, 0})

			var doing []string
			result := readAll(third, func(standby event.Standby) {
				live := third.View().Status()
				doing = append(doing, live.Doing)
				rig.Equal(t, live.InQueue, standby.Reason == event.InQueue)
				if live.InQueue {
					stored := h.storedStatus(third.Session())
					rig.Equal(t, []any{stored.State, stored.InQueue, stored.Doing}, []any{present.Running, true, live.Doing})
					rig.Must(t, third.Steer("and be brief"))
					close(answer)
				}
			})
			rig.Equal(t, doing, []string{"Waiting its turn", "Starting"})
			rig.Equal(t, result.Text, "third")
			rig.Contains(t, string(h.Model.Requests()[2].Body), "and be brief")
			rig.Equal(t, readAll(first, nil).Text, "first")
			rig.Equal(t, readAll(fourth, func(event.Standby) {}).Text, "fourth")
		})
	})
}
