package mcp

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"agentd/agent/config"
	"agentd/agent/provider"
	"agentd/internal/environ"
	"agentd/internal/secret"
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

// command returns the program that is the server, and its arguments.
func (s *Server) command() ([]string, error) {
	if !s.settings.ExpandsAll {
		return s.settings.Command, nil
	}
	var words []string
	for _, written := range s.settings.Command {
		word, err := s.expand("command", written)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

// address returns the server's URL.
func (s *Server) address() (string, error) {
	if !s.settings.ExpandsAll {
		return s.settings.URL, nil
	}
	address, err := s.expand("url", s.settings.URL)
	if err == nil && !config.IsWebAddress(address) {
		err = errors.New("its url must start with http:// or https:// once its variables are filled in")
	}
	return address, err
}

func (s *Server) expandAll(values map[string]string) (map[string]string, error) {
	expanded := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value, err := s.expand(name, values[name])
		if err != nil {
			return nil, err
		}
		expanded[name] = value
	}
	return expanded, nil
}

// expand puts the user's variables in place of ${NAME} in one of the server's settings.
func (s *Server) expand(name, written string) (string, error) {
	env := s.place.Env
	if s.settings.ExpandsAll {
		// A file that is shared names its own folder so, and agentd may have been started in another.
		env = append(slices.Clip(env), "PWD="+s.place.Dir, "CLAUDE_PROJECT_DIR="+s.place.Dir)
	}
	value, err := environ.Expand(env, written)
	if err != nil {
		return "", fmt.Errorf("its %s %w", name, err)
	}
	if name != "PATH" && provider.Redact(value, s.place.Key) != value {
		return "", fmt.Errorf("its %s would hold the model's key, which no other program gets; give it a key of its own", name)
	}
	return value, nil
}

// Secrets returns those of the server's settings, and the tokens that it has been sent.
func (s *Server) Secrets() []secret.Value {
	given := s.givenSecrets()
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return slices.Concat(given, s.tokens)
}

// noteTokens has the secrets of a login hidden from now on.
func (s *Server) noteTokens(tokens []secret.Value) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	for _, token := range tokens {
		if !slices.Contains(s.tokens, token) {
			s.tokens = append(s.tokens, token)
		}
	}
}

// redact takes the server's own secrets out of what it has said.
func (s *Server) redact(said string) string {
	for _, value := range s.Secrets() {
		said = provider.Redact(said, value.Text)
	}
	return said
}
