package lsp

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/workspace"
)

// aroundCursor is how many lines on each side stand in for an empty selection.
const aroundCursor = 20

// attach gives a request the code and the images that a command names. It comes before
// [jsonrpc2.Async], after which the documents may change.
func (s *server) attach(req *agent.Request, arg argument) (err error) {
	req.Focus, err = s.focus(place{URI: arg.URI, Range: arg.Range}, arg.Diagnostics)
	if err != nil {
		return err
	}
	imageBytes := 0
	for _, p := range arg.Context {
		p.URI = normal(p.URI)
		f, err := s.focus(p, nil)
		if err != nil {
			return err
		}
		if f == nil {
			continue
		}
		imageBytes += len(f.Image)
		if imageBytes > maxImageBytes {
			return fmt.Errorf("the images of one message may have %d MiB together. Send fewer, or scale them down", maxImageBytes>>20)
		}
		req.Context = append(req.Context, *f)
	}
	return nil
}

// focus returns what is at a place, or nil if that names nothing.
func (s *server) focus(p place, diagnostics []protocol.Diagnostic) (*agent.Focus, error) {
	switch {
	case p.Image != nil:
		return pastedImage(p)
	case p.URI == "":
		return nil, nil
	case isImageFile(p):
		return imageFile(pathOf(p.URI))
	}
	return s.code(p, diagnostics), nil
}

// code returns the text at a place. Without a range that is the whole document.
func (s *server) code(p place, diagnostics []protocol.Diagnostic) *agent.Focus {
	f := &agent.Focus{Path: pathOf(p.URI)}
	content, open := "", false
	s.stateMu.Lock()
	if d := s.documents[p.URI]; d != nil {
		content, f.Language, open = d.text.String(), d.language, true
	}
	s.stateMu.Unlock()
	if folder := s.ws.FolderOf(f.Path); !open && f.Path != "" && folder != "" {
		files := s.ws.Open(workspace.ProjectAt(folder), workspace.Rules{}, nil)
		content, _ = files.Files.Read(f.Path)
		files.Close()
	}

	m := s.encoding.mapper(content)
	start, end := 0, len(content)
	if p.Range != nil {
		start, end = m.span(*p.Range)
		if !s.can.plugin() && isOneCharacter(content[start:end]) { // that is how Helix gives its cursor
			end = start
		}
		f.Selected = start < end
	}
	if start == end {
		line := m.position(start).Line
		f.Cursor = int(line) + 1
		start, _ = m.lineSpan(max(line, aroundCursor) - aroundCursor)
		_, end = m.lineSpan(line + aroundCursor)
	}
	f.Text = content[start:end]
	f.First, f.Last = int(m.position(start).Line)+1, int(m.position(max(start, end-1)).Line)+1

	for _, d := range slices.DeleteFunc(diagnostics, isQuestion) {
		f.Diagnostics = append(f.Diagnostics, agent.Diagnostic{Line: int(d.Range.Start.Line) + 1, Message: describe(d)})
	}
	return f
}

func isOneCharacter(s string) bool { return s == "\r\n" || utf8.RuneCountInString(s) == 1 }

func describe(d protocol.Diagnostic) string {
	message := ""
	switch m := d.Message.(type) {
	case protocol.String:
		message = string(m)
	case *protocol.MarkupContent:
		message = m.Value
	}
	if source, ok := d.Source.Get(); ok {
		return fmt.Sprintf("%s (%s)", message, source)
	}
	return message
}
