package agent_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/session"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func numbered(count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, "line %d.\n", i+1)
	}
	return b.String()
}

// isolated plays a script to its end in a new isolated session, and returns the tool results.
func (h *harness) isolated(script ...Reply) []string {
	h.t.Helper()
	rig.Equal(h.t, h.run(agent.Request{Isolated: true}, script...).Stop, event.Completed)
	return h.Results()
}

func (h *harness) followUp(script ...Reply) {
	h.t.Helper()
	rig.Equal(h.t, h.run(agent.Request{Session: agent.Last, Prompt: "go on"}, script...).Stop, event.Completed)
}

// apply returns what the user is told.
func (h *harness) apply(how agent.Applying) (report string) {
	h.with(func(a *agent.Agent) {
		applied, err := a.Apply(h.t.Context(), "", how)
		if report = applied.Account().String(); err != nil {
			report = "error: " + err.Error()
		}
	})
	return report
}

func (h *harness) merge() string { return h.apply(agent.Applying{}) }

func (h *harness) copyState() (state string) {
	h.with(func(a *agent.Agent) {
		info, err := a.Session(agent.Last)
		rig.Must(h.t, err)
		view, err := a.View(info)
		rig.Must(h.t, err)
		rig.Equal(h.t, view.Status().Copy.State, info.Copy)
		state = info.Copy
	})
	return state
}

func (h *harness) copyRoot() string { return h.view.Status().Copy.Path }

func (h *harness) copies() []string {
	found, _ := filepath.Glob(filepath.Join(h.State, "isolated", "*"))
	return found
}

// fill makes an ignored folder too large to be copied.
func (h *harness) fill(folder string) { h.Write(folder+"/large.bin", strings.Repeat("\x00", 3<<20)) }

func TestAnApplyMergesThreeWaysAndIsOneTurn(t *testing.T) {
	h := newAuto(t)
	lines := numbered(20)
	h.Write("a.txt", lines)
	h.Write("old/gone.txt", "gone\n")
	h.Write("run.sh", "true\n")
	h.Write("becomes", "a file\n")
	results := h.isolated(
		Edit("a.txt", "line 18.", "the agent's"), Write("new/made.txt", "made\n"),
		Bash(`rm -r old becomes; mkdir becomes; echo in > becomes/folder; chmod +x run.sh; ln -s a.txt link; printf '\0\1' > blob`),
	)
	rig.Equal(t, results[2], "exit status 0")
	rig.Equal(t, h.sh("ls; cat a.txt"), "a.txt\nbecomes\nold\nrun.sh\n"+lines)
	rig.Equal(t, h.copyState(), event.CopyUnapplied)

	mine := strings.Replace(lines, "line 2.", "the user's", 1)
	h.Write("a.txt", mine)
	h.Write("run.sh", "false\n")
	const listing = "find . | sort; cat a.txt; test -x run.sh && echo runs; cat run.sh"
	before := h.sh(listing)
	rig.Contains(t, h.merge(), `Applied "do the task".`, "wrote a.txt", "removed old/gone.txt")
	after := h.sh(listing)
	rig.Equal(t, after, ".\n./a.txt\n./becomes\n./becomes/folder\n./blob\n./link\n./new\n./new/made.txt\n./run.sh\n"+strings.Replace(mine, "line 18.", "the agent's", 1)+"runs\nfalse\n")
	rig.Equal(t, h.copyState(), event.CopyApplied)
	rig.Contains(t, h.merge(), "nothing to apply")

	rig.Contains(t, h.undo(), `Undid the apply of "do the task".`)
	rig.Equal(t, h.sh(listing), before)
	rig.Equal(t, h.copyState(), event.CopyUnapplied)
	rig.Contains(t, h.redo(), "Redid the apply")
	rig.Equal(t, h.sh(listing), after)
	rig.Contains(t, h.merge(), "nothing to apply")
	h.undo()
	h.merge()
	rig.Equal(t, h.sh(listing), after)
}

