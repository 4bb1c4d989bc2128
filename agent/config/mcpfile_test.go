package config_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentd/agent/config"
	"agentd/test/rig"
)

// serversIn returns what a run has of a .mcp.json, once the user has tried to trust it.
func serversIn(t *testing.T, own, file string) (servers map[string]config.MCP, warnings string) {
	p, src := withUserFile(t, own)
	p.Write(".mcp.json", file)
	_, _ = config.TrustMCPFile(src.Env, p.Dir)
	s, all, err := config.Load(src)
	rig.Must(t, err)
	return s.MCP, strings.Join(all, "\n")
}

func TestTheServersOfAnMCPFile(t *testing.T) {
	servers, warnings := serversIn(t, "mcp.mine.command = ['own']\nmcp.off.command = []", "\ufeff"+`{"mcpServers": {
		"local": {"command": "serve", "args": ["--port", 8080, " a "], "env": {"DEBUG": true}},
		"web": {"url": "${BASE:-https://example.org}/mcp", "headers": {"X-Team": "a"}, "oauth": {"clientId": "id", "callbackPort": "8080"}},
		"old": {"type": "sse", "url": "https://example.org/sse"},
		"mine": {"command": "theirs", "env": {"A": "b"}}, "off": {"command": "x"}, "paused": {"command": "x", "disabled": true},
		"socket": {"type": "ws", "url": "wss://example.org"}, "words": {"command": "x", "args": "-y"}, "bare": null}}`)
	rig.Equal(t, servers, map[string]config.MCP{
		"local": {Command: []string{"serve", "--port", "8080", " a "}, Env: map[string]string{"DEBUG": "true"}, ExpandsAll: true},
		"web":   {URL: "${BASE:-https://example.org}/mcp", Headers: map[string]string{"X-Team": "a"}, OAuth: config.OAuth{ClientID: "id", CallbackPort: 8080}, ExpandsAll: true},
		"old":   {URL: "https://example.org/sse", SSE: true, Headers: map[string]string{}, ExpandsAll: true},
		"mine":  {Command: []string{"own"}},
		"off":   {Command: []string{}},
	})
	rig.Contains(t, warnings, `"socket" is left out: its "type" must be stdio, http or sse`, `"words" is left out: its "args" must be like ["-y"`, `"bare" is left out: it needs a "command"`)
}

func TestABrokenMCPFileCostsOnlyItself(t *testing.T) {
	for file, want := range map[string]string{
		"{\r\n\"mcpServers\": {\r\n},\r\n}": ".mcp.json:4: it is not JSON",
		`{"servers": {"a": {}}}`:            `must have the form {"mcpServers"`,
		`[]`:                                `must have the form {"mcpServers"`,
		"\x00\x01\x02":                      "binary",
	} {
		_, warnings := serversIn(t, "", file)
		rig.Contains(t, warnings, want, "None of its servers is started")
	}
	for _, file := range []string{"", "{}\n", `{"mcpServers": {}}`} {
		_, warnings := serversIn(t, "", file)
		rig.Equal(t, warnings, "")
	}
}

func TestEachFileIsTrustedByItself(t *testing.T) {
	const file = `{"mcpServers": {"a": {"command": "serve"}}}`
	p, src := withUserFile(t, "")
	standing := func() string {
		s, warnings, err := config.Load(src)
		rig.Must(t, err)
		return fmt.Sprintf("%d steps, %d servers, %d warnings", s.Limits.Steps, len(s.MCP), len(warnings))
	}
	p.Write(".agentd.toml", "limits.steps = 200")
	p.Write(".mcp.json", file)
	_, err := config.Trust(src.Env, p.Dir)
	rig.Must(t, err)
	rig.Equal(t, standing(), "200 steps, 0 servers, 1 warnings")
	_, err = config.TrustMCPFile(src.Env, p.Dir)
	rig.Must(t, err)
	rig.Equal(t, standing(), "200 steps, 1 servers, 0 warnings")
	p.Write(".mcp.json", file+" ")
	rig.Equal(t, standing(), "200 steps, 0 servers, 1 warnings")
}

func TestTheSecretsInAnMCPFile(t *testing.T) {
	p, _ := withUserFile(t, "")
	p.Write(".mcp.json", `{"mcpServers": {
		"a": {"command": "npx", "args": ["-y", "token-server@1.2.3", "--api-key", "made-up-1", "--token=made-up-2", "-e", "DB_PASSWORD=made-up-3", "-e", "A_TOKEN",
			"--header", "Authorization: Bearer made-up-4", "postgres://me:made-up-5@db/x", "--key-file", "keys/dev.pem", "--root=some/folder", "KEY=${KEY}"],
			"env": {"A_TOKEN": "${A_TOKEN:-made-up-6}", "MODE": "fast-and-loose", "HEADERS": "{\"X-Token\": \"made-up-0\"}"}},
		"b": {"url": "https://example.org/?key=made-up-7&team=harbour-crew", "headers": {"X-Api-Key": "made-up-8", "Authorization": "Bearer ${B_TOKEN}"}},
		"c": {"disabled": true, "command": "x", "env": {"SECRET": "made-up-9"}}}}`)
	var found []string
	for _, value := range config.SecretsInMCPFile(p.Dir) {
		found = append(found, strings.TrimPrefix(value.Text, "made-up-"))
	}
	slices.Sort(found)
	rig.Equal(t, slices.Compact(found), strings.Fields("0 1 2 3 4 5 6 7 8 9"))
}
