package agent_test

import (
	"regexp"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// rulesFor returns the instructions that a session starts with in some folders, each being a word such as rule-top.
func (h *harness) rulesFor(folders ...string) []string {
	h.folders = nil
	for _, folder := range folders {
		h.folders = append(h.folders, h.Path(folder))
	}
	h.complete()
	return regexp.MustCompile(`rule-\w+`).FindAllString(h.lastRequest("system"), -1)
}

func TestTheRepositorysInstructionsHoldInASubfolder(t *testing.T) {
	h := newHarness(t)
	for name, content := range map[string]string{
		"../AGENTS.md": "rule-outside", "AGENTS.md": "rule-top", "api/CLAUDE.md": "rule-api", "api/v1/berths/AGENTS.md": "rule-berths", "web/AGENTS.md": "rule-web",
	} {
		h.Write(name, content)
	}
	rig.Equal(t, h.rulesFor("api"), []string{"rule-api"})
	h.gitInit()
	rig.Equal(t, h.rulesFor("api/v1/berths"), []string{"rule-top", "rule-api", "rule-berths"})
	rig.Failed(t, h.one(Read(h.Path("web/AGENTS.md"))), "outside_workspace")
	rig.Equal(t, h.rulesFor("api", "web", "."), []string{"rule-top", "rule-api", "rule-web"})

	h.sh("git worktree add -q trees/second && echo rule-second > trees/second/AGENTS.md")
	rig.Equal(t, h.rulesFor("trees/second/api"), []string{"rule-second", "rule-api"})
	h.sh("git -c protocol.file.allow=always submodule add -q $PWD lib && echo rule-lib > lib/AGENTS.md")
	rig.Equal(t, h.rulesFor("lib/web"), []string{"rule-lib", "rule-web"})
}

func TestARepositoryOfDotfilesIsNotTheProjects(t *testing.T) {
	rig.Need(t, "git")
	h := newHarness(t)
	h.Write("../home/AGENTS.md", "rule-home")
	h.Write("../home/code/AGENTS.md", "rule-code")
	h.sh("git init -q ~")
	rig.Equal(t, h.rulesFor("../home/code"), []string{"rule-code"})
}

func TestALinkAboveTheWorkspaceLeadsToNothingClosed(t *testing.T) {
	h := newHarness(t, `permissions.protected = ["vault"]`)
	h.Write("api/main.py", "")
	h.gitInit()
	for _, target := range []string{".env", "vault/rules.md", "../outside.md", "../home/.ssh/config"} {
		h.Write(target, "rule-closed")
		h.sh("ln -sf " + target + " AGENTS.md")
		rig.Equal(t, len(h.rulesFor("api")), 0)
		rig.Contains(t, last[event.Warning](h).Text, "AGENTS.md is ignored")
	}
	h.Write("docs/rules.md", "rule-linked")
	h.sh("ln -sf docs/rules.md AGENTS.md")
	rig.Equal(t, h.rulesFor("api"), []string{"rule-linked"})
}

func TestClaudesSkillsAreReadWithTheirFiles(t *testing.T) {
	h := newHarness(t)
	h.Write("../home/.claude/skills/tides/SKILL.md", "---\ndescription: Works out tides.\n---\nSee ${CLAUDE_SKILL_DIR}/table.txt.")
	table := h.Write("../home/.claude/skills/tides/table.txt", "high at six\n")
	history := h.Write("../home/.claude/history.jsonl", "{}")
	results := h.complete(Call("load_skill", "name", "tides"), Read(table), Read(history))
	rig.Contains(t, results[0], "See "+table)
	rig.Contains(t, results[1], "high at six")
	rig.Failed(t, results[2], "outside_workspace")
}

func TestASkillCanBeForTheUserAlone(t *testing.T) {
	h := newHarness(t)
	h.Write("../home/.claude/skills/deploy/SKILL.md", "---\ndescription: Ships it.\ndisable-model-invocation: true\n---\nDeploy to $ARGUMENTS.")
	rig.Failed(t, h.one(Call("load_skill", "name", "deploy")), "unknown_tool")

	h.Write(".claude/skills/tides/SKILL.md", "---\ndescription: Works out tides.\ndisable-model-invocation: false\n---\nAsk the moon.")
	h.Write(".claude/skills/wipe/SKILL.md", "---\ndescription: Wipes all.\ndisable-model-invocation: ture\n---\nWipe.")
	rig.Failed(t, h.one(Call("load_skill", "name", "deploy")), "not_found")
	rig.Contains(t, h.body(2), "tides: Works out tides.")
	rig.Lacks(t, h.body(2), "deploy", "Ships it", "Wipes all")
	rig.Contains(t, last[event.Warning](h).Text, "SKILL.md:3: disable-model-invocation must be true or false")

	h.with(func(a *agent.Agent) {
		commands, _ := a.Commands()
		rig.Equal(t, commands, []agent.Command{{Name: "deploy", Description: "Ships it."}})
	})
	h.run(agent.Request{Prompt: "/deploy staging"})
	rig.Contains(t, h.lastRequest("user"), "Deploy to staging.", ".claude/skills/deploy")
	h.run(agent.Request{Command: "tides", Prompt: "for Oslo"})
	rig.Contains(t, h.lastRequest("user"), "Ask the moon.\n\nfor Oslo")
}
