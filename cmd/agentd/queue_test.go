package main

import (
	"bytes"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAKilledRunsPlaceGoesToTheNextProcess(t *testing.T) {
	p := rig.NewProject(t)
	p.Configure("limits.isolated_runs = 1")
	p.Model.Play(silence, Say("My turn."))
	first := p.Command("run", "--isolated", "hold on")
	rig.Must(t, first.Start())
	rig.Await(t, "the first run", func() bool { return len(p.Model.Requests()) == 1 })

	var printed bytes.Buffer
	second := p.Command("run", "--isolated", "come next")
	second.Stdout = &printed
	rig.Must(t, second.Start())
	rig.Await(t, "the second run", func() bool { return p.Rows("log WHERE kind = 'standby'") == 1 })
	rig.Equal(t, len(p.Model.Requests()), 1)

	rig.Must(t, first.Process.Kill())
	_ = first.Wait()
	rig.Must(t, second.Wait())
	rig.Contains(t, printed.String(), "Waiting its turn", "My turn.")
}