func TestASecondApplyBringsOnlyWhatIsNew(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", numbered(9))
	h.isolated(Edit("a.txt", "line 1.", "first"), Write("rejected.txt", "no\n"))
	h.merge()
	h.sh("rm rejected.txt; sed -i.bak s/first/mine/ a.txt; rm a.txt.bak")
	h.followUp(Edit("a.txt", "line 9.", "second"))
	rig.Equal(t, h.Read("a.txt"), "mine\n"+numbered(9)[8:])
	h.with(func(a *agent.Agent) {
		diff, _, err := a.Diff(agent.Last)
		rig.Must(t, err)
		rig.Contains(t, diff, "+second")
		rig.Lacks(t, diff, "first", "rejected")
	})
	h.merge()
	rig.Contains(t, h.Read("a.txt"), "mine\n", "second\n")
	rig.Equal(t, h.Has("rejected.txt"), false)
}

func TestUndoAndRewindBeforeAnApplyStayInTheCopy(t *testing.T) {
	h := newAuto(t)
	h.complete(Write("own.txt", "in place\n"))
	h.isolated(Write("one.txt", "1\n"))
	h.followUp(Write("two.txt", "2\n"))
	h.Write("two.txt", "2\n")
	rig.Contains(t, h.undo(), "in its copy")
	rig.Equal(t, h.Has("two.txt"), true)

	// A copy beside the newest session is not what an undo means.
	h.complete(Say("Hello."))
	h.undo()
	rig.Equal(t, h.Has("own.txt"), false)
	rig.Contains(t, h.merge(), "wrote one.txt")
}

func TestAConflictChangesNothingAndTheAgentResolvesItInTheCopy(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", numbered(9))
	h.Write("deleted.txt", "old\n")
	h.isolated(Edit("a.txt", "line 5.", "the agent's"), Write("clean.txt", "clean\n"), Write("deleted.txt", "needed\n"))
	mine := strings.Replace(numbered(9), "line 5.", "the user's", 1)
	h.Write("a.txt", mine)
	h.Write("later.txt", "the user's new file\n")
	h.sh("rm deleted.txt")
	rig.Contains(t, h.merge(), "Nothing of", "conflict: a.txt", "conflict: deleted.txt", "deleted in the workspace")
	rig.Equal(t, h.sh("ls; cat a.txt"), "a.txt\nlater.txt\n"+mine)
	rig.Equal(t, h.copyState(), event.CopyConflict)

	const conflict = "<<<<<<< workspace\nthe user's\n=======\nthe agent's\n>>>>>>> agent\n"
	h.run(agent.Request{Session: agent.Last, Resolve: true}, Bash("cat a.txt later.txt"), Say("I gave up."))
	rig.Contains(t, h.lastRequest(""), "These files have conflicts: a.txt, deleted.txt", conflict, "the user's new file")
	rig.Contains(t, h.merge(), "Nothing of", "still has conflict markers")

	h.run(agent.Request{Session: agent.Last, Resolve: true}, Edit("a.txt", conflict, "both\n"), Bash("rm deleted.txt"))
	rig.Equal(t, h.Read("a.txt"), mine)
	rig.Contains(t, h.merge(), "Applied")
	rig.Equal(t, h.sh("ls; cat a.txt"), "a.txt\nclean.txt\nlater.txt\n"+strings.Replace(mine, "the user's", "both", 1))
}

