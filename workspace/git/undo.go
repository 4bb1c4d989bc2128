package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An Undone is what became of the changes to one repository.
type Undone struct {
	Outcomes map[string]string // "restored" or "removed", by the name of what was taken back
	Kept     map[string]string // of what was not, with the reason

	// Removable is set if the first change made the repository, and it holds nothing newer.
	Removable bool
}

const (
	keptMoved   = "it has been moved since, so its commits stay"
	keptPushed  = "its commit was pushed, so that stays"
	keptTheirs  = "it leads to a commit that the agent did not make, so that stays"
	keptInUse   = "it has been checked out since"
	keptBuiltOn = "work has gone on from the branch that was switched to, so the switch stays"
	keptBranch  = "it goes with a commit that stays"
)

// A reversal takes the changes of one turn out of one repository, from the last.
type reversal struct {
	Undone
	repository repository
	refs       map[string]string // as they are now
	made       []string          // by the whole turn
	pushed     bool              // a later change pushed, and it is not known what
	anchored   bool              // HEAD or its branch stays, and so must the index
}

// Undo takes changes back. It drops no commit that the user made or that was pushed, and no
// new entry of the stash unless the files are back that it was made from. After an error it
// can be tried again.
func (g Client) Undo(gitDir string, history []*Change, filesAreBack bool) (Undone, error) {
	u := &reversal{repository: repository{g, gitDir}, Undone: Undone{Outcomes: map[string]string{}, Kept: map[string]string{}}}
	for _, change := range history {
		u.made = append(u.made, change.Made...)
	}
	var err error
	if u.refs, err = u.repository.refs(); err != nil {
		return u.Undone, err
	}
	for _, change := range slices.Backward(history) {
		u.pushed = u.pushed || change.Pushed
		if change.Created {
			u.Removable = len(u.Kept) == 0 && u.holdsOnly(change.Refs)
			continue
		}
		if change.isBuiltOn(u.refs) {
			u.keep(head, keptBuiltOn)
		}
		if err := u.undoRefs(change.Refs); err != nil {
			return u.Undone, err
		}
		if err := u.undoIndex(change); err != nil {
			return u.Undone, err
		}
		if err := u.undoStash(change, filesAreBack); err != nil {
			return u.Undone, err
		}
	}
	return u.Undone, nil
}

func (u *reversal) holdsOnly(refs []RefChange) bool {
	own := maps.Clone(u.refs)
	maps.DeleteFunc(own, func(name, _ string) bool { return strings.HasPrefix(name, remotes) })
	return len(own) == len(refs) && !slices.ContainsFunc(refs, func(ref RefChange) bool { return own[ref.Name] != ref.After })
}

func (u *reversal) keep(ref, reason string) {
	if u.Kept[refName(ref)] == "" {
		u.Kept[refName(ref)] = reason
	}
	u.anchored = u.anchored || ref == head || u.refs[head] == symbolic+ref
}

func (u *reversal) undoRefs(changes []RefChange) error {
	// HEAD comes last, since it stays if its branch does.
	changes = slices.Clone(changes)
	if i := slices.IndexFunc(changes, func(ref RefChange) bool { return ref.Name == head }); i >= 0 {
		changes = append(slices.Concat(changes[:i], changes[i+1:]), changes[i])
	}
	var going []RefChange
	for _, ref := range changes {
		if u.refs[ref.Name] == ref.Before {
			continue // it has been taken back already
		}
		reason, err := u.reasonToKeep(ref, changes)
		if err != nil {
			return err
		}
		if reason != "" {
			u.keep(ref.Name, reason)
		} else {
			going = append(going, ref)
		}
	}
	for _, ref := range going {
		if err := u.reset(ref); err != nil {
			return err
		}
	}
	return nil
}

