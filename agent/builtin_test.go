package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func (h *harness) refusal(prompt string) (why string) {
	h.with(func(a *agent.Agent) {
		_, err := a.Start(h.t.Context(), agent.Request{Prompt: prompt})
		why = fmt.Sprint(err)
	})
	return why
}

func TestAReviewHasAFreshContextAndLeavesOnlyItsFindings(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "one\ntwo\n")
	h.Write("other.txt", "not for the conversation\n")
	h.Write(".env", "API_TOKEN=made-up-token-4711-before\n")
	h.gitInit()
	rig.Contains(t, h.refusal("/review"), "nothing to review")
	h.say("Paint the bow", Edit("a.txt", "two", "2"), Say("Painted."))
	h.Write("new file.txt", "fresh\n")
	h.Write(".env", "API_TOKEN=made-up-token-4711-after\n")

	h.say("/review", Read("other.txt"), Write("a.txt", ""), Say("- a.txt:2: high: A digit.\n  Spell it.\n- gone.txt:1: low: No such file.\nFine otherwise."))
	rig.Contains(t, h.lastRequest("user"), "-two\n+2", "+fresh", ".env (closed to you)")
	rig.Lacks(t, h.lastRequest(""), "Paint the bow", "Painted.", "4711")
	rig.Failed(t, h.Results()[1], "denied")
	rig.Equal(t, last[event.Findings](h).Findings, []event.Finding{{Path: "a.txt", Line: 2, Severity: "high", Text: "A digit.\nSpell it."}})

	h.say("Fix that", Write("a.txt", "one\ntwo\n"))
	rig.Contains(t, h.lastRequest(""), "Paint the bow", "Painted.", "/review", "A digit.")
	rig.Lacks(t, h.lastRequest(""), "not for the conversation", "+fresh")
	rig.Equal(t, h.Read("a.txt"), "one\ntwo\n")
	rig.Contains(t, h.rewind(2, ""), "> /review")
}

func TestFindingsAreReadAsModelsWriteThem(t *testing.T) {
	h := newAuto(t)
	h.gitInit()
	h.Write("src/my file.go", "1\n2\n3\n")
	for _, answer := range []string{
		"- src/my file.go:2: high: Off by one.",
		"1. `src/my file.go:2` — **High**: Off by one.",
		"* **src/my file.go:2-3** (high): Off by one.",
		"- **[high]** `src/my file.go:2:7`: Off by one.",
		"### High: src/my file.go:2\n\nOff by one.\n\nThat is all.",
		"Findings:\r\n\r\n./src/my file.go:2 - high - Off by one.\r\n",
	} {
		h.run(agent.Request{Prompt: "/review"}, Say(answer))
		rig.Equal(t, last[event.Findings](h).Findings, []event.Finding{{Path: "src/my file.go", Line: 2, Severity: "high", Text: "Off by one."}})
	}
	h.Write("__init__.py", "1\r2\r")
	h.run(agent.Request{Prompt: "/review"}, Say("- __init__.py:2: Empty."))
	rig.Equal(t, last[event.Findings](h).Findings, []event.Finding{{Path: "__init__.py", Line: 2, Text: "Empty."}})
	h.run(agent.Request{Prompt: "/review"}, Say("- src/my file.go:9: High scores are lost."))
	rig.Equal(t, last[event.Findings](h).Findings, []event.Finding{{Path: "src/my file.go", Line: 3, Text: "High scores are lost."}})
}

func TestAReviewOfABranch(t *testing.T) {
	h := newAuto(t)
	rig.Contains(t, h.refusal("/review"), "in no repository")
	h.Write("a.txt", "base\n")
	h.gitInit()
	h.sh("git branch -M main; git checkout -qb side; echo side > a.txt; git commit -qam side; git checkout -q main; echo later > b.txt; git add .; git commit -qm later")
	review := func(words string) string {
		h.run(agent.Request{Prompt: "/review " + words}, Say("- a.txt:1: low: Hm."))
		return h.lastRequest("user")
	}
	rig.Contains(t, review("side"), "+side", "git show side:PATH")
	rig.Equal(t, len(last[event.Findings](h).Findings), 0) // its lines are not those of the workspace

	h.sh("git checkout -q side; echo more >> a.txt")
	for _, name := range []string{"main", "side"} {
		rig.Contains(t, review(name), "-base\n+side\n+more")
		rig.Lacks(t, h.lastRequest("user"), "b.txt")
	}
	rig.Lacks(t, review("look for races"), "-base")
	rig.Contains(t, h.refusal("/review mian"), `no branch or commit "mian"`)
	rig.Contains(t, h.refusal("/review --output=x"), "no branch or commit")
}