func TestAConflictCanBeAppliedWithMarkers(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "one\r\ntwo\r\n")
	h.Write("logo.png", "\x00old")
	h.isolated(Edit("a.txt", "two", "the agent's"), Bash(`printf '\0agent' > logo.png`))
	h.Write("a.txt", "one\r\nmine\r\n")
	h.Write("logo.png", "\x00mine")
	rig.Contains(t, h.apply(agent.Applying{Markers: true}), "a.txt has both versions", "conflict: logo.png")
	rig.Equal(t, h.Read("a.txt")+h.Read("logo.png"), "one\r\n<<<<<<< workspace\r\nmine\r\n=======\r\nthe agent's\r\n>>>>>>> agent\r\n\x00mine")
	h.undo()
	rig.Equal(t, h.Read("a.txt"), "one\r\nmine\r\n")
	h.Write("a.txt", "one\r\ntwo\r\n")
	h.with(func(a *agent.Agent) {
		_, err := a.Start(t.Context(), agent.Request{Resolve: true})
		rig.Contains(t, fmt.Sprint(err), "only resolve a conflict in a text")
	})
}

func TestNothingWritesThroughToTheOriginal(t *testing.T) {
	for _, settings := range []string{"", "sandbox.enabled = false"} {
		t.Run(settings, func(t *testing.T) {
			h := newAuto(t)
			if settings != "" {
				h.Configure(auto, settings)
			}
			h.Write(".gitignore", "deps/\nnode_modules/\n.env\n")
			h.Write("src/a.txt", "old\n")
			h.Write("deps/lib.txt", "old\n")
			h.fill("node_modules")
			h.sh("ln src/a.txt hard; ln src/a.txt node_modules/hard; ln -s $PWD/src absolute; ln -s $PWD/src node_modules/linked; ln -s ../project/src around")
			h.gitInit()
			const state = "find . -type f -exec cksum {} + | sort; git for-each-ref"
			before := h.sh(state)
			results := h.isolated(
				Write(h.Path("by-tool.txt"), "new\n"), Write("absolute/by-link.txt", "new\n"), Write("deps/lib.txt", "new\n"),
				Bash("for f in hard node_modules/hard absolute/a.txt around/a.txt node_modules/linked/a.txt "+h.Path("src/a.txt")+"; do echo more >> $f; done; cat src/a.txt"),
				Bash("git add -A && git commit -qm work && git branch other && git tag v1 && git log --format=%s"),
			)
			rig.Worked(t, results...)
			rig.Equal(t, results[3:], []string{"old\nmore\nmore\nmore\nmore\nexit status 0", "work\nfirst\nexit status 0"})
			rig.Equal(t, h.sh(state), before)
			rig.Contains(t, h.merge(), "wrote by-tool.txt", "wrote src/by-link.txt", "wrote deps/lib.txt", "1 commit of its own")
		})
	}
}

func TestTheUsersLaterWorkDoesNotReachTheCopy(t *testing.T) {
	h := newAuto(t)
	h.Write(".gitignore", "dist/\nlocal.ini\n")
	h.Write("a.txt", "main\n")
	h.Write("dist/committed.js", "main\n")
	h.fill("dist")
	h.gitInit()
	h.sh("git add -f dist/committed.js; git commit -qm second; git branch -m main; echo staged > staged.txt; git add staged.txt")
	h.Write("local.ini", "first\n")
	h.isolated(Say("Ready."))
	rig.Equal(t, h.copyState(), event.CopyUnchanged)
	h.sh("git checkout -qb other; echo other | tee a.txt dist/committed.js later.txt; git commit -qam third; git branch -D main; echo later > local.ini")
	h.followUp(Bash("cat a.txt dist/committed.js; ls; git branch; git log --format=%s; git status --short; cat local.ini"))
	rig.Equal(t, h.Results()[0], "main\nmain\na.txt\ndist\nlocal.ini\nstaged.txt\n* main\nsecond\nfirst\nA  staged.txt\nfirst\nexit status 0")
}

