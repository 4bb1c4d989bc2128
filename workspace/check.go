package workspace

import (
	"io/fs"
	"path/filepath"

	"agentd/workspace/files"
)

// CheckRead returns the error with which reading path would be refused, if any.
// A secret file is refused as denied.
func (v *View) CheckRead(path string) error {
	_, err := v.locate(path, reading)
	return err
}

// CheckWrite is like CheckRead, for writing.
func (v *View) CheckWrite(path string) error {
	_, err := v.locate(path, writing)
	return err
}

// A Sweep is what a recursive search of a folder would meet.
type Sweep struct {
	Closed     []string // the files that CheckRead would refuse, ignored ones included
	Links      []string // the symlinks that lead to what it would refuse
	Incomplete bool     // the tree is too large to check
}

// Sweep walks a folder. It spares itself those of dependencies, whose keys are their tests'.
func (v *View) Sweep(dir string) (found Sweep) {
	const most = 100_000
	t, err := v.locate(dir, looking)
	if err != nil {
		return Sweep{Incomplete: true}
	}
	folders, count := v.ws.Folders(), 0
	_ = filepath.WalkDir(t.resolved, func(path string, entry fs.DirEntry, err error) error {
		switch count++; {
		case count > most:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || len(v.rules.Protected) == 0 && files.IsRebuiltFolder(path)):
			return fs.SkipDir
		case entry.Type().IsRegular() && (v.isSecret(path) || v.private(path) || v.protected(folders, path)):
			found.Closed = append(found.Closed, path)
		case entry.Type()&fs.ModeSymlink != 0 && stampAt(path) != (stamp{}) && v.CheckRead(path) != nil:
			found.Links = append(found.Links, path)
		}
		return nil
	})
	found.Incomplete = count > most
	return found
}
