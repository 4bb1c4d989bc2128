package agent_test

import (
	"errors"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestAnApplyPassesOverAFormatterAndNeverOverAFix(t *testing.T) {
	h := newAuto(t)
	h.Write("a.ts", "run('old')\nend()\n")
	h.Write("clean.sh", "rm -r build/ *.o\n")
	h.isolated(Edit("a.ts", "old", "new"), Edit("clean.sh", "-r", "-rv"))
	h.Write("a.ts", "run(\"old\");\nend();\n")
	h.Write("clean.sh", "rm -r build/*.o\n")
	report := h.merge()
	rig.Contains(t, report, "conflict: clean.sh")
	rig.Lacks(t, report, "a.ts")
	h.Write("clean.sh", "rm -r build/ *.o\n")
	h.merge()
	rig.Equal(t, h.Read("a.ts"), "run('new')\nend();\n")
}

func TestAChangeFollowsAFileThatTheOtherSideHasMoved(t *testing.T) {
	both := strings.NewReplacer("line 2.", "the user's", "line 8.", "the agent's").Replace(numbered(9))
	const agents, users = "sed -i \"s/line 8./the agent's/\" old/a.txt", "sed -i \"s/line 2./the user's/\" old/a.txt"
	for mover, scripts := range map[string][2]string{
		"the agent": {agents + "; mv old new", users},
		"the user":  {agents, users + "; mv old new"},
	} {
		t.Run(mover, func(t *testing.T) {
			h := newAuto(t)
			h.Write("old/a.txt", numbered(9))
			h.Write("old/twin.txt", numbered(9))
			h.isolated(Bash(scripts[0]))
			h.sh(scripts[1])
			const state = "grep -r . * | sort"
			before := h.sh(state)
			rig.Contains(t, h.merge(), "Applied \"", "wrote new/a.txt")
			rig.Equal(t, []any{h.Read("new/a.txt"), h.Read("new/twin.txt"), h.Has("old")}, []any{both, numbered(9), false})
			h.undo()
			rig.Equal(t, h.sh(state), before)

			h.merge()
			h.followUp(Bash("echo more >> $(ls */a.txt)"))
			h.merge()
			rig.Equal(t, []any{h.Read("new/a.txt"), h.Has("old")}, []any{both + "more\n", false})
		})
	}
}

func TestAConflictInAMovedFileIsResolvedUnderItsNewName(t *testing.T) {
	const agents, users = "sed -i 's/line 5./agents/' a.txt", "sed -i 's/line 5./users/' a.txt"
	for mover, scripts := range map[string][2]string{
		"the agent": {agents + "; mv a.txt b.txt", users},
		"the user":  {agents, users + "; mv a.txt b.txt"},
	} {
		t.Run(mover, func(t *testing.T) {
			h := newAuto(t)
			h.Write("a.txt", numbered(9))
			h.isolated(Bash(scripts[0]))
			h.sh(scripts[1])
			before := h.sh("tail -v *")
			rig.Contains(t, h.merge(), "conflict in 1 file", "conflict: b.txt")
			rig.Equal(t, h.sh("tail -v *"), before)
			const conflict = "<<<<<<< workspace\nusers\n=======\nagents\n>>>>>>> agent\n"
			h.run(agent.Request{Session: agent.Last, Resolve: true}, Edit("b.txt", conflict, "both\n"))
			h.merge()
			rig.Equal(t, h.sh("ls; cat b.txt"), "b.txt\n"+strings.Replace(numbered(9), "line 5.", "both", 1))
		})
	}
}

func TestAFileThatCannotBecomeAFolderIsAConflict(t *testing.T) {
	h := newAuto(t)
	h.Write("notes", "old\n")
	h.isolated(Bash("rm notes; mkdir notes; echo new > notes/first"))
	h.Write("notes", "mine\n")
	rig.Contains(t, h.apply(agent.Applying{Markers: true}), "notes/first: a file is where its folder would be", "from the copy in "+h.copyRoot())
	rig.Contains(t, h.Read("notes"), "mine")
}

func TestUndoStopsAtAnApply(t *testing.T) {
	h := newAuto(t)
	h.isolated(Write("a.txt", "a\n"))
	h.merge()
	rig.Contains(t, h.merge(), "since it was applied")
	h.undo()
	h.with(func(a *agent.Agent) {
		_, err := a.Undo(t.Context(), agent.Last)
		rig.Equal(t, errors.Is(err, agent.ErrNothingToUndo), true)
	})
	rig.Contains(t, h.merge(), "wrote a.txt")
}

func TestWorkThatTheCopyHasSetAsideIsNamedAndKept(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "old\n")
	h.gitInit()
	h.sh("git switch -qc mine; git commit -q --allow-empty -m mine; git switch -q -; echo mine > a.txt; git stash -q")
	h.isolated(Bash("git branch mark mine; git switch -qc side; touch s; git add s; git commit -qm side; git switch -q -; echo 1 > a.txt; git stash -q"))
	const note = "more work in branch side, git's stash."
	rig.Contains(t, h.merge(), "nothing to apply", note)
	rig.Contains(t, h.apply(agent.Applying{Branch: "task"}), "nothing to apply", note)
	h.followUp(Write("b.txt", "b\n"))
	rig.Contains(t, h.merge(), "wrote b.txt", note)
	rig.Equal(t, h.copyState(), event.CopyUnapplied)
	h.with(func(a *agent.Agent) {
		discarded, err := a.Discard("")
		rig.Must(t, err)
		rig.Contains(t, discarded.String(), "with its changes to branch side, git's stash.")
	})
}

