package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/paths"
)

// meant returns the hunks that a command means as the text is now.
func (s *server) meant(arg argument) (agent.Picks, error) {
	s.agent.RefreshReview() // another window may have had its say
	files := s.review.Files()
	if arg.URI != "" {
		files = slices.DeleteFunc([]string{pathOf(arg.URI)}, func(path string) bool { return path == "" })
	}
	picks := agent.Picks{}
	for _, path := range files {
		ids := map[string]bool{}
		for _, h := range s.review.Hunks(path) {
			if h.ID == arg.Hunk || arg.Hunk == "" && (arg.Range == nil || touches(h, *arg.Range)) {
				ids[h.ID] = true
			}
		}
		if len(ids) > 0 {
			picks[path] = func(h changes.Hunk) bool { return ids[h.ID] }
		}
	}
	switch {
	case len(picks) > 0:
		return picks, nil
	case arg.Hunk != "":
		return nil, errors.New("that change is no longer there: it has been reviewed, or its lines have changed")
	case arg.URI != "":
		return nil, errors.New("there is no change of the agent's to review here")
	}
	return nil, errors.New("there is no change of the agent's to review")
}

func (s *server) keep(_ context.Context, arg argument) (any, error) {
	picks, err := s.meant(arg)
	for path, picked := range picks {
		s.review.Keep(path, picked)
	}
	if arg.URI == "" {
		s.review.KeepUnmarked()
	}
	return nil, err
}

// revert goes on behind the command, like undo.
func (s *server) revert(_ context.Context, arg argument) (any, error) {
	picks, err := s.meant(arg)
	if err != nil {
		return nil, err
	}
	s.spawn(func() {
		reversal, err := s.agent.Revert(s.ctx, picks)
		if err != nil {
			s.show(protocol.MessageTypeError, "The model was not told of the revert: "+err.Error())
		}
		s.showFailures(reversal.Failures)
		if len(reversal.Partial) > 0 {
			s.show(protocol.MessageTypeWarning, "Lines that were changed within the agent's stay, so check what is left in "+s.listOf(reversal.Partial))
		}
		if arg.URI == "" {
			s.showUnmarked(s.review.Unmarked(reversal.Sessions))
		}
	})
	return nil, nil
}

func (s *server) showFailures(failures map[string]error) {
	const most = 3
	failed := slices.Sorted(maps.Keys(failures))
	for _, path := range failed[:min(len(failed), most)] {
		s.show(protocol.MessageTypeError, fmt.Sprintf("%s was not reverted: %s", s.nameOf(path), text.FirstSentence(failures[path].Error())))
	}
	if len(failed) > most {
		s.show(protocol.MessageTypeError, "These were not reverted either: "+s.listOf(failed[most:]))
	}
}

// showUnmarked names the files that a revert of everything has left as they are.
func (s *server) showUnmarked(files []string) {
	if len(files) > 0 {
		s.show(protocol.MessageTypeWarning, "Review cannot show what the agent did to these, so that stays. Undo takes it back: "+s.listOf(files))
	}
}

func (s *server) listOf(files []string) string {
	const most = 10
	var names []string
	for _, path := range files[:min(len(files), most)] {
		names = append(names, s.nameOf(path))
	}
	if len(files) > most {
		names = append(names, "and "+text.Count(len(files)-most, "more file"))
	}
	return strings.Join(names, ", ")
}

// nameOf returns a file's name within its folder.
func (s *server) nameOf(path string) string {
	if folder := s.ws.FolderOf(path); folder != "" {
		return paths.Name(folder, paths.Real(path))
	}
	return path
}
