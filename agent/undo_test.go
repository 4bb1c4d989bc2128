package agent_test

import (
	"slices"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

// tree describes every path in the workspace, with its mode and its content.
func (h *harness) tree() string {
	return h.sh(`find . | LC_ALL=C sort | while read -r f; do
		echo "$f $(ls -ld "$f" | cut -c1-10) $(readlink "$f" || { [ -f "$f" ] && cksum < "$f"; })"; done`)
}

func needTracing(t *testing.T) {
	rig.Require(t, workspace.Enforced().Traced, "a command's writes cannot be watched here")
}

// inState returns all that is in the state folder, or in a part of it.
func (h *harness) inState(glob string) string {
	return h.sh("cd ../state; find " + glob + " -type f -exec cat {} +")
}

func TestUndoTakesBackTurnAfterTurn(t *testing.T) {
	h := newAuto(t)
	h.Write("a.txt", "caf\xe9\r\nold\nend")
	h.Write("data.bin", "\x00\x01")
	h.Write("dir/sub/b.txt", "b\n")
	h.Write("empty", "")
	h.Write("bad\xff", "odd name\n")
	h.Write("tool.sh", "true\n")
	h.sh("mkdir hollow; chmod 750 tool.sh; ln -s a.txt link")
	var trees []string
	for i, turn := range [][]Reply{
		{Edit("link", "old", "new"), Edit("a.txt", "new", "newer"), Write("x/y/z.txt", "z"), remove("data.bin"), remove("link")},
		{Bash("mv dir moved && echo more >> moved/sub/b.txt && rmdir hollow && chmod 600 a.txt && rm bad* && ln -s x link")},
		{Bash("rm -r moved tool.sh empty && touch moved && mkdir tool.sh && touch tool.sh/in; ln -sfn a.txt link; exit 1")},
		{Bash("mv x y && ln -s y x && sed 's/z/Z/' y/y/z.txt > t && mv t y/y/z.txt")},
	} {
		trees = append(trees, h.tree())
		req := agent.Request{Prompt: "a turn"}
		if i == 1 {
			req.Session = "last"
		}
		h.run(req, turn...)
		rig.Worked(t, h.Results()...)
		h.complete(Read("a.txt")) // a turn that changes nothing does not count
	}
	for _, tree := range slices.Backward(trees) {
		rig.Lacks(t, h.undo(), "left alone", "not covered")
		rig.Equal(t, h.tree(), tree)
	}
	rig.Equal(t, h.undo(), "there is nothing to undo")
}

func TestUndoKeepsTheUsersChanges(t *testing.T) {
	h := newAuto(t)
	for _, name := range []string{"apart", "same", "deleted", "between"} {
		h.Write(name, "1\r\n2\r\n3\r\n")
	}
	h.complete(
		Edit("apart", "1", "one").And(Edit("same", "1", "one"), Write("dir/new", "new\n"), Write("made", "new\n"), remove("deleted"), Edit("between", "1", "one")),
		Bash("rm between").After(func() { h.Write("between", "one\r\n2\r\nmine\r\n") }))
	h.Write("apart", "one\r\nmine\r\n3\r\n")
	h.Write("same", "mine\r\n2\r\n3\r\n")
	h.Write("made", "new\nmine\n")
	h.Write("deleted", "mine\n")
	h.Write("dir/mine", "mine\n")
	rig.Contains(t, h.undo(), "conflict: same", "conflict: made", "conflict: deleted", "restored apart", "removed dir/new")
	rig.Equal(t, h.sh("cat apart between same made deleted dir/*"), "1\r\nmine\r\n3\r\n"+"1\r\n2\r\nmine\r\n"+"mine\r\n2\r\n3\r\n"+"new\nmine\n"+"mine\n"+"mine\n")

	h.run(agent.Request{Session: "last", Prompt: "go on"})
	rig.Contains(t, h.lastRequest("user"), "The user has undone", "restored apart")
}

func TestUndoKeepsWhatTheUserSavedDuringACommand(t *testing.T) {
	needTracing(t)
	h := newAuto(t)
	h.Write("theirs", "old\n")
	h.Write("both", "old\n")
	h.Write("mode", "old\n")
	h.onEvent = func(_ *agent.Run, e event.Event) {
		if _, ok := e.(event.ToolCall); ok {
			rig.Await(t, "the command", func() bool { return h.Has("started") })
			h.sh("echo mine > theirs; echo mine >> both; echo mine > mode; echo mine > new; touch go")
		}
	}
	h.complete(Bash("chmod +x mode; echo agent >> both; touch started; until [ -e go ]; do sleep 0.01; done; touch last"))
	rig.Contains(t, h.undo(), "conflict: both", "removed started", "removed last")
	rig.Equal(t, h.sh("ls; cat theirs mode both"), "both\ngo\nmode\nnew\ntheirs\nmine\nmine\nold\nagent\nmine\n")
}

func TestUndoDoesNotRemoveWhatACommandOnlyStoppedIgnoring(t *testing.T) {
	h := newAuto(t)
	h.Write(".gitignore", "notes/\n")
	h.Write("notes/mine", "only copy\n")
	h.complete(Bash("rm .gitignore"))
	h.undo()
	rig.Equal(t, h.Read(".gitignore")+h.Read("notes/mine"), "notes/\nonly copy\n")
}

func TestUndoKeepsOnlyWhatChanged(t *testing.T) {
	h := newAuto(t)
	h.Write("nested/.git/HEAD", "untouched content")
	h.Write("nested/other", "untouched content")
	h.Write("nested/a", "earlier content")
	h.complete(Bash("echo new > nested/a"))
	rig.Contains(t, h.inState("copies"), "earlier content")
	rig.Lacks(t, h.inState("."), "untouched content")
}

func TestUndoNeverDestroysTheOnlyCopy(t *testing.T) {
	for _, command := range []string{
		"cat data.db > copy && rm data.db", "mv data.db tmp.db && mv tmp.db copy", `t=$(mktemp) && cp data.db "$t" && rm data.db && mv "$t" copy`,
	} {
		h := newAuto(t)
		h.Write(".gitignore", "*.db\n")
		h.Write("data.db", "only copy\n")
		h.complete(Bash(command))
		report := h.undo()
		if workspace.Enforced().Traced {
			rig.Equal(t, h.Read("data.db"), "only copy\n")
		} else {
			rig.Contains(t, report, "is kept in "+h.State)
			rig.Equal(t, h.sh("cat ../state/undone/*/copy"), "only copy\n")
		}
	}
}

func TestUndoOfOddButOrdinaryCommands(t *testing.T) {
	h := newAuto(t)
	h.Write("gen.txt", "one\n")
	h.Write("pkg/.agentd.toml", "")
	before := h.tree()
	h.complete(Bash("echo two > gen.txt; chmod 444 gen.txt; mv pkg pkg2"))
	h.undo()
	rig.Equal(t, h.tree(), before)
}

func TestABackgroundProcessIsTheAgentToo(t *testing.T) {
	needTracing(t)
	const lines = "1\n2\n3\n4\n"
	appended := func(h *harness, times int) func() {
		return func() {
			rig.Await(t, "the process", func() bool { return strings.Count(h.Read("a"), "made") >= times })
		}
	}
	for name, script := range map[string]func(*harness) []Reply{
		"an edit": func(h *harness) []Reply {
			return []Reply{inBackground("echo made >> a; sleep 600"), Edit("a", "1", "one").After(appended(h, 1))}
		},
		"a command": func(h *harness) []Reply {
			return []Reply{inBackground("echo made >> a; sleep 600"), Bash("sed -i s/4/four/ a").After(appended(h, 1))}
		},
		"in turns, within one command": func(h *harness) []Reply {
			return []Reply{
				inBackground("echo made >> a; until grep -q one a; do sleep 0.01; done; echo made >> a; sleep 600"),
				Bash("sed -i s/1/one/ a; until [ $(grep -c made a) = 2 ]; do sleep 0.01; done; sed -i s/4/four/ a").After(appended(h, 1)),
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, `approval = "auto"`)
			h.Write("a", lines)
			h.complete(script(h)...)
			rig.Contains(t, h.undo(), "restored a")
			rig.Equal(t, h.Read("a"), lines)
		})
	}
}

func inBackground(command string) Reply { return Call("bash", "command", command, "background", true) }

func TestUndoTakesBackWhatAFormatterHasBeenOverSince(t *testing.T) {
	h := newHarness(t)
	h.Write("a.js", "function f() {\n  return 1;\n}\n")
	h.complete(Edit("a.js", "  return", "  if(b === 0) {throw 'zero'} \n  return"))
	h.Write("a.js", "function f() {\n  if (b === 0) {\n    throw \"zero\";\n  }\n  return 1;\n}\n// mine\n")
	h.undo()
	rig.Equal(t, h.Read("a.js"), "function f() {\n  return 1;\n}\n// mine\n")
}

func TestUndoSetsAModeBackWhenTheContentIsBackAlready(t *testing.T) {
	h := newHarness(t, `approval = "auto"`)
	h.Write("run.sh", "a\n")
	before := h.tree()
	h.complete(Bash("chmod +x run.sh; echo b >> run.sh"))
	h.sh("echo a > run.sh")
	h.undo()
	rig.Equal(t, h.tree(), before)
}
