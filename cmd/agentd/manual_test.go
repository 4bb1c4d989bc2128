package main

import (
	"os/exec"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestTheManualHasEveryCommand(t *testing.T) {
	p := rig.NewProject(t)
	groff := exec.Command(rig.Need(t, "groff"), "-man", "-k", "-ww", "-Tascii", "-P-cbou", "-rLL=500n")
	var warnings strings.Builder
	groff.Stdin, groff.Stderr = strings.NewReader(agentd(p, "manual").stdout), &warnings
	page, err := groff.Output()
	rig.Equal(t, []any{err, warnings.String()}, []any{nil, ""})
	for _, cmd := range rootCommand().Commands() {
		rig.Contains(t, string(page), "agentd "+cmd.Use+"\n")
	}
	rig.Contains(t, string(page), "--max-cost USD", "-C, --dir DIR", `agentd run "make the failing test pass"`, "agentd completion", "AGENTD_STATE_DIR")
}

func TestCompletions(t *testing.T) {
	p := rig.NewProject(t)
	offered := func(args ...string) string { return agentd(p, append([]string{"__complete"}, args...)...).stdout }
	rig.Equal(t, []any{offered("show", ""), p.Has("../state")}, []any{":36\n", false})
	id := agentd(p, "run", "--json", "mend\nthe \x1b[2J roof").events(t)[0]["session"].(string)
	for _, args := range [][]string{{"show", ""}, {"run", "--resume", ""}, {"undo", "--session", ""}} {
		rig.Equal(t, offered(args...), id+"\tmend the \\x1b[2J roof\n:36\n")
	}
	rig.Equal(t, offered("show", id, ""), ":4\n")
	rig.Contains(t, offered("run", "--approval", ""), "read-only\nask\n")
	rig.Contains(t, offered("setup", "--provider", ""), "ollama\n")
	rig.Contains(t, offered("se"), "sessions\t", "setup\t")
	rig.Equal(t, agentd(p, "completion", "tcsh"), outcome{2, "", "agentd: name a shell: bash, zsh, fish or powershell\n"})
}

func TestShowExportsMarkdown(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.md", "```\n## You\n")
	p.Model.Play(Bash("cat a.md"), Say("## You\n```go\n<b>"))
	id := agentd(p, "run", "--json", "look").events(t)[0]["session"].(string)
	rig.Equal(t, agentd(p, "show", "--markdown"), outcome{stdout: "# Session " + id + "\n\n## You\n\n> look\n\n## Agent\n\n**Run** `cat a.md`\n\n" +
		"``````text\n```\n## You\nexit status 0\n``````\n\n> ## You\n> ```go\n> <b>\n> ```\n\n*completed in 2 steps; no file changed, no check seen to pass*\n"})
	rig.Equal(t, agentd(p, "show", "--markdown", "--json").status, 2)
}
