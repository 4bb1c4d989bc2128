package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"agentd/agent/provider"
	"agentd/internal/environ"
)

// inherited is the default of a server's inherit: what programs need to find their way.
var inherited = []string{"PATH", "HOME", "TMPDIR", "LANG", "USERPROFILE", "SystemRoot", "APPDATA", "LOCALAPPDATA", "TEMP", "PATHEXT"}

// environment returns the variables that the server's settings name, and no others.
func (s *Server) environment() ([]string, error) {
	names := s.settings.Inherit
	if names == nil {
		names = inherited
	}
	wanted := map[string]string{}
	for _, name := range names {
		if s.place.Env.Get(name) != "" {
			wanted[name] = "${" + name + "}"
		}
	}
	maps.Copy(wanted, s.settings.Env)
	values, err := s.expandAll(wanted)
	env := []string{} // nil would stand for our own
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	return env, err
}

// expandAll puts the user's variables in place of ${NAME}.
func (s *Server) expandAll(values map[string]string) (expanded map[string]string, err error) {
	expanded = map[string]string{}
	for name, value := range values {
		var unset error
		if expanded[name], unset = environ.Expand(s.place.Env, value); unset != nil {
			err = fmt.Errorf("its %s %w", name, unset)
		}
		if name != "PATH" && provider.Redact(expanded[name], s.place.Key) != expanded[name] {
			err = fmt.Errorf("its %s would hold the model's key, which no other program gets; give it a key of its own", name)
		}
	}
	return expanded, err
}

// redact takes the server's own secrets out of what it has said.
func (s *Server) redact(said string) string {
	for _, values := range []map[string]string{s.settings.Env, s.settings.Headers} {
		for name, value := range values {
			if !secretName().MatchString(name + value) {
				continue
			}
			for _, variable := range environ.Referenced(value) {
				said = provider.Redact(said, s.place.Env.Get(variable))
			}
			said = provider.Redact(said, strings.TrimPrefix(value, "Bearer "))
		}
	}
	for _, name := range s.settings.Inherit {
		if secretName().MatchString(name) {
			said = provider.Redact(said, s.place.Env.Get(name))
		}
	}
	for _, secret := range secretsIn(s.settings.URL) {
		said = provider.Redact(said, secret)
	}
	return said
}

// secretsIn returns the parts of an address that may be secret, as written and as meant.
func secretsIn(address string) (secrets []string) {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	secrets = append(secrets, cmp.Or(password, u.User.Username()))
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if secretName().MatchString(name) {
			meant, _ := url.QueryUnescape(value)
			secrets = append(secrets, value, meant)
		}
	}
	return secrets
}

var secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)key|token|secret|passw|auth|credential`) })