func TestABranchNamesTheUsersChangesThatTheAgentHasCommitted(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "old\n")
	h.gitInit()
	h.Write("draft.txt", "mine\n")
	h.isolated(Bash("echo new | tee a.txt > b.txt; git add -A; git commit -qm all"))
	rig.Contains(t, h.apply(agent.Applying{Branch: "task"}), "Changes of your own are on it too, in: draft.txt.")
}

func TestABranchAfterAResolutionMergesCleanly(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "old\n")
	h.gitInit()
	h.isolated(Edit("a.txt", "old", "the agent's"))
	h.sh("echo mine > a.txt; git commit -qam mine; echo private > draft.txt")
	h.run(agent.Request{Session: agent.Last, Resolve: true}, Say("I gave up."))
	rig.Contains(t, h.apply(agent.Applying{Branch: "task"}), "still has conflict markers in a.txt")
	h.followUp(Bash("echo both > a.txt"))
	rig.Lacks(t, h.apply(agent.Applying{Branch: "task"}), "your own")
	rig.Equal(t, h.sh("git merge -q --ff-only task; git ls-files; cat a.txt"), "a.txt\nboth\n")
}

func TestAnApplyNamesTheUncommittedWorkThatItTakesOut(t *testing.T) {
	h := newAuto(t)
	for _, name := range []string{"reset.txt", "reworded.txt", "removed.txt"} {
		h.Write(name, numbered(9))
	}
	h.gitInit()
	h.sh("git init -q nested; for f in reset.txt reworded.txt draft.txt moved.txt nested/draft.txt; do echo my $f >> $f; done")
	h.isolated(
		Bash("git show HEAD:reset.txt > reset.txt; rm draft.txt removed.txt nested/draft.txt; mv moved.txt renamed.txt"),
		Read("reset.txt"), Edit("reset.txt", "line 1.", "first"), Edit("reworded.txt", "my ", "our "), Write("scratch.txt", "the agent's\n"),
	)
	rig.Contains(t, h.merge(), "never committed, in: draft.txt, nested/draft.txt, reset.txt. Undo")
	h.undo()
	rig.Equal(t, h.sh("tail -n 1 reset.txt; cat draft.txt"), "my reset.txt\nmy draft.txt\n")
	h.merge()
	h.followUp(Bash("rm scratch.txt"))
	rig.Lacks(t, h.merge(), "never committed")
}

func TestABranchOfAShallowCloneLeavesItSound(t *testing.T) {
	for update, history := range map[string]string{"--depth 1": "third\n", "--unshallow": "third\nsecond\nfirst\n"} {
		t.Run(update, func(t *testing.T) {
			h := newAuto(t)
			h.Write("a.txt", "old\n")
			h.gitInit()
			h.sh("git commit -q --allow-empty -m second; git clone -q --depth 1 file://$PWD ../clone")
			h.folders = []string{h.Path("../clone")}
			h.isolated(Write("b.txt", "b\n"), Bash("git add b.txt && git commit -qm b"))
			h.sh("git commit -q --allow-empty -m third; cd ../clone; git fetch -q " + update + "; git reset -q --hard @{u}; git reflog expire --expire=now --all; git gc -q --prune=now")
			rig.Contains(t, h.apply(agent.Applying{Branch: "task"}), "Made the branch task")
			rig.Equal(t, h.sh("cd ../clone; git fsck --no-dangling; git log -2 --format=%s task; git log --format=%s"), "b\nsecond\n"+history)
		})
	}
}

func TestTheCopyKeepsTheObjectsThatTheUserPrunes(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "old\n")
	h.gitInit()
	h.sh("git switch -qc draft; echo packed > a.txt; git commit -qam packed; git gc -q; echo loose > a.txt; git commit -qam loose; echo staged > a.txt; git add a.txt")
	h.isolated(Write("b.txt", "b\n"))
	h.sh("git reset -q --hard; git switch -q -; git branch -D draft; git reflog expire --expire=now --all; git gc -q --prune=now")
	rig.Contains(t, h.apply(agent.Applying{Branch: "task"}), "Made the branch task")
	rig.Equal(t, h.sh("git log --format=%s task"), "do the task\nloose\npacked\nfirst\n")

	h.sh("git branch -D task; git reflog expire --expire=now --all; git gc -q --prune=now")
	h.followUp(Bash("git commit -qm staged && git show HEAD:a.txt HEAD~:a.txt HEAD~2:a.txt && git fsck --no-dangling"))
	rig.Equal(t, h.Results()[1], "staged\nloose\npacked\nexit status 0")
}

func TestABranchHasNoSubmoduleAtACommitThatOnlyTheCopyHas(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "old\n")
	h.gitInit()
	h.sh(`git init -q ../library; git -C ../library commit -q --allow-empty -m one; git -C ../library commit -q --allow-empty -m two
		for name in edited moved; do git -c protocol.file.allow=always submodule -q add ../library $name; done; git commit -qm submodules`)
	rig.Worked(t, h.isolated(Bash("git -C edited commit -q --allow-empty -m mine && git -C moved checkout -q HEAD~ && git commit -qam both"))...)
	rig.Contains(t, h.apply(agent.Applying{Branch: "task"}), "skipped: edited: its new commit is only in the copy")
	rig.Equal(t, h.sh("git diff --name-only HEAD task"), "moved\n")
}
