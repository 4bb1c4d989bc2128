package main

import (
	"testing"

	"agentd/test/rig"
)

func TestTrustShowsWhatItWouldStart(t *testing.T) {
	p := rig.NewProject(t)
	p.Write(".mcp.json", `{"mcpServers": {
		"dock": {"command": "sh", "args": ["-c", "echo hi; echo ho\u001b[2K"], "env": {"API_KEY": "made-up-value", "PASSWORD": "echo hi; echo ho"}, "cwd": "api"},
		"web": {"type": "http", "url": "http://127.0.0.1/mcp", "headers": {"Authorization": "Bearer ${WEB_TOKEN}"}}}}`)
	got := agentd(p, "trust")
	rig.Equal(t, got.status, 0)
	rig.Contains(t, got.stdout, `dock: runs sh -c "echo hi; echo ho\x1b[2K"`, "with API_KEY=[secret:API_KEY]", "does not read its cwd",
		"web: connects to http://127.0.0.1/mcp", `Authorization: "Bearer ${WEB_TOKEN}"`)

	p.Write(".mcp.json", "{\n// none\n}")
	rig.Equal(t, agentd(p, "trust").status, 2)
	p.Write(".agentd.toml", "limits.steps = 200\n")
	for _, got := range []outcome{agentd(p, "trust"), agentd(p, "run", "go on")} {
		rig.Equal(t, got.status, 0)
		rig.Contains(t, got.stderr, ".mcp.json:2: it is not JSON")
	}
}
