package lsp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/internal/text"
)

// Without a plugin, what can be done with a copy is offered in two ways at once, as a
// question is: in a pop-up, and as code actions, since Helix and Eglot show no pop-up.

// The titles of the choices.
const (
	applyTitle   = "Apply"
	markersTitle = "Apply with markers"
	diffTitle    = "Show diff"
	resolveTitle = "Resolve with agent"
	discardTitle = "Discard"
	confirmTitle = "Discard for good"
)

// offer returns the title that the user picks in a pop-up, or "". An editor that has none gets the fallback as a message.
func (s *server) offer(level protocol.MessageType, message, fallback string, titles ...string) string {
	params := &protocol.ShowMessageRequestParams{Type: level, Message: "agentd: " + inert(message)}
	for _, title := range titles {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: title})
	}
	picked, err := s.client.ShowMessageRequest(s.present, params)
	switch {
	case s.present.Err() != nil:
	case err != nil:
		s.show(level, fallback)
	case picked != nil:
		return picked.Title
	}
	return ""
}

// offerToApply comes at the end of an isolated run. Its ending is repeated in the fallback, which takes that one's place on a status line.
func (s *server) offerToApply(id, ending string) {
	s.refreshRuns()
	info, err := s.agent.Session(id)
	if err != nil || !s.hasChanges(id) {
		return
	}
	message := fmt.Sprintf("The work of %s is in a copy, and your files do not have it yet.", quoted(info.Title, 60))
	fallback := fmt.Sprintf("The work of %s is in a copy: apply it with a code action. %s", quoted(info.Title, 30), ending)
	picked := s.offer(protocol.MessageTypeInfo, message, fallback, applyTitle, diffTitle, discardTitle)
	if picked == diffTitle {
		s.showError(s.showDiffOf(id))
		picked = s.offer(protocol.MessageTypeInfo, message, fallback, applyTitle, discardTitle)
	}
	switch {
	case picked == "" || s.hasMovedOn(info):
	case picked == applyTitle:
		s.applyAndTell(id, agent.Applying{})
	case picked == discardTitle:
		s.confirmDiscard(info)
	}
}

// hasChanges reports whether an apply would bring anything. If that cannot be told, it may.
func (s *server) hasChanges(id string) bool {
	diff, others, err := s.agent.Diff(id)
	return err != nil || diff != "" || len(others) > 0
}

func (s *server) offerToResolve(id string, conflicts []string) {
	info, err := s.agent.Session(id)
	if err != nil {
		s.showError(err)
		return
	}
	message := fmt.Sprintf("Nothing was applied, since your changes conflict with the agent's in %s.", text.Brief(strings.Join(conflicts, ", "), 200))
	picked := s.offer(protocol.MessageTypeWarning, message, message+` Pick the code action "`+resolveTitle+`".`, resolveTitle, markersTitle)
	switch {
	case picked == "" || s.hasMovedOn(info):
	case picked == resolveTitle:
		_, err := s.resolveConflict(id)
		s.showError(err)
	case picked == markersTitle:
		s.applyAndTell(id, agent.Applying{Markers: true})
	}
}

// confirmDiscard asks before work is lost that was not applied.
func (s *server) confirmDiscard(info session.Info) {
	s.stateMu.Lock()
	s.discarding = info
	s.stateMu.Unlock()
	name := quoted(info.Title, 30)
	message := fmt.Sprintf("The work of %s has not been applied. Discard it? That cannot be undone.", name)
	fallback := fmt.Sprintf(`The work of %s has not been applied. To lose it, pick the code action "%s".`, name, confirmTitle)
	picked := s.offer(protocol.MessageTypeWarning, message, fallback, "Keep", confirmTitle)
	if picked == "" {
		return
	}
	s.stateMu.Lock()
	s.discarding = session.Info{}
	s.stateMu.Unlock()
	if picked == confirmTitle && !s.hasMovedOn(info) {
		_, err := s.discardCopy(info.ID)
		s.showError(err)
	}
}

// hasMovedOn reports, and says, whether a session is no longer as a pop-up offered it. No editor closes one on request.
func (s *server) hasMovedOn(offered session.Info) bool {
	now, err := s.agent.Session(offered.ID)
	if err == nil && (now.IsRunning() || !now.Updated.Equal(offered.Updated)) {
		err = errors.New("the session " + quoted(offered.Title, 60) + " has moved on since that was offered, so nothing was done")
	}
	s.showError(err)
	return err != nil
}

// copyCommands returns the code actions for the newest copies that wait. The caller holds the lock.
func (s *server) copyCommands() (all []protocol.Command) {
	const mostCopies = 3 // more would bury the other actions
	if s.can.plugin() {
		return nil
	}
	waiting := slices.DeleteFunc(slices.Clone(s.listed), func(run present.Summary) bool { return run.Copy == nil || run.State != present.Idle })
	for i, run := range waiting {
		about := argument{Session: run.Session}
		name := ": " + inert(text.Join(", ", quoted(run.Title, 40), run.Attempt))
		if run.Session == s.discarding.ID {
			all = append(all, argument{Session: run.Session, Confirmed: true}.command(confirmTitle+name, "agentd.discard"))
		}
		if i >= mostCopies {
			continue
		}
		for _, action := range run.Copy.Actions {
			if title := actionTitles[action]; title != "" && (title != discardTitle || run.Session != s.discarding.ID) {
				all = append(all, about.command(title+name, "agentd."+action))
			}
		}
	}
	return all
}

// actionTitles are by the name of a copy's action, which is also that of its command.
var actionTitles = map[string]string{
	present.Apply: applyTitle, present.ShowDiff: diffTitle, present.Resolve: resolveTitle, present.Discard: discardTitle,
}
