package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/internal/fault"
)

// render returns a result as text. What has none is named.
func (s *Server) render(result *sdk.CallToolResult) (string, error) {
	var parts []string
	hasText := false
	opaque := func(what string, data []byte) {
		parts = append(parts, fmt.Sprintf("[%s of %d bytes, which cannot be shown]", what, len(data)))
	}
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
			hasText = true
		case *sdk.ImageContent:
			opaque(cmp.Or(c.MIMEType, "an image"), c.Data)
		case *sdk.AudioContent:
			opaque(cmp.Or(c.MIMEType, "audio"), c.Data)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s: %s] %s", c.Name, c.URI, c.Description)))
		case *sdk.EmbeddedResource:
			if r := c.Resource; r != nil && r.Blob != nil {
				opaque(r.URI, r.Blob)
			} else if r != nil {
				parts = append(parts, fmt.Sprintf("[%s]\n%s", r.URI, r.Text))
			}
		}
	}
	if result.StructuredContent != nil && !hasText {
		data, _ := json.Marshal(result.StructuredContent)
		parts = append(parts, string(data))
	}
	all := s.redact(strings.Join(parts, "\n"))
	if result.IsError {
		return "", fault.New(fault.Failed, "%s", cmp.Or(all, "the tool failed, and gave no reason"))
	}
	return all, nil
}
