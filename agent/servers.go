package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentd/agent/config"
	"agentd/agent/mcp"
	"agentd/agent/provider"
	"agentd/agent/tool"
	"agentd/internal/text"
)

// servers are a run's MCP servers, and what the model was last offered of them.
type servers struct {
	all     []*mcp.Server
	builtIn tool.Set
	offered [][]mcp.Tool // by server

	unavailable map[string]error // the tools in the last reply whose servers could not be started
}

func (a *Agent) mcpServers(s *config.Settings, dir string) []*mcp.Server {
	env := a.options.Settings.Env
	return a.pool.Servers(s.MCP, mcp.Place{Dir: dir, Env: env, Key: env.Key(s.Model)})
}

// offerTools gives the model the tools that the servers have now, and returns warnings.
func (r *Run) offerTools() (records []record) {
	s := &r.servers
	lists := make([][]mcp.Tool, len(s.all))
	for i, server := range s.all {
		var trouble error
		if lists[i], trouble = server.Tools(); trouble != nil {
			records = append(records, Warning{r.redact(fmt.Sprintf("%v. `agentd doctor` tries it again.", trouble))})
		}
	}
	if slices.EqualFunc(lists, s.offered, func(a, b []mcp.Tool) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }) {
		return records
	}
	tools := s.builtIn
	for i, server := range s.all {
		var left int
		if tools, left = tools.WithMCP(server, lists[i]); left > 0 {
			records = append(records, Warning{fmt.Sprintf("There is no room for %s of the MCP server %s. Choose some with mcp.%[2]s.tools.", text.Count(left, "tool"), server.Name)})
		}
	}
	s.offered, r.env.Tools, r.model = lists, tools, r.model.WithTools(tools.Definitions())
	return records
}

// awaitServers has the tools known that a reply calls, though they were not on offer: the
// user may have named one while its server was still starting.
func (r *Run) awaitServers(ctx context.Context, calls []provider.Call) error {
	r.servers.unavailable = map[string]error{}
	for _, call := range calls {
		i := slices.IndexFunc(r.servers.all, func(s *mcp.Server) bool { return strings.HasPrefix(call.Name, tool.MCPPrefix(s)) })
		if i < 0 || r.env.Tools.Has(call.Name) || r.servers.unavailable[call.Name] != nil {
			continue
		}
		if err := r.servers.all[i].Start(ctx); err != nil {
			r.servers.unavailable[call.Name] = tool.UnavailableMCP(err)
		}
		if err := r.record(r.offerTools()...); err != nil {
			return err
		}
	}
	return nil
}

// A Finding is how one of the user's additions has stood a check.
type Finding struct {
	Topic string // mcp, commands or skills
	Text  string
	Err   error // set in place of Text
}

// CheckAdditions starts each MCP server of the first folder, and reads its commands and skills.
func (a *Agent) CheckAdditions(ctx context.Context) ([]Finding, error) {
	dir, err := a.folder("")
	if err != nil {
		return nil, err
	}
	settings, _, err := a.load(dir, nil)
	if err != nil {
		return nil, err
	}
	all := a.mcpServers(settings, dir)
	findings := make([]Finding, len(all))
	var checking sync.WaitGroup
	for i, server := range all {
		checking.Go(func() {
			err := server.Start(ctx)
			tools, _ := server.Tools()
			findings[i] = Finding{"mcp", server.Name + " answers, and has " + text.Count(len(tools), "tool"), err}
		})
	}
	checking.Wait()

	files := a.options.Workspace.View(dir, a.rules("", dir, settings, nil), nil)
	defer files.Close()
	add := func(topic string, found int, problems []string) {
		if found > 0 {
			findings = append(findings, Finding{Topic: topic + "s", Text: text.Count(found, topic)})
		}
		for _, problem := range problems {
			findings = append(findings, Finding{Topic: topic + "s", Err: errors.New(problem)})
		}
	}
	commands, problems := a.commands()
	add("command", len(commands), problems)
	skills, problems := a.skills(files)
	add("skill", len(skills), problems)
	return findings, nil
}
