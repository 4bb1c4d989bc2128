package lsp

import (
	"context"
	"io"
	"slices"
	"sync"
)

// A Hub serves several editors in one process, and lets runs outlive them. The zero
// Hub is ready for use.
//
// Each editor has a server of its own, with its own settings and environment, which
// its runs keep. When it goes away, they pass to the newest editor that has their
// folder open, now or later. Until then they work on disk, and their questions wait.
type Hub struct {
	serversMu sync.Mutex
	attached  []*server // oldest first
	detached  []*server // their editors have gone
}

// Serve is like the function [Serve], but the editor's runs go on without it, until
// ctx ends. It calls hangup when it is done with the editor, and returns when they
// have ended too.
func (h *Hub) Serve(ctx context.Context, in io.Reader, out io.Writer, options Options, hangup func(error)) {
	serve(ctx, h, in, out, options, hangup)
}

// attach makes a server's editor one that runs can pass to. Like place and forget,
// it does nothing outside a daemon.
func (h *Hub) attach(s *server) {
	if h == nil {
		return
	}
	h.serversMu.Lock()
	if !slices.Contains(h.attached, s) && s.present.Err() == nil {
		h.attached = append(h.attached, s)
	}
	h.serversMu.Unlock()
	h.place()
}

// detach lets a server's runs, and those that had passed to it, go on without its editor.
func (h *Hub) detach(s *server) {
	defer s.alertOfQuestions() // once it is known whether another editor takes them
	defer h.place()
	h.serversMu.Lock()
	defer h.serversMu.Unlock()
	h.attached = slices.DeleteFunc(h.attached, func(other *server) bool { return other == s })
	h.detached = append(h.detached, s)

	// A run that goes on needs the edits that it has made. Otherwise the user may have
	// quit in order to be rid of them. One in a copy has its own.
	goesOn := s.find((*run).worksInFiles) != nil
	left := s.ws.Detach(goesOn)
	for _, orphan := range left.Orphans {
		s.noteOrphan(orphan)
	}
	if goesOn {
		s.keepBases(left.Bases)
	}
}

func (h *Hub) forget(s *server) {
	if h == nil {
		return
	}
	h.serversMu.Lock()
	defer h.serversMu.Unlock()
	for _, list := range []*[]*server{&h.attached, &h.detached} {
		*list = slices.DeleteFunc(*list, func(other *server) bool { return other == s })
	}
}

// place finds an editor for the runs that have none, and hands out the notes that wait.
func (h *Hub) place() {
	if h == nil {
		return
	}
	h.serversMu.Lock()
	defer h.serversMu.Unlock()
	for _, s := range slices.Backward(h.attached) {
		done, ok := s.enter()
		if !ok {
			continue
		}
		s.readNotes()
		for _, home := range h.detached {
			if !slices.Contains(h.attached, home.host.Load()) && slices.ContainsFunc(home.going(), s.covers) {
				s.adopt(home)
			}
		}
		done()
	}
}

// covers reports whether a job works in a folder that the editor has open.
func (s *server) covers(j *job) bool {
	folder := j.folder.Load()
	return folder != nil && s.ws.FolderOf(*folder) != ""
}

// adopt takes over all the runs of a server whose editor has gone. They go together,
// since they share their buffers.
func (s *server) adopt(home *server) {
	home.ws.Attach(s.ws)
	home.review.PassTo(s.review)
	home.host.Store(s)
	for _, j := range home.going() {
		s.runOf(j) // at once, so that the editor's next command finds it
		s.spawn(func() {
			j.viewMu.Lock()
			defer j.viewMu.Unlock()
			j.toEditor(func(*server, *run) {})
		})
	}
}
