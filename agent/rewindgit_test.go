package agent_test

import (
	"os"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestRewindAndRedoCoverGit(t *testing.T) {
	const state = "git for-each-ref; git symbolic-ref HEAD; git ls-files -s; git stash list --format=%H; git status --short; cat *.txt"
	for _, command := range []string{
		"echo b > b.txt && git add -A && git commit -qm second",
		"git checkout -qb side && echo more >> a.txt && git commit -qam side && git tag v1",
		"echo more >> a.txt && git commit -qa --amend -m again",
		"echo more >> a.txt && git stash -q",
		"git rm -q a.txt && echo b > b.txt",
	} {
		t.Run(command, func(t *testing.T) {
			h := newAuto(t)
			h.Write("a.txt", "a\n")
			h.gitInit()
			before := h.sh(state)
			h.say("go", Bash(command))
			after := h.sh(state)
			for range 2 {
				rig.Lacks(t, h.rewind(1, ""), "left alone")
				rig.Equal(t, h.sh(state), before)
				rig.Lacks(t, h.redo(), "left alone")
				rig.Equal(t, h.sh(state), after)
			}
		})
	}
}

func TestRedoBringsBackARepositoryAndNamesWhatItCannot(t *testing.T) {
	h := newAuto(t)
	h.gitInit()
	rig.Must(t, os.RemoveAll(h.Path(".git")))
	h.say("go", Bash("head -c 20000000 /dev/urandom > big && git init -q . && git commit -q --allow-empty -m made && mkdir node_modules && touch package.json node_modules/x"))
	sum := h.sh("cksum big")
	h.undo()
	rig.Equal(t, []bool{h.Has(".git"), h.Has("big")}, []bool{false, false})
	rig.Contains(t, h.redo(), "not covered: node_modules")
	rig.Contains(t, h.sh("git fsck && git log --oneline; cksum big"), "made", sum)
}

func TestARewindBringsBackWhatTheUserWroteBetweenTwoMessages(t *testing.T) {
	for _, command := range []string{"git stash -q", "git reset -q --hard", "git checkout a.txt", "rm a.txt"} {
		h := newAuto(t)
		h.Write("a.txt", "zero\n\n\n\nend\n")
		h.gitInit()
		h.say("first", Edit("a.txt", "zero", "one"))
		h.sh("echo mine >> a.txt")
		h.say("second", Bash(command))
		h.rewind(1, "")
		rig.Equal(t, h.Read("a.txt"), "zero\n\n\n\nend\nmine\n")
	}

	h := newAuto(t)
	h.say("first", Write("new.txt", "the agent's\n"))
	h.sh("echo mine >> new.txt")
	h.say("second", Bash("rm new.txt"))
	rig.Contains(t, h.rewind(1, ""), "new.txt is only partly taken back")
	rig.Equal(t, h.Read("new.txt"), "the agent's\nmine\n")
}

func TestASwitchOfBranchGoesBackWithItsFilesOrNotAtAll(t *testing.T) {
	for _, since := range []string{"true", "touch u && git add u && git commit -qm mine", "git checkout -qb mine"} {
		h := newAuto(t)
		h.Write("a", "main\n")
		h.gitInit()
		h.sh("git branch -M main; git checkout -qb dev; echo dev > a; touch d; git add -A; git commit -qm dev; git checkout -q main")
		h.say("switch", Bash("git checkout -q dev"))
		h.sh(since)
		told := h.rewind(1, "")
		rig.Equal(t, h.sh("git status --short"), "")
		rig.Equal(t, []bool{h.Read("a") == "main\n", !strings.Contains(told, "switch stays")}, []bool{since == "true", since == "true"})
	}
}

func TestAFetchIsNotTakenForAPush(t *testing.T) {
	for _, command := range []string{"git pull -q --rebase", "git pull -q --no-rebase --no-edit", "git fetch -q && git reset -q --hard origin/main"} {
		h := newAuto(t)
		h.Write(".gitignore", "far/\n")
		h.gitInit()
		h.sh(`git branch -M main; git clone -q . far; git remote add origin far; git fetch -q; git branch -q -u origin/main
			(cd far; touch theirs; git add .; git commit -qm theirs); touch mine; git add .; git commit -qm mine`)
		before := h.sh("git rev-parse HEAD; git status --short")
		h.say("update", Bash(command))
		rig.Equal(t, h.Has("theirs"), true)
		rig.Lacks(t, h.rewind(1, ""), "left alone")
		rig.Equal(t, h.sh("git rev-parse HEAD; git status --short"), before)
	}
}

func TestAWorktreeInWhichTheUserHasGoneOnStaysWhole(t *testing.T) {
	for _, since := range []string{"git status", "echo mine >> a", "touch b; git add b; git commit -qm mine"} {
		h := newAuto(t)
		h.Write("a", "a\n")
		h.Write("other", "other\n")
		h.gitInit()
		h.say("go", Bash("git worktree add -q side -b side"))
		h.sh("cd side; " + since)
		told := h.rewind(1, "")
		if since == "git status" {
			rig.Equal(t, h.Has("side"), false)
			continue
		}
		rig.Contains(t, told, "side is left alone")
		rig.Contains(t, h.sh("cd side; cat other; git rev-parse --abbrev-ref HEAD"), "other\nside\n")
	}
}
