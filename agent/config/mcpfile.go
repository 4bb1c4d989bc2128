package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/secret"
	"agentd/internal/text"
)

// MCPFileName is the name of a workspace's list of MCP servers, in the form that Claude Code has.
const MCPFileName = ".mcp.json"

// An MCPFile is what a workspace's .mcp.json says.
type MCPFile struct {
	Path     string
	Servers  map[string]MCP
	Unread   map[string][]string // by server, its keys that mean nothing to agentd
	Problems []string            // why any other server is left out

	data   []byte
	source string
}

// readMCPFile returns what it has read even with an error, which has [fs.ErrNotExist] in its chain
// if there is no file.
func readMCPFile(dir string) (*MCPFile, error) {
	f := &MCPFile{Path: filepath.Join(dir, MCPFileName), Servers: map[string]MCP{}, Unread: map[string][]string{}}
	data, err := readFile(f.Path)
	if err != nil {
		return f, err
	}
	source, _, isText := text.Decode(data)
	if !isText {
		return f, fmt.Errorf("%s: it must be JSON, and this file is binary", f.Path)
	}
	f.data = data
	f.source = text.AllLF(source)
	entries, err := f.entries()
	if err != nil {
		return f, err
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server, unread, err := parseServer(entries[name])
		switch {
		case err != nil:
			f.Problems = append(f.Problems, fmt.Sprintf("%s: the server %q is left out: %v.", f.Path, text.Brief(name, 60), err))
		case server.IsOn():
			f.Servers[name] = server
			f.Unread[name] = unread
		}
	}
	return f, nil
}

// entries returns the JSON of each server, by its name.
func (f *MCPFile) entries() (map[string]json.RawMessage, error) {
	if strings.TrimSpace(f.source) == "" {
		return nil, nil
	}
	var top, entries map[string]json.RawMessage
	err := json.Unmarshal([]byte(f.source), &top)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(f.source[:max(bad.Offset-1, 0)], "\n")
		return nil, fmt.Errorf("%s:%d: it is not JSON, which has only straight quotes, no comments and no comma before a bracket (%w)", f.Path, line, err)
	}
	if err == nil && len(top) == 0 {
		return nil, nil
	}
	if json.Unmarshal(top["mcpServers"], &entries) != nil {
		return nil, fmt.Errorf(`%s: it must have the form {"mcpServers": {"NAME": {"command": "…"}}}`, f.Path)
	}
	return entries, nil
}

// addMCPFile adds the servers of a workspace's .mcp.json if that is trusted, and returns warnings.
// A name that the settings have stays theirs as a whole: to merge the two would give one server
// the other's secrets.
func addMCPFile(s *Settings, env Env, dir string) (warnings []string) {
	if dir == "" {
		return nil
	}
	f, err := readMCPFile(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return []string{fmt.Sprintf("%v. None of its servers is started.", err)}
	}
	maps.DeleteFunc(f.Servers, func(name string, _ MCP) bool {
		_, taken := s.MCP[name]
		return taken
	})
	if len(f.Servers) == 0 {
		return f.Problems
	}
	if !f.mark(env).holds() {
		return []string{f.Path + " is not trusted as it is now, so its MCP servers are not started. Read the file, then run `agentd trust` in its folder."}
	}
	maps.Copy(f.Servers, s.MCP)
	s.MCP = f.Servers
	return f.Problems
}

// SecretsInMCPFile returns the secrets that are written in a folder's .mcp.json, be it untrusted or broken.
func SecretsInMCPFile(dir string) []secret.Value {
	f, _ := readMCPFile(dir)
	return f.Secrets()
}

// Secrets returns those that are written in the file.
func (f *MCPFile) Secrets() []secret.Value {
	var found []secret.Value
	for _, name := range slices.Sorted(maps.Keys(f.Servers)) {
		found = append(found, f.Servers[name].Secrets(nil)...)
	}
	if f.source == "" {
		return found
	}
	// The text also has those of the servers that are off or left out.
	for _, value := range secret.InSettings(MCPFileName, f.source) {
		if !text.Mentions(value.Text, "${", `"`) { // a variable, or more than one string of the JSON
			found = append(found, value)
		}
	}
	return found
}
