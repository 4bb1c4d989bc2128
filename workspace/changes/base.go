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
	"agentd/workspace/buffers"
	"agentd/workspace/command"
	"agentd/workspace/files"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A Version is one file at one moment. It is made to be stored as JSON.
type Version struct {
	Path storedPath `json:"path"`           // from the top of what was copied
	File *snapshot  `json:"file,omitempty"` // nil if there was none
}

// A Base is what a workspace and a copy of it last had in common: the copy's origin, and
// over that the versions that merges have brought from one to the other.
type Base struct {
	origin *Origin
	shared map[storedPath]*snapshot
	apart  []string // the names of the folders that no merge looks into
}

// NewBase returns a base. Of two versions of one file, the later holds.
func NewBase(origin *Origin, shared []Version, apart []string) *Base {
	b := &Base{origin: origin, shared: map[storedPath]*snapshot{}, apart: apart}
	for _, version := range shared {
		b.shared[version.Path] = version.File
	}
	return b
}

func (b *Base) snapshotOf(name storedPath) *snapshot {
	if shared, isShared := b.shared[name]; isShared {
		return shared.clone()
	}
	return b.origin.snapshotOf(name)
}

// A Side is the workspace or the copy.
type Side struct {
	Journal *Journal
	Top     string // the real folder that was copied, or its copy
}

func (s Side) targetOf(name storedPath) disk.Target {
	path := paths.Abs(s.Top, string(name))
	return disk.Target{Name: s.Journal.files.NameOf(path), Path: path, Folder: s.Top}
}

// load returns a file as the user or the agent sees it. Its snapshot is nil for all but a file or a link.
func (s Side) load(name storedPath) (file *buffers.File, now *snapshot, uncovered string) {
	target := s.targetOf(name)
	if paths.Displaced(target.Path) {
		return &buffers.File{Target: target}, nil, ""
	}
	file, err := s.Journal.files.Overlay().LoadEntry(target)
	if err != nil {
		return &buffers.File{Target: target}, nil, uncoveredUnreadable
	}
	now, uncovered = currentSnapshot(file)
	if !now.isFile() {
		now = nil
	}
	return file, now, uncovered
}

// Changed returns the names of the files that a side has other than the base, in order. It goes by the files
// and not by the journal, so that it misses nothing which a crash or a hand has left there. Of the files that
// git ignores, it looks only at some that are named by their real paths.
func (b *Base) Changed(ctx context.Context, side Side, more []string) ([]string, error) {
	candidates := b.knownSources()
	unsaved := side.Journal.files.Overlay().Unsaved([]string{side.Top})
	ignores := search.NewLookup(side.Top)
	for path := range unsaved {
		if !ignores.Ignored(path, false) {
			more = append(more, path)
		}
	}
	for _, path := range slices.Concat(more, b.sourcesOf(ctx, side)) {
		if paths.Within(side.Top, path) {
			candidates[storedPath(paths.Below(side.Top, path))] = true
		}
	}
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		path := side.targetOf(name).Path
		if b.isLeftOut(string(name)) || unsaved[path] == nil && b.isAsCopied(name, path) {
			continue
		}
		if _, now, uncovered := side.load(name); uncovered == "" && !same(now, b.snapshotOf(name)) {
			changed = append(changed, string(name))
		}
	}
	return changed, ctx.Err()
}

func (b *Base) knownSources() map[storedPath]bool {
	names := map[storedPath]bool{}
	for name, file := range b.origin.files {
		if !file.Ignored {
			names[name] = true
		}
	}
	for name := range b.shared {
		names[name] = true
	}
	return names
}

// sourcesOf returns the real paths of the files that git would not ignore.
func (b *Base) sourcesOf(ctx context.Context, side Side) (found []string) {
	enter := func(dir string) bool {
		dir = filepath.FromSlash(dir)
		return !files.IsRebuiltFolder(dir) && !slices.Contains(b.apart, paths.Below(side.Top, dir))
	}
	search.Walk(ctx, side.Top, enter, func(dir search.Dir) bool {
		for _, name := range slices.Concat(dir.Files, dir.Links) {
			found = append(found, filepath.FromSlash(dir.Join(name)))
		}
		return true
	})
	return found
}

func (b *Base) isLeftOut(name string) bool {
	isInFolder := func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
	return slices.ContainsFunc(b.apart, isInFolder) || strings.Contains("/"+strings.ToLower(name)+"/", "/.git/") || disk.IsTemporary(name)
}

// isAsCopied is the quick way to find that a file is as the origin has it. Only a large one is
// taken by its size and time, since a move can give a file another content with the same.
func (b *Base) isAsCopied(name storedPath, path string) bool {
	const large = 1 << 20
	was, wasThere := b.origin.files[name]
	if _, isShared := b.shared[name]; isShared || !wasThere || !was.Mode.IsRegular() {
		return false
	}
	info, err := os.Lstat(path)
	if err != nil || disk.StampOf(info) != (disk.Stamp{Size: was.Size, Modified: was.Modified, Mode: was.Mode}) {
		return false
	}
	if was.Size > large {
		return true
	}
	content, err := os.ReadFile(path)
	return err == nil && fileSnapshot(was.Mode, content).Blob == was.Blob
}

// A Pair is one file as the base has it and as a side does. One that is too large to hold, or
// of which the base has only a digest, has no content.
type Pair struct {
	Name          string // from the top
	Shown         string // the name by which the side's checkout knows it
	Path          string // on the side
	Before, After command.Substitute
}

// PairOf returns a file that [Base.Changed] has named.
func (b *Base) PairOf(side Side, name string) Pair {
	file, now, _ := side.load(storedPath(name))
	plain := func(s *snapshot) command.Substitute {
		substitute, err := side.Journal.substituteOf(name, s)
		if err != nil {
			return command.Substitute{Name: name, Mode: s.Mode &^ fs.ModeType}
		}
		return substitute
	}
	return Pair{Name: name, Shown: file.Name, Path: file.Path, Before: plain(b.snapshotOf(storedPath(name))), After: plain(now)}
}

// Texts returns the two versions, if both are text. One that is absent is empty.
func (p Pair) Texts() (before, after string, areText bool) {
	before, _, wasText := text.Decode(p.Before.Content)
	after, _, isText := text.Decode(p.After.Content)
	isKnown := func(s command.Substitute) bool { return s.Absent || s.Content != nil }
	if !wasText || !isText || !isKnown(p.Before) || !isKnown(p.After) {
		return "", "", false
	}
	return before, after, true
}
