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
	redact   func(string) string
	textOnly bool // images are only named

	lines  []string
	images []message.Image
}

func (s *Server) render(tool string, result *sdk.CallToolResult) (Result, error) {
	r := rendering{redact: s.redact}
	hasText := false
	for _, content := range result.Content {
		r.add("the image from "+text.Brief(tool, 80), content)
		if _, isText := content.(*sdk.TextContent); isText {
			hasText = true
		}
	}
	if result.StructuredContent != nil && !hasText {
		data, _ := json.Marshal(result.StructuredContent)
		r.lines = append(r.lines, string(data))
	}
	if result.IsError {
		// A screenshot may be what explains the failure.
		return Result{Images: r.images}, fault.New(fault.Failed, "%s", cmp.Or(r.text(), "the tool failed, and gave no reason"))
	}
	return Result{Text: r.text(), Images: r.images}, nil
}

func (r *rendering) text() string { return r.redact(strings.Join(r.lines, "\n")) }

func (r *rendering) add(imageName string, content sdk.Content) {
	switch c := content.(type) {
	case *sdk.TextContent:
		r.lines = append(r.lines, c.Text)
	case *sdk.ImageContent:
		r.addImage(imageName, c.Data)
	case *sdk.AudioContent:
		r.addOpaque(cmp.Or(c.MIMEType, "audio"), c.Data)
	case *sdk.ResourceLink:
		r.lines = append(r.lines, strings.TrimSpace(fmt.Sprintf("[%s: %s] %s", c.Name, c.URI, c.Description)))
	case *sdk.EmbeddedResource:
		r.addResource(c.Resource)
	}
}

func (r *rendering) addResource(resource *sdk.ResourceContents) {
	switch {
	case resource == nil:
	case resource.Blob == nil:
		r.lines = append(r.lines, fmt.Sprintf("[%s]\n%s", resource.URI, resource.Text))
	case picture.Is(resource.Blob):
		r.addImage(text.Brief(r.redact(resource.URI), 200), resource.Blob)
	default:
		r.addBlob(resource)
	}
}

// addBlob shows a text that a server has sent as bytes, as many do with any file.
func (r *rendering) addBlob(resource *sdk.ResourceContents) {
	content, _, isText := text.Decode(resource.Blob)
	if isText && text.Mentions(resource.MIMEType, "text/", "json", "xml", "yaml") {
		r.lines = append(r.lines, fmt.Sprintf("[%s]\n%s", resource.URI, content))
		return
	}
	r.addOpaque(resource.URI, resource.Blob)
}

// addImage says what is wrong with one that is refused. The call has had its effect, so it does not fail for that.
func (r *rendering) addImage(name string, file []byte) {
	switch {
	case r.textOnly:
		r.addOpaque(name, file)
		return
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
