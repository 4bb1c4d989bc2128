package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"unicode/utf8"

	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/files"
)

const (
	// maxKept is the most that is copied of one file, and for one command.
	maxKept = 1 << 30

	// maxInMemory is the size of the largest file that is held whole, and so can be merged.
	maxInMemory = 16 << 20
)

// A Journal keeps the content that undo needs.
type Journal interface {
	// Put returns the SHA-256 of the content, which has about that size.
	Put(content io.Reader, size int64) (id string, err error)
	WriteTo(w io.Writer, id string) error

	// Rescue keeps a file that undo is about to remove or replace, where the user can
	// find it, and returns the folder.
	Rescue(name string, content io.Reader) (string, error)
}

// A Delta is one change to one path, for [View.Undo]. It is opaque, and made to be
// stored as JSON.
type Delta struct {
	Path      storedPath `json:"path"`
	Before    *snapshot  `json:"before,omitempty"` // nil if nothing was there
	After     *snapshot  `json:"after,omitempty"`
	Uncovered string     `json:"uncovered,omitempty"` // why it cannot be undone
	InBuffer  bool       `json:"in_buffer,omitempty"` // it was made in the editor, and may never have been saved
	Guessed   bool       `json:"guessed,omitempty"`   // it happened during a command, but may be someone else's
	Ignored   bool       `json:"ignored,omitempty"`   // a command made it, to a file that git ignores

	MadeFolder bool `json:"made_folder,omitempty"` // the rebuilt folder at Path was not there before

	Git   *changes.GitChange `json:"git,omitempty"`    // of the repository at Path, in place of Before and After
	InGit storedPath         `json:"in_git,omitempty"` // the git folder that Path is one of the other files of
}

// losesContent reports whether there was a file of which no copy is kept.
func (d Delta) losesContent() bool {
	return !slices.Contains([]string{"", uncoveredSpecial, uncoveredRebuilt, uncoveredShared}, d.Uncovered)
}

// Covered reports whether the change can be undone.
func (d Delta) Covered() bool { return d.Uncovered == "" }

// withOwnContent returns a copy that keeps its content when the journal takes d's.
func (d Delta) withOwnContent() Delta {
	for _, s := range []**snapshot{&d.Before, &d.After} {
		if *s != nil {
			*s = new(**s)
		}
	}
	return d
}

// A snapshot is a file, a link or a folder at one moment.
type snapshot struct {
	Mode fs.FileMode `json:"mode"`
	Blob string      `json:"blob,omitempty"` // the SHA-256 of a file's content
	Size int64       `json:"size,omitempty"`
	Link storedPath  `json:"link,omitempty"`

	content []byte // nil until it is needed
	kept    bool   // the journal has the content
}

// A storedPath goes into JSON as a Go string literal if it would not survive as it is.
type storedPath string

func (p storedPath) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) && (p == "" || p[0] != '"') {
		return []byte(p), nil
	}
	return strconv.AppendQuote(nil, string(p)), nil
}

func (p *storedPath) UnmarshalText(data []byte) (err error) {
	path := string(data)
	if path != "" && path[0] == '"' {
		path, err = strconv.Unquote(path)
	}
	*p = storedPath(path)
	return err
}

// Why a change is not covered.
const (
	uncoveredRebuilt    = "a build or an install makes it again"
	uncoveredIgnored    = "git ignores it" // only in stored sessions
	uncoveredGit        = "it is git's own"
	uncoveredLarge      = "it is over 16 MiB"
	uncoveredHuge       = "it is over 1 GiB"
	uncoveredUnreadable = "it could not be read"
	uncoveredSpecial    = "it is no regular file"
	uncoveredMany       = "the command changed too much to keep"
	uncoveredMoved      = "it may be all that is left of a file that undo does not cover"
	uncoveredRepository = "it was moved with a repository in it"
	uncoveredShared     = "someone else saved it too while the command ran"
	uncoveredCrash      = "a command was writing it when agentd died, and it has changed since"
	uncoveredUnseen     = "some of a command's writes could not be watched"
)

func fileSnapshot(mode fs.FileMode, content []byte) *snapshot {
	if content == nil {
		content = []byte{}
	}
	sum := sha256.Sum256(content)
	return &snapshot{Mode: mode, Blob: hex.EncodeToString(sum[:]), Size: int64(len(content)), content: content}
}

// sameContent ignores the permissions.
func sameContent(a, b *snapshot) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Mode.Type() == b.Mode.Type() && a.Blob == b.Blob && a.Link == b.Link
}

func same(a, b *snapshot) bool { return sameContent(a, b) && (a == nil || a.Mode == b.Mode) }

