package agent_test

import (
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// newRepository returns a project in the middle of work: with two branches, a tag, a stash, and
// changes both staged and not.
func newRepository(t *testing.T, settings ...string) *harness {
	h := newContained(t, settings...)
	h.Write("a.txt", "a\n")
	h.Write("api/b.txt", "b\n")
	h.gitInit()
	h.sh(`git branch -M main; git tag v1; git switch -qc side; echo side > side.txt; git add .; git commit -qm side; git switch -q main
		echo stashed >> a.txt; git stash -q; echo staged >> api/b.txt; git add api; echo unstaged >> api/b.txt`)
	return h
}

func (h *harness) gitState() string {
	return h.sh(`git fsck --no-dangling --no-progress; git for-each-ref; git rev-parse --symbolic-full-name HEAD; git stash list; git status; git diff; git diff --cached
		git config --local --list; git worktree list; ls -A`)
}

func TestLocalGitRunsUnaskedAndIsTakenBack(t *testing.T) {
	for _, commands := range []string{
		"echo new > new.txt; git add -A\ngit commit -qm one\ngit commit -q --amend -m two",
		"git switch -qc feature && git commit -qam one\ngit switch -q main && git merge -q feature && git branch -d feature",
		"git stash -q\ngit merge -q --no-ff side -m merged\ngit rebase -q --force-rebase v1",
		"git branch -D side; git tag -d v1; git stash clear; git reset -q --hard\ngit reflog expire --expire=now --all; git gc -q --prune=now",
		"git stash pop -q",
		"git stash -q; git switch -q side\ngit branch -D main; git branch -m new; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now",
		"echo x > side.txt; git add side.txt; git commit -qm x side.txt; git rebase --autostash side; true",
		"git branch -m main trunk; git checkout -q --detach",
		"git checkout -qf side; git config user.name Other",
		"git commit -qam one; git cherry-pick side; git revert -n HEAD",
		"git stash -q; git switch -q side; echo x > a.txt; git commit -qam x; git switch -q main; echo y > a.txt; git commit -qam y; git merge side; true",
		"echo 'git commit -qam scripted && git tag -a v2 -m two' > ../release.sh; sh ../release.sh",
		"git worktree add -q tree side",
		"git clone -q . copy && cd copy && git commit -q --allow-empty -m inner",
		"git clone -q . copy\nrm -rf copy",
		"git init -q fresh && echo x > fresh/x\ngit -C fresh add . && git -C fresh commit -qm one",
	} {
		t.Run(commands, func(t *testing.T) {
			t.Parallel()
			h := newRepository(t)
			before := h.gitState()
			var script []Reply
			for command := range strings.SplitSeq(commands, "\n") {
				script = append(script, Bash(command))
			}
			for _, result := range h.complete(script...) {
				rig.Contains(t, result, "exit status 0")
				rig.Lacks(t, result, "sandbox", "Not allowed")
			}
			report := h.undo()
			rig.Lacks(t, report, "left alone", "not covered")
			rig.Equal(t, h.gitState(), before)
		})
	}
}

func TestTheFirstCommitAndTheRepositoryItselfAreTakenBack(t *testing.T) {
	h := newContained(t)
	h.Write("../home/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
	h.Write("a.txt", "a\n")
	before := h.tree()
	h.one(Bash("git init -q"))
	_, report := h.alone(Bash("git add . && git commit -qm first"))
	rig.Contains(t, report.Text, "**Git:** changed branch ")
	h.undo()
	rig.Equal(t, h.sh("git status --short; git for-each-ref"), "?? a.txt\n")
	rig.Contains(t, h.undo(), "removed .git")
	rig.Equal(t, h.tree(), before)
}

func TestUndoDropsNoCommitOfTheUsersAndNoneThatWasPushed(t *testing.T) {
	for afterwards, says := range map[string]string{
		"git commit -q --allow-empty -m mine": "branch main is left alone: it has been moved since",
		"git push -q origin main":             "branch main is left alone: its commit was pushed",
	} {
		h := newRepository(t)
		h.sh("git init -q --bare ../remote; git remote add origin ../remote")
		h.one(Bash("git commit -qam agent"))
		h.sh(afterwards)
		log := h.sh("git log --oneline; git status --short")
		rig.Contains(t, h.undo(), says)
		rig.Equal(t, h.sh("git log --oneline; git status --short"), log)
	}

	// The agent pushes it in a later turn, by a way that leaves no remote branch.
	h := newRepository(t, `permissions.allow = ["git push"]`)
	h.sh("git init -q --bare ../remote")
	h.one(Bash("git commit -qam agent"))
	h.run(agent.Request{Session: "last", Prompt: "push it"}, Bash("git push -q ../remote main"))
	rig.Contains(t, h.undo(), "not covered: a push")
	rig.Contains(t, h.undo(), "its commit was pushed")

	// The user commits while the command still runs.
	h = newRepository(t)
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if _, ok := e.(event.ToolCall); ok {
			rig.Await(t, "the commit", func() bool { return h.Has("../committed") })
			h.sh("git commit -q --allow-empty -m mine; touch ../go")
		}
	}
	h.one(Bash("git commit -qam agent; touch ../committed; until [ -e ../go ]; do sleep 0.01; done"))
	rig.Contains(t, h.undo(), "a commit that the agent did not make")
	rig.Contains(t, h.sh("git log --format=%s"), "mine")
}

func TestOnlyGitWritesItsFolderWhateverIsBesideIt(t *testing.T) {
	h := newRepository(t)
	h.sh("git init -q nested")
	before := h.sh("find .git nested -type f -exec cksum {} + | sort")
	results, report := h.alone(
		Bash("rm -rf .git nested && git init"), Bash("git tag; mv .git/refs .git/old"), Bash("git tag; cp $(command -v rm) git; ./git .git/index"),
		Bash("git tag; ln .git/HEAD head && echo x > head"), Bash(`git -c alias.x='!rm -r .git/refs' x`), Bash("git diff --output=.git/hooks/pre-commit"),
		Bash("echo 'git diff --output=.git/config' > s.sh; sh s.sh"),
	)
	rig.Contains(t, report.Text, "**Refused:** it wants to write .git/")
	for _, result := range results {
		rig.Lacks(t, result, "exit status 0")
	}
	rig.Equal(t, h.sh("find .git nested -type f -exec cksum {} + | sort"), before)
}

func TestGitsConfigurationChangesOnlyWithAYes(t *testing.T) {
	h := newRepository(t)
	h.Write("setup.sh", "git config user.name Other && git config core.fsmonitor ./watch.sh")
	_, report := h.alone(Bash("sh setup.sh"))
	rig.Contains(t, report.Text, "to allow it: ", `permissions.allow = ["git config core.fsmonitor"]`)
	rig.Contains(t, h.Read(".git/config"), "Other")
	rig.Lacks(t, h.Read(".git/config"), "watch.sh")

	h.answers = []string{"Allow"}
	rig.Equal(t, h.one(Bash("sh setup.sh")), "exit status 0")
	rig.Contains(t, h.Read(".git/config"), "watch.sh")
	h.undo()
	rig.Lacks(t, h.Read(".git/config"), "watch.sh")

	// An install goes through, without the hooks that its script would set up.
	h.Write("prepare.sh", "git config core.hooksPath .husky/_ && echo x > .git/hooks/pre-commit")
	rig.Contains(t, h.one(Bash("npm_lifecycle_event=prepare sh prepare.sh")), "exit status 0", "left out")
	rig.Equal(t, h.Has(".git/hooks/pre-commit") || h.Has(".git/config.lock") || strings.Contains(h.Read(".git/config"), "husky"), false)

	h.Write("plant.sh", "git init -q own; cd own; git config core.fsmonitor x; echo x > .git/hooks/post-index-change")
	rig.Contains(t, h.one(Bash("sh plant.sh")), "switched off: hooks/post-index-change, core.fsmonitor")
}

func TestGitInASubfolderSparesTheWorkOutsideIt(t *testing.T) {
	h := newRepository(t)
	h.folders = []string{h.Path("api")}
	h.sh("echo hours of work >> a.txt; echo draft > draft.txt")
	for _, result := range h.complete(Bash("git reset --hard"), Bash("git clean -f :/"), Bash("git stash"), Bash("echo x > ../a.txt")) {
		rig.Lacks(t, result, "exit status 0")
	}
	rig.Equal(t, h.Read("a.txt")+h.Read("draft.txt"), "a\nhours of work\ndraft\n")

	h.Write(".env", "DB_PASSWORD="+madeUp)
	h.Write("api/test.sh", "cat ../.env")
	rig.Contains(t, h.one(Bash("sh test.sh")), "[secret:DB_PASSWORD]")

	h.sh("git reset -q --hard")
	before := h.gitState()
	rig.Equal(t, h.one(Bash("git switch -q side")), "exit status 0")
	rig.Equal(t, h.Has("side.txt"), true)
	h.undo()
	rig.Equal(t, h.gitState(), before)
}

func TestACommitInALinkedWorktreeIsTakenBack(t *testing.T) {
	h := newRepository(t)
	h.sh("git worktree add -q ../tree side")
	h.folders = []string{h.Path("../tree")}
	before := h.gitState() + h.sh("git -C ../tree status")
	rig.Equal(t, h.one(Bash("echo x > x; git add x; git commit -qm x; git switch -qc other")), "exit status 0")
	rig.Lacks(t, h.undo(), "left alone", "not covered")
	rig.Equal(t, h.gitState()+h.sh("git -C ../tree status"), before)
}

func TestASubmoduleCanBeSetUpAgain(t *testing.T) {
	h := newRepository(t)
	h.sh("git config --global protocol.file.allow always; git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm lib")
	before := h.gitState() + h.sh("git submodule status")
	for _, result := range h.complete(Bash("git submodule -q deinit -f lib"), Bash("git submodule -q update --init")) {
		rig.Contains(t, result, "exit status 0")
	}
	h.undo()
	rig.Equal(t, h.gitState()+h.sh("git submodule status"), before)
}

func TestAPushAlwaysNeedsAYesOrARule(t *testing.T) {
	h := newRepository(t, auto)
	h.sh("git init -q --bare ../remote; git config alias.ship 'push ../remote main'")
	h.Write("ship.sh", "git push ../remote main")
	_, report := h.alone(Bash("git push ../remote main"), Bash("sh ship.sh"), Bash("git ship"))
	rig.Contains(t, report.Text, "to allow it: ", `permissions.allow = ["git push"]`)
	rig.Equal(t, h.sh("git -C ../remote for-each-ref"), "")

	// Nor does an allowed host, or an open network, let a script push.
	server := newService(t)
	h.Write("web.sh", "git push http://"+server.address+"/x main")
	for _, setting := range []string{`sandbox.hosts = ["` + server.address + `"]`, "sandbox.network = true"} {
		h.Configure(auto, setting)
		rig.Contains(t, h.one(Bash("sh web.sh")), "it wants to push to "+server.address)
	}
	rig.Equal(t, server.visits.Load(), int32(0))

	// A test's own remote is no concern of the user's.
	rig.Equal(t, h.one(Bash(`echo 'git init -q --bare ../own; git push -q ../own main' > t.sh; sh t.sh`)), "exit status 0")

	h.Configure()
	h.answers = []string{"Allow", "Allow"}
	h.complete(Bash("sh ship.sh"), Bash("git push ../remote side"))
	rig.Equal(t, h.questions[0].Choices, []string{"Allow", "Deny"})
	rig.Equal(t, h.sh("git -C ../remote for-each-ref | wc -l"), "2\n")
}
