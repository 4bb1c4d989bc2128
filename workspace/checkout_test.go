package workspace

import (
	"os"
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

// openCopy copies the project to ../copy, and returns its checkout there.
func openCopy(t *testing.T, p *rig.Project, ws *Workspace, rules Rules, seen map[string]string) *Checkout {
	root := filepath.Join(p.Root, "copy")
	rig.Must(t, os.CopyFS(root, os.DirFS(p.Dir)))
	checkout, err := ws.OpenAt(ProjectAt(p.Dir), root, rules, seen)
	rig.Must(t, err)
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
	rig.Equal(t, p.Read("../copy/edited.txt")+p.Read("../copy/deleted.txt")+p.Read("../copy/src/appended.txt"), "old\nkept\none\n")
	rig.Equal(t, p.Has("../copy/made"), false)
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
	p.Write("../copy/src/differs.txt", "someone else's\n")
	p.Write("same.txt", "changed in the original only\n")
	rig.Equal(t, copied.Files.News(0), []files.News{{Name: "src/differs.txt"}})
	_, err := copied.Files.Apply(t.Context(), write("src/differs.txt", "lost\n"))
	rig.Equal(t, fault.KindOf(err), fault.Stale)
	mustApply(t, copied, write("same.txt", "new\n"))
	rig.Equal(t, p.Read("../copy/same.txt"), "new\n")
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
	_, inCopy := copied.Changes.Settle(intent, time.Now())
	rig.Equal(t, []bool{inOriginal, inCopy}, []bool{true, false})
}

func TestACopyTakesThePlaceOfTheProjectsFolder(t *testing.T) {
	p := rig.NewProject(t)
	p.Write("a.txt", "old\n")
	second := p.Write("../second/b.txt", "old\n")
	ws := newWorkspace(t, p.Dir, filepath.Dir(second))
	copied := openCopy(t, p, ws, commandRules(t, p), nil)
	rig.Equal(t, copied.Project, ProjectAt(p.Dir))
	rig.Equal(t, fault.KindOf(copied.Files.CheckWrite(p.Path("a.txt"))), fault.OutsideWorkspace)

	mustRun(t, copied, command.Command{Script: "echo new > a.txt"})
	mustApply(t, copied, write(second, "new\n"))
	rig.Equal(t, p.Read("a.txt")+p.Read("../copy/a.txt"), "old\nnew\n")
	deltas, _ := throughLog(t, copied.Changes.Deltas())
	rig.Equal(t, undo(t, copied, deltas), map[string]string{"a.txt": changes.Restored, filepath.ToSlash(second): changes.Restored})

	ws.RemoveFolder(p.Dir)
	rig.Equal(t, fault.KindOf(copied.Files.CheckRead("a.txt")), fault.OutsideWorkspace)
	_, err := ws.OpenAt(ProjectAt(p.Dir), second, Rules{}, nil)
	rig.Contains(t, err.Error(), "not a folder")
}
