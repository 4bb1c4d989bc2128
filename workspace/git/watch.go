package git

import (
	"maps"
	"slices"
	"strings"
)

// A Change is what one command did to the refs, the index and the stash of a repository.
// It is made to be stored as JSON. The other files of .git are kept like any file.
type Change struct {
	Created bool        `json:"created,omitempty"` // the command made the repository
	Refs    []RefChange `json:"refs,omitempty"`
	Made    []string    `json:"made,omitempty"` // the commits that it wrote
	Tip     string      `json:"tip,omitempty"`  // the commit that it left checked out, if it switched to one that was there

	// Pushed is set if it pushed and no remote branch was moved, which would say what.
	Pushed bool `json:"pushed,omitempty"`

	// The entries of the paths that changed, as ls-files --stage -z prints them.
	IndexBefore []byte `json:"index_before,omitempty"`
	IndexAfter  []byte `json:"index_after,omitempty"`

	StashBefore []string `json:"stash_before,omitempty"` // both are empty if it did not change
	StashAfter  []string `json:"stash_after,omitempty"`
}

// A RefChange is a ref that was made, moved or deleted. "" stands for none.
type RefChange struct {
	Name   string `json:"name"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Names says in a few words what changed.
func (c *Change) Names() (names []string) {
	if c.Created {
		return []string{"a new repository"}
	}
	for _, ref := range c.Refs {
		names = append(names, refName(ref.Name))
	}
	if len(c.IndexBefore)+len(c.IndexAfter) > 0 {
		names = append(names, indexName)
	}
	if len(c.StashBefore)+len(c.StashAfter) > 0 {
		names = append(names, stashName)
	}
	if c.Pushed {
		names = append(names, "a push")
	}
	return names
}

const (
	indexName = "git's index"
	stashName = "git's stash"
)

func refName(ref string) string {
	if ref == head {
		return "git's HEAD"
	}
	return strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ", remotes, "remote branch ").Replace(ref)
}

// A Watch follows one command's writes to one repository. Only what the command itself has
// locked counts, since the user may run git meanwhile.
type Watch struct {
	repository repository
	created    bool
	isOwn      bool // so the commits that come back count as made, and may go again

	// Each is read just before the command first touches it.
	refs  map[string]string
	stash []string
	index index

	locked  map[string]bool // refs
	allRefs bool            // they are kept in a table, so there is no lock for each
	written map[string]bool // objects
	fetched bool            // some of those came from another repository
}

// Watch returns a watch on a git folder, which may be one that the command is making.
func (g Client) Watch(gitDir string, created bool) *Watch {
	return &Watch{repository: repository{g, gitDir}, created: created, locked: map[string]bool{}, written: map[string]bool{}}
}

// WatchAll returns a watch for agentd's own changes, in which every ref counts.
func (g Client) WatchAll(gitDir string) (w *Watch, err error) {
	w = g.Watch(gitDir, false)
	w.allRefs = true
	w.isOwn = true
	if w.index, err = w.repository.index(); err != nil {
		return nil, err
	}
	return w, w.readRefs()
}

// Before is called before each write to a file, by its name in the git folder. It reports
// whether the watch stands for that file, so that it needs no copy while the repository lasts.
func (w *Watch) Before(name string, destroys bool) (covered bool, err error) {
	file := strings.TrimSuffix(name, ".lock")
	top, rest, _ := strings.Cut(file, "/")
	w.fetched = w.fetched || file == "FETCH_HEAD"
	switch {
	case w.created:
		return true, nil
	case top == "objects":
		// A new object does no harm where it is, but an old one may be all that a stash was.
		if !destroys {
			w.written[strings.ReplaceAll(rest, "/", "")] = true
		}
		return !destroys || strings.HasPrefix(rest, "info/") || strings.Contains(rest, "multi-pack-index"), nil
	case file == "index":
		if w.index == nil {
			if w.index, err = w.repository.index(); err != nil {
				w.index = nil
			}
		}
		return true, err
	case top == "refs", top == "reftable", file == "packed-refs", file == head, file == "logs/"+stashRef:
		w.locked[strings.TrimPrefix(file, "logs/")] = true
		w.allRefs = w.allRefs || top == "reftable"
		return true, w.readRefs()
	case top == "logs":
		return !destroys, nil // a reflog only grows, and should tell of the undo too
	}
	scratch := slices.Contains([]string{"ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "gc.pid", "info/refs"}, file)
	return scratch || file != name || top == "lfs" && !destroys || strings.HasPrefix(file, "sharedindex."), nil
}

func (w *Watch) readRefs() (err error) {
	if w.refs != nil {
		return nil
	}
	refs, err := w.repository.refs()
	if err != nil {
		return err
	}
	if w.stash, err = w.repository.stash(refs); err == nil {
		w.refs = refs
	}
	return err
}

// Finish returns what the command has changed, or nil.
func (w *Watch) Finish(pushed bool) (*Change, error) {
	change := &Change{Created: w.created, Pushed: pushed}
	if w.refs != nil || w.created {
		if err := w.compareRefs(change); err != nil {
			return nil, err
		}
	}
	if w.index != nil {
		now, err := w.repository.index()
		if err != nil {
			return nil, err
		}
		for _, path := range differing(w.index, now) {
			change.IndexBefore = append(change.IndexBefore, w.index[path]...)
			change.IndexAfter = append(change.IndexAfter, now[path]...)
		}
	}
	if len(change.Names()) == 0 {
		return nil, nil
	}
	return change, nil
}

func (w *Watch) compareRefs(change *Change) error {
	now, err := w.repository.refs()
	if err != nil {
		return err
	}
	var tips []string
	known := slices.Collect(maps.Values(w.refs))
	onlyFetched := w.fetched && !change.Pushed
	for _, name := range differing(w.refs, now) {
		switch {
		case !w.locked[name] && !w.allRefs && !w.created:
		case name == stashRef:
		case strings.HasPrefix(name, remotes) && now[name] != "":
			change.Pushed = false // it tells what the remote has, which undo does not change
			if onlyFetched {
				known = append(known, now[name]) // the command has written those commits, but others made them
			}
		default:
			change.Refs = append(change.Refs, RefChange{name, w.refs[name], now[name]})
			tips = append(tips, now[name])
		}
	}
	if w.created {
		return nil
	}
	fresh, err := w.repository.commits(tips, known)
	if err != nil {
		return err
	}
	change.Made = slices.DeleteFunc(fresh, func(commit string) bool { return !w.written[commit] && !w.isOwn })
	if len(change.Made) == 0 && now[head] != w.refs[head] && tip(now) != tip(w.refs) && (w.locked[head] || w.allRefs) {
		change.Tip = tip(now)
	}
	stash, err := w.repository.stash(now)
	if (w.locked[stashRef] || w.allRefs) && !slices.Equal(stash, w.stash) {
		change.StashBefore = w.stash
		change.StashAfter = stash
	}
	return err
}
