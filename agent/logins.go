package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/agent/mcp"
)

// LogIn has the user log in to an MCP server of the first folder, at a page that show is given.
// It then checks the server, which also has its tools known to the next run.
func (a *Agent) LogIn(ctx context.Context, name string, show func(page string)) (Finding, error) {
	server, err := a.serverNamed(name)
	if err != nil {
		return Finding{}, err
	}
	if err := server.LogIn(ctx, show); err != nil {
		return Finding{}, err
	}
	return checkServer(ctx, server), nil
}

// LogOut deletes the login to an MCP server of the first folder, and reports whether there was one.
func (a *Agent) LogOut(ctx context.Context, name string) (bool, error) {
	server, err := a.serverNamed(name)
	if err != nil {
		return false, err
	}
	return server.LogOut(ctx)
}

// serverNamed also takes an address, for a server that only an editor knows.
func (a *Agent) serverNamed(name string) (*mcp.Server, error) {
	dir, err := a.folder("")
	if err != nil {
		return nil, err
	}
	settings, warnings, err := a.load(dir, nil)
	if err != nil {
		return nil, err
	}
	if config.IsWebAddress(name) {
		settings.MCP = map[string]config.MCP{name: {URL: name}}
	}
	for _, server := range a.mcpServers(settings, dir) {
		if server.Name == name {
			return server, nil
		}
	}
	problem := fmt.Sprintf("there is no MCP server %q here. Give the name of one in the settings, or the address of an editor's", name)
	if len(settings.MCP) > 0 {
		problem += ". The settings have " + strings.Join(slices.Sorted(maps.Keys(settings.MCP)), ", ")
	}
	return nil, errors.New(strings.Join(append([]string{problem}, warnings...), "\n")) // one may be why it is missing
}
