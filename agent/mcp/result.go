package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent/message"
	"agentd/internal/fault"
	"agentd/internal/picture"
	"agentd/internal/text"
)

// maxImages is the most that one result shows.
const maxImages = 10

// A Result is what a tool has returned.
type Result struct {
	Text   string // it names what is not text
	Images []message.Image
}

// A rendering is a [Result] in the making.
type rendering struct {
	lines  []string
	images []message.Image
}

func (s *Server) render(tool string, result *sdk.CallToolResult) (Result, error) {
	var r rendering
	hasText := false
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			r.lines = append(r.lines, c.Text)
			hasText = true
		case *sdk.ImageContent:
			r.addImage("the image from "+text.Brief(tool, 80), c.Data)
		case *sdk.AudioContent:
			r.addOpaque(cmp.Or(c.MIMEType, "audio"), c.Data)
		case *sdk.ResourceLink:
			r.lines = append(r.lines, strings.TrimSpace(fmt.Sprintf("[%s: %s] %s", c.Name, c.URI, c.Description)))
		case *sdk.EmbeddedResource:
			r.addResource(c.Resource, s.redact)
		}
	}
	if result.StructuredContent != nil && !hasText {
		data, _ := json.Marshal(result.StructuredContent)
		r.lines = append(r.lines, string(data))
	}
	all := s.redact(strings.Join(r.lines, "\n"))
	if result.IsError {
		// A screenshot may be what explains the failure.
		return Result{Images: r.images}, fault.New(fault.Failed, "%s", cmp.Or(all, "the tool failed, and gave no reason"))
	}
	return Result{Text: all, Images: r.images}, nil
}

func (r *rendering) addResource(resource *sdk.ResourceContents, redact func(string) string) {
	switch {
	case resource == nil:
	case resource.Blob == nil:
		r.lines = append(r.lines, fmt.Sprintf("[%s]\n%s", resource.URI, resource.Text))
	case picture.Is(resource.Blob):
		r.addImage(text.Brief(redact(resource.URI), 200), resource.Blob)
	default:
		r.addOpaque(resource.URI, resource.Blob)
	}
}

// addImage says what is wrong with one that is refused. The call has had its effect, so it does not fail for that.
func (r *rendering) addImage(name string, file []byte) {
	switch {
	case len(r.images) >= maxImages:
		r.lines = append(r.lines, fmt.Sprintf("[Not shown: %s, since a result shows %d images at most]", name, maxImages))
		return
	case picture.IsSVG(file):
		r.lines = append(r.lines, string(file))
		return
	}
	images, caption, err := message.NewImages(name, file)
	if err != nil {
		r.lines = append(r.lines, fmt.Sprintf("[Not shown: %v]", err))
		return
	}
	r.lines = append(r.lines, fmt.Sprintf("[%s: %s]", name, caption))
	r.images = append(r.images, images...)
}

func (r *rendering) addOpaque(what string, data []byte) {
	r.lines = append(r.lines, fmt.Sprintf("[%s of %d bytes, which cannot be shown]", what, len(data)))
}
