package changes

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// Each of the methods that return mayGoOn makes the copies that a write calls for. It is false
// if one could not be made, and the user would not do without.

func (t *tracker) beforeAttempt(ctx context.Context, a sandbox.Attempt) (mayGoOn bool) {
	switch a.Op {
	case sandbox.Touch:
		if known := t.touched[a.Path]; known != nil {
			t.beginWrite(known)
		}
		return true
	case sandbox.Rename:
		if !t.beforeMove(ctx, a.Path, a.To) {
			return false
		}
		if a.Exclusive { // the two may change places
			return t.beforeMove(ctx, a.To, a.Path)
		}
		return true
	case sandbox.Link:
		return t.beforeLink(ctx, a.Path, a.To)
	case sandbox.Chmod:
		return t.beforeChmod(ctx, a.Path)
	default:
		return t.beforeWrite(ctx, a.Path, a.Op)
	}
}

func (t *tracker) beforeLink(ctx context.Context, from, to string) (mayGoOn bool) {
	if !t.beforeWrite(ctx, to, sandbox.Create) {
		return false
	}
	// Through its new name the old file can be written.
	if t.confinement.GitDirOf(from) == "" && !t.beforeWrite(ctx, from, sandbox.Link) {
		return false
	}
	for _, path := range []string{from, to} {
		if write := t.touched[path]; write != nil {
			write.linked = true
		}
	}
	return true
}

func (t *tracker) beforeChmod(ctx context.Context, resolved string) (mayGoOn bool) {
	known := t.touched[resolved]
	beingWritten := known != nil && !known.settled
	if !t.beforeWrite(ctx, resolved, sandbox.Chmod) {
		return false
	}
	if write := t.touched[resolved]; write != nil && !beingWritten {
		write.settled = !write.linked // a mode is no content
	}
	return true
}

// beforeMove deals with both ends of a rename, and with all that a folder takes along.
func (t *tracker) beforeMove(ctx context.Context, from, to string) (mayGoOn bool) {
	if !paths.InAny(t.roots, from) && !paths.InAny(t.roots, to) || t.confinement.InCache(from) {
		return true
	}
	if t.journal.files.SharedFolderOf(from) != "" {
		return t.beforeWrite(ctx, from, sandbox.Rename)
	}
	// Undo must not part a repository's files from its history.
	dotGit := filepath.Join(from, ".git")
	if paths.Exists(dotGit) && t.confinement.GitDirOf(dotGit) != "" && !t.confinement.Made(dotGit) {
		t.leaveOut(to, uncoveredRepository)
		return true
	}
	mayGoOn = true
	_ = filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		destination := to + path[len(from):]
		mayGoOn = t.beforeMoveOfOne(ctx, path, destination, entry.IsDir())
		if !mayGoOn {
			return fs.SkipAll
		}
		if entry.IsDir() && t.staysRebuilt(path, destination) {
			return fs.SkipDir
		}
		return nil
	})
	return mayGoOn
}

func (t *tracker) beforeMoveOfOne(ctx context.Context, from, to string, isDir bool) (mayGoOn bool) {
	arriving := sandbox.Create
	if isDir {
		arriving = sandbox.MakeFolder
	} else if paths.Exists(to) {
		arriving = sandbox.Rename
	}
	if !t.beforeWrite(ctx, from, sandbox.Rename) {
		return false
	}
	if !t.beforeWrite(ctx, to, arriving) {
		return false
	}
	source := t.touched[from]
	arrival := t.touched[to]
	if source == nil || arrival == nil {
		return true
	}
	if source.linked {
		arrival.linked = true
	}
	// To remove it from its new place would lose what cannot be put back in the old.
	if source.losesContent() {
		arrival.uncover(uncoveredMoved)
	}
	return true
}

// staysRebuilt reports whether a folder moves from one rebuilt folder to another, with nothing
// in it that needs a copy.
func (t *tracker) staysRebuilt(from, to string) bool {
	folder := t.rebuiltFolderOf(from)
	return folder != "" && t.rebuiltFolderOf(to) != "" && len(t.gitTracked[folder]) == 0
}

func (t *tracker) rebuiltFolderOf(resolved string) string {
	root := paths.Innermost(t.roots, resolved)
	if root == "" {
		return ""
	}
	return files.Rebuilt(root, resolved)
}

