package files

import (
	"io/fs"
	"path/filepath"

	"agentd/internal/fault"
	"agentd/internal/secret"
	"agentd/workspace/internal/disk"
)

// CheckRead returns the error with which reading path would be refused, if any.
// A secret file is refused as denied.
func (b *Boundary) CheckRead(path string) error {
	_, err := b.Locate(path, Reading)
	return err
}

// CheckShown is like CheckRead, for a file whose content the user has handed over. That may be
// outside the workspace, but is as protected or secret there as inside.
func (b *Boundary) CheckShown(path string) error {
	if err := b.CheckRead(path); fault.KindOf(err) != fault.OutsideWorkspace {
		return err
	}
	for _, name := range []string{b.Path(path), b.Abs(filepath.Clean(path))} {
		switch {
		case b.Protects(b.Folders(), name):
			return fault.New(fault.Protected, "%s is protected by the user's settings", path)
		case b.isSecret(name):
			return fault.New(fault.Denied, "%s may hold secrets", path)
		}
	}
	return nil
}

// CheckWrite is like CheckRead, for writing.
func (b *Boundary) CheckWrite(path string) error {
	_, err := b.Locate(path, Writing)
	return err
}

// CanHideSecrets reports whether all that looks secret in a file is distinct enough to be replaced.
func (b *Boundary) CanHideSecrets(path string) bool {
	resolved := b.Path(path)
	if b.IsClosed(b.Folders(), resolved) {
		return false
	}
	resolved = b.OnDisk(resolved)
	return len(SecretsIn(resolved)) > 0 || !secret.Holds(disk.ReadSettings(resolved))
}

// A Sweep is what a recursive search of a folder would meet.
type Sweep struct {
	Closed     []string // the files that CheckRead would refuse, ignored ones included
	Links      []string // the symlinks that lead to what it would refuse
	Incomplete bool     // the tree is too large to check
}

// Sweep walks a folder. It spares itself those of dependencies, whose keys are their tests'.
func (b *Boundary) Sweep(dir string) Sweep {
	const maxEntries = 100_000
	target, err := b.Locate(dir, Looking)
	if err != nil {
		return Sweep{Incomplete: true}
	}
	var found Sweep
	folders := b.Folders()
	entries := 0
	b.walkLayers(b.relocation.InCopy(target.Path), func(path string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > maxEntries:
			found.Incomplete = true
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || len(b.protected) == 0 && IsRebuiltFolder(path)):
			return fs.SkipDir
		case entry.Type().IsRegular() && (b.isSecret(path) || b.IsClosed(folders, path)):
			found.Closed = append(found.Closed, path)
		case entry.Type()&fs.ModeSymlink != 0 && !disk.StampAt(path).IsZero() && b.CheckRead(path) != nil:
			found.Links = append(found.Links, path)
		}
		return nil
	})
	return found
}
