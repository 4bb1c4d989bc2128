package changes

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"time"

	"agentd/internal/text"
	"agentd/workspace/internal/hunk"
)

// maxLoadedFiles is about how many files of a review have their texts in memory.
const maxLoadedFiles = 200

// A Shelf keeps the state of each file under review, for as long as the session that changed it last.
type Shelf interface {
	// States returns those of the files in a folder, by real path.
	States(folder string) (map[string][]byte, error)
	State(path string) ([]byte, error) // nil if there is none
	SetState(path, session string, state []byte) error
	RemoveState(path string) error

	// Store returns where a session's content is kept, or nil if that cannot be had.
	Store(session string) Store
}

// shelved is the state of a file under review, as JSON. Its texts are in the session's [Store], which
// mostly has them already, and which is the only place for what may be a secret.
type shelved struct {
	Session  string    `json:"session"` // that changed it last
	Changed  time.Time `json:"changed"`
	Original *snapshot `json:"original,omitempty"` // before the agent's first change; nil if it made the file
	Deleted  bool      `json:"deleted,omitempty"`  // by the agent
	Unmarked bool      `json:"unmarked,omitempty"` // it has a change that no hunk can show,
	Replaced bool      `json:"replaced,omitempty"` // in which its old content went

	Text    string        `json:"text,omitempty"`    // the id of the text that the hunks are in
	Removed string        `json:"removed,omitempty"` // and of what they have replaced, one after another
	Hunks   []shelvedHunk `json:"hunks,omitempty"`
	Named   int           `json:"named,omitempty"`
}

