package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/agent/mcp"
	"agentd/agent/provider"
	"agentd/agent/tool"
	"agentd/internal/text"
)

// A serverPrompt is an MCP server's prompt, as a command.
type serverPrompt struct {
	mcp.Prompt
	server *mcp.Server
}

func (p serverPrompt) shortName() string { return text.Head(provider.PlainName(p.Name), 64) }

func (p serverPrompt) command() Command {
	return Command{
		Name:        tool.MCPPrefix(p.server) + p.shortName(),
		Description: cmp.Or(p.Description, "A prompt of the MCP server "+p.server.Name),
		Arguments:   p.Parameters.Usage(),
	}
}

// promptsOf returns the prompts that some servers are known to have. It starts none.
func promptsOf(servers []*mcp.Server) []serverPrompt {
	var all []serverPrompt
	for _, server := range servers {
		for _, prompt := range server.Prompts() {
			all = append(all, serverPrompt{Prompt: prompt, server: server})
		}
	}
	return all
}

// serversOf returns the MCP servers that runs in some folders would have. Wrong settings are a run's to report.
func (a *Agent) serversOf(folders []string, flags map[string]any) []*mcp.Server {
	var all []*mcp.Server
	for _, dir := range folders {
		if settings, _, err := a.load(dir, flags); err == nil {
			all = append(all, a.mcpServers(settings, dir)...)
		}
	}
	return all
}

// mayHavePrompt goes by the start of a command's name, since the server's prompts may never have been listed.
func mayHavePrompt(server *mcp.Server, name string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(tool.MCPPrefix(server)))
}

// findPrompt returns the prompt that a command's name stands for: its full name, or the
// server's own name for it if no other server has that too.
func findPrompt(ctx context.Context, servers []*mcp.Server, name string) (prompt serverPrompt, found bool, err error) {
	for _, server := range servers {
		if mayHavePrompt(server, name) {
			err = cmp.Or(err, server.Start(ctx))
		}
	}
	var byShortName []serverPrompt
	for _, p := range promptsOf(servers) {
		if strings.EqualFold(p.command().Name, name) {
			return p, true, nil
		}
		if strings.EqualFold(p.shortName(), name) {
			byShortName = append(byShortName, p)
		}
	}
	switch len(byShortName) {
	case 0:
		return serverPrompt{}, false, err
	case 1:
		return byShortName[0], true, nil
	}
	first := byShortName[0].command().Name
	second := byShortName[1].command().Name
	return serverPrompt{}, false, fmt.Errorf("more than one MCP server has the prompt %q. Use /%s or /%s", name, first, second)
}

// expand has the server fill in its prompt with what the user typed.
func (p serverPrompt) expand(ctx context.Context, typed string) (string, error) {
	if len(p.Parameters) == 0 {
		filled, err := p.server.FillPrompt(ctx, p.Name, nil)
		return text.Join("\n\n", filled, typed), err
	}
	arguments, err := p.Parameters.Bind(typed)
	if err != nil {
		return "", fmt.Errorf("%w. Call it as /%s %s", err, p.command().Name, p.Parameters.Usage())
	}
	return p.server.FillPrompt(ctx, p.Name, arguments)
}
