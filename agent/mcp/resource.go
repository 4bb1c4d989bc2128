package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// A server's resources reach the model as two more of its tools. So they need the same yes, and
// obey the same rules: a resource may as well be a file outside the workspace, or a web page.
const (
	listResources = "list_resources"
	readResource  = "read_resource"
)

// maxPart is how much of a long text one call returns.
const maxPart = 28 << 10

// resourceTools returns those of the two that the settings allow.
func (s *Server) resourceTools() []Tool {
	const offset = `"offset":{"type":"integer","minimum":0}`
	var tools []Tool
	if s.offers(listResources) {
		tools = append(tools, Tool{
			Name:        listResources,
			Description: "List the resources of the MCP server " + s.Name + ": documents and data that can be read by their URI.",
			Schema:      json.RawMessage(`{"type":"object","properties":{` + offset + `}}`),
			OfResources: true,
		})
	}
	if s.offers(readResource) {
		tools = append(tools, Tool{
			Name:        readResource,
			Description: "Read a resource of the MCP server " + s.Name + ".",
			Schema:      json.RawMessage(`{"type":"object","properties":{"uri":{"type":"string"},` + offset + `},"required":["uri"]}`),
			OfResources: true,
		})
	}
	return tools
}

// hasResources asks, since many servers declare resources and have none. One that is slow to say counts as having some.
func hasResources(ctx context.Context, session *sdk.ClientSession) bool {
	if page, err := session.ListResources(ctx, nil); err == nil && len(page.Resources) > 0 {
		return true
	}
	if page, err := session.ListResourceTemplates(ctx, nil); err == nil && len(page.ResourceTemplates) > 0 {
		return true
	}
	return ctx.Err() != nil
}

// noteResourceChange cares only for a server's first resource, since the list itself is not kept.
func (s *Server) noteResourceChange(inst *instance) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if !slices.ContainsFunc(s.catalog.Tools, func(t Tool) bool { return t.OfResources }) {
		inst.noteChange()
	}
}

// callResourceTool carries out one of [Server.resourceTools].
func (s *Server) callResourceTool(ctx context.Context, name string, arguments json.RawMessage, conceal func(string) string) (Result, error) {
	var given struct {
		URI    string `json:"uri"`
		Offset uint   `json:"offset"`
	}
	if err := json.Unmarshal(arguments, &given); err != nil {
		return Result{}, fault.New(fault.InvalidArgs, "offset must be the number that the last part named")
	}
	r := rendering{redact: func(said string) string { return conceal(s.redact(said)) }}
	err := s.request(ctx, func(ctx context.Context, session *sdk.ClientSession) error {
		if name == listResources {
			return r.addResourceList(ctx, session)
		}
		read, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: given.URI})
		if err != nil {
			return err
		}
		for _, contents := range read.Contents {
			r.addResource(contents)
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	if given.Offset > 0 {
		r.images = nil // the first part had them
	}
	return Result{Text: partOf(r.text(), given.Offset), Images: r.images}, nil
}

// addResourceList adds a line for each template and each resource. It fails only if there is nothing to
// show, since a server may know just one of the two requests.
func (r *rendering) addResourceList(ctx context.Context, session *sdk.ClientSession) error {
	listed := 0
	for template, err := range session.ResourceTemplates(ctx, nil) {
		listed++
		if err != nil || listed > maxListed {
			break
		}
		if template != nil {
			r.addListed(template.URITemplate+" (a template: fill in the braces)", template.Name, template.Description)
		}
	}
	for resource, err := range session.Resources(ctx, nil) {
		listed++
		if err != nil && len(r.lines) == 0 {
			return err
		}
		if err != nil || listed > maxListed {
			r.lines = append(r.lines, "[The server may have more than these]")
			break
		}
		if resource != nil {
			r.addListed(resource.URI, resource.Name, resource.Description)
		}
	}
	return nil
}

func (r *rendering) addListed(uri, name, description string) {
	about := text.Brief(r.redact(text.Join(": ", name, description)), 300)
	r.lines = append(r.lines, text.Join("  ", uri, about))
}

// partOf returns as much of a text from an offset on as one result holds, in whole lines if it can.
func partOf(whole string, offset uint) string {
	switch {
	case whole == "":
		return "[There is nothing]"
	case offset >= uint(len(whole)):
		return fmt.Sprintf("[The text ends at offset %d]", len(whole))
	}
	rest := whole[offset:]
	part := text.Part(rest, maxPart)
	if part == rest {
		return rest
	}
	return fmt.Sprintf("%s\n[%d more bytes. Call again with offset %d]", part, len(rest)-len(part), int(offset)+len(part))
}