func TestAnEditablePythonInstallLeadsToTheCopy(t *testing.T) {
	h := newAuto(t)
	rig.Need(t, "python3")
	h.Write("src/pkg/__init__.py", "VALUE = 'original'\n")
	h.sh(`python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; echo "$OLDPWD/src" > __editable__.pkg.pth`)
	h.Write(".venv/bin/show", "#!"+h.Path(".venv/bin/python")+"\nimport pkg\nprint(pkg.VALUE)\nopen(pkg.__file__, 'a').write('# touched')\n")
	h.sh("chmod +x .venv/bin/show")
	h.fill(".venv")
	results := h.isolated(Edit("src/pkg/__init__.py", "original", "copy"), Bash(".venv/bin/show"))
	rig.Equal(t, results[1], "copy\nexit status 0")
	rig.Equal(t, h.sh("find src -type f | xargs cat"), "VALUE = 'original'\n")
}

func TestSubmodulesNestedRepositoriesAndWorktreesStandAloneInTheCopy(t *testing.T) {
	h := newAuto(t)
	h.Write("../library/lib.txt", "lib\n")
	h.Write("package/a.txt", "a\n")
	h.gitInit()
	h.sh(`(cd ../library; git init -q; git add .; git commit -qm lib)
		git worktree add -q -b side ../side; cd ../side
		git -c protocol.file.allow=always submodule -q add ../library package/sub; git commit -qm sub
		git clone -q ../library package/nested; echo nested > .gitignore; head -c 3000000 /dev/zero > package/nested/large; ln -s ../../library package/outside`)
	h.folders = []string{h.Path("../side/package")}
	const state = "cd ..; find project side library -type f -exec cksum {} + | sort"
	before := h.sh(state)
	results := h.isolated(
		Bash("echo more | tee -a a.txt sub/lib.txt nested/lib.txt; cat outside/lib.txt"),
		Bash("git -C sub commit -qam inner && git -C nested commit -qam inner && git commit -qam outer && git log --format=%s && git branch --show-current"),
		Write("outside/lib.txt", "lost\n"),
	)
	rig.Equal(t, results[:2], []string{"more\nlib\nexit status 0", "outer\nsub\nfirst\nside\nexit status 0"})
	rig.Failed(t, results[2], "outside_workspace")
	rig.Equal(t, h.sh(state), before)
	rig.Contains(t, h.merge(), "wrote a.txt", "wrote sub/lib.txt", "wrote nested/lib.txt")
	rig.Equal(t, h.Read("../side/package/sub/lib.txt"), "lib\nmore\n")
}

func TestABranchHasTheAgentsWorkAndNotTheUsers(t *testing.T) {
	h := newAuto(t)
	h.Write(".gitignore", "local.json\n")
	h.Write("a.txt", numbered(9))
	h.Write("gone.txt", "gone\n")
	h.gitInit()
	h.Write("a.txt", strings.Replace(numbered(9), "line 1.", "uncommitted", 1))
	h.Write("draft.txt", "mine\n")
	h.isolated(
		Write("b.txt", "b\n"), Bash("git add b.txt && git commit -qm 'Add b'"),
		Edit("a.txt", "line 9.", "the agent's"), Bash("rm gone.txt"), Write("local.json", "{}\n"), Write(".env", "TOKEN=made-up-0123456789\n"),
	)
	const state = "git status --short --branch; cat a.txt"
	before := h.sh(state)
	rig.Contains(t, h.apply(agent.Applying{Branch: "--force"}), "does not take")
	rig.Contains(t, h.apply(agent.Applying{Branch: "agent/task"}), "Made the branch agent/task", "2 commits", "local.json: git ignores it", ".env: it may hold secrets")
	rig.Equal(t, h.sh(state), before)
	rig.Equal(t, h.sh("git log --format=%s agent/task; git ls-tree --name-only agent/task; git show agent/task:a.txt; git fsck --no-dangling"),
		"do the task\nAdd b\nfirst\n.gitignore\na.txt\nb.txt\n"+strings.Replace(numbered(9), "line 9.", "the agent's", 1))
	rig.Contains(t, h.apply(agent.Applying{Branch: "agent/task"}), "already")
}

