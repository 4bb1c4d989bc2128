package changes

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"path/filepath"

	"agentd/workspace/files"
	"agentd/workspace/internal/search"
)

// stampIgnored returns a digest of the sizes and times of the files that git ignores, as far as
// they can be listed quickly. A scan keeps no copy of those, but can tell by it that some have changed.
func (j *Journal) stampIgnored() uint64 {
	const most = 20_000 // entries
	root := j.files.Root()
	ignores := search.NewLookup(root)
	digest := fnv.New64a()
	listed := 0
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		listed++
		switch {
		case listed > most:
			return fs.SkipAll
		case err != nil || path == root:
		case entry.IsDir() && (entry.Name() == ".git" || files.IsRebuiltFolder(path)):
			return fs.SkipDir
		case entry.Type().IsRegular() && ignores.Ignored(path, false):
			if info, err := entry.Info(); err == nil {
				fmt.Fprint(digest, path, info.Size(), info.ModTime().UnixNano())
			}
		}
		return nil
	})
	return digest.Sum64()
}
