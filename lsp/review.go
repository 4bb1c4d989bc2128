package lsp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/internal/text"
	"agentd/workspace/changes"
)

// The agent's changes are reviewed through lenses and code actions, which need no plugin.

func hunkRange(h changes.Hunk) protocol.Range {
	return protocol.Range{Start: protocol.Position{Line: uint32(h.Start)}, End: protocol.Position{Line: uint32(h.End)}}
}

// touches reports whether a hunk is on the lines of a range. One that only removed lines is
// on both of its neighbours.
func touches(h changes.Hunk, r protocol.Range) bool {
	first, last := int(r.Start.Line), int(r.End.Line)
	if r.End.Character == 0 && last > first {
		last--
	}
	if h.Start == h.End {
		return first <= h.Start && h.Start-1 <= last
	}
	return first < h.End && h.Start <= last
}

func verdicts(about argument, what string) []protocol.Command {
	return []protocol.Command{about.command("Keep "+what, "agentd.keep"), about.command("Revert "+what, "agentd.revert")}
}

// reviewCommands returns what can be done about the hunks on some lines, if there are any.
func (s *server) reviewCommands(u uri.URI, at protocol.Range) (all []protocol.Command) {
	hunks := s.hunksOf(u)
	here := slices.DeleteFunc(slices.Clone(hunks), func(h changes.Hunk) bool { return !touches(h, at) })
	switch len(here) {
	case 0:
		return nil
	case 1:
		all = verdicts(argument{URI: u, Hunk: here[0].ID}, "Change")
	default:
		all = verdicts(argument{URI: u, Range: &at}, "Change")
	}
	files := len(s.review.Files())
	if len(hunks) > len(here) {
		all = append(all, verdicts(argument{URI: u}, "All Changes in This File")...)
	}
	if files > 1 {
		all = append(all, verdicts(argument{}, "All Changes")...)
	}
	if (files > 1 || len(hunks) > len(here)) && !s.can.review {
		all = append(all, argument{URI: u, Range: &at}.command("Next Change", "agentd.review"))
	}
	return all
}

func (s *server) reviewLenses(u uri.URI) (lenses []protocol.CodeLens) {
	for _, h := range s.hunksOf(u) {
		at := protocol.Position{Line: uint32(h.Start)}
		if d := s.documents[u]; d != nil && h.Start == h.End {
			m := s.encoding.mapper(d.text.String())
			at.Line = m.position(max(min(m.offset(at), d.text.size-1), 0)).Line // what was removed may have been the end
		}
		for _, command := range verdicts(argument{URI: u, Hunk: h.ID}, "Change") {
			lenses = append(lenses, protocol.CodeLens{Range: protocol.Range{Start: at, End: at}, Command: command})
		}
	}
	return lenses
}

func (s *server) hunksOf(u uri.URI) []changes.Hunk {
	if path := pathOf(u); path != "" {
		return s.review.Hunks(path)
	}
	return nil
}

func (s *server) original(_ context.Context, arg argument) (any, error) {
	original, ok := s.review.Original(pathOf(arg.URI))
	if !ok {
		if arg.URI == "" {
			return nil, errors.New("agentd.original needs the uri of a document")
		}
		original = s.code(place{URI: arg.URI}, nil).Text
	}
	return map[string]string{"text": original}, nil
}

// listReview returns all hunks, and without a plugin shows the next.
func (s *server) listReview(ctx context.Context, arg argument) (any, error) {
	id := s.sessionOf(arg)
	jsonrpc2.Async(ctx)
	s.agent.RefreshReview()
	// A plugin asks at its start, when what a terminal's last session did may be long since settled.
	recall := arg.Session != "" || !s.can.review && len(s.review.Files()) == 0
	if recall {
		if err := s.agent.Recall(id); err != nil {
			return nil, err
		}
	}
	files := []fileHunks{}
	for _, path := range s.review.Files() {
		if f := s.fileHunks(path); len(f.Hunks) > 0 {
			files = append(files, f)
		}
	}
	if !s.can.review {
		s.spawn(func() { s.showNextHunk(files, arg) })
	}
	return map[string]any{"files": files}, nil
}

// showNextHunk goes to the hunk after a place, or else to the first.
func (s *server) showNextHunk(files []fileHunks, after argument) {
	if len(files) == 0 {
		s.show(protocol.MessageTypeInfo, "There is no change of the agent's to review.")
		return
	}
	next, total := place{URI: files[0].URI, Range: &files[0].Hunks[0].Range}, 0
	for i, f := range files {
		if total += len(f.Hunks); f.URI != after.URI || after.Range == nil {
			continue
		}
		if j := slices.IndexFunc(f.Hunks, func(h wireHunk) bool { return h.Range.Start.Line > after.Range.Start.Line }); j >= 0 {
			next = place{URI: f.URI, Range: &f.Hunks[j].Range}
		} else if i+1 < len(files) {
			next = place{URI: files[i+1].URI, Range: &files[i+1].Hunks[0].Range}
		}
	}
	at := next.Range.Start
	s.showDocument(&protocol.ShowDocumentParams{URI: next.URI, TakeFocus: new(true), Selection: &protocol.Range{Start: at, End: at}})
	s.show(protocol.MessageTypeInfo, fmt.Sprintf("%s in %s to review. The code actions at %s:%d keep or revert the next.",
		text.Count(total, "change"), text.Count(len(files), "file"), filepath.Base(next.URI.FsPath()), at.Line+1))
}
