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

// focus returns the code that a command is about, or nil. Without a range that is
// the whole document.
func (s *server) focus(arg argument) *agent.Focus {
	if arg.URI == "" {
		return nil
	}
	f := &agent.Focus{Path: pathOf(arg.URI)}
	content, open := "", false
	s.stateMu.Lock()
	if d := s.documents[arg.URI]; d != nil {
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
	if arg.Range != nil {
		start, end = m.span(*arg.Range)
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

	for _, d := range slices.DeleteFunc(arg.Diagnostics, isQuestion) {
		f.Diagnostics = append(f.Diagnostics, agent.Diagnostic{Line: int(d.Range.Start.Line) + 1, Message: describe(d)})
	}
	return f
}

func isOneCharacter(s string) bool { return s == "\r\n" || utf8.RuneCountInString(s) == 1 }

// context returns the further code that a command names.
func (s *server) context(arg argument) []agent.Focus {
	var all []agent.Focus
	for _, p := range arg.Context {
		if f := s.focus(argument{URI: normal(p.URI), Range: p.Range}); f != nil {
			all = append(all, *f)
		}
	}
	return all
}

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
