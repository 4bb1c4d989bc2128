// Package command owns what a command may do: which files it sees and writes, which
// variables it gets and where it connects. It goes by what the command tries, never by its
// text. Package sandbox enforces that, and package changes records what the command wrote.
//
// # Locks
//
// A command's permits take askMu, which is held through a question, before answersMu. In package
// sandbox a Starter takes spareMu before its enclosure's keeperMu. The namesMu of package
// network and the pagesMu of package web are taken last. Under the printedMu of package shell,
// only a secret.Set takes its own.
package command

import (
	"context"
	"slices"
	"sync"
	"time"

	"agentd/internal/permission"
	"agentd/internal/secret"
	"agentd/workspace/command/network"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/command/shell"
	"agentd/workspace/command/web"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/places"
	"agentd/workspace/paths"
)

// A Command is a shell script to run.
type Command struct {
	Script  string
	Dir     string // the real folder in which it starts; "" for the root
	Timeout time.Duration
	Env     []string // more variables
	In      *Copy    // if set, it runs there, and not in the root itself

	Feed    *shell.Feed // nil for no input
	Unasked bool        // what would take the user's yes is refused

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
	Secrets *secret.Set // those that are known

	// Ask gets the user's yes while a command waits, from any goroutine. It may be nil.
	Ask func(ctx context.Context, script string, need permission.Need) bool
}

// A Session is what the commands of one session have made, and so may use. The zero value is ready for use.
type Session struct {
	sockets      sandbox.OwnSockets
	names        network.Names
	pages        web.Recent
	repositories sync.Map // by the real path of their git folder
	knownMoves   sync.Map // each [sandbox.Move] that some command's output has told of
}

// A site is the workspace at the moment at which a command starts. Its paths are real.
type site struct {
	folders   []string
	private   []string // agentd's own
	protected []string // what the user's globs match
	shadows   *Shadows
}

// A Runner confines the commands of one run. It is safe for concurrent use.
type Runner struct {
	files   *files.Tree
	bounds  Bounds
	env     places.Env
	starter sandbox.Starter

	startup    func() []string
	machine    func() *machine
	registries func() *network.Registries
	git        func() git.Client
}

// NewRunner returns a runner for commands in a tree. It looks at nothing
// yet. The caller must close it.
func NewRunner(tree *files.Tree, bounds Bounds) *Runner {
	if bounds.Session == nil {
		bounds.Session = &Session{}
	}
	if bounds.Secrets == nil {
		bounds.Secrets = &secret.Set{}
	}
	r := &Runner{files: tree, bounds: bounds, env: bounds.Env}
	r.startup = sync.OnceValue(func() []string { return r.files.RealPaths(r.env.Startup()) })
	r.machine = sync.OnceValue(func() *machine { return r.survey(tree.Folders()) })
	r.registries = sync.OnceValue(func() *network.Registries {
		return network.NewRegistries(bounds.Env, append(r.files.RealPaths(bounds.Writable), tree.Folders()...))
	})
	r.git = sync.OnceValue(func() git.Client {
		program := r.env.Program("git")
		if paths.InAny(tree.Folders(), program) {
			program = "" // the model could have written it
		}
		return git.Client{Program: program, Env: bounds.Env}
	})
	return r
}

// Close releases the runner. Commands that are running go on.
func (r *Runner) Close() { r.starter.Close() }

// Git returns the user's git, for agentd's own use outside the sandbox.
func (r *Runner) Git() git.Client { return r.git() }

// hooks returns the real folder of git's hooks for a folder, if that has been moved out of .git.
func (r *Runner) hooks(folder string) []string {
	repository, found := git.Find(folder)
	if !found {
		return nil
	}
	return r.hooksOf(repository, folder)
}

func (r *Runner) hooksOf(repository git.Location, folder string) []string {
	dirs := r.files.RealPaths([]string{repository.HooksPath()})
	if len(dirs) == 0 || paths.Within(dirs[0], folder) {
		return nil
	}
	return dirs
}

// runBy says what runs a file in a folder of the workspace by itself, outside any sandbox, or returns "".
func (r *Runner) runBy(folder string, hooks []string, resolved string) string {
	if paths.InAny(hooks, resolved) {
		return "git"
	}
	if paths.InAny(r.startup(), resolved) {
		return "your shell, your editor or a tool of yours"
	}
	if runner := files.RunBy(resolved); runner != "" && folder != "" && files.Rebuilt(folder, resolved) == "" {
		return runner
	}
	return ""
}
