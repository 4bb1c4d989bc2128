package changes

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A scan finds what a command changed by comparing the workspace with an index.
type scan struct {
	journal *Journal
	index   *index
	saves   map[string]disk.Stamp // of the open files before the command, to tell the user's saves apart
}

// newScan brings the journal's index up to date. Calls that change things never run side
// by side, so nothing else uses the index meanwhile.
func (j *Journal) newScan(ctx context.Context) *scan {
	if j.index == nil {
		j.index = newIndex()
	}
	s := &scan{journal: j, index: j.index, saves: j.files.Overlay().Saves()}
	stamps := j.stamps(ctx, skipNone)
	maps.DeleteFunc(s.index.entries, func(resolved string, entry *indexEntry) bool { return stamps[resolved] != entry.stamp })
	for resolved, stamp := range stamps {
		if s.index.entries[resolved] == nil && ctx.Err() == nil {
			s.index.add(targetIn(j.files.Folders(), resolved), stamp)
		}
	}
	return s
}

func skipNone(string) bool { return false }

// stamps returns one for all that git does not ignore, that is not closed and that is in no folder to skip, by real path.
func (j *Journal) stamps(ctx context.Context, skip func(dir string) bool) map[string]disk.Stamp {
	tree := j.files
	folders := tree.Folders()
	isOpen := func(path string) bool { return !tree.IsClosed(folders, filepath.FromSlash(path)) }
	enter := func(dir string) bool { return isOpen(dir) && !skip(filepath.FromSlash(dir)) }
	stamps := map[string]disk.Stamp{}
	for _, folder := range paths.Outermost(folders) {
		search.Walk(ctx, folder, enter, func(dir search.Dir) bool {
			stamps[filepath.FromSlash(dir.Path)] = disk.Stamp{Mode: fs.ModeDir}
			for _, name := range slices.Concat(dir.Files, dir.Links) {
				path := dir.Join(name)
				if info, err := os.Lstat(path); err == nil && isOpen(path) {
					stamps[filepath.FromSlash(path)] = disk.StampOf(info)
				}
			}
			return true
		})
	}
	return stamps
}

func (s *scan) finish() []Delta {
	tree := s.journal.files
	stamps := s.journal.stamps(context.Background(), skipNone)
	saves := tree.Overlay().Saves()
	for resolved := range s.index.entries {
		if _, isThere := stamps[resolved]; !isThere {
			stamps[resolved] = disk.Stamp{}
		}
	}
	var deltas []Delta
	lostFile := false
	for _, resolved := range slices.Sorted(maps.Keys(stamps)) {
		entry := s.index.entries[resolved]
		if entry != nil && entry.stamp == stamps[resolved] || entry == nil && s.wasIgnored(resolved) {
			continue
		}
		d := Delta{Path: s.journal.nameOf(resolved), Guessed: true}
		if saved, isOpen := saves[resolved]; isOpen && saved != s.saves[resolved] {
			d.Uncovered = uncoveredUserSaved
		} else if entry != nil {
			d.Before, d.Uncovered = s.index.read(entry)
		}
		if d.Covered() {
			d.After, d.Uncovered = diskSnapshot(targetIn(tree.Folders(), resolved))
		}
		if !d.Covered() && stamps[resolved].IsZero() {
			lostFile = true
		}
		deltas = append(deltas, d)
	}
	if lostFile {
		spareRemains(deltas)
	}
	return deltas
}

// wasIgnored reports whether a path that is new to the index is an old one that git
// has stopped ignoring. Undo must not take it for the command's, and remove it.
func (s *scan) wasIgnored(resolved string) bool {
	folder := paths.Innermost(s.journal.files.Folders(), resolved)
	var way []string
	for path := resolved; path != folder && paths.Within(folder, path); path = filepath.Dir(path) {
		way = append(way, path)
	}
	var rules *search.Ignore
	for _, path := range slices.Backward(way) {
		dir := filepath.Dir(path)
		if entry := s.index.entries[filepath.Join(dir, ".gitignore")]; entry != nil {
			if old, _ := s.index.read(entry); old != nil {
				rules = rules.With(filepath.ToSlash(dir), old.content)
			}
		}
		if rules.Ignores(filepath.ToSlash(path), disk.StampAt(path).Mode.IsDir()) {
			return true
		}
	}
	return false
}
