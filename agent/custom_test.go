package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestInstructionsApplyWhereTheAgentWorks(t *testing.T) {
	h := newAuto(t)
	for name, content := range map[string]string{
		"../settings/AGENTS.md": "Mine.", "CLAUDE.md": "\ufeffAt the top.\r\n", "web/agents.md": "For the web.", "web/CLAUDE.md": "Shadowed.",
		"web/ui/CLAUDE.md": "For the screens.", "web/ui/a.js": "", "api/AGENTS.md": "For the API.", "gen/AGENTS.md": "Generated.",
		"node_modules/x/AGENTS.md": "Not ours.", "node_modules/x/a.js": "",
	} {
		h.Write(name, content)
	}
	h.complete(Read("web/ui/a.js"), Write("web/b.js", ""), Read("node_modules/x/a.js"), Bash("touch gen/made"))
	rig.Contains(t, h.lastRequest("system"), "Mine.", "At the top.")
	rig.Lacks(t, h.body(0), "For the")
	rig.Contains(t, h.body(1), "For the web.", "For the screens.")
	h.run(agent.Request{Session: "last", Prompt: "more"}, Read("web/b.js"))
	rig.Equal(t, []int{strings.Count(h.lastRequest(""), "For the web."), strings.Count(h.lastRequest(""), "Generated.")}, []int{1, 1})
	rig.Lacks(t, h.lastRequest(""), "Shadowed.", "For the API.", "Not ours.")
}

func TestCommandsAsPeopleSaveThem(t *testing.T) {
	h := newHarness(t)
	for name, content := range map[string]string{
		"../settings/commands/review.md": "Shadowed.", "../settings/commands/Tidy Up.MD": "\xff\xfe#\x00 \x00T\x00i\x00d\x00y\x00",
		".agentd/commands/Review.md": "\ufeff---\r\nDescription: Use when: done\r\nread-only: true # safe\r\nargument-hint: [a] [b]\r\n---\r\nReview $ARGUMENTS now.\r\n",
		".agentd/commands/empty.md":  "", ".agentd/commands/open.md": "---\ndescription: x\nText", ".agentd/commands/bad.md": "---\na: 1\nb: \"x\n---\nText",
		".agentd/commands/typo.md": "---\n\nread_only: tru\n---\nText", ".agentd/commands/git/commit.md": "x",
		".agentd/commands/notes.txt": "x", ".agentd/commands/.#lock.md": "", "../secret.md": "Outside.",
	} {
		h.Write(name, content)
	}
	h.link("../../../secret.md", ".agentd/commands/link.md")
	h.with(func(a *agent.Agent) {
		commands, problems := a.Commands()
		rig.Equal(t, commands, []agent.Command{{Name: "Review", Description: "Use when: done"}, {Name: "Tidy-Up", Description: "Tidy"}})
		rig.Equal(t, len(problems), 6)
		rig.Contains(t, strings.Join(problems, "\n"), "bad.md:3: the front matter is not YAML", "empty.md:1: it has no instructions", "open.md:1: no second", "link.md:1: ", "typo.md:3: read_only", "subfolders")
		for want, req := range map[string]agent.Request{"empty.md:1": {Prompt: "/empty"}, `no command "nope"`: {Command: "nope"}} {
			_, err := a.Start(t.Context(), req)
			rig.Contains(t, fmt.Sprint(err), want)
		}
	})
	h.run(agent.Request{Prompt: "/review the parser"}, Write("a", ""))
	rig.Equal(t, h.lastRequest("user"), "Review the parser now.")
	rig.Failed(t, h.Results()[0], "denied")
	h.run(agent.Request{Command: "tidy-up", Prompt: "all"})
	rig.Equal(t, h.lastRequest("user"), "# Tidy\n\nall")
	h.run(agent.Request{Prompt: "/etc/hosts is wrong"})
	rig.Equal(t, h.lastRequest("user"), "/etc/hosts is wrong")
}

func TestSkillsAreListedAndLoadedOnDemand(t *testing.T) {
	h := newHarness(t)
	h.Write(".claude/Skills/pdf/Skill.MD", "---\nname: fill-forms\ndescription: >\n  Fills forms\n  in PDFs.\nmetadata:\n  v: 1\n---\nFirst open the form.")
	h.Write("../dotfiles/deploy/SKILL.md", "---\ndescription: Deploys.\n---\nSee steps.txt.")
	steps := h.Write("../dotfiles/deploy/steps.txt", "push it\n")
	h.sh("mkdir ../settings/skills && ln -s ../../dotfiles/deploy ../settings/skills")
	h.Write(".agentd/skills/broken/SKILL.md", "No front matter.")
	results := h.complete(Call("load_skill", "name", "fill-forms"), Call("load_skill", "name", "Deploy"), Read(steps), Call("load_skill", "name", "broken"))
	rig.Contains(t, h.body(0), "fill-forms: Fills forms in PDFs.", "deploy: Deploys.")
	rig.Lacks(t, h.body(0), "First open", "broken")
	rig.Contains(t, results[0], ".claude/Skills/pdf", "First open the form.")
	rig.Contains(t, results[1]+results[2], "See steps.txt.", "push it")
	rig.Failed(t, results[3], "not_found")
	rig.Contains(t, last[event.Warning](h).Text, "broken/SKILL.md:1: ", "description")
}

func TestADelegateOnlyReadsAndReportsBack(t *testing.T) {
	h := newAuto(t, "model.input_price = 0", "model.output_price = 100")
	h.Write("a", "the long text\n")
	h.Write(".env", "SECRET=1\n")
	result := h.run(agent.Request{}, Call("delegate", "task", "What is in a?"),
		Read("a"), Write("b", ""), Bash("touch b"), Read(".env"), Read("../outside"), Call("delegate", "task", "deeper"), Say("It has text."),
		Say("Done."))
	helper := h.Model.Requests()[7]
	rig.Equal(t, helper.Texts("user"), []string{"What is in a?"})
	for i, kind := range []string{"unknown_tool", "denied", "denied", "outside_workspace", "unknown_tool"} {
		rig.Failed(t, helper.Texts("tool")[i+1], kind)
	}
	rig.Equal(t, []any{h.Results(), h.Has("b"), result.Steps, fmt.Sprintf("%.3f", *result.Cost)}, []any{[]string{"It has text.\n[7 steps]"}, false, 2, "0.009"})
}

func TestADelegateSharesTheBudgetAndTheStop(t *testing.T) {
	h := newHarness(t, "model.input_price = 0", "model.output_price = 100", "limits.cost = 1")
	costly := Read("a")
	costly.Tokens = 9900
	result := h.run(agent.Request{}, Call("delegate", "task", "Look"), costly)
	rig.Equal(t, []any{result.Stop, len(h.Model.Requests())}, []any{event.CostLimit, 2})

	h.Write("a", "text")
	h.complete(append(append([]Reply{Call("delegate", "task", "Look")}, times(7, Read("a"))...), Say("Only this."))...)
	rig.Contains(t, h.Results()[0], "cut short", "Only this.")

	result = h.run(agent.Request{}, Call("delegate", "task", "Look"), Reply{Raw: func(_ http.ResponseWriter, r *http.Request) {
		h.with(func(a *agent.Agent) { _, _ = a.Stop("") })
		<-r.Context().Done()
	}})
	rig.Equal(t, result.Stop, event.Cancelled)
}
