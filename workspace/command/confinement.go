package command

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"agentd/internal/permission"
	"agentd/workspace/changes"
	"agentd/workspace/command/places"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/command/shell"
	"agentd/workspace/files"
)

// A Confinement is the bounds of one command, and what it met of them.
type Confinement struct {
	runner  *Runner
	command Command
	site    Site
	spec    sandbox.Spec
	watched bool // its writes come before [Confinement.Rule]
	permits *permits
	login   places.Login // what it has been granted

	pushed atomic.Bool

	withheld []string // the variables that it does not get
	hooks    []string // the folders of git's hooks, outside .git
	gitDirs  []string // of the workspace's own repositories
	trees    []string // their work trees, where those reach beyond the workspace

	outerGitDirs []string // those of gitDirs that are in no other

	// These belong to the observer's goroutine.
	made    map[string]bool // of each git folder met, whether the command has made it
	linked  map[string]bool // the hard links that it has made, and their sources
	blocked []blockedWrite
	skipped bool // an installer's change to git's hooks was left out

	approvedConfig []byte                  // what git is about to make of a configuration file
	committed      map[string]changes.Tree // by work tree, as it was when git first wrote there
	checkedOut     map[string]bool         // the files beyond the workspace that git has been let change
}

// Confine returns the bounds of a command.
func (r *Runner) Confine(command Command, site Site) *Confinement {
	support := sandbox.Probe()
	c := &Confinement{runner: r, command: command, site: site, made: map[string]bool{}, linked: map[string]bool{}}
	c.committed, c.checkedOut = map[string]changes.Tree{}, map[string]bool{}
	c.permits = &permits{script: command.Script, granted: slices.Clone(command.Granted), ask: r.bounds.Ask}
	c.spec = sandbox.Spec{
		Dir: r.dir, Level: support.Level, Network: r.bounds.Network, Shadows: site.Shadows,
		Confined: support.Level > sandbox.None && !r.bounds.Unconfined && !c.permits.hasKind(permission.Outside),
	}
	if c.spec.Network == sandbox.Gated && !c.enclosed() {
		c.spec.Network = sandbox.Open
	}
	// Watching forbids gaining privileges, which would break sudo outside the sandbox.
	c.watched = support.Trace && (c.spec.Confined || len(site.Shadows) > 0 || os.Geteuid() == 0)
	for _, name := range permission.Values(command.Granted, permission.Credentials) {
		c.login = places.Merge(c.login, r.env.Logins()[name])
	}
	c.findRepositories()
	c.setEnvironment()
	if c.spec.Confined {
		c.layOut()
	}
	if c.enclosed() {
		c.spec.Gate = c.newGate()
		c.spec.Own = &r.bounds.Session.sockets
		c.spec.Lookup = r.bounds.Session.names.Answer
	}
	return c
}

func (c *Confinement) enclosed() bool { return c.spec.Confined && c.spec.Level == sandbox.Enclosed }

// Watched reports whether an observer can be told of the command's writes.
func (c *Confinement) Watched() bool { return c.watched }

// Repositories returns the git folders of the workspace's own repositories, and those of
// their work trees that reach beyond it.
func (c *Confinement) Repositories() (gitDirs, trees []string) { return c.gitDirs, c.trees }

// Start starts the command. The observer must be nil unless the command is [Confinement.Watched].
func (c *Confinement) Start(observer sandbox.Observer) (*shell.Command, error) {
	var err error
	if c.spec.Argv, err = shell.Argv(c.command.Script); err != nil {
		return nil, err
	}
	c.spec.Observer = observer
	return shell.Start(&c.runner.starter, c.spec, c.permits.waited)
}

// Obtain reports whether the user allows the command something, and asks if that is not known.
func (c *Confinement) Obtain(ctx context.Context, need permission.Need) bool {
	return c.permits.obtain(ctx, need)
}

func (c *Confinement) findRepositories() {
	r := c.runner
	for _, folder := range c.site.Folders {
		repository := places.Git(folder)
		if len(repository) == 0 {
			continue
		}
		// A home folder that is a repository of dotfiles is not the project's.
		tree := filepath.Dir(repository[0])
		if tree != folder && slices.Contains(r.RealPaths([]string{"~"}), tree) {
			continue
		}
		c.gitDirs = append(c.gitDirs, r.RealPaths(repository)...)
		c.hooks = append(c.hooks, r.hooks(folder)...)
		if files.Innermost(c.site.Folders, tree) == "" {
			c.trees = append(c.trees, tree)
		}
	}
	c.outerGitDirs = files.Outermost(c.gitDirs)
}

