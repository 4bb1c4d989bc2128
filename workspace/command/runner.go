// Package command says what a command may do: which files it sees and writes, which
// variables it gets and where it connects. It goes by what the command tries, never by its
// text. Package sandbox enforces that.
package command

import (
	"context"
	"slices"
	"sync"
	"time"

	"agentd/internal/permission"
	"agentd/workspace/changes"
	"agentd/workspace/command/network"
	"agentd/workspace/command/places"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
)

// A Command is a shell script to run.
type Command struct {
	Script  string
	Timeout time.Duration

	ReadOnly bool     // it is known to change nothing, and is held to that
	Masked   []string // secret files that it is to see as empty
	Git      GitUse
	GitAlone bool // it is only git, and programs that read

	// Login is the need for the user's credentials, if it is a program that could use them, alone.
	Login *permission.Need

	Granted []permission.Grant // what the user has allowed it beyond its bounds
}

// Lasting returns the grants that hold for any command. The others are for the one that needs them.
func Lasting(grants []permission.Grant) []permission.Grant {
	return slices.DeleteFunc(slices.Clone(grants), func(g permission.Grant) bool {
		return !slices.Contains([]string{
			permission.Host, permission.Socket, permission.Variable, permission.Read, permission.Write, permission.Edit, permission.GitSetting, permission.NoCopy,
		}, g.Kind)
	})
}

// GitUse is the most that a command's text says that it does with git. Where writes are
// watched, what git really does counts, and a script may run it too.
type GitUse int

// The uses of git.
const (
	NoGit GitUse = iota
	GitReads
	GitWrites     // all of .git but its hooks and its configuration
	GitKeepsBooks // it may note the like of a branch's upstream in the configuration
	GitConfigures // the user lets it change hooks and configuration
)

// Bounds are what the settings say of a run's commands. Paths may start with ~ or be relative.
type Bounds struct {
	Env        []string // the user's, secrets included
	Passed     []string // globs of the secret variables that commands get
	Unconfined bool     // commands run without the sandbox
	Network    sandbox.Network
	Hosts      []string // that they may reach
	Readable   []string // more places that they may read
	Writable   []string // and write
	Scratch    string   // the folder of this workspace's private caches

	Session *Session

	// Ask gets the user's yes while a command waits, from any goroutine. It may be nil.
	Ask func(ctx context.Context, script string, need permission.Need) bool
}

// A Session is what the commands of one session have made, and so may use. The zero value is ready for use.
type Session struct {
	sockets      sandbox.OwnSockets
	names        network.Names
	repositories sync.Map // by the real path of their git folder
}

// A Site is the workspace at the moment at which a command starts. Its paths are real.
type Site struct {
	Folders   []string
	Private   []string // agentd's own
	Protected []string // what the user's globs match
	Protects  func(path string) bool
	Shadows   map[string]string // see [sandbox.Spec]
}

// A Runner confines the commands of one run. It is safe for concurrent use.
type Runner struct {
	dir     string
	bounds  Bounds
	env     places.Env
	starter sandbox.Starter

	startup    func() []string
	machine    func() *machine
	registries func() *network.Registries
	git        func() changes.Git
}

// NewRunner returns a runner for commands that start in dir, a real path. It looks at nothing
// yet. The caller must close it.
func NewRunner(dir string, folders func() []string, bounds Bounds) *Runner {
	if bounds.Session == nil {
		bounds.Session = &Session{}
	}
	r := &Runner{dir: dir, bounds: bounds, env: bounds.Env}
	r.startup = sync.OnceValue(func() []string { return r.RealPaths(r.env.Startup()) })
	r.machine = sync.OnceValue(func() *machine { return r.survey(folders()) })
	r.registries = sync.OnceValue(func() *network.Registries {
		return network.NewRegistries(bounds.Env, append(r.RealPaths(bounds.Writable), folders()...))
	})
	r.git = sync.OnceValue(func() changes.Git {
		program := r.env.Program("git")
		if files.Innermost(folders(), program) != "" {
			program = "" // the model could have written it
		}
		return changes.Git{Program: program, Env: bounds.Env}
	})
	return r
}

// Close releases the runner. Commands that are running go on.
func (r *Runner) Close() { r.starter.Close() }

// Git returns the user's git, for agentd's own use outside the sandbox.
func (r *Runner) Git() changes.Git { return r.git() }

// RealPaths resolves paths that may start with ~ or be relative.
func (r *Runner) RealPaths(paths []string) []string {
	var all []string
	for _, path := range paths {
		if path = r.env.Expand(path); path != "" {
			if resolved, err := files.Resolve(r.dir, path, true); err == nil {
				all = append(all, resolved)
			}
		}
	}
	return all
}

// name returns the path by which the model knows a file.
func (r *Runner) name(resolved string) string {
	if files.Within(r.dir, resolved) {
		return files.Below(r.dir, resolved)
	}
	return resolved
}

// hooks returns the real folder of git's hooks, if that has been moved out of .git.
func (r *Runner) hooks(folder string) []string {
	dirs := r.RealPaths([]string{places.Hooks(folder)})
	if len(dirs) == 0 || files.Within(dirs[0], folder) {
		return nil
	}
	return dirs
}

// RunBy says what runs a file in a folder of the workspace by itself, outside any sandbox, or returns "".
func (r *Runner) RunBy(folder, resolved string) string {
	return r.runBy(folder, r.hooks(folder), resolved)
}

func (r *Runner) runBy(folder string, hooks []string, resolved string) string {
	if files.Innermost(hooks, resolved) != "" {
		return "git"
	}
	if files.Innermost(r.startup(), resolved) != "" {
		return "your shell, your editor or a tool of yours"
	}
	if runner := files.RunBy(resolved); runner != "" && folder != "" && files.Rebuilt(folder, resolved) == "" {
		return runner
	}
	return ""
}