type shelvedHunk struct {
	ID      string `json:"id"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Removed int    `json:"removed"` // lines
	Partial bool   `json:"partial,omitempty"`
}

type reviewedFile struct {
	shelved
	state   []byte   // as on the shelf; nil if it could not be put there
	keptIDs []string // of the hunks that were kept since a revert last began

	hasTexts bool // the trail and the content of Original are there
	trail    hunk.Trail
	wasOpen  bool // when the trail last followed it
}

// isOld reports whether a file's hunks, if they are gone, are not coming back. For a while they
// may, as after a `git stash` or when an editor restores a buffer.
func (f *reviewedFile) isOld() bool { return time.Since(f.Changed) > 7*24*time.Hour }

// Use gives the review its shelf. Nothing is read yet.
func (r *Review) Use(shelf Shelf) {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	r.shelf = shelf
}

// Refresh reads the shelf again, on which other editors and earlier processes leave their reviews.
func (r *Review) Refresh() {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	r.listLocked()
}

func (r *Review) listOnceLocked() {
	if !r.listed {
		r.listLocked()
	}
}

func (r *Review) listLocked() {
	if r.shelf == nil {
		return
	}
	r.listed = true
	states := map[string][]byte{}
	for _, folder := range r.folders() {
		found, err := r.shelf.States(folder)
		if err != nil {
			slog.Warn("cannot read the review", "error", err)
			return
		}
		maps.Copy(states, found)
	}
	for path := range r.files {
		if states[path] == nil {
			r.adoptLocked(path, nil)
		}
	}
	for path, state := range states {
		r.adoptLocked(path, state)
		if f := r.files[path]; f != nil && len(f.Hunks) == 0 && f.isOld() {
			r.forgetLocked(path)
		}
	}
}

// Reread is like Refresh for one file that is under review.
func (r *Review) Reread(resolved string) {
	r.filesMu.Lock()
	defer r.filesMu.Unlock()
	if r.files[resolved] != nil {
		r.rereadLocked(resolved)
	}
}

// rereadLocked returns a file as the shelf has it now, or nil.
func (r *Review) rereadLocked(resolved string) *reviewedFile {
	if state, err := r.shelf.State(resolved); err == nil {
		r.adoptLocked(resolved, state)
	}
	return r.files[resolved]
}

// adoptLocked takes a file's state from the shelf, where nil is none, if it is another than the review has.
func (r *Review) adoptLocked(resolved string, state []byte) {
	if known := r.files[resolved]; known == nil && state == nil || known != nil && (known.state == nil || bytes.Equal(known.state, state)) {
		return
	}
	delete(r.files, resolved)
	if f := (&reviewedFile{state: state}); json.Unmarshal(state, &f.shelved) == nil {
		r.files[resolved] = f
	}
	r.watch(resolved)
}

// loadTextsLocked reports whether a file has its texts. They go with their session.
func (r *Review) loadTextsLocked(f *reviewedFile) bool {
	if f.hasTexts || len(f.Hunks) == 0 {
		return true
	}
	texts := Texts{r.shelf.Store(f.Session)}
	content, hasContent := texts.Text(f.Text)
	removed, hasRemoved := texts.Text(f.Removed)
	if !hasContent || !hasRemoved {
		return false
	}
	marks := hunk.Marks{Text: content, Named: f.Named}
	lines := text.Lines(removed)
	for _, h := range f.Hunks {
		marks.Hunks = append(marks.Hunks, hunk.Hunk{ID: h.ID, Start: h.Start, End: h.End, Removed: strings.Join(lines[:h.Removed], ""), Partial: h.Partial})
		lines = lines[h.Removed:]
	}
	if f.Original.isRegular() {
		original, _ := texts.Text(f.Original.Blob)
		f.Original.content = []byte(original)
	}
	r.giveTextsLocked(f, marks)
	return true
}

// giveTextsLocked first takes the texts from other files, if many have them. Those of an open file stay,
// since its trail follows the user's typing.
func (r *Review) giveTextsLocked(f *reviewedFile, marks hunk.Marks) {
	r.loaded++
	if r.loaded > maxLoadedFiles {
		r.loaded = 0
		for _, other := range r.files {
			if other != f && other.hasTexts && other.state != nil && !other.wasOpen {
				other.dropTexts()
			}
		}
	}
	f.trail = hunk.NewTrail(marks)
	f.hasTexts = true
}

func (f *reviewedFile) dropTexts() {
	f.hasTexts = false
	f.trail = hunk.Trail{}
	if f.Original != nil {
		f.Original = f.Original.clone() // a revert may still be using it
		f.Original.content = nil
	}
}

// setLocked gives a file new marks. Its review ends when nothing is left of the agent's change.
func (r *Review) setLocked(resolved string, f *reviewedFile, marks hunk.Marks) {
	if len(marks.Hunks) == 0 && !f.Unmarked {
		r.forgetLocked(resolved)
		return
	}
	r.files[resolved] = f
	r.giveTextsLocked(f, marks)
	if err := r.shelveLocked(resolved, f, marks); err != nil {
		slog.Warn("cannot store the review, so it lasts only as long as this process", "error", err)
	}
}

func (r *Review) shelveLocked(resolved string, f *reviewedFile, marks hunk.Marks) error {
	f.state = nil
	f.Named = marks.Named
	f.Hunks = nil
	var removed strings.Builder
	for _, h := range marks.Hunks {
		f.Hunks = append(f.Hunks, shelvedHunk{ID: h.ID, Start: h.Start, End: h.End, Removed: strings.Count(h.Removed, "\n"), Partial: h.Partial})
		removed.WriteString(h.Removed)
	}
	if len(marks.Hunks) > 0 {
		texts := Texts{r.shelf.Store(f.Session)}
		f.Text = texts.KeepText(marks.Text)
		f.Removed = texts.KeepText(removed.String())
		if f.Text == "" || f.Removed == "" {
			return errNoCopy
		}
		if f.Original.isRegular() && len(f.Original.content) > 0 {
			texts.KeepText(string(f.Original.content)) // it may be from a session that goes before this one
		}
	}
	state, err := json.Marshal(f.shelved)
	if err == nil {
		err = r.shelf.SetState(resolved, f.Session, state)
	}
	if err == nil {
		f.state = state
	}
	return err
}

var errNoCopy = errors.New("no copy of a text could be kept")

func (r *Review) forgetLocked(resolved string) {
	delete(r.files, resolved)
	if err := r.shelf.RemoveState(resolved); err != nil {
		slog.Warn("cannot store the review", "error", err)
	}
}
