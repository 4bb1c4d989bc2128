package isolation

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// This file says what becomes of a folder that git ignores: it is copied, shared or left out.

// An ignored folder is copied like any other if it is small, and so are those before it together. Beyond
// that it is shared, which has the price that only commands can change it.
var (
	smallFolder = amount{files: 500, bytes: 2 << 20}
	allSmall    = amount{files: 2000, bytes: 16 << 20}
)

func (s *survey) addIgnoredFolder(dir string) {
	// People keep the repositories that they work on side by side in one that ignores them.
	if paths.Exists(filepath.Join(dir, ".git")) && !files.IsRebuiltFolder(dir) {
		s.addSources(dir)
		return
	}
	if s.tracked[dir] {
		s.addFolder(dir)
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
