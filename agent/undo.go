package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/session/store"
	"agentd/internal/text"
	"agentd/workspace"
)

// An Undo is the taking back of one turn. It is an event of a replayed session.
type Undo struct {
	Session string             `json:"session"`
	Turn    int                `json:"turn"`
	Prompt  string             `json:"prompt"` // the start of the turn's own
	Files   []workspace.Undone `json:"files"`

	// FromStep is set if only the end of the turn was taken back, by a rewind.
	FromStep int `json:"from_step,omitempty"`
}

func (u Undo) covers(c changeRecord) bool { return c.Turn == u.Turn && c.Step >= u.FromStep }

// deltas returns the changes of a log that u is about to take back.
func (u Undo) deltas(log []record) (all []workspace.Delta) {
	for _, i := range lastChanges(log) {
		if change := log[i].(changeRecord); u.covers(change) {
			all = append(all, change.Deltas...)
		}
	}
	// A later turn may have pushed these commits, and undoing that did not bring them back.
	for _, r := range log {
		if change, ok := r.(changeRecord); ok && change.Turn > u.Turn {
			all = append(all, workspace.Pushes(change.Deltas, all)...)
		}
	}
	return all
}

func (Undo) eventType() string { return "undo" }

// String says what was done to each file, those that were left alone first.
func (u Undo) String() string {
	const most = 200
	var alone, done []string
	rescued, guessed := "", false
	for _, f := range u.Files {
		rescued, guessed = cmp.Or(rescued, f.Rescued), guessed || f.Guessed
		switch f.Outcome {
		case "conflict", "failed":
			alone = append(alone, fmt.Sprintf("%s: %s is left alone: %s", f.Outcome, f.Name, f.Reason))
		case "uncovered":
			alone = append(alone, fmt.Sprintf("not covered: %s: %s", f.Name, f.Reason))
		case "unchanged":
			done = append(done, f.Name+" is as it was already")
		default:
			done = append(done, f.Outcome+" "+f.Name)
		}
	}
	lines := slices.Concat(alone, done[:min(len(done), most)])
	if len(done) > most {
		lines = append(lines, "and "+text.Count(len(done)-most, "more file"))
	}
	if guessed {
		lines = append(lines, "A command's changes were found by comparing, so what another program saved while it ran was undone too.")
	}
	if rescued != "" && (guessed || len(alone) > 0) {
		lines = append(lines, "What was removed or replaced is kept in "+rescued)
	}
	heading := fmt.Sprintf("Undid %q.", u.Prompt)
	if u.FromStep > 0 {
		heading = "Rewound the files to before the loop."
	}
	if slices.ContainsFunc(u.Files, func(f workspace.Undone) bool { return f.Outcome == "failed" }) {
		heading = fmt.Sprintf("Not all of %q could be undone.", u.Prompt)
	} else if len(done) == 0 && len(alone) > 0 {
		heading = fmt.Sprintf("Nothing of %q could be undone. Undo again for the turn before it.", u.Prompt)
	}
	return strings.Join(slices.Insert(lines, 0, heading), "\n  ")
}

// ErrNothingToUndo means that no turn has changes that are still to be taken back.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// Undo takes back the last turn that changed anything and has not been undone: of
// one session, or if that is "" of the whole workspace.
func (a *Agent) Undo(ctx context.Context, session string) (Undo, error) {
	sessions, err := a.openStore()
	if err != nil {
		return Undo{}, err
	}
	a.settleCrash(cmp.Or(session, "last"))
	target, err := a.sessionToUndo(sessions, session)
	if err != nil {
		return Undo{}, err
	}
	_, files, err := a.view(target)
	if err != nil {
		return Undo{}, err
	}
	defer files.Close()
	release, err := sessions.Claim(target.ID)
	if err != nil {
		return Undo{}, err
	}
	defer release()
	log, err := readLog(sessions, target.ID)
	if err != nil {
		return Undo{}, err
	}
	changes := lastChanges(log)
	if len(changes) == 0 {
		return Undo{}, ErrNothingToUndo // another process was quicker
	}

	var past conversation
	undo := Undo{Session: target.ID, Turn: log[changes[0]].(changeRecord).Turn}
	for _, r := range log {
		past.fold(r)
		if prompt, ok := r.(promptRecord); ok && past.turns() == undo.Turn {
			undo.Prompt = text.Brief(prompt.Text, 60)
		}
	}
	undo.Files = files.Undo(ctx, undo.deltas(log))

	// After a failure the turn stays the last, so that undo can be tried again.
	if slices.ContainsFunc(undo.Files, func(f workspace.Undone) bool { return f.Outcome == "failed" }) {
		return undo, errors.New(undo.String() + "\nMend the cause, and undo again")
	}
	if err := appendLog(sessions, target.ID, append(past.interrupted(), undo)...); err != nil {
		return undo, storeError{err}
	}
	return undo, nil
}

// sessionToUndo returns the session, among those meant, whose last change is the newest.
func (a *Agent) sessionToUndo(sessions *store.Store, id string) (Session, error) {
	candidates, err := a.Sessions(false)
	if id != "" {
		var named Session
		named, err = a.ownSession(id)
		candidates = []Session{named}
	}
	best, newest := Session{}, store.Record{}
	for _, s := range candidates {
		if err != nil || s.Updated.UnixMilli() < newest.Time {
			break // they are in order, so the rest are older still
		}
		stored, readErr := sessions.Changes(s.ID)
		var log []record
		log, err = decodeLog(s.ID, stored, readErr)
		if changes := lastChanges(log); len(changes) > 0 && stored[changes[len(changes)-1]].ID > newest.ID {
			best, newest = s, stored[changes[len(changes)-1]]
		}
	}
	if best.ID == "" {
		err = cmp.Or(err, ErrNothingToUndo)
	}
	return best, err
}

// standingChanges returns where in a log the changes are that have not been undone.
func standingChanges(log []record) (standing []int) {
	for i, r := range log {
		switch r := r.(type) {
		case changeRecord:
			standing = append(standing, i)
		case Undo:
			standing = slices.DeleteFunc(standing, func(i int) bool { return r.covers(log[i].(changeRecord)) })
		}
	}
	return standing
}

// lastChanges is like standingChanges, for the last turn that has any.
func lastChanges(log []record) []int {
	standing := standingChanges(log)
	turnAt := func(i int) int { return log[i].(changeRecord).Turn }
	if len(standing) == 0 {
		return nil
	}
	last := turnAt(standing[len(standing)-1])
	return slices.DeleteFunc(standing, func(i int) bool { return turnAt(i) != last })
}
