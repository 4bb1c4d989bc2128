package workspace

import (
	"path/filepath"
	"testing"
	"time"

	"agentd/internal/fault"
	"agentd/test/rig"
	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/files"
)

func write(name, content string) *files.Op {
	return files.Write(name, func(string) (string, error) { return content, nil })
}

func mustApply(t *testing.T, checkout *Checkout, ops ...*files.Op) {
	t.Helper()
	for _, op := range ops {
		_, err := checkout.Files.Apply(t.Context(), op)
		rig.Must(t, err)
	}
}

func inCopy(p *rig.Project) string { return "../state/isolated/one/tree/" + filepath.Base(p.Dir) }

// openCopy copies the project to the state folder, and returns its checkout there.
func openCopy(t *testing.T, p *rig.Project, ws *Workspace, rules Rules, seen map[string]string) *Checkout {
	copied, _, err := openIn(t, ws, p.Dir, rules).Isolate(t.Context(), "", filepath.Join(p.Root, "state", "isolated", "one"))
	rig.Must(t, err)
	checkout := ws.OpenCopy(ProjectAt(p.Dir), copied, rules, seen)
	t.Cleanup(checkout.Close)
	return checkout
}

func TestChangesMadeAtOneRootAreUndoneInACopy(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("edited.txt", "old\n")
	p.Write("deleted.txt", "kept\n")
	p.Write("src/appended.txt", "one\n")
	ws := newWorkspace(t, p.Dir)
	rules := commandRules(t, p)
	original := openIn(t, ws, p.Dir, rules)
	mustApply(t, original, write("edited.txt", "new\n"), write("made/file.txt", "new\n"), files.Delete("deleted.txt"))
	mustRun(t, original, command.Command{Script: "echo two >> src/appended.txt"})
	deltas, stored := throughLog(t, original.Changes.Deltas())
	rig.Contains(t, stored, `"path":"made/file.txt"`, `"path":"src/appended.txt"`)
	rig.Lacks(t, stored, p.Root)

	copied := openCopy(t, p, ws, rules, nil)
	rig.Equal(t, undo(t, copied, deltas), map[string]string{
		"deleted.txt": changes.Restored, "edited.txt": changes.Restored, "made/file.txt": changes.Removed, "src/appended.txt": changes.Restored,
	})
	rig.Equal(t, p.Read(inCopy(p)+"/edited.txt")+p.Read(inCopy(p)+"/deleted.txt")+p.Read(inCopy(p)+"/src/appended.txt"), "old\nkept\none\n")
	rig.Equal(t, p.Has(inCopy(p)+"/made"), false)
	rig.Equal(t, p.Read("edited.txt")+p.Read("made/file.txt")+p.Read("src/appended.txt"), "new\nnew\none\ntwo\n")
	rig.Equal(t, p.Has("deleted.txt"), false)
}

func TestACommitMadeAtOneRootIsUndoneInACopy(t *testing.T) {
	rig.Require(t, Enforced().Traced, "a command's writes cannot be watched here")
	p := rig.NewProject(t)
	asUser(t, p, p.Dir, "git init -qb main; git commit -qm first --allow-empty")
	ws := newWorkspace(t, p.Dir)
	rules := commandRules(t, p)
	original := openIn(t, ws, p.Dir, rules)
	mustRun(t, original, command.Command{Script: "echo a > a.txt && git add . && git commit -qm second && git config user.name b", Git: command.GitConfigures})
	deltas, stored := throughLog(t, original.Changes.Deltas())
	rig.Contains(t, stored, `"path":".git"`, `"in_git":".git"`)
	rig.Lacks(t, stored, p.Root)

	copied := openCopy(t, p, ws, rules, nil)
	undo(t, copied, deltas)
	const state = "git log --format=%s; git status --short; git config user.name || true"
	rig.Equal(t, asUser(t, p, copied.Root, state), "first")
	rig.Equal(t, asUser(t, p, p.Dir, state), "second\nfirst\nb")
}

func TestWhatWasSeenAtOneRootHoldsInACopy(t *testing.T) {
	p := rig.NewProject(t)
	ws := newWorkspace(t, p.Dir)
	original := openIn(t, ws, p.Dir, Rules{})
	for _, name := range []string{"same.txt", "src/differs.txt"} {
		_, err := original.Files.Read(p.Write(name, "seen\n"))
		rig.Must(t, err)
	}
	seen, stored := throughLog(t, original.Files.Seen())
	rig.Lacks(t, stored, p.Root)

	copied := openCopy(t, p, ws, Rules{}, seen)
	p.Write(inCopy(p)+"/src/differs.txt", "someone else's\n")
	p.Write("same.txt", "changed in the original only\n")
	rig.Equal(t, copied.Files.News(0), []files.News{{Name: "src/differs.txt"}})
	_, err := copied.Files.Apply(t.Context(), write("src/differs.txt", "lost\n"))
	rig.Equal(t, fault.KindOf(err), fault.Stale)
	mustApply(t, copied, write("same.txt", "new\n"))
	rig.Equal(t, p.Read(inCopy(p)+"/same.txt"), "new\n")
}

func TestAnIntentIsSettledInACopy(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	ws := newWorkspace(t, p.Dir)
	var intent changes.Delta
	rules := Rules{Store: newStore(t), Intend: func(d changes.Delta) { intent = d }}
	copied := openCopy(t, p, ws, rules, nil)
	original := openIn(t, ws, p.Dir, rules)
	mustApply(t, original, write("a.txt", "new\n"))

	_, inOriginal := original.Changes.Settle(intent, time.Now())
	_, copyHasIt := copied.Changes.Settle(intent, time.Now())
	rig.Equal(t, []bool{inOriginal, copyHasIt}, []bool{true, false})
}