// layOut says which files the command sees, and which it can write.
func (c *Confinement) layOut() {
	r, m, spec := c.runner, c.runner.machine(), &c.spec
	granted := func(kind string) []string { return r.RealPaths(permission.Values(c.command.Granted, kind)) }
	spec.Caches = m.caches
	spec.Links = maps.Clone(m.links)
	spec.Replaced = maps.Clone(m.stripped)
	if c.command.ReadOnly {
		spec.Writable = slices.Clone(m.temporary)
		spec.ReadOnly = slices.Concat(c.site.Folders, c.trees, c.gitDirs, m.writable)
	} else {
		for _, place := range permission.Values(c.command.Granted, permission.Write) {
			if strings.HasSuffix(place, "/") {
				makeFolders([]string{place})
			}
		}
		spec.Writable = slices.Concat(m.temporary, m.writable, granted(permission.Write))
		for _, folder := range files.Outermost(c.site.Folders) {
			// A file cannot be renamed from one mount to another, so a folder gets its own only if it must.
			if files.Innermost(spec.Writable, folder) == "" || m.closesHome && files.Within(m.home, folder) || len(c.trees) > 0 {
				spec.Writable = append(spec.Writable, folder)
			}
		}
		c.layOutGit()
		for _, folder := range c.site.Folders {
			spec.ReadOnly = append(spec.ReadOnly, r.RealPaths([]string{filepath.Join(folder, ".agentd.toml")})...)
		}
	}

	c.hide(c.site.Private...)
	if spec.Level >= sandbox.Mounts && os.Geteuid() != 0 {
		// In a user namespace root's files are nobody's, and ssh refuses to start with those.
		c.hide("/etc/ssh/ssh_config.d")
	}
	if c.hidesProtected() {
		c.hide(c.site.Protected...)
	} else {
		spec.ReadOnly = append(spec.ReadOnly, c.site.Protected...)
	}
	lent := r.RealPaths(slices.Concat(c.login.Paths, c.login.Sockets))
	named := slices.Concat(granted(permission.Read), r.RealPaths(r.bounds.Readable))
	for _, path := range m.credentials {
		if files.Innermost(lent, path) == "" && !slices.Contains(named, path) {
			c.hide(path)
		}
	}
	maps.DeleteFunc(spec.Replaced, func(path, _ string) bool { return files.Innermost(lent, path) != "" || slices.Contains(named, path) })
	if m.closesHome {
		c.closeHome(slices.Concat(m.open, granted(permission.Read)))
	}
	for _, path := range r.RealPaths(c.command.Masked) {
		spec.Replaced[path] = m.empty
	}
	if spec.Network == sandbox.Gated {
		for _, path := range r.RealPaths([]string{"/etc/resolv.conf"}) {
			spec.Replaced[path] = m.resolver
		}
	}
}

// closeHome hides the home folder but for some places in it, and the login that was granted.
func (c *Confinement) closeHome(open []string) {
	m, spec := c.runner.machine(), &c.spec
	for _, path := range open {
		if files.Within(m.home, path) && files.Innermost(spec.Writable, path) == files.Innermost(m.temporary, path) {
			spec.ReadOnly = append(spec.ReadOnly, path)
		}
	}
	// Its program renews tokens and notes the hosts that it has met.
	withLinks := machine{home: m.home, closesHome: true, links: spec.Links}
	for _, path := range withLinks.resolve(c.runner, c.login.Paths) {
		if files.Within(m.home, path) && slices.Contains(m.credentials, path) {
			spec.Writable = append(spec.Writable, path)
		} else {
			spec.ReadOnly = append(spec.ReadOnly, path)
		}
	}
	if !slices.Contains(spec.ReadOnly, m.home) && !slices.Contains(spec.Writable, m.home) {
		spec.Hidden = append(spec.Hidden, m.home)
	}
}

// hide never hides a folder of the workspace.
func (c *Confinement) hide(paths ...string) {
	for _, path := range paths {
		if !slices.ContainsFunc(c.site.Folders, func(folder string) bool { return files.Within(path, folder) }) {
			c.spec.Hidden = append(c.spec.Hidden, path)
		}
	}
}

// hidesProtected is false for git, which would take a hidden file for a deleted one, and commit that.
func (c *Confinement) hidesProtected() bool {
	return c.command.Git == NoGit || c.command.Git == GitReads && !c.command.ReadOnly
}

// gitMayWrite reports whether git may write .git. If the command's text does not show it, git
// must see the files as they are: with none hidden, and none with the user's unsaved text.
func (c *Confinement) gitMayWrite() bool {
	return c.command.Git >= GitWrites || c.watched && !c.command.ReadOnly && len(c.site.Protected) == 0 && len(c.site.Shadows) == 0
}

func (c *Confinement) layOutGit() {
	spec, use := &c.spec, c.command.Git
	if c.watched && c.gitMayWrite() || c.command.GitAlone && use >= GitWrites {
		spec.Writable = append(spec.Writable, c.trees...)
	} else if spec.Level >= sandbox.Mounts {
		spec.ReadOnly = append(spec.ReadOnly, c.trees...)
	}
	if !c.watched && use < GitWrites { // a checkout may have to change hooks that are tracked
		spec.ReadOnly = append(spec.ReadOnly, c.hooks...)
	}
	configures := use == GitConfigures || use == GitKeepsBooks && !c.watched
	for _, dir := range c.gitDirs {
		if info, err := os.Stat(dir); !c.gitMayWrite() || err == nil && !info.IsDir() && !configures {
			spec.ReadOnly = append(spec.ReadOnly, dir)
			continue
		}
		spec.Writable = append(spec.Writable, dir) // a mount of its own keeps it from being moved
		for _, path := range c.runner.RealPaths([]string{filepath.Join(dir, "hooks"), filepath.Join(dir, "config")}) {
			if !configures && !c.permits.has(c.editOf(path)) {
				spec.ReadOnly = append(spec.ReadOnly, path)
			}
		}
	}
}

func (c *Confinement) editOf(resolved string) permission.Grant {
	return permission.Grant{Kind: permission.Edit, Value: c.runner.name(resolved)}
}
