// Package network decides where a command's connections may go, and takes them there.
package network

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"agentd/workspace/command/sandbox"
)

// A Gate rules on the TCP connections of one command.
type Gate struct {
	Names      *Names
	Hosts      []string // rules, as in sandbox.hosts
	Registries *Registries
	Proxies    []Proxy

	// Permit has the last word on each connection, whether or not a rule has it listed.
	Permit func(ctx context.Context, caller sandbox.Caller, hostAndPort string, listed func() bool) bool
}

// Route is that of a [sandbox.Gate].
func (g *Gate) Route(ctx context.Context, caller sandbox.Caller, to sandbox.Destination, from func() uint16) (netip.AddrPort, error) {
	lookedUp := g.Names.hostAt(to.Addr())
	hosts := []string{lookedUp}
	if lookedUp == "" {
		hosts = hostsAt(ctx, to.Addr())
	}
	spellings := spellingsOf(hosts, to.Port())
	for _, proxy := range g.Proxies {
		if slices.ContainsFunc(spellings, proxy.at.covers) {
			return g.relay(ctx, caller, proxy, from())
		}
	}
	// To wait for a server, or to see a connection refused, needs no yes.
	if to.Vacant && !g.inHosts(spellings) {
		return netip.AddrPort{}, syscall.ECONNREFUSED
	}
	if !g.permits(ctx, caller, spellings) {
		return netip.AddrPort{}, syscall.EACCES
	}
	if lookedUp == "" {
		return to.AddrPort, nil
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", lookedUp)
	if err != nil {
		return netip.AddrPort{}, syscall.EHOSTUNREACH
	}
	return netip.AddrPortFrom(found[0].Unmap(), to.Port()), nil
}

func spellingsOf(hosts []string, port uint16) (spellings []endpoint) {
	for _, host := range hosts {
		spellings = append(spellings, endpoint{host, port})
	}
	return spellings
}

// hostsAt returns an address as text, and the names that /etc/hosts gives it: a program
// finds those without a query.
func hostsAt(ctx context.Context, address netip.Addr) []string {
	offline := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }}
	names, _ := offline.LookupAddr(ctx, address.String())
	hosts := []string{plainHost(address.String())}
	for _, name := range names {
		hosts = append(hosts, strings.ToLower(strings.TrimSuffix(name, ".")))
	}
	return hosts
}

// permits rules on one destination. The user is asked about the first of its spellings.
func (g *Gate) permits(ctx context.Context, caller sandbox.Caller, spellings []endpoint) bool {
	return g.Permit(ctx, caller, spellings[0].String(), func() bool {
		return g.inHosts(spellings) || g.Registries.include(ctx, spellings, caller.Args())
	})
}

func (g *Gate) inHosts(spellings []endpoint) bool {
	return slices.ContainsFunc(g.Hosts, func(text string) bool {
		rule, err := parseRule(text)
		return err == nil && slices.ContainsFunc(spellings, rule.covers)
	})
}
