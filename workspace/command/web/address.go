package web

import (
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"agentd/internal/fault"
	"agentd/internal/secret"
	"agentd/internal/text"
)

const maxAddress = 8 << 10

// Parse returns an address in the form in which it is requested, if it may be.
func Parse(given string, secrets *secret.Set) (*url.URL, error) {
	if len(given) > maxAddress {
		return nil, fault.New(fault.TooLarge, "the URL is longer than %d KiB. Use a shorter one", maxAddress>>10)
	}
	if holdsSecret(given, secrets) {
		return nil, fault.New(fault.Denied, "the URL holds a secret, and none is ever sent. Leave it out, or go on without the page")
	}
	address, err := url.Parse(strings.TrimSpace(given))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, fault.New(fault.InvalidArgs, "%q is not an http or https URL. Give all of one, such as https://example.org/page, or use read_file for a file", text.Brief(given, 100))
	}
	if address.User != nil {
		return nil, fault.New(fault.InvalidArgs, "the URL has a user or a password in it, and credentials are never sent. Leave them out")
	}
	// The rules must see the name that is looked up. What cannot be converted, they refuse.
	if host, err := idna.Lookup.ToASCII(address.Hostname()); err == nil {
		if port := address.Port(); port != "" {
			host = net.JoinHostPort(host, port)
		}
		address.Host = host
	}
	address.Fragment = ""
	return address, nil
}

// holdsSecret looks at an address as it is, and as a server would decode it.
func holdsSecret(address string, secrets *secret.Set) bool {
	for _, form := range []string{address, unescape(address), unescape(strings.ReplaceAll(address, "+", " "))} {
		if _, mark := secrets.Restore(form, ""); mark != "" || secrets.Redact(form) != form {
			return true
		}
	}
	return false
}

// unescape decodes each %XX that is valid, where the library gives up at the first that is not.
func unescape(address string) string {
	parts := strings.Split(address, "%")
	for i := 1; i < len(parts); i++ {
		parts[i] = "%" + parts[i]
		if plain, err := url.PathUnescape(parts[i]); err == nil {
			parts[i] = plain
		}
	}
	return strings.Join(parts, "")
}
