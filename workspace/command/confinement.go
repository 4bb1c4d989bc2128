package command

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/command/shell"
	"agentd/workspace/git"
	"agentd/workspace/internal/places"
	"agentd/workspace/paths"
)

// A Confinement is the bounds of one command, and what it met of them.
type Confinement struct {
	runner  *Runner
	command Command
	site    site
	spec    sandbox.Spec
	watched bool // its writes come before [Confinement.Rule]
	permits *permits
	login   places.Login // what it has been granted

	pushedIn sync.Map // the folders in which it has begun a push
	moves    moves

	withheld []string // the variables that it does not get

	repositories []git.Location // the workspace's own
	hooks        []string       // the folders of git's hooks, outside .git
	gitDirs      []string       // of those repositories
	trees        []string       // their work trees, where those reach beyond the workspace

	outerGitDirs []string // those of gitDirs that are in no other

	// These belong to the observer's goroutine.
	made    map[string]bool // of each git folder met, whether the command has made it
	linked  map[string]bool // the hard links that it has made, and their sources
	blocked []blockedWrite
	skipped bool // an installer's change to git's hooks was left out

	approvedConfig []byte              // what git is about to make of a configuration file
	committed      map[string]git.Tree // by work tree, as it was when git first wrote there
	checkedOut     map[string]bool     // the files beyond the workspace that git has been let change
}

// Confine returns the bounds of a command.
func (r *Runner) Confine(command Command, shadows *Shadows) *Confinement {
	folders := r.files.Folders()
	return r.confine(command, site{folders: folders, private: r.files.Private(), protected: r.files.ProtectedPaths(folders), shadows: shadows})
}

