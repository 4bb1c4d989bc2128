package lsp

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/agent/event"
	"agentd/internal/text"
)

const findingSource = "agentd review"

// A finding of /review is shown as a diagnostic. It goes with the text of its line, since
// that holds also for a file that was changed while it was closed, and it is hidden while no line has that text.
type finding struct {
	event.Finding
	path string // absolute
	code string

	isTakenUp bool // the agent was asked to fix it, which an undo takes back
}

// followFindings shows those that an event brings, and at the end of a run takes away those whose lines it has changed.
func (s *server) followFindings(r *run, e event.Event) {
	switch e := e.(type) {
	case event.Findings:
		if !r.isolated.Load() { // their lines are the copy's
			s.setFindings(r.Folder(), e.Findings)
		}
	case event.Result:
		s.stateMu.Lock()
		defer s.stateMu.Unlock()
		s.publishDiagnostics()
	}
}

// setFindings replaces those of the last review.
func (s *server) setFindings(folder string, found []event.Finding) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.findings = nil
	for _, f := range found {
		path := filepath.Join(folder, f.Path)
		if filepath.IsAbs(f.Path) {
			path = f.Path
		}
		if _, lines := s.linesAt(path); f.Line <= len(lines) {
			s.findings = append(s.findings, finding{Finding: f, path: path, code: strings.TrimSpace(lines[f.Line-1])})
		}
	}
	s.publishDiagnostics()
}

// linesAt returns a file as the editor has it, or else the disk. The caller holds the lock.
func (s *server) linesAt(path string) (uri.URI, []string) {
	for _, d := range s.documents {
		if d.path == path || d.real == path {
			return d.uri, slices.Collect(text.FileLines(d.text.String()))
		}
	}
	data, _ := os.ReadFile(path) // a file that has gone has no findings
	content, _, _ := text.Decode(data)
	return uri.File(path), slices.Collect(text.FileLines(content))
}

// findingDiagnostics returns the findings that are to be shown. The caller holds the lock.
func (s *server) findingDiagnostics() map[uri.URI][]protocol.Diagnostic {
	placed := map[uri.URI][]protocol.Diagnostic{}
	var u uri.URI
	var lines []string
	for i := range s.findings {
		f := &s.findings[i]
		if i == 0 || f.path != s.findings[i-1].path {
			u, lines = s.linesAt(f.path)
		}
		if f.follow(lines) && !f.isTakenUp {
			placed[u] = append(placed[u], f.diagnostic())
		}
	}
	return placed
}

// follow moves a finding to the nearest line that has its code, and reports whether there is one.
func (f *finding) follow(lines []string) bool {
	for distance := range max(len(lines), f.Line) {
		for _, line := range []int{f.Line + distance, f.Line - distance} {
			if 1 <= line && line <= len(lines) && strings.TrimSpace(lines[line-1]) == f.code {
				f.Line = line
				return true
			}
		}
	}
	return false
}

func (f *finding) diagnostic() protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityWarning // an error would pass for the compiler's
	if f.Severity == "low" {
		severity = protocol.DiagnosticSeverityInformation
	}
	line := uint32(f.Line - 1)
	const lineEnd = 1 << 20 // an editor takes a column past the end for the end
	return protocol.Diagnostic{
		Range:    protocol.Range{Start: protocol.Position{Line: line}, End: protocol.Position{Line: line, Character: lineEnd}},
		Severity: severity, Source: protocol.NewOptional(findingSource), Message: protocol.String(f.message()),
	}
}

func (f *finding) message() string { return text.Visible(f.Text) }

// hasFindingIn also counts one that is hidden. The caller holds the lock.
func (s *server) hasFindingIn(d *document) bool {
	return slices.ContainsFunc(s.findings, func(f finding) bool { return f.path == d.path || f.path == d.real })
}

func isFinding(d protocol.Diagnostic) bool {
	source, _ := d.Source.Get()
	return source == findingSource
}

func (f *finding) isAmong(diagnostics []protocol.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d protocol.Diagnostic) bool {
		return isFinding(d) && int(d.Range.Start.Line) == f.Line-1 && strings.Contains(describe(d), f.message())
	})
}

// dismiss takes away the findings among some diagnostics, or without any all findings.
func (s *server) dismiss(_ context.Context, arg argument) (any, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.findings = slices.DeleteFunc(s.findings, func(f finding) bool { return len(arg.Diagnostics) == 0 || f.isAmong(arg.Diagnostics) })
	s.publishDiagnostics()
	return nil, nil
}

// takeUpFindings hides those among some diagnostics, since no compiler would take them away once they are fixed.
func (s *server) takeUpFindings(diagnostics []protocol.Diagnostic) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	for i := range s.findings {
		f := &s.findings[i]
		f.isTakenUp = f.isTakenUp || f.isAmong(diagnostics)
	}
	s.publishDiagnostics()
}

// reopenFindings comes after files have gone back. A finding shows again if its line is there.
func (s *server) reopenFindings() {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	for i := range s.findings {
		s.findings[i].isTakenUp = false
	}
	s.publishDiagnostics()
}
