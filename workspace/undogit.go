package workspace

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/command/places"
	"agentd/workspace/files"
)

// A gitReversal is one repository on its way back.
type gitReversal struct {
	view    *View
	gitDir  string
	history []*changes.GitChange
	files   []Delta // in the git folder

	results []Undone
	changed bool // some of those files have been put back
}

// gitReversals takes the changes to repositories out of deltas.
func (v *View) gitReversals(deltas []Delta) (repositories []*gitReversal, rest []Delta) {
	byDir := map[string]*gitReversal{}
	of := func(gitDir storedPath) *gitReversal {
		if byDir[string(gitDir)] == nil {
			byDir[string(gitDir)] = &gitReversal{view: v, gitDir: string(gitDir)}
		}
		return byDir[string(gitDir)]
	}
	for _, d := range deltas {
		switch {
		case d.Git != nil:
			of(d.Path).history = append(of(d.Path).history, d.Git)
		case d.InGit != "":
			of(d.InGit).files = append(of(d.InGit).files, d)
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
	gone := !isRepository(g.gitDir)
	var now, later []Delta
	for _, d := range g.files {
		if path := filepath.ToSlash(string(d.Path)); gone || text.Mentions(path, "/objects/", "/logs/") {
			now = append(now, d)
		} else {
			later = append(later, d)
		}
	}
	g.files = later
	g.undoFiles(ctx, now)
}

// undoFiles reports only what goes wrong, since the files of .git mean little to the user.
func (g *gitReversal) undoFiles(ctx context.Context, deltas []Delta) {
	for _, u := range g.view.undoFiles(ctx, deltas) {
		g.changed = g.changed || u.Outcome == "restored" || u.Outcome == "removed"
		if u.Reason != "" && (u.Outcome != "conflict" || filepath.Base(u.resolved) == "config") {
			g.results = append(g.results, u.Undone)
		}
	}
}

// finish takes the refs, the index and the stash back, once the files of the work tree are.
func (g *gitReversal) finish(ctx context.Context, filesAreBack bool) {
	name := g.view.name(g.gitDir)
	report := func(what, outcome, reason string) {
		if what != name && name != ".git" {
			what += " in " + name
		}
		g.results = append(g.results, Undone{Name: what, Outcome: outcome, Reason: reason})
	}
	var undone changes.GitUndo
	if len(g.history) > 0 && isRepository(g.gitDir) {
		var err error
		if undone, err = g.undoHistory(filesAreBack); err != nil {
			report(name, "failed", err.Error())
			return
		}
		if g.history[0].Created {
			g.remove(name, undone.Removable)
			return
		}
	}
	for _, what := range slices.Sorted(maps.Keys(undone.Outcomes)) {
		report(what, undone.Outcomes[what], "")
	}
	for _, what := range slices.Sorted(maps.Keys(undone.Kept)) {
		report(what, "conflict", undone.Kept[what])
	}
	if slices.ContainsFunc(g.history, func(c *changes.GitChange) bool { return c.Pushed }) {
		report("a push", "uncovered", "it went to another repository")
	}
	// The state of a merge or a rebase would not fit a commit that stays.
	if len(undone.Kept) == 0 {
		g.undoFiles(ctx, g.files)
	}
	if g.changed && len(undone.Outcomes) == 0 {
		g.results = append(g.results, Undone{Name: "the files in " + name, Outcome: "restored"})
	}
}

func (g *gitReversal) undoHistory(filesAreBack bool) (changes.GitUndo, error) {
	if _, err := g.view.locate(g.gitDir, undoing); err != nil {
		return changes.GitUndo{}, err
	}
	return g.view.shared.runner.Git().Undo(g.gitDir, g.history, filesAreBack)
}

// remove takes a repository away that the agent made.
func (g *gitReversal) remove(name string, removable bool) {
	result := Undone{Name: name, Outcome: "conflict", Reason: "it has been worked in since"}
	defer func() { g.results = append(g.results, result) }()
	if !removable {
		return
	}
	err := filepath.WalkDir(g.gitDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".sample") {
			result.Rescued, err = g.view.rescue(target{resolved: path, folder: g.gitDir, name: g.view.name(path)}, nil)
		}
		return err
	})
	if err == nil {
		err = target{resolved: g.gitDir, folder: filepath.Dir(g.gitDir), name: name}.inRoot((*os.Root).RemoveAll)
	}
	result.Outcome, result.Reason = "removed", ""
	if err != nil {
		result.Outcome, result.Reason = "failed", text.FirstSentence(err.Error())
	}
}

// repositoryRoot returns the part of a repository of the workspace's that holds a path beyond
// its folders, or "". git may have changed it.
func (v *View) repositoryRoot(resolved string) string {
	for _, folder := range v.ws.Folders() {
		if gitDirs := places.Git(folder); len(gitDirs) > 0 {
			roots := files.Outermost(v.shared.runner.RealPaths(append(gitDirs, filepath.Dir(gitDirs[0]))))
			if root := files.Innermost(roots, resolved); root != "" {
				return root
			}
		}
	}
	return ""
}

// Pushes returns, of some later changes, only that they pushed from a repository which some
// earlier ones have changed.
func Pushes(later, earlier []Delta) (pushes []Delta) {
	for _, d := range later {
		if d.Git != nil && d.Git.Pushed && slices.ContainsFunc(earlier, func(e Delta) bool { return e.Path == d.Path }) {
			pushes = append(pushes, Delta{Path: d.Path, Git: &changes.GitChange{Pushed: true}})
		}
	}
	return pushes
}
