package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"agentd/internal/permission"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/internal/search"
)

// keep makes the copies that an attempt calls for, and reports whether it may go on.
func (t *tracker) keep(ctx context.Context, a sandbox.Attempt) bool {
	known := t.touched[a.Path]
	switch a.Op {
	case sandbox.Touch:
		if known != nil {
			t.arm(known)
		}
		return true
	case sandbox.Rename:
		return t.move(ctx, a.Path, a.To) && (!a.Exclusive || t.move(ctx, a.To, a.Path))
	case sandbox.Link:
		if !t.touch(ctx, a.To, sandbox.Create) {
			return false
		}
		// Through its new name the old file can be written.
		if t.confinement.GitDirOf(a.Path) == "" && !t.touch(ctx, a.Path, sandbox.Link) {
			return false
		}
		for _, path := range []string{a.Path, a.To} {
			if t.touched[path] != nil {
				t.touched[path].linked = true
			}
		}
		return true
	}
	writing := known != nil && !known.settled
	if !t.touch(ctx, a.Path, a.Op) {
		return false
	}
	if now := t.touched[a.Path]; now != nil && a.Op == sandbox.Chmod && !writing {
		now.settled = !now.linked // a mode is no content
	}
	return true
}

// touch is called before each write to a path, and reports whether that may go on.
func (t *tracker) touch(ctx context.Context, resolved string, op sandbox.Op) bool {
	if known := t.touched[resolved]; known != nil {
		t.arm(known)
		return true
	}
	root, gitDir := files.Innermost(t.roots, resolved), t.confinement.GitDirOf(resolved)
	if root == resolved && gitDir == "" || t.confinement.InCache(resolved) {
		return true
	}
	info, _ := os.Lstat(resolved)
	if root == "" {
		t.noteTakenAway(info, op)
		return true
	}
	if _, met := t.born[resolved]; !met {
		t.born[resolved] = info == nil
	}
	if gitDir != "" {
		return t.touchInGit(ctx, gitDir, resolved, op)
	}
	if folder := files.Rebuilt(root, resolved); folder != "" && t.isRebuilt(folder, resolved, info, op) {
		if op != sandbox.Link {
			t.uncovered(folder, uncoveredRebuilt).MadeFolder = t.born[folder]
		}
		t.noteTakenAway(info, op)
		return true
	}
	if !t.copy(ctx, root, resolved) {
		return false
	}
	t.touched[resolved].Ignored = t.ignored(root, resolved, info != nil && info.IsDir() || op == sandbox.MakeFolder)
	return info == nil || t.copyDatabase(ctx, root, resolved)
}

// isRebuilt reports whether a path in a folder such as node_modules needs no copy.
func (t *tracker) isRebuilt(folder, resolved string, info fs.FileInfo, op sandbox.Op) bool {
	if folder == resolved && (info != nil && !info.IsDir() || info == nil && op != sandbox.MakeFolder) {
		return false // it is a file or a link of that name
	}
	if _, met := t.born[folder]; !met {
		t.born[folder] = !files.Exists(folder) // a program may try the innermost folder first
	}
	if t.born[folder] {
		return true
	}
	if t.tracked[folder] == nil {
		t.tracked[folder] = t.view.trackedIn(folder)
	}
	return !t.tracked[folder][resolved]
}

func (t *tracker) noteTakenAway(info fs.FileInfo, op sandbox.Op) {
	if info != nil && op >= sandbox.Remove && info.Mode().IsRegular() && info.Size() > 0 && info.ModTime().Before(t.started.Add(-clockStep)) {
		t.takenAway[info.Size()] = true
	}
}

// clockStep is how far the time of a file can lag behind the clock.
const clockStep = 10 * time.Millisecond

func (t *tracker) ignored(root, resolved string, isDir bool) bool {
	if t.ignores[root] == nil {
		t.ignores[root] = search.NewLookup(root)
	}
	return t.ignores[root].Ignored(resolved, isDir) != ""
}

