package network

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/net/http/httpproxy"

	"agentd/internal/environ"
	"agentd/workspace/command/sandbox"
)

// A Way is how a request that agentd makes for the model gets to its host: through
// a proxy, or else to one of some addresses. Nothing else may be connected to.
type Way struct {
	Proxy     *url.URL
	Addresses []netip.AddrPort
}

// WayTo rules on an http or https address as on a command's connection. own are the session's
// sockets, and env is the user's environment. If it is not allowed, the error is [syscall.EACCES].
func (g *Gate) WayTo(ctx context.Context, address *url.URL, own *sandbox.OwnSockets, env []string) (Way, error) {
	to, ok := endpointOf(address)
	if !ok {
		return Way{}, errors.New("its host or port is not valid")
	}
	proxy, err := proxyFor(address, env)
	if err != nil {
		return Way{}, err
	}
	if known := addressesOf(to.host); len(known) > 0 {
		way, err := g.wayToOneOf(ctx, known, to.port, own)
		if err == nil && proxy != nil && scopeOf(known[0]) != thisLink {
			return Way{Proxy: proxy}, nil
		}
		return way, err
	}
	// The name is looked up only once it is allowed, since a query alone can carry data away.
	if !g.permits(ctx, sandbox.NoCaller, []endpoint{to}) {
		return Way{}, syscall.EACCES
	}
	if proxy != nil {
		return Way{Proxy: proxy}, nil
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", to.host)
	if err != nil {
		return Way{}, err
	}
	if covered := g.coveredBy(ctx, to, found); len(covered) > 0 {
		return Way{Addresses: covered}, nil
	}
	return g.wayToOneOf(ctx, found, to.port, own)
}

// addressesOf returns those of a host that needs no looking up.
func addressesOf(host string) []netip.Addr {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}
	}
	if isThisMachine(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	return nil
}

// wayToOneOf rules on the first of some addresses at which something may listen.
func (g *Gate) wayToOneOf(ctx context.Context, addresses []netip.Addr, port uint16, own *sandbox.OwnSockets) (Way, error) {
	for _, address := range addresses {
		to, isOwn := own.Survey(netip.AddrPortFrom(address.Unmap(), port))
		if to.Vacant {
			continue
		}
		if !isOwn && !g.permits(ctx, sandbox.NoCaller, spellingsOf(hostsAt(ctx, to.Addr()), port)) {
			return Way{}, syscall.EACCES
		}
		return Way{Addresses: []netip.AddrPort{to.AddrPort}}, nil
	}
	return Way{}, syscall.ECONNREFUSED
}

// coveredBy returns those addresses of an allowed name that need no permission of their own.
// Whoever owns a name can point it anywhere. So it leads into a private network only if the user
// has set up that very name, and never to this machine or its link, where clouds serve credentials.
func (g *Gate) coveredBy(ctx context.Context, name endpoint, addresses []netip.Addr) (covered []netip.AddrPort) {
	for _, address := range addresses {
		scope := scopeOf(address)
		if scope == public || scope == private && g.isSetUp(ctx, name) {
			covered = append(covered, netip.AddrPortFrom(address.Unmap(), name.port))
		}
	}
	return covered
}

// isSetUp reports whether a rule without a wildcard, or a package manager, names a host.
func (g *Gate) isSetUp(ctx context.Context, name endpoint) bool {
	exact := Gate{Hosts: slices.DeleteFunc(slices.Clone(g.Hosts), func(rule string) bool { return strings.HasPrefix(rule, "*") })}
	return exact.inHosts([]endpoint{name}) || g.Registries.include(ctx, []endpoint{name}, sandbox.NoCaller.Args())
}

// A scope says how far an address reaches.
type scope int

const (
	thisLink scope = iota // this machine, or a neighbour that no router leads to
	private
	public
)

func scopeOf(address netip.Addr) scope {
	var (
		carriers = netip.MustParsePrefix("100.64.0.0/10") // and VPNs
		nat64    = netip.MustParsePrefix("64:ff9b::/96")
	)
	address = address.Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	switch {
	case !address.IsGlobalUnicast():
		return thisLink
	case address.IsPrivate(), carriers.Contains(address):
		return private
	}
	return public
}

// proxyFor returns the proxy that an environment has for an address, or nil.
func proxyFor(address *url.URL, env []string) (*url.URL, error) {
	get := func(name string) string {
		return cmp.Or(environ.Get(env, name), environ.Get(env, strings.ToUpper(name)))
	}
	settings := httpproxy.Config{
		HTTPProxy:  cmp.Or(get("http_proxy"), get("all_proxy")),
		HTTPSProxy: cmp.Or(get("https_proxy"), get("all_proxy")),
		NoProxy:    get("no_proxy"),
	}
	return settings.ProxyFunc()(address)
}
