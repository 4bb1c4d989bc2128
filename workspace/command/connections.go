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
	"agentd/workspace/files"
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
		return c.permitPush(ctx, hostAndPort) // which is a yes to its host too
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
func (c *Confinement) permitPush(ctx context.Context, to string) bool {
	allowed := c.permits.hasKind(permission.Push) || c.permits.obtain(ctx, permission.Need{
		Reason: "it wants to push to " + to + ", which cannot be taken back",
		Grant:  permission.AnyPush,
		Rule:   "git push",
		Once:   true, // the script that pushes may be another tomorrow
	})
	if allowed {
		c.pushed.Store(true)
	}
	return allowed
}

// Pushed reports whether the command has begun a push.
func (c *Confinement) Pushed() bool { return c.pushed.Load() }

// runsGit reports whether the caller, or a process that started it, is git with one of some subcommands.
func runsGit(caller sandbox.Caller, subcommands ...string) bool {
	for process := range caller.Lineage() {
		args := process.Args()
		subcommand, dashed := strings.CutPrefix(filepath.Base(args[0]), "git-")
		if subcommand == "git" {
			subcommand = script.GitSubcommand(args[1:])
		} else if !dashed {
			continue
		}
		if slices.Contains(subcommands, subcommand) {
			return true
		}
	}
	return false
}

// Route is that of a [sandbox.Gate]. On an open network only a push is ruled on.
func (g *gate) Route(ctx context.Context, caller sandbox.Caller, to sandbox.Destination, from func() uint16) (netip.AddrPort, error) {
	if g.confinement.spec.Network == sandbox.Gated {
		return g.Gate.Route(ctx, caller, to, from)
	}
	if isPushing(caller) && !g.confinement.permitPush(ctx, to.String()) {
		return netip.AddrPort{}, syscall.EACCES
	}
	return to.AddrPort, nil
}

func isPushing(caller sandbox.Caller) bool { return runsGit(caller, "push", "send-pack") }

// Admits is that of a [sandbox.Gate].
func (g *gate) Admits(ctx context.Context, _ sandbox.Caller, socket string) bool {
	c := g.confinement
	folder := files.Innermost(c.site.Folders, socket)
	switch {
	case files.Innermost(c.site.Private, socket) != "", strings.HasSuffix(socket, "/daemon/socket"):
		return false // we make the connection, so a daemon of agentd's would take the command for us
	case folder != "" && !files.Within(folder, c.runner.machine().home) && c.spec.Access(socket) != sandbox.Unseen:
		return true
	case files.Innermost(c.runner.RealPaths(slices.Concat(c.login.Sockets, c.login.Paths)), socket) != "":
		return true
	case slices.Contains(c.runner.RealPaths(socketsIn(c.runner.bounds.Hosts)), socket):
		return true
	case text.Mentions(socket, "/systemd/userdb/", "/sss/pipes/nss"):
		return true // they only say who a user is
	case text.Mentions(socket, "/nscd/", "/systemd/", "/dbus", "/avahi", "/dev/log", "/.X11-unix/", "/wayland-", "/pulse/", "/pipewire-", "/at-spi", "/cups"),
		strings.HasPrefix(socket, "/run/user/") && filepath.Base(socket) == "bus":
		return false // libraries try these on their own, and do without, so a question would only be noise
	}
	return c.permits.obtain(ctx, permission.Need{
		Reason: "it wants to connect to the socket " + socket + ", whose server acts outside the sandbox",
		Grant:  permission.Grant{Kind: permission.Socket, Value: socket},
	})
}

// socketsIn returns the entries of sandbox.hosts that are paths.
func socketsIn(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), func(entry string) bool { return !network.IsSocket(entry) })
}
