package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/config"
)

// useServers has the session's runs use the client's MCP servers too. One that agentd
// cannot use costs only a warning. One whose name is in the settings is left out: the two
// tables would be merged, and one server would get the other's secrets.
func (s *openSession) useServers(servers []sdk.McpServer, own map[string]config.MCP) {
	s.mcp = map[string]any{}
	for _, server := range servers {
		name, table := describeServer(server)
		if _, taken := own[name]; taken {
			continue
		}
		_, _, err := config.Load(config.Sources{Flags: map[string]any{"mcp": map[string]any{name: table}}})
		if table == nil || err != nil {
			s.warnings = append(s.warnings, fmt.Sprintf("The editor's MCP server %q is not used: it needs a command, or an address that starts with http.", name))
			continue
		}
		s.mcp[name] = table
	}
}

// settings returns what the session's runs have beside the user's.
func (s *openSession) settings() map[string]any { return map[string]any{"mcp": s.mcp} }

// describeServer returns a server's name and its table of settings, which is nil for a transport that agentd lacks.
func describeServer(server sdk.McpServer) (name string, table map[string]any) {
	values := map[string]any{}
	switch {
	case server.Stdio != nil:
		command := []any{server.Stdio.Command}
		for _, arg := range server.Stdio.Args {
			command = append(command, arg)
		}
		for _, variable := range server.Stdio.Env {
			values[variable.Name] = variable.Value
		}
		return server.Stdio.Name, map[string]any{"command": command, "env": values}
	case server.Http != nil:
		for _, header := range server.Http.Headers {
			values[header.Name] = header.Value
		}
		return server.Http.Name, map[string]any{"url": server.Http.Url, "headers": values}
	case server.Sse != nil:
		for _, header := range server.Sse.Headers {
			values[header.Name] = header.Value
		}
		return server.Sse.Name, map[string]any{"url": server.Sse.Url, "headers": values, "sse": true}
	}
	return "", nil
}
