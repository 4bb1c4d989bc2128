package changes

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// An Undone is what became of one path in [Journal.Undo].
type Undone struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"` // for an outcome in which the path was left alone

	Guessed bool   `json:"guessed,omitempty"` // the change may have been someone else's
	Unsaved bool   `json:"unsaved,omitempty"` // it is back in an editor, which has not saved it
	Rescued string `json:"rescued,omitempty"` // the folder that holds what was there
	Theirs  int    `json:"theirs,omitempty"`  // so many files of a folder that was removed had been written by someone else
}

// The outcomes of an undo. The last four have a reason, and in the last three the path was left alone.
const (
	Restored  = "restored"
	Removed   = "removed"
	Unchanged = "unchanged"
	Partly    = "partly"
	Conflict  = "conflict"
	Uncovered = "uncovered"
	Failed    = "failed" // to try again may help
)

func (u *Undone) leaveAlone(outcome, reason string) {
	u.Outcome = outcome
	u.Reason = reason
}

func (u *Undone) isLeftAlone() bool { return u.Reason != "" }

// Undo takes changes back, and keeps whatever others have changed since. Each file
// is taken back wholly, or as far as someone else's change, or left alone. The results for files come last, in order of name.
func (j *Journal) Undo(ctx context.Context, deltas []Delta) []Undone {
	return j.undo(ctx, &course{}, deltas)
}

func (j *Journal) undo(ctx context.Context, c *course, deltas []Delta) []Undone {
	repositories, deltas := j.gitReversals(c, j.spareWorktrees(deltas))
	for _, repository := range repositories {
		repository.restoreHistory(ctx)
		repository.spareCheckedOut(deltas)
	}
	reversals := j.undoFiles(ctx, c, deltas)
	filesAreBack := !slices.ContainsFunc(reversals, func(r *reversal) bool { return r.isFile && r.isLeftAlone() })
	var all []Undone
	for _, repository := range repositories {
		repository.finish(ctx, filesAreBack)
		all = append(all, repository.results...)
	}
	if len(repositories) > 0 {
		clearFoldersAgain(ctx, reversals)
	}
	for _, r := range reversals {
		if r.isLeftAlone() || r.isFile || r.isNewRebuilt {
			all = append(all, r.Undone)
		}
	}
	return all
}

// undoFiles returns a reversal for each path, in order.
func (j *Journal) undoFiles(ctx context.Context, c *course, deltas []Delta) []*reversal {
	byPath := map[string]*reversal{}
	for _, d := range deltas {
		path := j.pathOf(d.Path)
		if byPath[path] == nil {
			byPath[path] = &reversal{Undone: Undone{Name: j.files.NameOf(path), Outcome: Unchanged}, journal: j, course: c, path: path}
		}
		byPath[path].add(d)
	}
	all := slices.SortedFunc(maps.Values(byPath), func(a, b *reversal) int { return cmp.Compare(a.path, b.path) })
	j.spareDatabases(all)
	// What is in the way goes first, from the inside out; then the rest comes back,
	// from the outside in.
	for _, r := range slices.Backward(all) {
		r.run(ctx, clearing)
	}
	for _, r := range all {
		r.run(ctx, restoring)
		if r.isPartial && !r.isLeftAlone() {
			r.leaveAlone(Partly, "someone else had changed it in the same place as an earlier change, which stays")
		}
	}
	return all
}

// clearFoldersAgain is for after git's part. A folder may have held nothing but a new
// repository, or have been in the index.
func clearFoldersAgain(ctx context.Context, reversals []*reversal) {
	for _, r := range slices.Backward(reversals) {
		if r.isFile {
			continue
		}
		if r.isNewRebuilt && r.Outcome == Conflict {
			r.Outcome = Unchanged
			r.Reason = ""
		}
		r.run(ctx, clearing)
	}
}
