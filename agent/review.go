package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentd/agent/session"
	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

// Picks say, by path, which hunks of some files are meant.
type Picks map[string]func(changes.Hunk) bool

// A Reversal is what came of [Agent.Revert].
type Reversal struct {
	Failures map[string]error // of the files that were not reverted, by path
	Partial  []string         // the files in which lines of the hunks stay, since others have changed them
	Sessions []string         // whose work was taken back
}

// Revert takes the hunks that are picked out of their files, and has the model told. It needs
// [Options.Review]. The error says only that the model could not be told.
func (a *Agent) Revert(ctx context.Context, picks Picks) (Reversal, error) {
	reversal := Reversal{Failures: map[string]error{}}
	notes := map[string]*revertNote{}
	for _, path := range slices.Sorted(maps.Keys(picks)) {
		reverted, err := a.options.Review.Revert(ctx, path, picks[path])
		if err != nil {
			reversal.Failures[path] = err
			continue
		}
		if reverted.Name == "" {
			continue
		}
		if reverted.Partial {
			reversal.Partial = append(reversal.Partial, path)
		}
		if notes[reverted.Session] == nil {
			notes[reverted.Session] = &revertNote{texts: changes.Texts{Store: shelf{a}.Store(reverted.Session)}}
		}
		notes[reverted.Session].add(reverted)
	}
	reversal.Sessions = slices.Sorted(maps.Keys(notes))
	for id, note := range notes {
		store, err := a.openStore()
		if err != nil {
			return reversal, err
		}
		words := a.Redact(a.options.Workspace.FolderOf(note.amendments[0].Path), note.String(), note.quoted...)
		if err := store.Leave(id, session.Note{Text: words, Reverted: note.amendments}); err != nil {
			return reversal, err
		}
	}
	return reversal, nil
}

// A revertNote tells one session of all that one command has reverted.
type revertNote struct {
	texts      files.Texts
	names      []string
	diffs      strings.Builder
	quoted     []string // the texts that the diffs are from
	amendments []files.Amendment
}

func (n *revertNote) add(reverted changes.Reverted) {
	const (
		mostForOne = 3000
		mostInAll  = 6000
	)
	n.names = append(n.names, reverted.Name)
	amendment := files.Amendment{Path: reverted.Path}
	if n.diffs.Len() < mostInAll {
		diff := text.Unified(reverted.Name, reverted.After, reverted.Before)
		n.diffs.WriteString(text.Head(diff, mostForOne))
		n.quoted = append(n.quoted, reverted.Before)
		amendment = files.AmendmentOf(reverted.Path, reverted.Change, n.texts)
	}
	n.amendments = append(n.amendments, amendment)
}

func (n *revertNote) String() string {
	names := text.Brief(strings.Join(n.names, ", "), 2000)
	return fmt.Sprintf("[agentd] The user has reviewed your work on %s, and reverted this. Do not make that change again unless asked.\n%s", names, text.Fence("diff", n.diffs.String()))
}

// RefreshReview brings [Options.Review] up to date with other processes, also with one that died in mid-call.
func (a *Agent) RefreshReview() {
	if session.Exists(a.env().StateDir()) {
		a.settleCrash("")
	}
	a.options.Review.Refresh()
}

// Recall brings under [Options.Review] what a session has changed with no editor, as in a terminal.
func (a *Agent) Recall(id string) error {
	info, err := a.OwnSession(id)
	if errors.Is(err, ErrNoSessions) {
		return nil
	}
	if err != nil || info.Copy != "" { // an apply brings its changes under review itself
		return err
	}
	store, err := a.openStore()
	if err != nil {
		return err
	}
	return store.Recall(info.ID, func(all []session.Unreviewed) error {
		checkout, err := a.openWorking(info, false, store, nil, a.options.Review)
		if err != nil {
			return err
		}
		defer checkout.Close()
		for _, change := range all {
			checkout.Changes.Recall(change.Deltas, change.Made)
		}
		return nil
	})
}
