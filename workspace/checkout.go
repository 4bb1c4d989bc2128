package workspace

import (
	"agentd/workspace/buffers"
	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/files"
	"agentd/workspace/isolation"
	"agentd/workspace/paths"
)

// A Checkout is a project's files at one root, as one run uses them. What it gives the session
// to store names files relative to that root, and so holds in any other checkout of the project.
type Checkout struct {
	Project Project
	Root    string          // real
	Copy    *isolation.Copy // nil unless Root is in one

	Files    *files.Tree
	Commands *Commands
	Changes  *changes.Journal
}

// Rules are the bounds of a checkout, beyond those that always hold.
type Rules struct {
	Private   []string // agentd's own files and folders
	Outputs   string   // the folder among those with the session's saved outputs, which may be read
	Protected []string // globs that may be neither read nor written

	// File tools go by these too, for where toolchains are, what may be read, and whom to ask.
	Commands command.Bounds

	Store changes.Store // nil to keep nothing for undo

	// Intend, if set, hears of a change just before it is made, once the store has what
	// undo would need. After a crash, [changes.Journal.Settle] finds out what came of it.
	Intend func(changes.Delta)

	Review  *changes.Review  // if set, it gets the changes
	Session string           // whose they are
	Writers *changes.Writers // the session's, if it can have processes in the background
}

// Open returns the checkout of a project in its own folder, which is one of the workspace's.
// seen is what the session has seen so far: see [files.Tree.Seen]. The caller must close it.
func (w *Workspace) Open(project Project, rules Rules, seen map[string]string) *Checkout {
	return w.open(project, place{root: project.Path, folders: w.Folders, overlay: w.Buffers}, rules, seen)
}

// A place is where the files of a checkout are.
type place struct {
	root       string
	folders    func() []string
	overlay    *buffers.Overlay
	relocation paths.Relocation
}

func (w *Workspace) open(project Project, at place, rules Rules, seen map[string]string) *Checkout {
	scope := files.Scope{
		Root:       at.root,
		Folders:    at.folders,
		Relocation: at.relocation,
		Env:        rules.Commands.Env,
		Private:    rules.Private,
		Outputs:    rules.Outputs,
		Protected:  rules.Protected,
		Readable:   rules.Commands.Readable,
	}
	tree := files.NewTree(scope, at.overlay, &w.watcher, seen)
	runner := command.NewRunner(tree, rules.Commands)
	journal := changes.NewJournal(tree, runner.Git, changes.Options{
		Store:   rules.Store,
		Intend:  rules.Intend,
		Review:  rules.Review,
		Session: rules.Session,
		Writers: rules.Writers,
		Ask:     rules.Commands.Ask,
	})
	return &Checkout{Project: project, Root: at.root, Files: tree, Commands: &Commands{runner, journal}, Changes: journal}
}

// Close releases the checkout. Processes in the background go on.
func (c *Checkout) Close() {
	c.Files.Close()
	c.Changes.Close()
	c.Commands.Close()
}

// WithSecrets returns the same checkout, but with leave to open secret files. It is
// for the one call that the user has said yes to.
func (c *Checkout) WithSecrets() *Checkout {
	permitted := *c
	permitted.Files = c.Files.WithSecrets()
	return &permitted
}
