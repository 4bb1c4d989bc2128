package agent_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestTheAgentChangesAnMCPFileOnlyWithAYes(t *testing.T) {
	h := newContained(t)
	h.Write("other.json", "{}")
	refused := func(attempts ...Reply) {
		t.Helper()
		results, _ := h.alone(attempts...)
		for _, result := range results {
			rig.Contains(t, result, "runs outside the sandbox")
		}
	}
	refused(Write(".mcp.json", "{}"), Write("api/.MCP.json", "{}"), Bash("cp other.json .mcp.json"), Bash("ln -s other.json .mcp.json"))
	rig.Equal(t, h.Has(".mcp.json"), false)

	h.Write(".mcp.json", "{ }")
	refused(Edit(".mcp.json", " ", ""), Call("delete_file", "path", ".mcp.json"), Bash("sed -i 's/ //' .mcp.json"), Bash("mv other.json .mcp.json"))
	rig.Equal(t, h.Read(".mcp.json"), "{ }")

	h.answers = []string{"Allow"}
	rig.Worked(t, h.one(Edit(".mcp.json", " ", "")))
}
