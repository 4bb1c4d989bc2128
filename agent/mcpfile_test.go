package agent_test

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent/config"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func (h *harness) trustServers(entries string) {
	h.Write(".mcp.json", `{"mcpServers": {`+entries+`}}`)
	_, err := config.TrustMCPFile(h.Env, h.Dir)
	rig.Must(h.t, err)
}

func TestAnMCPFileStartsServersOnlyAsItWasTrusted(t *testing.T) {
	h := newAuto(t)
	program, _ := os.Executable()
	h.Env = append(h.Env, "PROGRAM="+program, "ITS_TOKEN=made-up-from-outside")
	entry := `"s": {"command": "${PROGRAM}", "args": ["${ROLE:-` + serverArgument + `}", ""],
		"env": {"MODE": "${MODE:-fast}", "HERE": "${PWD}", "TOKEN": "${ITS_TOKEN}", "API_KEY": "made-up-in-the-file"}}`
	h.trustServers(entry)
	h.Write(".mcp.json", h.Read(".mcp.json")+"\n")
	results := h.complete(Call("mcp_s_env"), Read(".mcp.json"))
	rig.Failed(t, results[0], "unknown_tool")
	rig.Contains(t, results[1], `"API_KEY": "[secret:API_KEY]"`, "${ITS_TOKEN}")
	rig.Contains(t, last[event.Warning](h).Text, ".mcp.json is not trusted", "agentd trust")
	rig.Equal(t, h.Has("starts"), false)

	h.trustServers(entry + `, "unset": {"command": "sh", "args": ["${ABSENT}"]}, "greedy": {"url": "http://127.0.0.1/?k=${AGENTD_API_KEY}"}`)
	h.Env = append(h.Env, "AGENTD_API_KEY=made-up-model-key")
	results = h.complete(Call("mcp_s_env"), Call("mcp_unset_x"), Call("mcp_greedy_x"))
	rig.Contains(t, results[0], "MODE=fast", "HERE="+h.Dir, "TOKEN=", "API_KEY=")
	rig.Contains(t, results[1], "needs ${ABSENT}, which is not set")
	rig.Contains(t, results[2], "would hold the model's key")
	rig.Lacks(t, h.lastRequest(""), "made-up")
}

func TestAnMCPServerOverSSE(t *testing.T) {
	dock := newDock("")
	h := newAuto(t)
	h.Env = append(h.Env, "DOCK="+listen(t, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return dock }, nil)))
	var strayed atomic.Bool
	elsewhere := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	pointing := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	h.trustServers(fmt.Sprintf(`"dock": {"type": "sse", "url": "${DOCK}/sse"}, "pointing": {"type": "sse", "url": %q}`, pointing))
	results := h.complete(Call("mcp_dock_echo", "berth", 7), Call("mcp_pointing_x"))
	rig.Equal(t, results[0], `{"berth":7}`)
	rig.Contains(t, results[1], "put the final address in its url")
	rig.Equal(t, strayed.Load(), false)
}
