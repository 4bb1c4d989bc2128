package workspace

import (
	"path/filepath"
	"slices"
	"sync"

	"agentd/workspace/command"
	"agentd/workspace/files"

	"agentd/workspace/command/places"
)

// A View is the workspace as one run may use it. Its methods take paths that
// are absolute or relative to its folder, and are safe for concurrent use. Their
// errors are written for the model.
type View struct {
	ws     *Workspace
	dir    string
	rules  Rules
	memory *memory
	shared *shared
	secret bool // the user has said yes to a secret file
}

// shared is what a view has in common with its copies.
type shared struct {
	readable    func() []string // real folders outside
	credentials func() []string // the real paths of the user's
	runner      *command.Runner
	tracked     sync.Map // see [View.trackedIn]

	mu     sync.Mutex
	deltas []Delta
	index  *index // nil until a command needs it
}

// Rules are the bounds of a view, beyond those that always hold.
type Rules struct {
	Private   []string // agentd's own files and folders
	Protected []string // globs that may be neither read nor written

	// File tools go by these too, for where toolchains are, what may be read, and whom to ask.
	Commands command.Bounds

	Journal Journal // nil to keep nothing for undo

	// Intend, if set, hears of a change just before it is made, once the journal has what
	// undo would need. After a crash, [View.Settle] finds out what came of it.
	Intend func(Delta)

	Review  *Review // if set, it gets the changes
	Session string  // whose they are
}

// View returns a view whose relative paths start at dir, one of the folders.
// seen is what the session has seen so far: see [View.Seen]. The caller must
// close the view.
func (w *Workspace) View(dir string, rules Rules, seen map[string]string) *View {
	runner, env := command.NewRunner(dir, w.Folders, rules.Commands), places.Env(rules.Commands.Env)
	rules.Private = runner.RealPaths(rules.Private)
	return &View{ws: w, dir: dir, rules: rules, memory: newMemory(&w.watcher, seen), shared: &shared{
		runner:   runner,
		readable: sync.OnceValue(func() []string { return runner.RealPaths(slices.Concat(rules.Commands.Readable, env.Sources())) }),
		credentials: sync.OnceValue(func() []string {
			return slices.DeleteFunc(runner.RealPaths(env.Credentials()), func(path string) bool {
				return slices.ContainsFunc(w.Folders(), func(folder string) bool { return files.Within(path, folder) })
			})
		}),
	}}
}

// Close releases the view.
func (v *View) Close() {
	v.memory.close()
	v.shared.index.close()
	v.shared.runner.Close()
}

// Dir returns the folder at which relative paths start.
func (v *View) Dir() string { return v.dir }

// WithSecrets returns the same view, but with leave to open secret files. It is
// for the one call that the user has said yes to.
func (v *View) WithSecrets() *View {
	permitted := *v
	permitted.secret = true
	return &permitted
}

// Name returns the path by which the model knows a file: relative in the view's
// own folder, and absolute elsewhere.
func (v *View) Name(path string) string {
	if resolved, err := files.Resolve(v.dir, path, true); err == nil {
		return v.name(resolved)
	}
	return path
}

// Path returns the absolute path of a file, without links as far as that can be known.
func (v *View) Path(path string) string {
	if path = filepath.FromSlash(v.Name(path)); !filepath.IsAbs(path) {
		return filepath.Join(v.dir, path)
	}
	return path
}

func (v *View) name(resolved string) string {
	if files.Within(v.dir, resolved) {
		return files.Below(v.dir, resolved)
	}
	return filepath.ToSlash(resolved)
}
