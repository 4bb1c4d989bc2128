package workspace

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agentd/workspace/files"

	"agentd/internal/fault"
	"agentd/internal/text"
)

// maxAskedSize is the size of the largest file that a quiet editor is asked about.
const maxAskedSize = 1 << 20

// A QuietEditor does not report its buffers, or even which files are open. So it is
// asked for a file's text whenever that is read or changed. Its Edit gets no version,
// and returns [errors.ErrUnsupported] if it cannot write.
type QuietEditor interface {
	Editor

	// Text returns the file at a real path as the editor has it, unsaved changes
	// included, or [fs.ErrNotExist] if it has none.
	Text(ctx context.Context, path string) (string, error)
}

// An inquirer learns a quiet editor's buffers. Only those with unsaved text are kept
// on the desk, where searches and commands find them.
type inquirer struct {
	editor QuietEditor

	mu sync.Mutex
	// The digests of what each file has held on disk since its buffer last agreed with
	// that. A buffer with one of them has no work of the user's: it is yet to be reloaded.
	onDisk map[string][]string
}

func (q *inquirer) text(t target) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), editorPatience)
	defer cancel()
	content, err := q.editor.Text(ctx, t.resolved)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		err = fault.Breakdown(fault.Failed, "the editor did not say whether %s has unsaved changes: %v. Tell the user", t.name, err)
	}
	return content, err
}

// typed reports whether a buffer's text is the user's, and not some version of the disk's.
func (q *inquirer) typed(disk *state, content string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	plain := func(s string) string { return digest(strings.TrimPrefix(s, "\uFEFF"), true) }
	past, now, has := q.onDisk[disk.resolved], plain(disk.text), plain(content)
	if has == now {
		past = nil
	}
	if !slices.Contains(past, now) {
		past = append(past, now)
	}
	q.onDisk[disk.resolved] = past
	return !slices.Contains(past, has)
}

// inquire returns the buffer through which a file is to be read and changed, given
// its state on disk, or nil if the disk will serve.
func (w *Workspace) inquire(disk *state) (*buffer, error) {
	content, err := "", fs.ErrNotExist
	if disk.opaque == nil && len(disk.data) <= maxAskedSize && files.Innermost(w.Folders(), disk.resolved) != "" {
		content, err = w.quiet.text(disk.target)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := w.desk.Load()
	b := &buffer{desk: d, path: disk.resolved, resolved: disk.resolved, text: func() string { return content }, edits: &editLog{}, replaced: make(chan struct{})}
	if err == nil && !misread(disk, content) && w.quiet.typed(disk, content) {
		d.replace(b.path, b)
		return b, nil
	}
	d.replace(b.path, nil)
	// An editor that hides a file's encoding or line endings may not write them back.
	if err != nil || !disk.exists || content != string(disk.data) {
		return nil, nil
	}
	return b, nil
}

// misread reports whether an editor's text is just a file that is not UTF-8, taken in another encoding than ours.
func misread(disk *state, content string) bool {
	ascii := func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}
	return !utf8.Valid(disk.data) && (strings.ContainsRune(content, 0) || text.Same(strings.Map(ascii, content), strings.Map(ascii, disk.text)))
}

// inquireAgain brings the unsaved buffers up to date. Where that fails, their last text stands.
func (w *Workspace) inquireAgain() {
	for _, b := range w.desk.Load().open() {
		folder := files.Innermost(w.Folders(), b.resolved)
		if _, err := w.load(target{resolved: b.resolved, folder: folder}); err != nil {
			return
		}
	}
}

// editQuietly has a quiet editor change a buffer's text to after. It can only be given
// the whole text, so it is first asked once more whether the user has typed.
func (w *Workspace) editQuietly(ctx context.Context, s *state, after string) error {
	before := s.buffer.text()
	switch now, err := w.quiet.text(s.target); {
	case errors.Is(err, fs.ErrNotExist), err == nil && now != before:
		return errRaced
	case err != nil:
		return err
	}
	// A write that has been sent is waited for even if the run is stopped, so that it can be undone.
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), editorPatience)
	defer cancel()
	refusal := w.quiet.editor.Edit(asking, s.resolved, 0, before, after)
	switch {
	case errors.Is(refusal, errors.ErrUnsupported) && s.unsaved:
		return fault.New(fault.Stale, "%s has unsaved changes in an editor that takes no edits. Ask the user to save it", s.name)
	case errors.Is(refusal, errors.ErrUnsupported):
		return s.write([]byte(after), s.info, 0)
	case asking.Err() != nil:
		return s.unanswered()
	}
	// The editor may have formatted the text, or made the edit and failed only to save it.
	switch now, err := w.load(s.target); {
	case refusal != nil && (err != nil || now.text != after):
		return s.refused(refusal)
	case err == nil && now.text == before && !text.Same(before, after):
		return s.unconfirmed()
	}
	return nil
}