// snapshot returns what is on disk at the target, or why that cannot be kept.
func (t target) snapshot() (s *snapshot, uncovered string) {
	info, err := t.lstat()
	switch {
	case err != nil || files.Displaced(t.resolved):
		return nil, ""
	case info.IsDir():
		return &snapshot{Mode: info.Mode()}, ""
	case info.Mode()&fs.ModeSymlink != 0:
		link, _ := os.Readlink(t.resolved)
		return &snapshot{Mode: fs.ModeSymlink, Link: storedPath(link)}, ""
	case !info.Mode().IsRegular():
		return nil, uncoveredSpecial
	case info.Size() > maxKept:
		// It would take long to read, and its time will do to recognise it.
		return &snapshot{Mode: info.Mode(), Size: info.Size(), Blob: fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano())}, ""
	case info.Size() > maxInMemory:
		digest := sha256.New()
		if t.stream(func(content io.Reader) error { _, err := io.Copy(digest, content); return err }) != nil {
			return nil, uncoveredUnreadable
		}
		return &snapshot{Mode: info.Mode(), Size: info.Size(), Blob: hex.EncodeToString(digest.Sum(nil))}, ""
	}
	data, _, err := t.read()
	if err != nil {
		return nil, uncoveredUnreadable
	}
	return fileSnapshot(info.Mode(), data), ""
}

// keep puts the content of a snapshot in the journal, or returns why it cannot. A large file
// must still be at the target.
func (v *View) keep(at target, s *snapshot) (uncovered string) {
	if s == nil || s.kept || !s.Mode.IsRegular() || v.rules.Journal == nil {
		return ""
	}
	put := func(content io.Reader) error {
		id, err := v.rules.Journal.Put(content, s.Size)
		if err == nil {
			s.Blob, s.kept = id, true
		}
		return err
	}
	var err error
	switch {
	case s.Size > maxKept:
		return uncoveredHuge
	case s.content != nil:
		err = put(bytes.NewReader(s.content))
	case s.Size > maxInMemory:
		err = at.stream(put)
	}
	if s.content = nil; err != nil {
		return "no copy could be kept: " + text.Brief(err.Error(), 200)
	}
	return ""
}

// keepAfter keeps what a file has become, if it can: with that, undo can merge later changes.
// A new file only needs to be recognised.
func (v *View) keepAfter(d *Delta) {
	if d.After == nil {
		return
	}
	if d.Before != nil && d.After.content != nil && !text.IsBinary(d.After.content) {
		v.keep(target{}, d.After)
	}
	d.After.content = nil
}

// journal keeps the content that undo needs of a change, and reports whether there is
// anything to undo.
func (v *View) journal(d *Delta) bool {
	if v.rules.Journal == nil || d.Covered() && d.Git == nil && same(d.Before, d.After) {
		return false
	}
	if d.Covered() {
		d.Uncovered = v.keep(target{resolved: string(d.Path), folder: files.Innermost(v.ws.Folders(), string(d.Path))}, d.Before)
	}
	if !d.Covered() {
		d.Before, d.After = nil, nil
	}
	v.keepAfter(d)
	return true
}

// addDelta notes a change.
func (v *View) addDelta(d Delta) {
	if v.journal(&d) {
		v.shared.add(d)
		v.review(d, false)
	}
}

func (s *shared) add(deltas ...Delta) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deltas = append(s.deltas, deltas...)
}

// Deltas returns the changes made through the view since the last call.
func (v *View) Deltas() []Delta {
	v.shared.mu.Lock()
	defer v.shared.mu.Unlock()
	deltas := v.shared.deltas
	v.shared.deltas = nil
	return deltas
}

// spareRemains keeps undo from removing the files that a command made, if it lost one
// that cannot be put back: it may have been compressed or moved into them.
func spareRemains(deltas []Delta, lost bool) []Delta {
	for i, d := range deltas {
		if lost && d.Covered() && d.InGit == "" && d.Before == nil && d.After != nil && d.After.Mode.IsRegular() {
			deltas[i].Uncovered = uncoveredMoved
		}
	}
	return deltas
}

// IsFile reports whether the change is to a file or a link, and not to a folder, to .git or to a
// part of the workspace that undo leaves out as a whole.
func (d Delta) IsFile() bool {
	if d.InGit != "" {
		return false
	}
	if !d.Covered() {
		return !slices.Contains([]string{uncoveredRebuilt, uncoveredIgnored, uncoveredGit, uncoveredMany, uncoveredRepository, uncoveredUnseen}, d.Uncovered)
	}
	return d.Before != nil && !d.Before.Mode.IsDir() || d.After != nil && !d.After.Mode.IsDir()
}

// Versions returns the path of a covered change, and opaque names for what was there
// before and after, which are equal for equal contents.
func (d Delta) Versions() (path, before, after string) {
	name := func(s *snapshot) string {
		if s == nil {
			return ""
		}
		return fmt.Sprint(s.Mode.Type(), s.Mode&0o111, s.Blob, s.Link)
	}
	return string(d.Path), name(d.Before), name(d.After)
}

// IsRebuilt reports whether the change is to a folder that a build or an install makes again.
func (d Delta) IsRebuilt() bool { return d.Uncovered == uncoveredRebuilt }
