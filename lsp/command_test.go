package lsp_test

import (
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

// withUnsaved returns a buffer of a.txt whose first line has been typed over.
func withUnsaved(t *testing.T, settings ...string) (*rig.Project, *rig.Editor, *rig.Buffer) {
	rig.Require(t, workspace.Enforced().Namespaces && workspace.Enforced().Traced, "commands cannot be shown buffers here")
	p, e := start(t, rig.EditorOptions{Plugin: true}, append(settings, `approval = "auto"`)...)
	b := open(p, e, "a.txt", "saved\n2\n3\n")
	b.Type("saved", "typed")
	return p, e, b
}

func TestCommandsSeeUnsavedText(t *testing.T) {
	for _, sandbox := range []string{"", "sandbox.enabled = false"} {
		p, e, _ := withUnsaved(t, sandbox)
		rig.Equal(t, e.Complete(Bash("head -1 a.txt"), Bash("sh -c 'head -1 a.txt'")), []string{"typed\nexit status 0", "typed\nexit status 0"})
		rig.Equal(t, p.Read("a.txt"), "saved\n2\n3\n")
	}
}

func TestWhatACommandWritesReachesTheBuffer(t *testing.T) {
	for _, command := range []string{
		"sed -i s/2/two/ a.txt", `printf 'typed\ntwo\n3\n' > a.txt`, `t=$(mktemp); sed s/2/two/ a.txt > "$t" && mv "$t" a.txt`,
		"sed -i s/2/x/ a.txt && sed -i s/x/two/ a.txt && grep -q two a.txt",
	} {
		p, e, b := withUnsaved(t)
		results := e.Complete(Bash(command), Bash("ls -A"))
		rig.Contains(t, results[0], "exit status 0", "is in the editor")
		rig.Equal(t, b.Text()+p.Read("a.txt")+results[1], "typed\ntwo\n3\n"+"saved\n2\n3\n"+"a.txt\nexit status 0")

		e.Execute("agentd.undo")
		e.AwaitMessage("window/showMessage", "restored a.txt")
		rig.Equal(t, b.Text(), "typed\n2\n3\n")
	}
}

func TestTypingDuringACommandSurvives(t *testing.T) {
	for line, want := range map[string][2]string{
		"3": {"typed\ntwo\nmine\n", "is in the editor"},
		"2": {"typed\nmine\n3\n", "was not applied: the user has changed the same lines"},
	} {
		p, e, b := withUnsaved(t)
		p.Model.Play(Bash("sed -i s/2/two/ a.txt; touch started; until [ -e go ]; do sleep 0.01; done"))
		session := e.Execute("agentd.ask", "go").Session
		rig.Await(t, "the command", func() bool { return p.Has("started") })
		b.Type(line, "mine")
		p.Write("go", "")
		e.AwaitState(session, "ended")
		rig.Equal(t, b.Text(), want[0])
		rig.Contains(t, p.Results()[0], want[1])
	}
}

func TestACommandCannotRemoveAFileWithUnsavedText(t *testing.T) {
	p, e, _ := withUnsaved(t)
	rig.Contains(t, e.Complete(Bash("rm a.txt 2> /dev/null"))[0], "exit status 1", "a.txt has unsaved changes")
	rig.Equal(t, p.Has("a.txt"), true)
}

func TestGitThatChangesThingsSeesTheDisk(t *testing.T) {
	rig.Need(t, "git")
	p, e, _ := withUnsaved(t)
	result := e.Complete(Bash("git init -q && git add a.txt && git show :a.txt"))[0]
	rig.Contains(t, result, "saved\n2\n3\nexit status 0", "not the unsaved text in the editor, of: a.txt")
	e.AwaitMessage("agentd/event", `"unsaved":["`+p.Path("a.txt"))
}

func TestACommitHasTheAgentsUnsavedEditsAndNoTyping(t *testing.T) {
	rig.Need(t, "git")
	const commit = "git add -A && git -c user.name=a -c user.email=a@example.org commit -qm fix && git show HEAD:a.txt"
	p, e, b := withUnsaved(t)
	results := e.Complete(Bash("git init -q"), Edit("a.txt", "3", "three"), Bash(commit))
	rig.Contains(t, results[2], "saved\n2\nthree\nexit status 0", "not the user's unsaved typing, in: a.txt")

	// The user types on the agent's own line.
	b.Type("three", "three, mine")
	results = e.Complete(Edit("a.txt", "2", "two"), Bash(commit))
	rig.Contains(t, results[len(results)-1], "saved\ntwo\nthree\nexit status 0")
	rig.Equal(t, b.Text()+p.Read("a.txt"), "typed\ntwo\nthree, mine\n"+"saved\n2\n3\n")
}

func TestAScriptCommitsTheAgentsUnsavedEditsButNeverTyping(t *testing.T) {
	rig.Need(t, "git")
	p, e, b := withUnsaved(t)
	p.Write("stage.sh", "git add a.txt && git show :a.txt")
	results := e.Complete(Bash("git init -q"), Bash("sh stage.sh"))
	rig.Lacks(t, results[1], "typed")
	e.Save(b)
	results = e.Complete(Edit("a.txt", "3", "three"), Bash("sh stage.sh"))
	rig.Equal(t, results[len(results)-1], "typed\n2\nthree\nexit status 0")
}

func TestACheckThatMissedTheAgentsEditsVerifiesNothing(t *testing.T) {
	rig.Need(t, "git")
	const check = "git add a.txt && grep -q saved a.txt"
	p, e, _ := withUnsaved(t, `auto.check = "`+check+`"`)
	p.Model.Play(MakePlan("Before: "+check, "After: "+check), Bash("git init -q"), Mark(1, "done"), Edit("a.txt", "typed", "broken"), Mark(2, "done"))
	rig.Equal(t, e.AwaitState(e.Execute("agentd.auto", "go").Session, "ended").Stop, "unverified")
	rig.Contains(t, e.AwaitMessage("agentd/event", `"type":"report"`), "2 done, of which 0 verified", `"doubt":"unsaved"`, "unsaved edits to a.txt. Save them")
}

func TestMovesThatWouldLoseSomethingAreRefusedOrCanBeUndone(t *testing.T) {
	p, e, b := withUnsaved(t)
	p.Write("draft", "draft\n")
	p.Write("image", "\x00")
	open(p, e, "dir/b.txt", "saved").Type("saved", "typed")
	e.Complete(Bash("mv -n draft a.txt; mv image a.txt; mv dir other"))
	rig.Equal(t, []any{b.Text(), p.Has("draft"), p.Has("image"), p.Has("dir")}, []any{"typed\n2\n3\n", true, true, true})
	e.Complete(Bash("mv draft a.txt"))
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "restored draft")
	rig.Equal(t, b.Text()+p.Read("draft"), "typed\n2\n3\ndraft\n")
}

func TestAChangeThatOnlyReachedTheDiskIsNamedAndUndone(t *testing.T) {
	rig.Need(t, "git")
	p, e, b := withUnsaved(t)
	rig.Contains(t, e.Complete(Bash("sed -i s/3/three/ a.txt && git init -q"))[0], "a.txt changed on disk, but not in the editor")
	e.Execute("agentd.undo")
	e.AwaitMessage("window/showMessage", "restored a.txt")
	rig.Equal(t, b.Text()+p.Read("a.txt"), "typed\n2\n3\n"+"saved\n2\n3\n")
}
