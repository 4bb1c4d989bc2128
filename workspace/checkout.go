package workspace

import (
	"agentd/workspace/changes"
	"agentd/workspace/command"
	"agentd/workspace/files"
	"agentd/workspace/paths"
)

// A Checkout is a project's files at one root, as one run uses them. What it gives the session
// to store names files relative to that root, and so holds in any other checkout of the project.
type Checkout struct {
	Project Project
	Root    string // real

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
	return w.open(project, project.Path, w.Folders, rules, seen)
}

// OpenAt is like Open for a copy of the project at another root. The copy takes the place of the
// project's folder, which is then outside the boundary unless another open folder holds it.
func (w *Workspace) OpenAt(project Project, root string, rules Rules, seen map[string]string) (*Checkout, error) {
	root, err := realFolder(root)
	if err != nil {
		return nil, err
	}
	folders := func() []string { return relocate(w.Folders(), project.Path, root) }
	return w.open(project, root, folders, rules, seen), nil
}

// relocate returns folders, with those at or below from moved to their places below to.
func relocate(folders []string, from, to string) []string {
	moved := make([]string, len(folders))
	for i, folder := range folders {
		moved[i] = paths.Abs(to, paths.Name(from, folder))
	}
	return moved
}

func (w *Workspace) open(project Project, root string, folders func() []string, rules Rules, seen map[string]string) *Checkout {
	scope := files.Scope{
		Root:      root,
		Folders:   folders,
		Env:       rules.Commands.Env,
		Private:   rules.Private,
		Outputs:   rules.Outputs,
		Protected: rules.Protected,
		Readable:  rules.Commands.Readable,
	}
	tree := files.NewTree(scope, w.Buffers, &w.watcher, seen)
	runner := command.NewRunner(tree, rules.Commands)
	journal := changes.NewJournal(tree, runner.Git, changes.Options{
		Store:   rules.Store,
		Intend:  rules.Intend,
		Review:  rules.Review,
		Session: rules.Session,
		Writers: rules.Writers,
		Ask:     rules.Commands.Ask,
	})
	return &Checkout{Project: project, Root: root, Files: tree, Commands: &Commands{runner, journal}, Changes: journal}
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
