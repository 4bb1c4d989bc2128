package network

import (
	"net/netip"
	"testing"
)

func TestWhereAnAllowedNameMayLead(t *testing.T) {
	g := Gate{Hosts: []string{"*.example.test", "wiki.example.test"}, Registries: &Registries{}}
	for address, want := range map[string]struct{ byWildcard, byName bool }{
		"203.0.113.7":            {true, true},
		"2001:db8::7":            {true, true},
		"10.1.2.3":               {false, true},
		"192.168.0.1":            {false, true},
		"100.64.0.9":             {false, true},
		"fd00::1":                {false, true},
		"::ffff:172.16.0.1":      {false, true},
		"64:ff9b::a01:203":       {false, true},
		"127.0.0.2":              {},
		"::1":                    {},
		"0.0.0.0":                {},
		"169.254.10.20":          {},
		"::ffff:169.254.10.20":   {},
		"64:ff9b::169.254.10.20": {},
		"fe80::1":                {},
	} {
		covers := func(name string) bool {
			return len(g.coveredBy(t.Context(), endpoint{name, 443}, []netip.Addr{netip.MustParseAddr(address)})) > 0
		}
		if byWildcard, byName := covers("any.example.test"), covers("wiki.example.test"); byWildcard != want.byWildcard || byName != want.byName {
			t.Errorf("%s is covered by a wildcard: %v, and by its name: %v", address, byWildcard, byName)
		}
	}
}