func TestDiscardAndDeleteFreeTheSpace(t *testing.T) {
	h := newAuto(t)
	h.isolated(Write("lost.txt", "x\n"))
	h.with(func(a *agent.Agent) {
		discarded, err := a.Discard("")
		rig.Must(t, err)
		rig.Contains(t, discarded.String(), "its changes to 1 file")
	})
	rig.Equal(t, []any{len(h.copies()), h.copyState()}, []any{0, event.CopyDiscarded})
	rig.Contains(t, h.merge(), "has been discarded")
	rig.Contains(t, h.undo(), "nothing to undo")

	h.followUp(Bash("ls; touch again"))
	rig.Contains(t, h.lastRequest("user"), "This is a new copy")
	rig.Equal(t, []any{h.Results()[1], h.Has("again")}, []any{"exit status 0", false})

	// Nor does a copy that was removed by hand send the session to the user's files.
	rig.Must(t, os.RemoveAll(h.copies()[0]))
	rig.Contains(t, h.undo(), "has been discarded")
	h.followUp(Write("third", ""))
	rig.Equal(t, h.Has("third"), false)
	h.with(func(a *agent.Agent) {
		all, _ := a.Sessions(false)
		_, err := a.Delete(all...)
		rig.Must(t, err)
	})
	rig.Equal(t, len(h.copies()), 0)
}

func TestOnlyASessionThatHasChangedNothingMovesToACopy(t *testing.T) {
	h := newAuto(t)
	h.complete(Say("A plan."))
	h.run(agent.Request{Session: agent.Last, Prompt: "do it", Isolated: true}, Write("a.txt", "a\n"))
	rig.Equal(t, h.Has("a.txt"), false)
	h.complete(Write("b.txt", "b\n"))
	h.with(func(a *agent.Agent) {
		_, err := a.Start(t.Context(), agent.Request{Session: agent.Last, Prompt: "more", Isolated: true})
		rig.Contains(t, fmt.Sprint(err), "cannot move to a copy")
	})
	rig.Equal(t, len(h.copies()), 1)
}

func TestAWorkspaceThatHasMovedLosesNothing(t *testing.T) {
	h := newAuto(t)
	h.isolated(Write("a.txt", "a\n"))
	moved := h.Dir + "-moved"
	rig.Must(t, os.Rename(h.Dir, moved))
	h.folders = []string{moved}
	rig.Contains(t, h.merge(), "has been moved or deleted", h.copyRoot())
	rig.Must(t, os.Rename(moved, h.Dir))
	h.folders = []string{h.Dir}
	rig.Contains(t, h.merge(), "wrote a.txt")
}

func TestACopyThatWasAppliedLongAgoIsRemovedAndNoOther(t *testing.T) {
	h := newAuto(t)
	h.isolated(Write("applied.txt", "x\n"))
	h.merge()
	applied := filepath.Dir(filepath.Dir(h.copyRoot()))
	h.isolated(Write("edited.txt", "x\n"))
	h.merge()
	rig.Must(t, os.WriteFile(filepath.Join(h.copyRoot(), "edited.txt"), []byte("by hand\n"), 0o644))
	h.isolated(Write("unapplied.txt", "x\n"))
	orphan := session.CopyFolder(h.State, "0123456789ab")
	rig.Must(t, os.Mkdir(orphan, 0o700))
	h.age(8)
	h.isolated(Say("Hello."))
	for _, folder := range []string{applied, orphan} {
		_, err := os.Stat(folder)
		rig.Equal(t, errors.Is(err, os.ErrNotExist), true)
	}
	rig.Equal(t, len(h.copies()), 3)
}

func TestAServerOfAnIsolatedRunWorksInTheCopy(t *testing.T) {
	h := newAuto(t, server("s", ""))
	h.Write(".gitignore", "deps/\n")
	h.fill("deps")
	results := h.isolated(Call("mcp_s_echo", "n", 1), Bash("cat starts"))
	rig.Worked(t, results...)
	rig.Equal(t, []any{results[1], h.Has("starts")}, []any{"+\nexit status 0", false})
}
