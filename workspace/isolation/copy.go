// Package isolation owns the copy of a workspace that an isolated session works in: making it from
// what the user sees, and finding it again. Package changes merges its work back.
//
// A copy's folder holds:
//
//	tree/NAME/    the files, under the original's own name
//	origin.*      what they were when they were copied: see [changes.Origin]
//	objects/      hard links to the objects of each repository
//	lent/         links to what is only read, and so not copied
//	caches/       what its commands have written to package and build caches
//	about.json    written last, so that a copy which a crash has cut short is known
package isolation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"agentd/workspace/buffers"
	"agentd/workspace/changes"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/search"
	"agentd/workspace/paths"
)

// A Copy is a project's files, apart from the user's. If the project is a part of a repository, it has all of that.
type Copy struct {
	Relocation paths.Relocation `json:"relocation"`
	Root       string           `json:"root"`             // the project's folder in the copy
	Commit     string           `json:"commit,omitempty"` // that was checked out when it was made, or ""
	Tips       []string         `json:"tips,omitempty"`   // the commits that its branches and its stash were at then
	Apart      []string         `json:"apart,omitempty"`  // the large ignored folders in it, whose changes are never merged

	folder string
}

// A Source is what a copy is made of.
type Source struct {
	Root    string // the project's real folder
	Home    string
	Buffers *buffers.Overlay
	Git     git.Client
}

// Make makes a copy in a folder of its own, which it replaces. It returns what the user should know of it.
func Make(ctx context.Context, from Source, folder string) (c *Copy, warnings []string, err error) {
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return nil, nil, explain(err, folder)
	}
	folder = paths.Real(folder)
	top := topOf(from)
	if paths.Within(top, folder) {
		return nil, nil, fmt.Errorf("%s cannot be copied, since it holds agentd's own state folder. Open the project's own folder, or run without isolation", top)
	}
	c = &Copy{folder: folder}
	c.Relocation = paths.Relocation{
		Original: top,
		Copy:     filepath.Join(folder, "tree", filepath.Base(top)),
		Mounted:  sandbox.Probe().Level >= sandbox.Mounts,
		Lent:     map[string]string{},
	}
	c.Root = c.Relocation.InCopy(from.Root)
	if warnings, err = c.make(ctx, from); err != nil {
		_ = files.RemoveAll(folder)
		return nil, nil, explain(err, folder)
	}
	return c, warnings, nil
}

// topOf returns the folder to copy. The packages of a repository share its dependencies and its settings.
func topOf(from Source) string {
	repository, found := git.FindProject(from.Root, from.Home)
	if !found || repository.Top == from.Root {
		return from.Root
	}
	if search.NewLookup(repository.Top).Ignored(from.Root, true) || files.Rebuilt(repository.Top, from.Root) != "" {
		return from.Root // it is no part of that repository
	}
	return repository.Top
}

func (c *Copy) make(ctx context.Context, from Source) (warnings []string, err error) {
	if _, err := os.Stat(from.Root); err != nil {
		return nil, fmt.Errorf("%s is gone", from.Root)
	}
	if err := files.RemoveAll(c.folder); err != nil {
		return nil, err
	}
	if err := os.Mkdir(c.folder, 0o700); err != nil {
		return nil, err
	}
	s := newSurvey(ctx, c, from.Git)
	if err := s.walk(); err != nil {
		return nil, err
	}
	s.addUnsaved(from.Buffers)
	if err := c.fill(ctx, s); err != nil {
		return nil, err
	}
	if paths.Exists(filepath.Join(c.Relocation.Copy, ".git")) {
		c.Commit = from.Git.Commit(ctx, c.Relocation.Copy, "HEAD")
		c.Tips = from.Git.Tips(c.Relocation.Copy)
	}
	data, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	return s.warnings, os.WriteFile(c.aboutFile(), data, 0o600)
}

func explain(err error, folder string) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("there is no room for a copy of the workspace in %s. Free some space, as `agentd discard` does for an old copy, or run without isolation", filepath.Dir(folder))
	}
	return fmt.Errorf("the workspace could not be copied: %w", err)
}

func (c *Copy) aboutFile() string { return filepath.Join(c.folder, "about.json") }

// ErrNoCopy means that a folder has no copy, or only a part of one.
var ErrNoCopy = errors.New("there is no copy")

// Open returns the copy in a folder.
func Open(folder string) (*Copy, error) {
	c := &Copy{folder: paths.Real(folder)}
	data, err := os.ReadFile(c.aboutFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoCopy
	}
	if err == nil {
		err = json.Unmarshal(data, c)
	}
	if err != nil {
		return nil, fmt.Errorf("the copy of the workspace in %s cannot be opened: %w", folder, err)
	}
	c.followMove()
	if !paths.Exists(c.Root) { // it would look like work that deletes every file
		return nil, fmt.Errorf("the copy of the workspace is no longer at %s. Put it back, or discard it", c.Root)
	}
	return c, nil
}

// followMove brings the copy's paths to where its folder is now, since the state folder may have moved.
func (c *Copy) followMove() {
	r := &c.Relocation
	moved := paths.Relocation{Original: filepath.Dir(filepath.Dir(r.Copy)), Copy: c.folder}.InCopy
	r.Copy = moved(r.Copy)
	c.Root = moved(c.Root)
	for _, folders := range [][]string{r.Shared, c.Apart} {
		for i, folder := range folders {
			folders[i] = moved(folder)
		}
	}
}

// CheckUsable returns why no command can run in the copy here, if none can.
func (c *Copy) CheckUsable() error {
	if support := sandbox.Probe(); c.Relocation.Mounted && support.Level < sandbox.Mounts {
		return fmt.Errorf("the session's copy needs mount namespaces, which cannot be had here (%w). It can still be applied", support.Why)
	}
	return nil
}

// Origin returns what the copy's files were when it was made. The caller must close it.
func (c *Copy) Origin() (*changes.Origin, error) { return changes.OpenOrigin(c.folder) }

// CacheFolder returns where its commands have their private caches. With the project's, the overlays
// of two runs at once would have one upper layer, and neither would see what the other does to it.
func (c *Copy) CacheFolder() string { return filepath.Join(c.folder, "caches") }

// lend returns a path by which the copy can read something of the original's.
func (c *Copy) lend(original string) string {
	if !c.Relocation.Mounted {
		return original
	}
	link := filepath.Join(c.folder, "lent", fmt.Sprint(len(c.Relocation.Lent)))
	c.Relocation.Lent[link] = original
	return link
}
