package workspace

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentd/workspace/files"

	"agentd/workspace/internal/search"
)

// maxIndexBytes bounds an index's copy of the workspace.
const maxIndexBytes = 1 << 30

// An index is a copy of the workspace, for where a command's writes cannot be
// watched. What the command changed is then found by comparing. The content is in
// a temporary file, and only that of changed files reaches the journal.
type index struct {
	spool   *os.File // nil if none could be made
	size    int64
	entries map[string]*indexEntry // by real path
}

type indexEntry struct {
	stamp     stamp
	snapshot  *snapshot
	offset    int64
	uncovered string
}

func (x *index) close() {
	if x != nil && x.spool != nil {
		_ = x.spool.Close()
		_ = os.Remove(x.spool.Name())
	}
}

// A scan is a [recorder] that compares the workspace before and after.
type scan struct {
	view  *View
	index *index
	saves map[string]stamp // of the open files, to tell the user's saves apart
}

// scan brings the view's index up to date. Calls that change things never run side
// by side, so nothing else uses the index meanwhile.
func (v *View) scan(ctx context.Context) *scan {
	if v.shared.index == nil {
		x := &index{entries: map[string]*indexEntry{}}
		if x.spool, _ = os.CreateTemp("", "agentd-"); x.spool != nil {
			_ = os.Remove(x.spool.Name()) // where an open file can be removed, a crash leaves nothing
		}
		v.shared.index = x
	}
	s := &scan{v, v.shared.index, v.ws.saves()}
	now := s.stamps(ctx)
	maps.DeleteFunc(s.index.entries, func(resolved string, e *indexEntry) bool { return now[resolved] != e.stamp })
	for resolved, at := range now {
		if s.index.entries[resolved] == nil && ctx.Err() == nil {
			s.index.entries[resolved] = s.copy(resolved, at)
		}
	}
	return s
}

func (s *scan) stamps(ctx context.Context) map[string]stamp {
	all, folders := map[string]stamp{}, s.view.ws.Folders()
	open := func(path string) bool {
		resolved := filepath.FromSlash(path)
		return !s.view.private(resolved) && !s.view.protected(folders, resolved)
	}
	for _, folder := range files.Outermost(folders) {
		search.Walk(ctx, folder, open, func(dir search.Dir) bool {
			all[filepath.FromSlash(dir.Path)] = stamp{mode: fs.ModeDir}
			for _, name := range slices.Concat(dir.Files, dir.Links) {
				if info, err := os.Lstat(dir.Join(name)); err == nil && open(dir.Join(name)) {
					all[filepath.FromSlash(dir.Join(name))] = stampOf(info)
				}
			}
			return true
		})
	}
	return all
}

func (s *scan) snapshot(resolved string) (*snapshot, string) {
	return target{resolved: resolved, folder: files.Innermost(s.view.ws.Folders(), resolved)}.snapshot()
}

func (s *scan) copy(resolved string, at stamp) *indexEntry {
	x := s.index
	e := &indexEntry{stamp: at, offset: x.size}
	switch {
	case at.mode.IsRegular() && at.size > maxInMemory:
		e.uncovered = uncoveredLarge
	case at.mode.IsRegular() && (x.spool == nil || x.size > maxIndexBytes):
		e.uncovered = "the workspace is too large to copy"
	default:
		if e.snapshot, e.uncovered = s.snapshot(resolved); e.snapshot != nil && e.snapshot.content != nil {
			if _, err := x.spool.WriteAt(e.snapshot.content, x.size); err != nil {
				e.uncovered = "it could not be copied"
			}
			e.stamp.size = int64(len(e.snapshot.content))
			x.size, e.snapshot.content = x.size+e.stamp.size, nil
		}
	}
	return e
}

func (s *scan) finish() []Delta {
	now, saves := s.stamps(context.Background()), s.view.ws.saves()
	for resolved := range s.index.entries {
		if _, there := now[resolved]; !there {
			now[resolved] = stamp{}
		}
	}
	var deltas []Delta
	lost := false
	for _, resolved := range slices.Sorted(maps.Keys(now)) {
		e, d := s.index.entries[resolved], Delta{Path: storedPath(resolved), Guessed: true}
		saved, open := saves[resolved]
		switch {
		case e != nil && e.stamp == now[resolved], e == nil && s.wasThere(resolved):
			continue
		case open && saved != s.saves[resolved]:
			d.Uncovered = uncoveredShared
		case e != nil:
			d.Before, d.Uncovered = s.recall(e)
		}
		if d.Covered() {
			d.After, d.Uncovered = s.snapshot(resolved)
		}
		lost = lost || !d.Covered() && now[resolved] == stamp{}
		deltas = append(deltas, d)
	}
	return spareRemains(deltas, lost)
}

// wasThere reports whether a path that is new to the index is an old one that git
// has stopped ignoring. Undo must not take it for the command's, and remove it.
func (s *scan) wasThere(resolved string) bool {
	var rules *search.Ignore
	folder := files.Innermost(s.view.ws.Folders(), resolved)
	var way []string
	for path := resolved; path != folder && files.Within(folder, path); path = filepath.Dir(path) {
		way = append(way, path)
	}
	for _, path := range slices.Backward(way) {
		dir := filepath.Dir(path)
		if e := s.index.entries[filepath.Join(dir, ".gitignore")]; e != nil {
			if old, _ := s.recall(e); old != nil {
				rules = rules.With(filepath.ToSlash(dir), old.content)
			}
		}
		if rules.Ignores(filepath.ToSlash(path), stampAt(path).mode.IsDir()) {
			return true
		}
	}
	return false
}

// recall returns an entry's snapshot with its content, or why there is none.
func (s *scan) recall(e *indexEntry) (*snapshot, string) {
	if e.uncovered != "" || e.snapshot == nil || !e.snapshot.Mode.IsRegular() {
		return e.snapshot, e.uncovered
	}
	content := make([]byte, e.stamp.size)
	if _, err := s.index.spool.ReadAt(content, e.offset); err != nil {
		return nil, "its copy could not be read"
	}
	return fileSnapshot(e.snapshot.Mode, content), ""
}
