// Package changes owns the journal: what a run has changed, and how to take that back.
//
// A [Journal] hears of each change to a checkout, by a tool or by a command, keeps the old
// content in a [Store], and describes the change as a [Delta] for the session's log. Undo, Rewind
// and the [Review] in an editor all work from deltas.
//
// A delta names its paths relative to the checkout's root, so it holds in any copy of the
// project. Everything else in this package goes by real paths.
package changes

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"

	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace/files"
	"agentd/workspace/git"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// A Store keeps the content that undo needs.
type Store interface {
	// Put returns the SHA-256 of the content, which has about that size.
	Put(content io.Reader, size int64) (id string, err error)
	WriteTo(w io.Writer, id string) error

	// Rescue keeps a file that undo is about to remove or replace, where the user can
	// find it, and returns the folder.
	Rescue(name string, content io.Reader) (string, error)
}

// Options say where a journal's changes go.
type Options struct {
	Store   Store       // nil to keep nothing for undo
	Intend  func(Delta) // if set, it hears of a change just before it is made: see [Journal.Settle]
	Review  *Review     // if set, it gets the changes
	Session string      // whose they are
	Writers *Writers    // the session's, if its processes may outlive this journal

	// Ask gets the user's yes to a tool's change of which no copy can be kept. It may be nil.
	Ask func(ctx context.Context, script string, need permission.Need) bool
}

// A Journal records the changes to one checkout. It is safe for concurrent use, but calls that
// change files must not run side by side.
type Journal struct {
	files   *files.Tree
	git     func() git.Client
	options Options

	index   *index   // nil until a command whose writes cannot be watched needs it
	tracked sync.Map // a trackedFiles for each rebuilt folder

	deltasMu sync.Mutex
	deltas   []Delta // those that Deltas has not returned yet
}

// NewJournal returns a journal that hears of every change made through a tree. The caller must close it.
func NewJournal(tree *files.Tree, client func() git.Client, options Options) *Journal {
	if options.Writers == nil {
		options.Writers = &Writers{}
	}
	j := &Journal{files: tree, git: client, options: options}
	tree.SetRecorder(editRecorder{j})
	return j
}

// Close releases the journal.
func (j *Journal) Close() {
	if j.index != nil {
		j.index.close()
	}
}

// Deltas returns the changes made since the last call.
func (j *Journal) Deltas() []Delta {
	j.deltasMu.Lock()
	defer j.deltasMu.Unlock()
	deltas := j.deltas
	j.deltas = nil
	return deltas
}

// Background returns what the session's processes have changed so far: see [Writers.Collect].
func (j *Journal) Background() []Delta { return j.options.Writers.Collect() }

// appendDeltas puts first what other writers had done to the same files.
func (j *Journal) appendDeltas(deltas ...Delta) {
	deltas = append(j.options.Writers.take(), deltas...)
	j.deltasMu.Lock()
	defer j.deltasMu.Unlock()
	j.deltas = append(j.deltas, deltas...)
}

// record notes a change that has been made.
func (j *Journal) record(d Delta) {
	if !j.isWorthKeeping(d) {
		return
	}
	j.appendDeltas(j.review(j.keep(d)))
}

// nameOf returns the form in which a delta holds a real path.
func (j *Journal) nameOf(resolved string) storedPath { return storedPath(j.files.NameOf(resolved)) }

// pathOf is the reverse of nameOf.
func (j *Journal) pathOf(name storedPath) string { return j.files.Abs(string(name)) }

// targetIn returns the target for a real path in the innermost of some folders. No rule is
// checked, since nothing that is read through it is shown to the model.
func targetIn(folders []string, resolved string) disk.Target {
	return disk.Target{Path: resolved, Folder: paths.Innermost(folders, resolved)}
}

// targetOf returns the target of a delta. Its folder is "" if it is in none of the checkout's.
func (j *Journal) targetOf(d Delta) disk.Target { return targetIn(j.files.Folders(), j.pathOf(d.Path)) }

// isWorthKeeping reports whether there is anything to undo of a change, and anywhere to keep it.
func (j *Journal) isWorthKeeping(d Delta) bool {
	changesNothing := d.Covered() && d.Git == nil && same(d.Before, d.After)
	return j.options.Store != nil && !changesNothing
}

// keep moves the content that undo needs from a delta's snapshots to the store. It returns the
// delta, which is no longer covered if that has failed.
func (j *Journal) keep(d Delta) Delta {
	if d.Covered() {
		d.Uncovered = j.keepContent(j.targetOf(d), d.Before)
	}
	if !d.Covered() {
		d.Before = nil
		d.After = nil
	}
	j.keepAfter(d)
	return d
}

// keepContent moves the content of a snapshot to the store, or returns why it cannot. A large
// file must still be at the target.
func (j *Journal) keepContent(target disk.Target, s *snapshot) (uncovered string) {
	if s == nil || s.kept || !s.Mode.IsRegular() || j.options.Store == nil {
		return ""
	}
	put := func(content io.Reader) error {
		id, err := j.options.Store.Put(content, s.Size)
		if err != nil {
			return err
		}
		s.Blob = id
		s.kept = true
		return nil
	}
	var err error
	switch {
	case s.Size > maxKept:
		return uncoveredHuge
	case s.content != nil:
		err = put(bytes.NewReader(s.content))
	case s.Size > maxInMemory:
		err = target.Stream(put)
	}
	s.content = nil
	if err != nil {
		return "no copy could be kept: " + text.Brief(err.Error(), 200)
	}
	return ""
}

// keepAfter keeps what a file has become, if it can: with that, undo can merge later changes.
// A new file only needs to be recognised.
func (j *Journal) keepAfter(d Delta) {
	if d.After == nil {
		return
	}
	if d.Before != nil && d.After.content != nil && !text.IsBinary(d.After.content) {
		j.keepContent(disk.Target{}, d.After)
	}
	d.After.content = nil
}

// content returns that of a file's snapshot, from the store if need be.
func (j *Journal) content(s *snapshot) ([]byte, error) {
	if s.content != nil {
		return s.content, nil
	}
	data := bytes.NewBuffer(make([]byte, 0, s.Size))
	if err := j.options.Store.WriteTo(data, s.Blob); err != nil {
		return nil, fmt.Errorf("its earlier content cannot be read: %w", err)
	}
	return data.Bytes(), nil
}

// noCopyNeed is the need to change a file of which no copy can be kept.
func (j *Journal) noCopyNeed(resolved, why string) permission.Need {
	name := j.files.NameOf(resolved)
	need := permission.Need{
		Reason: "it wants to change " + name + ", which undo could not bring back: " + why,
		Grant:  permission.Grant{Kind: permission.NoCopy, Value: name},
	}
	if why != uncoveredHuge { // the next file would fare no better
		need.Grant.Value = "any file"
		need.Once = true
	}
	return need
}
