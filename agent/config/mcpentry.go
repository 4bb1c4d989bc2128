package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/internal/text"
)

// An mcpEntry is one server of a .mcp.json.
type mcpEntry struct {
	kind     string
	command  string
	args     []scalar
	env      map[string]scalar
	url      string
	headers  map[string]scalar
	disabled bool
	oauth    struct {
		ClientID     scalar      `json:"clientId"`
		ClientSecret string      `json:"clientSecret"`
		CallbackPort json.Number `json:"callbackPort"`
	}
}

// parseServer returns the settings of one server of a .mcp.json, and the keys that it has not read.
func parseServer(data json.RawMessage) (server MCP, unread []string, err error) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(data, &keys) != nil {
		return MCP{}, nil, errors.New(`it must be an object with a "command" or a "url"`)
	}
	var e mcpEntry
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		target, example := e.field(key)
		if target == nil {
			unread = append(unread, key)
		} else if json.Unmarshal(keys[key], target) != nil {
			return MCP{}, nil, fmt.Errorf("its %q must be like %s", key, example)
		}
	}
	server, err = e.settings()
	return server, unread, err
}

// field returns where the value of a key goes, or nil, and an example of one.
func (e *mcpEntry) field(key string) (target any, example string) {
	switch key {
	case "type":
		return &e.kind, `"http"`
	case "command":
		return &e.command, `"npx", with the other words in "args"`
	case "args":
		return &e.args, `["-y", "server"]`
	case "env":
		return &e.env, `{"NAME": "value"}`
	case "url":
		return &e.url, `"https://example.org/mcp"`
	case "headers":
		return &e.headers, `{"Name": "value"}`
	case "disabled":
		return &e.disabled, "true"
	case "oauth":
		return &e.oauth, `{"clientId": "id", "callbackPort": 8080}`
	}
	return nil, ""
}

func (e *mcpEntry) settings() (MCP, error) {
	if e.disabled {
		return MCP{}, nil
	}
	switch strings.ToLower(e.kind) {
	case "":
		if e.command == "" && e.url != "" {
			return e.remote(false)
		}
		return e.local()
	case "stdio":
		return e.local()
	case "http", "streamable-http", "streamable_http", "streamablehttp":
		return e.remote(false)
	case "sse":
		return e.remote(true)
	}
	return MCP{}, fmt.Errorf(`its "type" must be stdio, http or sse, not %q`, text.Brief(e.kind, 40))
}

func (e *mcpEntry) local() (MCP, error) {
	program := strings.TrimSpace(e.command)
	if program == "" {
		return MCP{}, errors.New(`it needs a "command", or the "type" http and a "url"`)
	}
	server := MCP{Command: []string{program}, Env: asTexts(e.env), ExpandsAll: true}
	for _, arg := range e.args {
		server.Command = append(server.Command, string(arg))
	}
	return server, nil
}

func (e *mcpEntry) remote(sse bool) (MCP, error) {
	address := strings.TrimSpace(e.url)
	if !IsWebAddress(address) && !strings.HasPrefix(address, "${") {
		return MCP{}, errors.New(`it needs a "url" such as "https://example.org/mcp"`)
	}
	port, _ := e.oauth.CallbackPort.Float64() // 0 if it is left out
	oauth := OAuth{ClientID: string(e.oauth.ClientID), ClientSecret: e.oauth.ClientSecret, CallbackPort: int(port)}
	return MCP{URL: address, SSE: sse, Headers: asTexts(e.headers), OAuth: oauth, ExpandsAll: true}, nil
}

// A scalar is a text that may be written as a number or a boolean, as a port or a switch often is.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsAny(string(data[:1]), `"[{n`) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func asTexts(table map[string]scalar) map[string]string {
	texts := map[string]string{}
	for name, value := range table {
		texts[name] = string(value)
	}
	return texts
}
