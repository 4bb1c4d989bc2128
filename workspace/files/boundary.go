package files

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentd/internal/fault"
	"agentd/workspace/buffers"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/internal/places"
	"agentd/workspace/paths"
)

// A Scope says where a run's files are, and which of them are closed to it. The paths in its
// lists may start with ~ or be relative.
type Scope struct {
	Root    string          // the real folder at which relative paths start
	Folders func() []string // the real folders that may be changed now, normally with Root among them
	Env     []string        // the user's, for where the home folder and toolchains are

	Private   []string // agentd's own files and folders
	Outputs   string   // a folder among those that may be read all the same
	Protected []string // globs that may be neither read nor written
	Readable  []string // more places that may be read

	Relocation paths.Relocation // if Root is in a copy
}

// A Boundary says which paths a run may use, and for what. It opens none for the run.
type Boundary struct {
	root      string
	folders   func() []string
	env       places.Env
	overlay   *buffers.Overlay
	private   []string // real paths
	outputs   []string // the same
	protected []string // globs

	relocation paths.Relocation

	// These take some looking, which most runs never need.
	readable    func() []string // real folders outside
	credentials func() []string // the real paths of the user's

	allowsSecrets bool // the user has said yes to a secret file
}

func newBoundary(scope Scope, overlay *buffers.Overlay) Boundary {
	b := Boundary{root: scope.Root, folders: scope.Folders, env: scope.Env, overlay: overlay, protected: scope.Protected, relocation: scope.Relocation}
	b.private = b.RealPaths(scope.Private)
	b.outputs = b.RealPaths([]string{scope.Outputs})
	b.readable = sync.OnceValue(func() []string {
		return b.RealPaths(slices.Concat(scope.Readable, scope.Relocation.Related, b.outputs, b.env.Sources()))
	})
	b.credentials = sync.OnceValue(func() []string {
		return slices.DeleteFunc(b.RealPaths(b.env.Credentials()), b.holdsFolder)
	})
	return b
}

// holdsFolder reports whether the user has opened a folder at or below a path.
func (b *Boundary) holdsFolder(resolved string) bool {
	return slices.ContainsFunc(b.Folders(), func(folder string) bool { return paths.Within(resolved, folder) })
}

// An Access is what a caller means to do with a path.
type Access int

// The kinds of access.
const (
	Looking  Access = iota // at names and sizes only
	Reading                // content
	Writing                // through a link
	Removing               // a link itself
	Undoing                // like Removing, of what a command was let write
)

func (a Access) followsLink() bool { return a != Removing && a != Undoing }
func (a Access) changes() bool     { return a != Looking && a != Reading }

// Locate finds what a path means, and checks that against the boundary. A name that is not there
// means one that looks the same, so every check is of the file that would be opened.
func (b *Boundary) Locate(given string, access Access) (disk.Target, error) {
	if access == Undoing {
		return b.locateExactly(given, access) // the journal has the names as they were
	}
	respelled, twins := b.respell(given)
	target, err := b.locateExactly(respelled, access)
	if err == nil && twins != nil {
		return disk.Target{}, fault.New(fault.Ambiguous, "%s could mean any of the names %+q, which look the same. Give one of them exactly", given, twins)
	}
	return target, err
}

// respell is [paths.Respell] for a path that may start with ~, or name a file that is only in a buffer.
func (b *Boundary) respell(given string) (respelled string, twins []string) {
	expanded := cmp.Or(b.env.Expand(given), given)
	respelled, twins = paths.Respell(b.root, b.relocation.InCopy(expanded))
	if respelled == b.relocation.InCopy(expanded) && twins == nil || b.overlay.IsOpen(b.Abs(expanded)) {
		return given, nil
	}
	return respelled, twins
}

// locateExactly is Locate for a path whose spelling is known to be right.
//
// The check goes by the real path. That could change before the file is opened,
// so everything is opened through an [os.Root] of the folder, which the system
// holds to the same boundary. os.Root cannot do the whole job: it refuses an
// absolute link that stays inside, and follows one that leads into .git.
func (b *Boundary) locateExactly(given string, access Access) (disk.Target, error) {
	if strings.ContainsRune(given, 0) {
		return disk.Target{}, fault.New(fault.InvalidArgs, "the path has a NUL byte in it")
	}
	expanded := b.env.Expand(given)
	if expanded == "" {
		expanded = given
	}
	resolved, err := b.resolve(expanded, access.followsLink())
	if err != nil {
		return disk.Target{}, disk.Explain(given, err)
	}
	if b.IsPrivate(resolved) || access.changes() && paths.InAny(b.outputs, resolved) {
		return disk.Target{}, fault.New(fault.Protected, "%s belongs to agentd itself and is closed to every tool. Do the task without it", given)
	}
	folders := b.Folders()
	folder, err := b.folderFor(folders, given, resolved, access)
	if err != nil {
		return disk.Target{}, err
	}

	// A rule holds for the name that was given too, so that it covers a link.
	named := b.Abs(filepath.Clean(given))
	for _, path := range slices.Compact([]string{resolved, named}) {
		switch {
		case b.Protects(folders, path):
			return disk.Target{}, fault.New(fault.Protected, "%s is protected by the user's settings. Do the task without it", given)
		case (access == Writing || access == Removing) && isSealed(folders, path):
			return disk.Target{}, fault.New(fault.Protected, "%s cannot be written by a tool. Use a git command for what is in .git, and ask the user to change .agentd.toml", given)
		case (access == Reading || access == Writing) && !b.allowsSecrets && b.guardsSecrets(path, resolved, access):
			return disk.Target{}, fault.New(fault.Denied, "%s may hold secrets, and is opened only with the user's yes. Do the task without it; .env.example can be read", given)
		}
	}
	target := disk.Target{Name: b.NameOf(resolved), Path: resolved, Folder: folder}
	if b.SharedFolderOf(resolved) != "" && !access.changes() {
		return b.targetInShared(target)
	}
	return target, nil
}