func TestInitAndAUsersCommandOfItsName(t *testing.T) {
	h := newAuto(t)
	h.run(agent.Request{Prompt: "/init"}, Write("AGENTS.md", "Run make test.\n"))
	rig.Contains(t, h.lastRequest("user"), "Write AGENTS.md")
	rig.Equal(t, h.Read("AGENTS.md"), "Run make test.\n")

	h.Write(".agentd/commands/init.md", "Prepare $ARGUMENTS my way.")
	h.run(agent.Request{Prompt: "/init the boat"})
	rig.Equal(t, h.lastRequest("user"), "Prepare the boat my way.")
	rig.Contains(t, h.rewind(1, ""), "> /init the boat")
}

func TestAReviewSendsNoSecretOfAnySide(t *testing.T) {
	h := newAuto(t)
	h.Write("gone.env", "DB_PASSWORD=oldmadeup77xyz1\n")
	h.Write("moved.env", "DB_PASSWORD=movedmadeup77xyz2\n")
	h.gitInit()
	h.sh("git branch -M main; git checkout -qb leak; echo STRIPE_KEY=branchmadeup123456 > prod.env; git add -A; git commit -qm leak; git checkout -q main")
	h.sh("rm gone.env; git mv moved.env moved.txt")
	for _, prompt := range []string{"/review", "/review leak"} {
		h.run(agent.Request{Prompt: prompt}, Read("moved.txt"))
		rig.Contains(t, h.lastRequest("user"), "(closed to you)")
		rig.Lacks(t, h.lastRequest("user"), "madeup")
		if prompt == "/review" {
			rig.Lacks(t, h.lastRequest(""), "madeup")
		}
	}
}

func TestAReviewNamesWhatNoDiffShows(t *testing.T) {
	h := newAuto(t)
	for _, name := range []string{"run.sh", "crlf.txt", "staged.txt", "old.txt"} {
		h.Write(name, name+"\none\ntwo\nthree\nfour\nfive\nsix\n")
	}
	h.link("run.sh", "link")
	h.gitInit()
	h.sh(`chmod +x run.sh; touch empty; ln -sf crlf.txt link; git mv old.txt new.txt; echo seven >> new.txt
		cp staged.txt ../was; echo more >> staged.txt; git add staged.txt; cp ../was staged.txt`)
	h.Write("crlf.txt", strings.ReplaceAll(h.Read("crlf.txt"), "\n", "\r\n"))
	h.run(agent.Request{Prompt: "/review"})
	rig.Contains(t, h.lastRequest("user"), "run.sh (its mode was", "empty (new and empty)", "link (now a link to crlf.txt)", "new.txt (renamed from old.txt)",
		"+seven", "crlf.txt (only its line endings", "staged.txt (the same text")
	rig.Lacks(t, h.lastRequest("user"), "-one")
}

func TestAReviewTellsABaseFromABranchBesideTheUsers(t *testing.T) {
	h := newAuto(t)
	h.gitInit()
	h.sh(`add() { touch $1.txt; git add -A; git commit -qm $1; }; git branch -M main
		git checkout -qb beside; add theirs; git checkout -qb develop main; add shared
		git checkout -qb mine; add own; git checkout -q develop; add colleague; git checkout -q mine`)
	h.run(agent.Request{Prompt: "/review develop"})
	rig.Contains(t, h.lastRequest("user"), "own.txt")
	rig.Contains(t, rowsOf(h.view), "the changes since develop, committed or not, in 1 file")
	h.run(agent.Request{Prompt: "/review beside"})
	rig.Contains(t, h.lastRequest("user"), "theirs.txt")
}
