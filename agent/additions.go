package agent

import (
	"context"
	"errors"
	"sync"

	"agentd/internal/text"
	"agentd/workspace"
)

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
			findings[i] = Finding{Topic: "mcp", Text: server.Name + " answers, and has " + text.Count(len(tools), "tool"), Err: err}
		})
	}
	checking.Wait()

	checkout := a.options.Workspace.Open(workspace.ProjectAt(dir), a.rules("", dir, settings, nil), nil)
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
	skills, problems := a.skills(checkout.Files)
	add("skill", len(skills), problems)
	return findings, nil
}
