package config

import (
	"cmp"
	"regexp"
	"strings"
)

// A Route is where a cloud serves one maker's models, and in which format.
type Route struct {
	Models string // a regular expression for their names
	Wire   string
	Path   string // below the address of the user's region or project

	// ModelInPath is set if the model is named in the address, as Google has it for Claude.
	ModelInPath bool
	// Publisher goes before a name that has no slash.
	Publisher string

	Quirks // in place of the provider's
}

// Preset returns the model's provider: the one that is named, or else the service whose
// address it has. It is the zero Preset for any other server.
func (m Model) Preset() Preset {
	address := m.address()
	for _, preset := range presets {
		if preset.Name == m.Provider {
			return preset
		}
		// Anything may listen on a local server's port, so that address says nothing.
		if m.Provider == "" && preset.Hosted() && address != "" && address == preset.BaseURL {
			return preset
		}
	}
	return Preset{}
}

// Route returns the way to the model at its provider. Most have one for all their models.
func (m Model) Route() Route {
	preset := m.Preset()
	for _, route := range preset.Routes {
		if regexp.MustCompile(route.Models).MatchString(m.Name) && (m.Wire == "" || m.Wire == route.Wire) {
			return route
		}
	}
	return Route{Wire: preset.Wire, Path: preset.Path, Quirks: preset.Quirks}
}

// address returns base_url without its query.
func (m Model) address() string {
	address, _, _ := strings.Cut(m.BaseURL, "?")
	return strings.TrimRight(address, "/")
}

// Query returns the query of base_url, which goes with every request.
func (m Model) Query() string {
	_, query, _ := strings.Cut(m.BaseURL, "?")
	return query
}

// URL returns the address of the model's server: its own, else its provider's. It has no
// query, which may hold a secret.
func (m Model) URL() string {
	preset := m.Preset()
	address := cmp.Or(m.address(), preset.BaseURL)
	if address == "" || len(preset.Routes) == 0 {
		return address
	}
	// The user may have given the address for one maker, and then chosen another's model.
	for _, route := range append([]Route{{Path: preset.Path}}, preset.Routes...) {
		if root, cut := strings.CutSuffix(address, route.Path); cut {
			return root + m.Route().Path
		}
	}
	if strings.HasSuffix(address, "/v1") {
		return address // a gateway's, with one address for all
	}
	return address + m.Route().Path
}

// Format returns the wire format: chat, responses or messages.
func (m Model) Format() string {
	if m.Provider == "" {
		return cmp.Or(m.Wire, WireChat)
	}
	return cmp.Or(m.Wire, m.Route().Wire)
}