// reasonToKeep returns "" if a ref can go back, along with the others of its change.
func (u *reversal) reasonToKeep(ref RefChange, all []RefChange) (string, error) {
	headGoesBack := slices.ContainsFunc(all, func(other RefChange) bool { return other.Name == head && other.After == u.refs[head] })
	switch {
	case u.refs[ref.Name] != ref.After:
		return keptMoved, nil
	case u.Kept[refName(ref.Name)] != "", ref.Name == head && u.anchored:
		return keptBranch, nil
	case u.refs[head] == symbolic+ref.Name && !headGoesBack && (u.anchored || ref.Before == "" && len(u.madeAmong(ref.After)) == 0):
		return keptInUse, nil
	}
	var staying, published []string
	for name, value := range u.refs {
		if !slices.ContainsFunc(all, func(other RefChange) bool { return other.Name == name }) {
			staying = append(staying, value)
		}
		if strings.HasPrefix(name, remotes) {
			published = append(published, value)
		}
	}
	var before []string
	for _, other := range all {
		before = append(before, other.Before)
	}
	lost, err := u.repository.commits([]string{ref.After}, slices.Concat(staying, before))
	if err != nil {
		return "", err
	}
	if len(u.madeAmong(lost...)) < len(lost) {
		return keptTheirs, nil
	}
	if len(u.made) == 0 {
		return "", nil
	}
	dropped, err := u.repository.commits([]string{ref.After}, before)
	if err != nil {
		return "", err
	}
	unpublished, err := u.repository.commits([]string{ref.After}, slices.Concat(published, before))
	if own := len(u.madeAmong(dropped...)); own > 0 && u.pushed || own > len(u.madeAmong(unpublished...)) {
		return keptPushed, err
	}
	return "", err
}

func (u *reversal) madeAmong(commits ...string) []string {
	return slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return !slices.Contains(u.made, commit) })
}

// reset names the value that it expects, so that it cannot overwrite a commit of this very moment.
func (u *reversal) reset(ref RefChange) error {
	const why = "agentd: undo"
	args := []string{"update-ref", "-m", why, "--no-deref", ref.Name, ref.Before, ref.After}
	branch, toBranch := strings.CutPrefix(ref.Before, symbolic)
	switch {
	case toBranch:
		args = []string{"symbolic-ref", "-m", why, ref.Name, branch}
	case ref.Before == "":
		args = []string{"update-ref", "-m", why, "--no-deref", "-d", ref.Name, ref.After}
	case strings.HasPrefix(ref.After, symbolic):
		args = args[:len(args)-1]
	}
	if _, err := u.repository.run("", args...); err != nil {
		return err
	}
	u.refs[ref.Name] = ref.Before
	u.Outcomes[refName(ref.Name)] = "restored"
	if ref.Before == "" {
		delete(u.refs, ref.Name)
		u.Outcomes[refName(ref.Name)] = "removed"
	}
	return nil
}

// undoIndex leaves the paths alone that have been staged anew since.
func (u *reversal) undoIndex(change *Change) error {
	before := parseIndex(string(change.IndexBefore))
	after := parseIndex(string(change.IndexAfter))
	if len(before)+len(after) == 0 || u.anchored {
		return nil
	}
	now, err := u.repository.index()
	if err != nil {
		return err
	}
	var removals, entries strings.Builder
	for _, path := range differing(before, after) {
		if now[path] != after[path] {
			continue
		}
		if now[path] != "" {
			noObject := strings.Repeat("0", len(strings.Fields(now[path])[1]))
			fmt.Fprintf(&removals, "0 %s\t%s\x00", noObject, path)
		}
		entries.WriteString(before[path])
	}
	if removals.Len()+entries.Len() == 0 {
		return nil
	}
	if _, err := u.repository.run(removals.String()+entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	u.Outcomes[indexName] = "restored"
	return nil
}

func (u *reversal) undoStash(change *Change, filesAreBack bool) error {
	before := change.StashBefore
	after := change.StashAfter
	if len(before)+len(after) == 0 {
		return nil
	}
	now, err := u.repository.stash(u.refs)
	if err != nil {
		return err
	}
	var wanted []string
	for _, entry := range now {
		switch {
		case slices.Contains(before, entry):
		case !slices.Contains(after, entry):
			wanted = append(wanted, entry) // the user's own
		case !filesAreBack:
			wanted = append(wanted, entry)
			u.Kept[stashName] = "it may hold work that could not be put back"
		}
	}
	for _, entry := range before {
		if slices.Contains(now, entry) || !slices.Contains(after, entry) {
			wanted = append(wanted, entry)
		}
	}
	if slices.Equal(wanted, now) {
		return nil
	}
	return u.setStash(wanted)
}

func (u *reversal) setStash(entries []string) error {
	if _, err := u.repository.run("", "update-ref", "-d", stashRef); err != nil {
		return err
	}
	delete(u.refs, stashRef)
	for _, entry := range slices.Backward(entries) {
		commit, message, _ := strings.Cut(entry, " ")
		if _, err := u.repository.run("", "update-ref", "--create-reflog", "-m", message, stashRef, commit); err != nil {
			return fmt.Errorf("%w. `git stash store` can put these back: %s", err, strings.Join(entries, "; "))
		}
		u.refs[stashRef] = commit
	}
	u.Outcomes[stashName] = "restored"
	return nil
}
