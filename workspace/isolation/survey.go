package isolation

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/buffers"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// The most that a copy takes of the files that git does not ignore.
const (
	maxSources     = 200_000
	maxSourceBytes = 8 << 30
)

// An ignored folder is copied like any other if it is small, and so are those before it together. Beyond
// that it is shared, which has the price that only commands can change it.
var (
	smallFolder = amount{files: 500, bytes: 2 << 20}
	allSmall    = amount{files: 2000, bytes: 16 << 20}
)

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
	enter := func(dir string) bool {
		dir = filepath.FromSlash(dir)
		if !files.IsRebuiltFolder(dir) {
			return true
		}
		s.addIgnoredFolder(dir)
		return false
	}
	limit := amount{maxSources, maxSourceBytes}
	search.Walk(s.ctx, top, enter, func(dir search.Dir) bool {
		s.visit(dir)
		return s.sources.isWithin(limit)
	})
	if !s.sources.isWithin(limit) {
		return fmt.Errorf("%s has more than %d files or %d GiB that git does not ignore. Name what is generated in .gitignore, or run without isolation", top, maxSources, maxSourceBytes>>30)
	}
	s.addLarge()
	return s.ctx.Err()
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

func (s *survey) addIgnoredFolder(dir string) {
	if s.tracked[dir] {
		s.addFolder(dir)
		if paths.Exists(filepath.Join(dir, ".git")) {
			s.addRepository(dir)
			s.noteTracked(dir)
		}
		entries, _ := os.ReadDir(dir)
		s.addIgnored(dir, entries)
		return
	}
	if filepath.Base(dir) == "__pycache__" {
		return // there is one beside all sources, and Python fills it again
	}
	size := measure(dir, smallFolder)
	if !size.isWithin(smallFolder) || !s.small.plus(size).isWithin(allSmall) {
		s.large = append(s.large, dir)
		return
	}
	s.small = s.small.plus(size)
	s.addWhole(dir, ignored)
}

// measure stops once it is past a limit.
func measure(dir string, limit amount) (size amount) {
	folder, err := os.Open(dir)
	if err != nil {
		return size
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(int(limit.files) + 1)
	size.files = int64(len(entries))
	for _, entry := range entries {
		if !size.isWithin(limit) {
			break
		}
		if entry.IsDir() {
			size = size.plus(measure(filepath.Join(dir, entry.Name()), amount{limit.files - size.files, limit.bytes - size.bytes}))
		} else if info, err := entry.Info(); err == nil {
			size.bytes += info.Size()
		}
	}
	return size
}

// addWhole adds a folder with all that is in it.
func (s *survey) addWhole(dir string, role role) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what we cannot read, no command can
		case entry.Name() == ".git":
			s.addRepository(filepath.Dir(path))
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			s.addFolder(path)
		default:
			s.addFile(path, role)
		}
		return s.ctx.Err()
	})
}

// addLarge shares the large ignored folders, or else copies those that no build would make again.
func (s *survey) addLarge() {
	c := s.copy
	for _, dir := range s.large {
		c.Apart = append(c.Apart, c.Relocation.InCopy(dir))
	}
	if len(s.large) == 0 || c.Relocation.Mounted && c.share(c.Apart) == nil {
		return
	}
	var copied []string
	for _, dir := range s.large {
		if !files.IsRebuiltFolder(dir) || files.HoldsDependencies(dir) {
			s.addWhole(dir, apart)
			copied = append(copied, s.nameOf(dir))
		}
	}
	if len(copied) > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("This system has no overlay for the state folder, so these were copied whole: %s. That takes their full space, unless the file system clones files.", text.Brief(text.Join(", ", copied...), 300)))
	}
}

// share makes some folders of the copy shared ones, if the system can.
func (c *Copy) share(folders []string) error {
	trial := c.Relocation
	trial.Shared = folders
	trial.Lent = nil
	for _, folder := range folders {
		if err := c.makeFolder(folder); err != nil {
			return err
		}
	}
	if err := sandbox.TryShared(trial); err != nil {
		return err
	}
	c.Relocation.Shared = folders
	return nil
}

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