func (r *Runner) confine(command Command, site site) *Confinement {
	support := sandbox.Probe()
	c := &Confinement{
		runner: r, command: command, site: site,
		made: map[string]bool{}, linked: map[string]bool{}, committed: map[string]git.Tree{}, checkedOut: map[string]bool{},
	}
	c.permits = &permits{script: command.Script, granted: slices.Clone(command.Granted), ask: r.bounds.Ask}
	if command.Unasked {
		c.permits.ask = nil
	}
	c.spec = sandbox.Spec{
		Dir: cmp.Or(command.Dir, r.files.Root()), Level: support.Level, Network: r.bounds.Network, Shadows: site.shadows.mounts,
		Confined: support.Level > sandbox.None && !r.bounds.Unconfined && !c.permits.hasKind(permission.Outside),
	}
	if relocation := r.files.Relocation(); relocation.Mounted {
		c.spec.Relocation = relocation
	}
	if command.In != nil {
		command.In.enter(&c.command, &c.spec)
	}
	if c.spec.Network == sandbox.Gated && !c.enclosed() {
		c.spec.Network = sandbox.Open
	}
	// Watching forbids gaining privileges, which would break sudo outside the sandbox.
	c.watched = support.Trace && (c.spec.Confined || len(c.spec.Shadows) > 0 || c.spec.Relocation.Mounted || os.Geteuid() == 0)
	for _, name := range permission.Values(command.Granted, permission.Credentials) {
		c.login = places.Merge(c.login, r.env.Logins()[name])
	}
	c.findRepositories()
	c.setEnvironment()
	c.relocate()
	if c.spec.Confined {
		c.layOut()
	}
	if command.In != nil {
		command.In.lend(&c.spec)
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

// ReadOnly reports whether the command is held to changing nothing.
func (c *Confinement) ReadOnly() bool { return c.command.ReadOnly }

// Shadows returns the unsaved buffers that the command is shown.
func (c *Confinement) Shadows() *Shadows { return c.site.shadows }

// Start starts the command. The observer must be nil unless the command is [Confinement.Watched].
func (c *Confinement) Start(observer sandbox.Observer) (*shell.Command, error) {
	c.spec.Observer = observer
	running, err := shell.Start(&c.runner.starter, shell.Job{
		Script: c.command.Script, Spec: c.spec, Temporary: c.temporary(), Secrets: c.runner.bounds.Secrets, Waited: c.permits.waited,
		Feed: c.command.Feed,
	})
	if err != nil {
		return nil, fault.Breakdown(fault.Failed, "the command could not be started: %v", err)
	}
	return running, nil
}

// temporary returns a folder outside the workspace that the command can write, or "".
func (c *Confinement) temporary() string {
	r := c.runner
	for _, folder := range present(r.files.RealPaths(append(r.env.Temporary(), os.TempDir()))) {
		if !paths.InAny(c.site.folders, folder) && (!c.spec.Confined || c.spec.Access(folder) == sandbox.CanWrite) {
			return folder
		}
	}
	return ""
}

// Obtain reports whether the user allows the command something, and asks if that is not known.
func (c *Confinement) Obtain(ctx context.Context, need permission.Need) bool {
	return c.permits.obtain(ctx, need)
}

// layOut says which files the command sees, and which it can write.
func (c *Confinement) layOut() {
	r := c.runner
	m := r.machine()
	spec := &c.spec
	granted := func(kind string) []string { return r.files.RealPaths(permission.Values(c.command.Granted, kind)) }
	spec.Caches = m.caches
	spec.Links = maps.Clone(m.links)
	spec.Replaced = maps.Clone(m.stripped)
	if c.command.ReadOnly {
		spec.Writable = slices.Clone(m.temporary)
		spec.ReadOnly = slices.Concat(c.site.folders, c.trees, c.gitDirs, m.writable)
	} else {
		for _, place := range permission.Values(c.command.Granted, permission.Write) {
			if strings.HasSuffix(place, "/") {
				makeFolders([]string{place})
			}
		}
		spec.Writable = slices.Concat(m.temporary, m.writable, granted(permission.Write))
		for _, folder := range paths.Outermost(c.site.folders) {
			// A file cannot be renamed from one mount to another, so a folder gets its own only if it must.
			if !paths.InAny(spec.Writable, folder) || m.closesHome && paths.Within(m.home, folder) || len(c.trees) > 0 || paths.InAny(c.site.private, folder) {
				spec.Writable = append(spec.Writable, folder)
			}
		}
		c.layOutGit()
		for _, folder := range c.site.folders {
			spec.ReadOnly = append(spec.ReadOnly, r.files.RealPaths([]string{filepath.Join(folder, ".agentd.toml")})...)
		}
	}

	c.hide(c.site.private...)
	c.layOutCopy()
	spec.ReadOnly = append(spec.ReadOnly, present(r.files.Outputs())...)
	if spec.Level >= sandbox.Mounts && os.Geteuid() != 0 {
		// In a user namespace root's files are nobody's, and ssh refuses to start with those.
		c.hide("/etc/ssh/ssh_config.d")
	}
	if c.hidesProtected() {
		c.hide(c.site.protected...)
	} else {
		spec.ReadOnly = append(spec.ReadOnly, c.site.protected...)
	}
	lent := r.files.RealPaths(slices.Concat(c.login.Paths, c.login.Sockets))
	named := slices.Concat(granted(permission.Read), r.files.RealPaths(r.bounds.Readable))
	for _, path := range m.credentials {
		if !paths.InAny(lent, path) && !slices.Contains(named, path) {
			c.hide(path)
		}
	}
	maps.DeleteFunc(spec.Replaced, func(path, _ string) bool { return paths.InAny(lent, path) || slices.Contains(named, path) })
	if m.closesHome {
		c.closeHome(slices.Concat(m.open, granted(permission.Read)))
	}
	for _, path := range r.files.RealPaths(c.command.Masked) {
		spec.Replaced[path] = m.empty
	}
	if spec.Network == sandbox.Gated {
		for _, path := range r.files.RealPaths([]string{"/etc/resolv.conf"}) {
			spec.Replaced[path] = m.resolver
		}
	}
}

// closeHome hides the home folder but for some places in it, and the login that was granted.
func (c *Confinement) closeHome(open []string) {
	m := c.runner.machine()
	spec := &c.spec
	for _, path := range open {
		if paths.Within(m.home, path) && paths.Innermost(spec.Writable, path) == paths.Innermost(m.temporary, path) {
			spec.ReadOnly = append(spec.ReadOnly, path)
		}
	}
	// Its program renews tokens and notes the hosts that it has met.
	withLinks := machine{home: m.home, closesHome: true, links: spec.Links}
	for _, path := range withLinks.resolve(c.runner, c.login.Paths) {
		if paths.Within(m.home, path) && slices.Contains(m.credentials, path) {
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
func (c *Confinement) hide(hidden ...string) {
	for _, path := range hidden {
		if !slices.ContainsFunc(c.site.folders, func(folder string) bool { return paths.Within(path, folder) }) {
			c.spec.Hidden = append(c.spec.Hidden, path)
		}
	}
}

// hidesProtected is false for git, which would take a hidden file for a deleted one, and commit that.
func (c *Confinement) hidesProtected() bool {
	return c.command.Git == NoGit || c.command.Git == GitReads && !c.command.ReadOnly
}

// gitMayWrite reports whether git may write .git. If the command's text does not show it, git
// must see the files as they are: with none hidden, and none with the user's unsaved typing.
func (c *Confinement) gitMayWrite() bool {
	if c.command.In != nil {
		return false
	}
	return c.command.Git >= GitWrites || c.watched && !c.command.ReadOnly && len(c.site.protected) == 0 && !c.site.shadows.showsTyping
}

func (c *Confinement) layOutGit() {
	spec := &c.spec
	use := c.command.Git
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
		for _, path := range c.runner.files.RealPaths([]string{filepath.Join(dir, "hooks"), filepath.Join(dir, "config")}) {
			if !configures && !c.permits.has(c.editOf(path)) {
				spec.ReadOnly = append(spec.ReadOnly, path)
			}
		}
	}
}

func (c *Confinement) editOf(resolved string) permission.Grant {
	return permission.Grant{Kind: permission.Edit, Value: c.runner.files.NameOf(resolved)}
}
