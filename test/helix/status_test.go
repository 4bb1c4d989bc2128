package helix

import (
	"testing"

	"agentd/test/rig"
)

func TestTheLimitsStayInViewAndATranscriptCanBeLeft(t *testing.T) {
	p := newProject(t)
	p.Configure("model.input_price = 3", "model.output_price = 15")
	p.Model.Play(rig.Thinking(nil, "Hmm."))
	h := open(t, p, "long.sh")
	h.Send("agentd.auto", "tidy up")
	h.See("Autonomous run", " · step 1")

	h.Send("agentd.transcript", "")
	h.See("# Session")
	h.Type(":buffer-close\r")
	h.Gone("# Session")
	h.See("echo line-001", "NOR")
}