// folderFor returns the folder through which a real path may be opened.
func (b *Boundary) folderFor(folders []string, given, resolved string, access Access) (string, error) {
	folder := paths.Innermost(folders, resolved)
	if folder == "" && access == Undoing {
		folder = b.repositoryPartOf(folders, resolved)
	}
	if folder == "" {
		folder = paths.Innermost(b.readable(), resolved)
		if folder == "" {
			var shown []string
			for _, folder := range folders {
				shown = append(shown, b.Shown(folder))
			}
			return "", fault.New(fault.OutsideWorkspace, "%s leads outside the workspace. Use a relative path, or one in %s", given, strings.Join(shown, " or "))
		}
		if access.changes() {
			return "", fault.New(fault.OutsideWorkspace, "%s is outside the workspace, and can only be read. Make the change in the project's own code", given)
		}
	}
	if folder == resolved && disk.StampAt(resolved).Mode.IsRegular() {
		return filepath.Dir(resolved), nil // the settings name this one file
	}
	return folder, nil
}

// repositoryPartOf returns the work tree or git folder of the folders' repositories that holds a
// path beyond the folders, or "". git may have changed a file there.
func (b *Boundary) repositoryPartOf(folders []string, resolved string) string {
	for _, folder := range folders {
		repository, found := git.FindProject(folder, b.env.Home())
		if !found {
			continue
		}
		parts := paths.Outermost(append(repository.GitDirs(), repository.Top))
		if part := paths.Innermost(parts, resolved); part != "" {
			return part
		}
	}
	return ""
}

// Private returns the real paths of agentd's own files and folders, which the caller must not change.
func (b *Boundary) Private() []string { return b.private }

// Outputs returns the real path of [Scope.Outputs], if there is one.
func (b *Boundary) Outputs() []string { return b.outputs }

// IsPrivate reports whether a real path is agentd's own. The checkout's own copy is not, although the state folder holds it.
func (b *Boundary) IsPrivate(resolved string) bool {
	if copied := b.relocation.Copy; paths.Within(copied, resolved) {
		return paths.Within(copied, paths.Innermost(b.private, resolved))
	}
	return paths.InAny(b.private, resolved) && !paths.InAny(b.outputs, resolved)
}

// IsClosed reports whether no yes opens a real path: it is agentd's own, or protected.
func (b *Boundary) IsClosed(folders []string, resolved string) bool {
	return b.IsPrivate(resolved) || b.Protects(folders, resolved)
}

// isSealed reports whether no tool may write an absolute path. Case is ignored, as many file
// systems ignore it.
func isSealed(folders []string, path string) bool {
	for _, folder := range folders {
		if !paths.Within(folder, path) {
			continue
		}
		for step := range strings.SplitSeq(paths.Below(folder, path), "/") {
			if strings.EqualFold(step, ".git") || strings.EqualFold(step, ".agentd.toml") {
				return true
			}
		}
	}
	return false
}

// isSecret reports whether an absolute path is a secret file, or among the user's credentials.
func (b *Boundary) isSecret(path string) bool {
	return IsSecret(path) || paths.InAny(b.credentials(), path)
}

// guardsSecrets reports whether a path is opened only with the user's yes. A new .env holds
// nothing of theirs, but a new file in .ssh can let someone in.
func (b *Boundary) guardsSecrets(path, resolved string, access Access) bool {
	if !slices.ContainsFunc(append(b.layers(path), path), b.isSecret) {
		return false
	}
	if b.fileExists(resolved) {
		return true
	}
	return access == Writing && (InSecretFolder(path) || paths.InAny(b.credentials(), path))
}

// fileExists reports whether a file, not a folder, is at a real path, on disk or in a buffer.
func (b *Boundary) fileExists(resolved string) bool {
	isFile := func(onDisk string) bool {
		info, err := os.Stat(onDisk)
		return err == nil && !info.IsDir()
	}
	return slices.ContainsFunc(b.layers(resolved), isFile) || b.overlay.IsOpen(resolved)
}
