package acp_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAStricterModeHoldsFromTheNextCall(t *testing.T) {
	c := start(t, `approval = "edits"`)
	tighten := func() { _, _ = c.call("session/set_mode", object{"modeId": "read-only"}) }
	rig.Failed(t, c.complete(Write("a", "").After(tighten))[0], "denied")
	rig.Lacks(t, c.screen().agent, "next message")

	loaded := c.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})
	rig.Equal(t, loaded["modes"].(object)["currentModeId"], "read-only")
}
