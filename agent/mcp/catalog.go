package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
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

// loadCatalog returns the empty catalog if the file is missing or damaged.
func loadCatalog(file string) catalog {
	data, err := os.ReadFile(file)
	if err != nil {
		return catalog{}
	}
	var c catalog
	if err := json.Unmarshal(data, &c); err != nil {
		return catalog{}
	}
	return c
}

// save ignores a failure, which only costs a start of the server next time.
func (c catalog) save(file string) {
	if !filepath.IsAbs(file) {
		return // there is no state folder
	}
	data, err := json.Marshal(c)
	if err != nil {
		return
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return
	}
	_ = os.WriteFile(file, data, 0o600)
}

// listTools brings the catalog up to date.
func (s *Server) listTools(inst *instance) error {
	tools, err := s.fetchTools(inst)
	if err != nil {
		return err
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if reflect.DeepEqual(tools, s.catalog.Tools) {
		tools = s.catalog.Tools // see [Server.Tools]
	}
	s.catalog = catalog{Tried: true, Listed: time.Now(), Tools: tools}
	s.catalog.save(s.catalogFile)
	return nil
}

// fetchTools asks for the server's tools, page by page.
func (s *Server) fetchTools(inst *instance) ([]Tool, error) {
	if !mayHaveTools(inst.session.InitializeResult().Capabilities) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(inst.life, s.settings.Timeout)
	defer cancel()
	var tools []Tool
	listed := 0
	for tool, err := range inst.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		listed++
		if listed > maxListed {
			break
		}
		if tool == nil || !s.offers(tool.Name) {
			continue
		}
		if slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == tool.Name }) {
			continue
		}
		schema, _ := json.Marshal(tool.InputSchema)
		tools = append(tools, Tool{Name: tool.Name, Description: s.redact(tool.Description), Schema: schema})
	}
	return tools, nil
}

// mayHaveTools also holds for a server that declares nothing at all.
func mayHaveTools(declared *sdk.ServerCapabilities) bool {
	if declared == nil || declared.Tools != nil {
		return true
	}
	return declared.Prompts == nil && declared.Resources == nil
}

// offers reports whether the settings let the model have a tool.
func (s *Server) offers(name string) bool {
	if name == "" {
		return false
	}
	return len(s.settings.Tools) == 0 || slices.Contains(s.settings.Tools, name)
}
