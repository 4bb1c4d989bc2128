package command

import (
	"context"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentd/internal/permission"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/command/network"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/paths"
)

// A gate rules on a command's connections.
type gate struct {
	network.Gate
	confinement *Confinement
}

func (c *Confinement) newGate() *gate {
	bounds := c.runner.bounds
	g := &gate{confinement: c, Gate: network.Gate{
		Names:      &bounds.Session.names,
		Hosts:      slices.Concat(bounds.Hosts, permission.Values(c.command.Granted, permission.Host)),
		Registries: c.runner.registries(),
		Permit:     c.permitHost,
	}}
	for _, entry := range bounds.Env {
		name, value, _ := strings.Cut(entry, "=")
		if proxy, isProxy := network.ProxyIn(name, value); isProxy {
			g.Proxies = append(g.Proxies, proxy)
		}
	}
	return g
}

func (c *Confinement) permitHost(ctx context.Context, caller sandbox.Caller, hostAndPort string, listed func() bool) bool {
	if isPushing(caller) {
		return c.permitPush(ctx, caller, hostAndPort) // which is a yes to its host too
	}
	need := permission.Need{
		Reason: "it wants to connect to " + hostAndPort + ", which is not an allowed host",
		Grant:  permission.Grant{Kind: permission.Host, Value: hostAndPort},
	}
	if strings.HasPrefix(hostAndPort, "127.") {
		need.Reason = "it wants to connect to " + hostAndPort + ", a server on this machine that the agent did not start"
	}
	return c.permits.has(need.Grant) || listed() || c.permits.obtain(ctx, need)
}

// permitPush rules on a push that has begun, whatever started it.
func (c *Confinement) permitPush(ctx context.Context, caller sandbox.Caller, to string) bool {
	allowed := c.permits.hasKind(permission.Push) || c.permits.obtain(ctx, permission.Need{
		Reason: "it wants to push to " + to + ", which cannot be taken back",
		Grant:  permission.AnyPush,
		Rule:   "git push",
		Once:   true, // the script that pushes may be another tomorrow
	})
	if allowed {
		c.pushedIn.Store(c.inCopy(pushDir(caller)), true)
	}
	return allowed
}

// pushDir returns the folder in which the push that a process serves was started, or "".
func pushDir(caller sandbox.Caller) string {
	process, found := findGit(caller, pushCommands...)
	if !found {
		return ""
	}
	return process.Dir()
}

var pushCommands = []string{"push", "send-pack"}

// runsGit reports whether the caller, or a process that started it, is git with one of some subcommands.
func runsGit(caller sandbox.Caller, subcommands ...string) bool {
	_, found := findGit(caller, subcommands...)
	return found
}

// findGit is like runsGit, and returns that process.
func findGit(caller sandbox.Caller, subcommands ...string) (sandbox.Caller, bool) {
	for process := range caller.Lineage() {
		args := process.Args()
		subcommand, dashed := strings.CutPrefix(filepath.Base(args[0]), "git-")
		if subcommand == "git" {
			subcommand = script.GitSubcommand(args[1:])
		} else if !dashed {
			continue
		}
		if slices.Contains(subcommands, subcommand) {
			return process, true
		}
	}
	return caller, false
}

// Route is that of a [sandbox.Gate]. On an open network only a push is ruled on.
func (g *gate) Route(ctx context.Context, caller sandbox.Caller, to sandbox.Destination, from func() uint16) (netip.AddrPort, error) {
	if g.confinement.spec.Network == sandbox.Gated {
		return g.Gate.Route(ctx, caller, to, from)
	}
	if isPushing(caller) && !g.confinement.permitPush(ctx, caller, to.String()) {
		return netip.AddrPort{}, syscall.EACCES
	}
	return to.AddrPort, nil
}

func isPushing(caller sandbox.Caller) bool { return runsGit(caller, pushCommands...) }

// Admits is that of a [sandbox.Gate].
func (g *gate) Admits(ctx context.Context, _ sandbox.Caller, socket string) bool {
	c := g.confinement
	socket = c.inCopy(socket)
	folder := paths.Innermost(c.site.folders, socket)
	reason := "it wants to connect to the socket " + socket + ", whose server acts outside the sandbox"
	// A container that mounts the workspace gets the user's own files, so a yes for other runs does not hold.
	if c.spec.Relocation.Mounted && folder == "" && text.Mentions(filepath.Base(socket), "docker", "podman", "containerd") {
		reason = "it wants to use " + socket + ", whose containers see your own files and not the copy, and can write them"
		socket += ":isolated"
	}
	switch {
	case c.runner.files.IsPrivate(socket), strings.HasSuffix(socket, "/daemon/socket"):
		return false // we make the connection, so a daemon of agentd's would take the command for us
	case folder != "" && !paths.Within(folder, c.runner.machine().home) && c.spec.Access(socket) != sandbox.Unseen:
		return true
	case paths.InAny(c.runner.files.RealPaths(slices.Concat(c.login.Sockets, c.login.Paths)), socket):
		return true
	case slices.Contains(c.runner.files.RealPaths(socketsIn(c.runner.bounds.Hosts)), socket):
		return true
	case text.Mentions(socket, "/systemd/userdb/", "/sss/pipes/nss"):
		return true // they only say who a user is
	case text.Mentions(socket, "/nscd/", "/systemd/", "/dbus", "/avahi", "/dev/log", "/.X11-unix/", "/wayland-", "/pulse/", "/pipewire-", "/at-spi", "/cups"),
		strings.HasPrefix(socket, "/run/user/") && filepath.Base(socket) == "bus":
		return false // libraries try these on their own, and do without, so a question would only be noise
	}
	return c.permits.obtain(ctx, permission.Need{
		Reason: reason,
		Grant:  permission.Grant{Kind: permission.Socket, Value: socket},
	})
}

// socketsIn returns the entries of sandbox.hosts that are paths.
func socketsIn(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), func(entry string) bool { return !network.IsSocket(entry) })
}
