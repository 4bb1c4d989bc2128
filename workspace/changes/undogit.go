package changes

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
)

// A gitReversal is one repository on its way back.
type gitReversal struct {
	journal *Journal
	course  *course
	gitDir  string // real
	name    string // of that
	history []*git.Change
	files   []Delta // in the git folder

	results       []Undone
	restoredFiles bool // some of those files have been put back
}

// gitReversals takes the changes to repositories out of deltas. An inner repository comes
// before the one that holds it.
func (j *Journal) gitReversals(c *course, deltas []Delta) (repositories []*gitReversal, rest []Delta) {
	byDir := map[string]*gitReversal{}
	reversalOf := func(name storedPath) *gitReversal {
		gitDir := j.pathOf(name)
		if byDir[gitDir] == nil {
			byDir[gitDir] = &gitReversal{journal: j, course: c, gitDir: gitDir, name: j.files.NameOf(gitDir)}
		}
		return byDir[gitDir]
	}
	for _, d := range deltas {
		switch {
		case d.Git != nil:
			g := reversalOf(d.Path)
			g.history = append(g.history, d.Git)
		case d.InGit != "":
			g := reversalOf(d.InGit)
			g.files = append(g.files, d)
		default:
			rest = append(rest, d)
		}
	}
	for _, gitDir := range slices.Backward(slices.Sorted(maps.Keys(byDir))) {
		repositories = append(repositories, byDir[gitDir])
	}
	return repositories, rest
}

// restoreHistory puts back what the refs need before they can go back: objects and reflogs,
// or all of a repository that was deleted.
func (g *gitReversal) restoreHistory(ctx context.Context) {
	deleted := !git.IsGitDir(g.gitDir)
	var now, later []Delta
	for _, d := range g.files {
		path := filepath.ToSlash(g.journal.pathOf(d.Path))
		if deleted || text.Mentions(path, "/objects/", "/logs/") {
			now = append(now, d)
		} else {
			later = append(later, d)
		}
	}
	g.files = later
	// A redo leaves these, since the user's next commits may rest on them.
	g.undoFiles(ctx, &course{}, now)
	if deleted && g.restoredFiles {
		_ = g.course.note(Delta{Path: g.journal.nameOf(g.gitDir), Uncovered: uncoveredGit})
	}
}

// spareCheckedOut marks the changes to the files that a switch of branch brought, if HEAD cannot go back.
// Otherwise the files of one branch would stand as changes to another.
func (g *gitReversal) spareCheckedOut(deltas []Delta) {
	names := g.journal.git().CheckedOutForGood(g.gitDir, g.history)
	for i, d := range deltas {
		// The names start at the top of the work tree, which a git folder does not always tell.
		for rest := filepath.ToSlash(g.journal.pathOf(d.Path)); rest != "" && len(names) > 0; {
			if _, rest, _ = strings.Cut(rest, "/"); names[rest] {
				deltas[i].uncover(uncoveredCheckedOut)
			}
		}
	}
}

// undoFiles reports only what goes wrong, since the files of .git mean little to the user.
func (g *gitReversal) undoFiles(ctx context.Context, c *course, deltas []Delta) {
	for _, r := range g.journal.undoFiles(ctx, c, deltas) {
		if r.Outcome == Restored || r.Outcome == Removed {
			g.restoredFiles = true
		}
		if r.isLeftAlone() && (r.Outcome != Conflict || filepath.Base(r.path) == "config") {
			g.results = append(g.results, r.Undone)
		}
	}
}

// finish takes the refs, the index and the stash back, once the files of the work tree are.
func (g *gitReversal) finish(ctx context.Context, filesAreBack bool) {
	var undone git.Undone
	if len(g.history) > 0 && git.IsGitDir(g.gitDir) {
		var err error
		if undone, err = g.undoHistory(filesAreBack); err != nil {
			g.report(g.name, Failed, err.Error())
			return
		}
		if g.history[0].Created {
			g.results = append(g.results, g.remove(undone.Removable))
			return
		}
	}
	for _, what := range slices.Sorted(maps.Keys(undone.Outcomes)) {
		g.report(what, undone.Outcomes[what], "")
	}
	for _, what := range slices.Sorted(maps.Keys(undone.Kept)) {
		g.report(what, Conflict, undone.Kept[what])
	}
	if slices.ContainsFunc(g.history, func(c *git.Change) bool { return c.Pushed }) {
		g.report("a push", Uncovered, "it went to another repository")
	}
	// The state of a merge or a rebase would not fit a commit that stays.
	if len(undone.Kept) == 0 {
		g.undoFiles(ctx, g.course, g.files)
	}
	if g.restoredFiles && len(undone.Outcomes) == 0 {
		g.results = append(g.results, Undone{Name: "the files in " + g.name, Outcome: Restored})
	}
}

// report names the repository too, unless it is the root's own.
func (g *gitReversal) report(what, outcome, reason string) {
	if what != g.name && g.name != ".git" {
		what += " in " + g.name
	}
	g.results = append(g.results, Undone{Name: what, Outcome: outcome, Reason: reason})
}

func (g *gitReversal) undoHistory(filesAreBack bool) (git.Undone, error) {
	if _, err := g.journal.files.Locate(g.gitDir, files.Undoing); err != nil {
		return git.Undone{}, err
	}
	if !g.history[0].Created { // such a one is kept whole as it is removed
		defer g.watchGit()()
	}
	return g.journal.git().Undo(g.gitDir, g.history, filesAreBack)
}

// remove takes a repository away that the agent made.
func (g *gitReversal) remove(removable bool) Undone {
	if !removable {
		return Undone{Name: g.name, Outcome: Conflict, Reason: "it has been worked in since"}
	}
	result := Undone{Name: g.name, Outcome: Removed}
	err := filepath.WalkDir(g.gitDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(path, ".sample") {
			return err
		}
		if err = g.keepForRedo(path); err == nil && entry.Type().IsRegular() {
			result.Rescued, err = g.journal.rescueFromDisk(disk.Target{Name: g.journal.files.NameOf(path), Path: path, Folder: g.gitDir})
		}
		return err
	})
	if err == nil {
		err = disk.Target{Name: g.name, Path: g.gitDir, Folder: filepath.Dir(g.gitDir)}.InRoot((*os.Root).RemoveAll)
	}
	if err != nil {
		result.leaveAlone(Failed, text.FirstSentence(err.Error()))
	}
	return result
}