// copy keeps a path as it is, or gets the user's yes to do without.
func (t *tracker) copy(ctx context.Context, root, resolved string) bool {
	d := Delta{Path: storedPath(resolved)}
	found := contentStamp(resolved)
	size := found.size
	switch {
	case size > maxKept:
		d.Uncovered = uncoveredHuge
	case len(t.order) >= maxKeptFiles, t.bytes+size > maxKept:
		if !t.born[resolved] && !t.confinement.Obtain(ctx, t.view.noCopyNeed(resolved, uncoveredMany)) {
			return false
		}
		t.touched[resolved] = &touch{Delta: Delta{Uncovered: uncoveredMany}}
		t.uncovered(root, uncoveredMany).wasFile = true
		return true
	default:
		at := target{resolved: resolved, folder: root}
		if d.Before, d.Uncovered = at.snapshot(); d.Covered() {
			d.Uncovered = t.view.keep(at, d.Before)
		}
	}
	if d.losesContent() && !t.confinement.Obtain(ctx, t.view.noCopyNeed(resolved, d.Uncovered)) {
		return false
	}
	if d.Covered() {
		t.bytes += size
	}
	first := t.add(d)
	first.wasFile = found != stamp{}
	if len(t.order) <= maxIntents && t.confinement.GitDirOf(resolved) == "" {
		d.Guessed = true
		t.view.intend(d)
	}
	t.arm(first)
	return true
}

// noCopyNeed is the need to change a file of which no copy can be kept.
func (v *View) noCopyNeed(resolved, why string) permission.Need {
	name := v.name(resolved)
	need := permission.Need{
		Reason: "it wants to change " + name + ", which undo could not bring back: " + why,
		Grant:  permission.Grant{Kind: permission.NoCopy, Value: name},
	}
	if why != uncoveredHuge { // the next file would fare no better
		need.Grant.Value = "any file"
		need.Once = true
	}
	return need
}

// copyDatabase keeps the logs of a database from the same moment as its main file.
func (t *tracker) copyDatabase(ctx context.Context, root, resolved string) bool {
	database, isOne := t.databases.Of(root, resolved)
	if !isOne || database.IsFolder {
		return true
	}
	for _, part := range database.Parts() {
		if t.touched[part] == nil && files.Exists(part) && !t.touch(ctx, part, sandbox.Modify) {
			return false
		}
	}
	return true
}

func (t *tracker) add(d Delta) *touch {
	added := &touch{Delta: d}
	t.touched[string(d.Path)] = added
	t.order = append(t.order, string(d.Path))
	return added
}

func (t *tracker) uncovered(resolved, reason string) *touch {
	known := t.touched[resolved]
	if known == nil {
		known = t.add(Delta{Path: storedPath(resolved)})
	}
	known.Uncovered = cmp.Or(known.Uncovered, reason)
	return known
}

// move touches both ends of a rename, and all that a folder takes along.
func (t *tracker) move(ctx context.Context, from, to string) (mayGoOn bool) {
	if files.Innermost(t.roots, from) == "" && files.Innermost(t.roots, to) == "" || t.confinement.InCache(from) {
		return true
	}
	// Undo must not part a repository's files from its history.
	dotGit := filepath.Join(from, ".git")
	if files.Exists(dotGit) && t.confinement.GitDirOf(dotGit) != "" && !t.confinement.Made(dotGit) {
		t.uncovered(to, uncoveredRepository)
		return true
	}
	rebuilt := func(path string) string {
		if root := files.Innermost(t.roots, path); root != "" {
			return files.Rebuilt(root, path)
		}
		return ""
	}
	mayGoOn = true
	_ = filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		destination, making := to+path[len(from):], sandbox.Create
		if entry.IsDir() {
			making = sandbox.MakeFolder
		} else if files.Exists(destination) {
			making = sandbox.Rename
		}
		if mayGoOn = t.touch(ctx, path, sandbox.Rename) && t.touch(ctx, destination, making); !mayGoOn {
			return fs.SkipAll
		}
		source, arrival := t.touched[path], t.touched[destination]
		if source != nil && arrival != nil {
			arrival.linked = arrival.linked || source.linked
			// To remove it from its new place would lose what cannot be put back in the old.
			if source.losesContent() {
				arrival.Uncovered = cmp.Or(arrival.Uncovered, uncoveredMoved)
			}
		}
		if folder := rebuilt(path); entry.IsDir() && folder != "" && rebuilt(destination) != "" && len(t.tracked[folder]) == 0 {
			return fs.SkipDir
		}
		return nil
	})
	return mayGoOn
}
