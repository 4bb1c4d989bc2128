package command

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

const (
	copyPrefix     = "agentd-copy-"
	copyFolderMode = 0o700
)

// A Substitute is what a [Copy] has in place of one file.
type Substitute struct {
	Name    string // relative to the root
	Absent  bool
	Mode    fs.FileMode
	Content []byte // of a link, its text
}

// A Copy is a throwaway copy of the workspace's root, with unsaved text and some other files, for one
// command to run in. Where there are mounts it appears in the root's own place, so that absolute paths hold.
//
// Mounting the other files over the real ones would cost less. But what the command built from them
// would stay, newer than its true sources, and later builds would take it for up to date.
type Copy struct {
	files   *files.Tree
	holder  string // the temporary folder
	dir     string // in that, under the root's own name
	root    *os.Root
	lock    *flock.Flock // held from before dir is made
	mounted bool
	size    int64

	// By real path, what is not copied, but shared with the workspace:
	dependencies map[string]string // folders such as node_modules, in which tools keep caches
	borrowed     map[string]string // git's folders, secrets and what is large, read-only
}

// Copy makes one. The caller must close it.
func (r *Runner) Copy(ctx context.Context, substitutes []Substitute) (*Copy, error) {
	removeStaleCopies()
	holder, err := os.MkdirTemp("", copyPrefix)
	if err != nil {
		return nil, err
	}
	holder = paths.Real(holder)
	c := &Copy{
		files:        r.files,
		holder:       holder,
		lock:         flock.New(filepath.Join(holder, "lock")),
		dir:          filepath.Join(holder, "copy", filepath.Base(r.files.Root())),
		mounted:      sandbox.Probe().Level >= sandbox.Mounts,
		dependencies: map[string]string{},
		borrowed:     map[string]string{},
	}
	if err := c.fill(ctx, substitutes); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close removes the copy.
func (c *Copy) Close() {
	if c.root != nil {
		_ = c.root.Close()
	}
	_ = c.lock.Close()
	_ = os.RemoveAll(c.holder)
}

// removeStaleCopies removes those that a crash has left.
func removeStaleCopies() {
	copies, _ := filepath.Glob(filepath.Join(os.TempDir(), copyPrefix+"*", "copy"))
	for _, dir := range copies {
		holder := filepath.Dir(dir)
		lock := flock.New(filepath.Join(holder, "lock"), flock.SetFlag(os.O_RDONLY))
		isFree, _ := lock.TryLock()
		_ = lock.Close()
		if isFree {
			_ = os.RemoveAll(holder)
		}
	}
}

// enter has a command run in the copy.
func (c *Copy) enter(command *Command, spec *sandbox.Spec) {
	root := c.files.Root()
	if !c.mounted {
		spec.Dir = paths.Abs(c.dir, paths.Name(root, spec.Dir))
		command.Script = text.ReplacePath(command.Script, root, c.dir)
		return
	}
	spec.Shadows = maps.Clone(c.dependencies)
	spec.Shadows[root] = c.dir
}

// lend shows a command what is borrowed, unless something else is to appear there.
func (c *Copy) lend(spec *sandbox.Spec) {
	if c.mounted {
		replaced := maps.Clone(c.borrowed)
		maps.Copy(replaced, spec.Replaced)
		spec.Replaced = replaced
	}
}
