package isolation

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A repository is a git folder in the copy. It has refs, an index and a configuration of its own, and
// reads the original's objects. It stands alone, also where the original is a worktree or a submodule,
// whose .git only leads to a folder elsewhere.
type repository struct {
	dir     string
	objects string // the original's folder of them
	kept    string // where they get second names: see [repository.keepObjects]

	lentObjects, lentKept string // the paths by which it reads those two
}

// notCopied are the parts of a git folder that are large, or belong to other work trees.
var notCopied = []string{"objects", "modules", "worktrees", "lfs", "annex", "commondir", "gitdir", "locked", "gc.pid"}

// commonParts are those that a worktree takes from the folder that it shares with others.
var commonParts = []string{"config", "refs", "packed-refs", "reftable", "shallow", "info", "hooks", "logs"}

// ownSettings spare git from reading every file, which it would since each is new to the file system.
const ownSettings = "\n[core]\n\tbare = false\n\ttrustctime = false\n\tcheckStat = minimal\n\tfsmonitor = false\n"

// addRepository adds the git folder of a work tree.
func (s *survey) addRepository(top string) {
	location, _ := git.Find(top)
	if location.Top != top || !git.IsGitDir(location.Own) {
		return
	}
	r := repository{
		dir:     filepath.Join(s.copy.Relocation.InCopy(top), ".git"),
		objects: paths.Real(filepath.Join(location.Common, "objects")),
		kept:    filepath.Join(s.copy.folder, "objects", strconv.Itoa(len(s.repositories))),
	}
	r.lentObjects = s.copy.lend(r.objects)
	r.lentKept = s.copy.lend(r.kept)
	s.repositories = append(s.repositories, r)
	s.folders = append(s.folders, filepath.Join(r.dir, "objects", "info"), filepath.Join(r.dir, "objects", "pack"))

	added := map[string]bool{}
	if location.Own != location.Common {
		s.addGitFiles(location.Own, r.dir, added, func(part string) bool { return !slices.Contains(notCopied, part) })
		s.addGitFiles(location.Common, r.dir, added, func(part string) bool { return slices.Contains(commonParts, part) })
		return
	}
	s.addGitFiles(location.Own, r.dir, added, func(part string) bool { return !slices.Contains(notCopied, part) })
}

// addGitFiles adds the wanted parts of a git folder, but for the files that have been added already.
func (s *survey) addGitFiles(from, to string, added map[string]bool, isWanted func(part string) bool) {
	_ = filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == from {
			return nil
		}
		name := paths.Below(from, path)
		part, _, _ := strings.Cut(name, "/")
		switch {
		case !isWanted(part) && entry.IsDir():
			return fs.SkipDir
		case !isWanted(part), added[name], strings.HasSuffix(name, ".lock"):
		case entry.IsDir():
			s.folders = append(s.folders, filepath.Join(to, name))
		case entry.Type()&fs.ModeSymlink != 0 && part != "hooks": // through it, git would write the original
			s.items = append(s.items, item{from: paths.Real(path), to: filepath.Join(to, name), role: apart})
		default:
			s.items = append(s.items, item{from: path, to: filepath.Join(to, name), role: apart})
		}
		added[name] = true
		return nil
	})
}

// finish comes once the files are there.
func (r repository) finish(client git.Client) error {
	for _, name := range []string{"config", "config.worktree"} {
		if file := filepath.Join(r.dir, name); strings.Contains(strings.ToLower(disk.ReadSettings(file)), "worktree") {
			_ = client.Unset(file, "core.worktree") // it fails if that is not set
		}
	}
	config, err := os.OpenFile(filepath.Join(r.dir, "config"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = config.WriteString(ownSettings)
	if err := errors.Join(err, config.Close(), os.MkdirAll(r.kept, 0o700)); err != nil {
		return err
	}
	alternates := r.lentKept + "\n"
	// The links fail across file systems, and the original may itself borrow from another repository.
	if r.keepObjects() != nil || paths.Exists(filepath.Join(r.objects, "info", "alternates")) {
		alternates += r.lentObjects + "\n"
	}
	return os.WriteFile(filepath.Join(r.dir, "objects", "info", "alternates"), []byte(alternates), 0o644)
}

// keepObjects makes hard links to the original's objects. The user's git knows nothing of the copy's refs and
// index, and would prune what only those still need. The links are beside the copy, where commands only read.
func (r repository) keepObjects() error {
	return filepath.WalkDir(r.objects, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == r.objects {
			return err
		}
		to := filepath.Join(r.kept, paths.Below(r.objects, path))
		switch {
		case entry.Name() == "info" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(to, 0o700)
		case !entry.Type().IsRegular():
			return errors.ErrUnsupported // a link would lead elsewhere from its new place
		}
		return os.Link(path, to)
	})
}
