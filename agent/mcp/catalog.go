package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"
)

const (
	catalogLife = 24 * time.Hour // then it is listed again, behind the run
	maxListed   = 2000           // tools; pages may go round in a circle
)

// A Tool is one that a server offers.
type Tool struct {
	Name        string          `json:"name"` // the server's own
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// A catalog is what is known of a server. Its file is only a cache.
type catalog struct {
	Tried  bool      `json:"tried"`
	Listed time.Time `json:"listed"`
	Tools  []Tool    `json:"tools"`
}

func recall(file string) (c catalog) {
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &c) != nil {
		return catalog{}
	}
	return c
}

func (c catalog) remember(file string) {
	if data, err := json.Marshal(c); err == nil && filepath.IsAbs(file) && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, data, 0o600)
	}
}

// list asks for the server's tools, page by page.
func (s *Server) list(l *link) error {
	ctx, cancel := context.WithTimeout(l.life, s.settings.Timeout)
	defer cancel()
	var tools []Tool
	listed := 0
	if can := l.session.InitializeResult().Capabilities; can == nil || can.Tools != nil || can.Prompts == nil && can.Resources == nil {
		for tool, err := range l.session.Tools(ctx, nil) {
			if err != nil {
				return err
			} else if listed++; listed > maxListed {
				break
			}
			wanted := tool != nil && tool.Name != "" && (len(s.settings.Tools) == 0 || slices.Contains(s.settings.Tools, tool.Name))
			if wanted && !slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == tool.Name }) {
				schema, _ := json.Marshal(tool.InputSchema)
				tools = append(tools, Tool{tool.Name, s.redact(tool.Description), schema})
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if reflect.DeepEqual(tools, s.catalog.Tools) {
		tools = s.catalog.Tools
	}
	s.catalog = catalog{true, time.Now(), tools}
	s.catalog.remember(s.file)
	return nil
}
