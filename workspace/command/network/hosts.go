package network

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// An endpoint is a host, by name or by address, and a port.
type endpoint struct {
	host string
	port uint16 // in a rule, 0 for any
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(int(e.port))) }

// CheckRule returns an error if text cannot be an entry of sandbox.hosts.
func CheckRule(text string) error {
	if IsSocket(text) {
		return nil
	}
	_, err := parseRule(text)
	return err
}

// IsSocket reports whether an entry of sandbox.hosts is the path of a Unix socket.
func IsSocket(entry string) bool {
	return strings.HasPrefix(entry, "/") || strings.HasPrefix(entry, "~/")
}

func parseRule(text string) (endpoint, error) {
	rule := endpoint{host: strings.Trim(text, "[]")}
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return rule, errNoRule
		}
		rule = endpoint{host, uint16(number)}
	}
	rule.host = strings.ToLower(strings.TrimSuffix(rule.host, "."))
	if _, err := netip.ParseAddr(rule.host); err != nil && !isHostName(strings.TrimPrefix(rule.host, "*.")) {
		return rule, errNoRule
	}
	return rule, nil
}

var errNoRule = errors.New(`must be a host with or without a port, such as "example.org", "*.example.org" or "127.0.0.1:5432", or the path of a socket`)

func isHostName(name string) bool {
	return name != "" && name[0] != '.' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// covers reports whether a rule allows a connection.
func (e endpoint) covers(to endpoint) bool {
	if e.port != 0 && e.port != to.port {
		return false
	}
	if domain, wild := strings.CutPrefix(e.host, "*"); wild {
		return strings.HasSuffix(to.host, domain)
	}
	return plainHost(e.host) == plainHost(to.host)
}

// plainHost gives the ways to say "this machine" one spelling, since a program tries them in turn.
func plainHost(host string) string {
	switch host {
	case "localhost", "::1", "::", "0.0.0.0":
		return "127.0.0.1"
	}
	return host
}

// endpointOf returns where an http or https address leads.
func endpointOf(address *url.URL) (endpoint, bool) {
	usual := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	if usual == "" {
		return endpoint{}, false
	}
	if address.Port() != "" {
		usual = address.Port()
	}
	found, err := parseRule(net.JoinHostPort(address.Hostname(), usual))
	return found, err == nil && !strings.HasPrefix(found.host, "*")
}
