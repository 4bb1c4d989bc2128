package lsp

import (
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// fileHunks are the hunks of a file at a version, which is nil if it is not open.
type fileHunks struct {
	URI     uri.URI    `json:"uri"`
	Version *int32     `json:"version"`
	Hunks   []wireHunk `json:"hunks"`
}

type wireHunk struct {
	ID      string         `json:"id"`
	Range   protocol.Range `json:"range"`
	Removed string         `json:"removed"`
}

func (s *server) fileHunks(path string) fileHunks {
	u, version := editor{s}.documentAt(path)
	f := fileHunks{URI: u, Hunks: []wireHunk{}}
	if version >= 0 {
		f.Version = &version
	}
	for _, h := range s.review.Hunks(path) {
		f.Hunks = append(f.Hunks, wireHunk{h.ID, hunkRange(h), h.Removed})
	}
	return f
}

// marks keep the editor's picture of the hunks up to date. That is done a moment after a
// change and beside the handlers, so a keystroke never waits for a diff.
type marks struct {
	staleMu sync.Mutex
	stale   map[string]bool // by real path

	shownMu sync.Mutex // held through a publication, which keeps them in order
	shown   map[string][]wireHunk
}

// hunksChanged may be called with the server's lock held.
func (s *server) hunksChanged(path string) {
	const moment = 20 * time.Millisecond
	s.marks.staleMu.Lock()
	defer s.marks.staleMu.Unlock()
	if s.marks.stale == nil {
		s.marks.stale = map[string]bool{}
		time.AfterFunc(moment, func() { s.beside(s.publishHunks) })
	}
	s.marks.stale[path] = true
}

func (s *server) publishHunks() {
	m := &s.marks
	m.shownMu.Lock()
	defer m.shownMu.Unlock()
	m.staleMu.Lock()
	stale := m.stale
	m.stale = nil
	m.staleMu.Unlock()
	moved := false
	for path := range stale {
		s.review.Reread(path) // the change may be an undo in another process
		f := s.fileHunks(path)
		if s.can.review && len(f.Hunks)+len(m.shown[path]) > 0 {
			s.notify("agentd/review", f)
		}
		moved = moved || !slices.Equal(f.Hunks, m.shown[path])
		m.shown[path] = f.Hunks
		if len(f.Hunks) == 0 {
			delete(m.shown, path)
		}
	}
	if moved {
		s.refreshLenses()
	}
}
