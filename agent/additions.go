package agent

import (
	"context"
	"errors"
	"sync"

	"agentd/agent/mcp"
	"agentd/internal/text"
)

// A Finding is how one of the user's additions has stood a check.
type Finding struct {
	Topic string // mcp, commands, skills or hooks
	Text  string
	Err   error // set in place of Text
}

// CheckAdditions starts each MCP server of the first folder, and reads its commands, skills and hooks.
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
		checking.Go(func() { findings[i] = checkServer(ctx, server) })
	}
	checking.Wait()

	checkout := a.openForReading(dir, settings)
	defer checkout.Close()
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
	skills, problems := a.skills(checkout.Files.Peek)
	add("skill", len(skills), problems)
	return append(findings, a.checkHooks(settings, checkout)...), nil
}

func checkServer(ctx context.Context, server *mcp.Server) Finding {
	if err := server.Start(ctx); err != nil {
		return Finding{Topic: "mcp", Err: err}
	}
	tools, _ := server.Tools()
	has := text.Count(len(tools), "tool")
	if prompts := server.Prompts(); len(prompts) > 0 {
		has += " and " + text.Count(len(prompts), "prompt")
	}
	return Finding{Topic: "mcp", Text: server.Name + " answers, and has " + has}
}
