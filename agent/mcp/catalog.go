package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/internal/text"
)

const (
	catalogLife     = 24 * time.Hour // then it is listed again, behind the run
	catalogFormat   = 1              // 0 has only the tools
	maxListed       = 2000           // tools or resources; pages may go round in a circle
	maxInstructions = 4 << 10

	// extrasTime is how long a server's tools wait for the lists of its prompts and resources.
	extrasTime = 5 * time.Second
)

// A Tool is one that a server offers.
type Tool struct {
	Name        string          `json:"name"` // the server's own
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	OfResources bool            `json:"of_resources,omitempty"` // it is one of [Server.resourceTools]
}

// A catalog is what is known of a server. Its file is only a cache.
type catalog struct {
	Format       int       `json:"format"`
	Tried        bool      `json:"tried"`
	Listed       time.Time `json:"listed"`
	Instructions string    `json:"instructions,omitempty"`
	Tools        []Tool    `json:"tools"`
	Prompts      []Prompt  `json:"prompts,omitempty"`
}

func (c catalog) isFresh() bool {
	return c.Format == catalogFormat && time.Since(c.Listed) < catalogLife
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

// adoptCache takes over what another process, such as `agentd doctor`, has learned meanwhile.
// The caller holds stateMu.
func (s *Server) adoptCache() {
	if s.catalog.isFresh() {
		return
	}
	if cached := loadCatalog(s.catalogFile); cached.isFresh() {
		s.catalog = cached
	}
}

// refreshCatalog asks a running server for all that it offers.
func (s *Server) refreshCatalog(inst *instance) error {
	tools, err := s.fetchTools(inst)
	if err != nil {
		return err
	}
	hello := inst.session.InitializeResult()
	next := catalog{Format: catalogFormat, Tried: true, Listed: time.Now(), Instructions: s.bounded(hello.Instructions), Tools: tools}
	if hello.Capabilities != nil {
		s.addExtras(inst, &next, hello.Capabilities)
	}
	if err := inst.life.Err(); err != nil {
		return err // the extras may have been cut short
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if reflect.DeepEqual(next.Tools, s.catalog.Tools) {
		next.Tools = s.catalog.Tools // see [Server.Tools]
	}
	s.catalog = next
	s.catalog.save(s.catalogFile)
	return nil
}

// addExtras adds the prompts and the resources. A server that fails to list them still has its tools.
func (s *Server) addExtras(inst *instance, c *catalog, declared *sdk.ServerCapabilities) {
	ctx, cancel := context.WithTimeout(inst.life, min(extrasTime, s.settings.Timeout/2))
	defer cancel()
	if declared.Prompts != nil {
		var err error
		if c.Prompts, err = s.fetchPrompts(ctx, inst.session); err != nil {
			c.Prompts = s.Prompts()
		}
	}
	if declared.Resources != nil && hasResources(ctx, inst.session) {
		c.Tools = append(c.Tools, s.resourceTools()...)
	}
}

// bounded returns a server's instructions as the model may have them.
func (s *Server) bounded(instructions string) string {
	instructions = strings.TrimSpace(s.redact(instructions))
	if len(instructions) > maxInstructions {
		return text.Opening(instructions, maxInstructions) + "\n[Cut here]"
	}
	return instructions
}

// Instructions returns what the server says of how to use it, as far as that is known.
func (s *Server) Instructions() string {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return s.catalog.Instructions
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
