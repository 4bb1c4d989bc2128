package isolation

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/buffers"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// allSources is the most that a copy takes of the files that git does not ignore.
var allSources = amount{files: 200_000, bytes: 8 << 30}

// hugeFile is the size from which an ignored file is only lent.
const hugeFile = 256 << 20

type amount struct{ files, bytes int64 }

func (a amount) plus(b amount) amount   { return amount{a.files + b.files, a.bytes + b.bytes} }
func (a amount) isWithin(b amount) bool { return a.files <= b.files && a.bytes <= b.bytes }

// A role is what a file is to the merge.
type role int

const (
	source  role = iota
	ignored      // it is merged only if a tool has written it
	apart        // it is never merged
)

// An item is a file or a link to make in the copy.
type item struct {
	from, to string
	role     role
	content  []byte // if set, it takes the place of what is at from
	link     string // likewise
}

// A survey works out what a copy is to have, before anything is written.
type survey struct {
	ctx  context.Context
	copy *Copy
	git  git.Client

	tracked map[string]bool // the files that git tracks, and the folders on the way to them
	large   []string        // ignored folders
	sources amount
	small   amount

	folders      []string // in the copy, parents first
	items        []item
	repositories []repository
	warnings     []string
}

func newSurvey(ctx context.Context, c *Copy, client git.Client) *survey {
	return &survey{ctx: ctx, copy: c, git: client, tracked: map[string]bool{}}
}

func (s *survey) walk() error {
	top := s.copy.Relocation.Original
	s.addSources(top)
	if !s.sources.isWithin(allSources) {
		return fmt.Errorf("%s has more than %d files or %d GiB that git does not ignore. Name what is generated in .gitignore, or run without isolation", top, allSources.files, allSources.bytes>>30)
	}
	s.addLarge()
	return s.ctx.Err()
}

// addSources adds a folder as git sees it.
func (s *survey) addSources(top string) {
	enter := func(dir string) bool {
		dir = filepath.FromSlash(dir)
		if !files.IsRebuiltFolder(dir) {
			return true
		}
		s.addIgnoredFolder(dir)
		return false
	}
	search.Walk(s.ctx, top, enter, func(dir search.Dir) bool {
		s.visit(dir)
		return s.sources.isWithin(allSources)
	})
}

func (s *survey) visit(dir search.Dir) {
	path := filepath.FromSlash(dir.Path)
	s.addFolder(path)
	if slices.ContainsFunc(dir.Left, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		s.addRepository(path)
		s.noteTracked(path)
	}
	for _, name := range slices.Concat(dir.Files, dir.Links) {
		s.addSource(filepath.Join(path, name))
	}
	s.addIgnored(path, dir.Left)
}

// noteTracked is for the files that are committed although a rule ignores them. A switch of branch changes those.
func (s *survey) noteTracked(top string) {
	for _, path := range s.git.TrackedIn(top) {
		for ; path != top && !s.tracked[path]; path = filepath.Dir(path) {
			s.tracked[path] = true
		}
	}
}

func (s *survey) addFolder(path string) {
	s.folders = append(s.folders, s.copy.Relocation.InCopy(path))
}

func (s *survey) addFile(path string, role role) {
	s.items = append(s.items, item{from: path, to: s.copy.Relocation.InCopy(path), role: role})
}

func (s *survey) addSource(path string) {
	if info, err := os.Lstat(path); err == nil {
		s.sources = s.sources.plus(amount{1, info.Size()})
		s.addFile(path, source)
	}
}

// addIgnored adds some entries of a folder, which a rule ignores.
func (s *survey) addIgnored(dir string, entries []fs.DirEntry) {
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git":
		case entry.IsDir():
			s.addIgnoredFolder(path)
		case s.tracked[path]:
			s.addSource(path)
		case s.copy.Relocation.Mounted && entry.Type().IsRegular() && disk.StampAt(path).Size > hugeFile:
			s.items = append(s.items, item{to: s.copy.Relocation.InCopy(path), role: apart, link: s.copy.lend(path)})
			s.warnings = append(s.warnings, fmt.Sprintf("%s is ignored by git and over %d MiB, so the copy can only read it.", s.nameOf(path), hugeFile>>20))
		default:
			s.addFile(path, ignored)
		}
	}
}

func (s *survey) nameOf(path string) string { return paths.Below(s.copy.Relocation.Original, path) }

// addUnsaved puts the editor's text in the place of the disk's.
func (s *survey) addUnsaved(overlay *buffers.Overlay) {
	r := s.copy.Relocation
	for path := range overlay.Unsaved([]string{r.Original}) {
		file, err := overlay.Load(disk.Target{Path: path, Folder: r.Original})
		if err != nil || !file.Unsaved || slices.Contains(strings.Split(s.nameOf(path), "/"), ".git") {
			continue
		}
		i := slices.IndexFunc(s.items, func(other item) bool { return other.from == path })
		if i < 0 {
			i = len(s.items)
			s.addFolder(filepath.Dir(path))
			s.addFile(path, source)
		}
		s.items[i].content = append([]byte{}, file.Encode(file.Text)...)
		if paths.InAny(s.copy.Apart, s.items[i].to) {
			s.items[i].role = apart
		}
	}
}