// beforeWrite is called before each write to a path.
func (t *tracker) beforeWrite(ctx context.Context, resolved string, op sandbox.Op) (mayGoOn bool) {
	if known := t.touched[resolved]; known != nil {
		t.beginWrite(known)
		t.noteWriter(known)
		return true
	}
	if folder := t.journal.files.SharedFolderOf(resolved); folder != "" {
		if t.touched[folder] == nil {
			t.intend(t.leaveOut(folder, uncoveredShared).Delta)
		}
		return true
	}
	root := paths.Innermost(t.roots, resolved)
	dotGit := t.confinement.GitDirOf(resolved)
	if root == resolved && dotGit == "" || t.confinement.InCache(resolved) {
		return true
	}
	info, _ := os.Lstat(resolved)
	if root == "" {
		t.noteRemoval(info, op)
		return true
	}
	if _, met := t.isNew[resolved]; !met {
		t.isNew[resolved] = info == nil
	}
	if dotGit != "" {
		return t.beforeWriteInGit(ctx, dotGit, resolved, op)
	}
	if folder := files.Rebuilt(root, resolved); folder != "" && t.isRebuilt(folder, resolved, info, op) {
		if op != sandbox.Link {
			t.leaveOut(folder, uncoveredRebuilt).MadeFolder = t.isNew[folder]
		}
		t.noteRemoval(info, op)
		return true
	}
	if !t.copy(ctx, root, resolved) {
		return false
	}
	isDir := info != nil && info.IsDir() || op == sandbox.MakeFolder
	t.touched[resolved].Ignored = t.isIgnored(root, resolved, isDir)
	t.noteWriter(t.touched[resolved])
	if info == nil {
		return true
	}
	return t.copyDatabase(ctx, root, resolved)
}

// isRebuilt reports whether a path in a folder such as node_modules needs no copy.
func (t *tracker) isRebuilt(folder, resolved string, info fs.FileInfo, op sandbox.Op) bool {
	if folder == resolved && (info != nil && !info.IsDir() || info == nil && op != sandbox.MakeFolder) {
		return false // it is a file or a link of that name
	}
	if _, met := t.isNew[folder]; !met {
		t.isNew[folder] = !paths.Exists(folder) // a program may try the innermost folder first
	}
	if t.isNew[folder] {
		return true
	}
	if t.gitTracked[folder] == nil {
		t.gitTracked[folder] = t.journal.trackedIn(folder)
	}
	return !t.gitTracked[folder][resolved]
}

func removes(op sandbox.Op) bool { return op == sandbox.Remove || op == sandbox.Rename }

// noteRemoval is called for a write to a file of which no copy is kept.
func (t *tracker) noteRemoval(info fs.FileInfo, op sandbox.Op) {
	const clockStep = 10 * time.Millisecond // how far the time of a file can lag behind the clock
	if info == nil || !removes(op) || !info.Mode().IsRegular() || info.Size() == 0 {
		return
	}
	if info.ModTime().Before(t.started.Add(-clockStep)) {
		t.removedSizes[info.Size()] = true
	}
}

func (t *tracker) isIgnored(root, resolved string, isDir bool) bool {
	if t.ignores[root] == nil {
		t.ignores[root] = search.NewLookup(root)
	}
	return t.ignores[root].Ignored(resolved, isDir)
}

// copy keeps a path as it is, or gets the user's yes to do without.
func (t *tracker) copy(ctx context.Context, root, resolved string) (mayGoOn bool) {
	t.writers.handOverLocked(resolved)
	d := Delta{Path: t.journal.nameOf(resolved)}
	stamp := contentStamp(resolved)
	switch {
	case stamp.Size > maxKept:
		d.Uncovered = uncoveredHuge
	case len(t.order) >= maxKeptFiles, t.keptBytes+stamp.Size > maxKept:
		return t.skipCopy(ctx, root, resolved)
	default:
		target := disk.Target{Path: resolved, Folder: root}
		d.Before, d.Uncovered = diskSnapshot(target)
		if d.Covered() {
			d.Uncovered = t.journal.keepContent(target, d.Before)
		}
	}
	if d.losesContent() && !t.obtain(ctx, t.journal.noCopyNeed(resolved, d.Uncovered)) {
		return false
	}
	if d.Covered() {
		t.keptBytes += stamp.Size
	}
	write := t.add(resolved, d)
	write.wasFile = !stamp.IsZero()
	if len(t.order) <= maxIntents && t.confinement.GitDirOf(resolved) == "" {
		d.Guessed = true
		t.intend(d)
	}
	t.beginWrite(write)
	return true
}

// skipCopy is for a command that has changed too much. One delta for the root then stands for all the rest.
func (t *tracker) skipCopy(ctx context.Context, root, resolved string) (mayGoOn bool) {
	if !t.isNew[resolved] && !t.obtain(ctx, t.journal.noCopyNeed(resolved, uncoveredMany)) {
		return false
	}
	t.touched[resolved] = &touch{Delta: Delta{Uncovered: uncoveredMany}, path: resolved}
	t.leaveOut(root, uncoveredMany).wasFile = true
	return true
}

// copyDatabase keeps the logs of a database from the same moment as its main file.
func (t *tracker) copyDatabase(ctx context.Context, root, resolved string) (mayGoOn bool) {
	database, isOne := t.databases.of(root, resolved)
	if !isOne || database.isFolder {
		return true
	}
	for _, part := range database.parts() {
		if t.touched[part] != nil || !paths.Exists(part) {
			continue
		}
		if !t.beforeWrite(ctx, part, sandbox.Modify) {
			return false
		}
	}
	return true
}
