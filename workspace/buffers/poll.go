package buffers

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// maxPolledSize is the size of the largest file that a polled editor is asked about.
const maxPolledSize = 1 << 20

// A PolledEditor does not report its buffers, or even which files are open. So it is
// asked for a file's text whenever that is read or changed. Its Edit gets no version,
// and returns [errors.ErrUnsupported] if it cannot write.
type PolledEditor interface {
	Editor

	// Text returns the file at a real path as the editor has it, unsaved changes
	// included, or [fs.ErrNotExist] if it has none.
	Text(ctx context.Context, path string) (string, error)
}

// A poller learns a polled editor's buffers. Only those with unsaved text are kept among the
// open documents, where searches and commands find them.
type poller struct {
	editor PolledEditor

	digestsMu sync.Mutex
	// pastDigests are those of what each file has held on disk since its buffer last agreed with
	// that. A buffer with one of them has no work of the user's: it is yet to be reloaded.
	pastDigests map[string][]string
}

// ask returns the editor's text of a file, if it has one.
func (p *poller) ask(target disk.Target) (content string, found bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	content, err = p.editor.Text(ctx, target.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	if err != nil {
		return "", false, fault.Breakdown(fault.Failed, "the editor did not say whether %s has unsaved changes: %v. Tell the user", target.Name, err)
	}
	return content, true, nil
}

// isTyped reports whether a buffer's text is the user's, and not some version of the disk's.
func (p *poller) isTyped(onDisk *File, content string) bool {
	diskDigest := Digest(strings.TrimPrefix(onDisk.Text, "\uFEFF"))
	bufferDigest := Digest(strings.TrimPrefix(content, "\uFEFF"))

	p.digestsMu.Lock()
	defer p.digestsMu.Unlock()
	past := p.pastDigests[onDisk.Path]
	if bufferDigest == diskDigest {
		past = nil
	}
	if !slices.Contains(past, diskDigest) {
		past = append(past, diskDigest)
	}
	p.pastDigests[onDisk.Path] = past
	return !slices.Contains(past, bufferDigest)
}

// poll returns the buffer through which a file is to be read and changed, or nil if the disk will serve.
func (o *Overlay) poll(d *documents, onDisk *File) (*Buffer, error) {
	if onDisk.NoText != nil || len(onDisk.Data) > maxPolledSize || !paths.InAny(o.folders(), onDisk.Path) {
		d.replace(onDisk.Path, nil)
		return nil, nil
	}
	content, found, err := d.poller.ask(onDisk.Target)
	if err != nil {
		return nil, err
	}
	b := d.newBuffer(onDisk.Path, onDisk.Path, func() string { return content })
	if found && !isMisread(onDisk, content) && d.poller.isTyped(onDisk, content) {
		d.replace(onDisk.Path, b)
		return b, nil
	}
	d.replace(onDisk.Path, nil)
	// An editor that hides a file's encoding or line endings may not write them back.
	if !found || !onDisk.Exists || content != string(onDisk.Data) {
		return nil, nil
	}
	return b, nil
}

// isMisread reports whether an editor's text is just a file that is not UTF-8, taken in another encoding than ours.
func isMisread(onDisk *File, content string) bool {
	if utf8.Valid(onDisk.Data) {
		return false
	}
	onlyASCII := func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}
	return strings.ContainsRune(content, 0) || text.Same(strings.Map(onlyASCII, content), strings.Map(onlyASCII, onDisk.Text))
}

// pollAll brings the unsaved buffers up to date. Where that fails, their last text stands.
func (o *Overlay) pollAll(d *documents) {
	for _, b := range d.all() {
		target := disk.Target{Path: b.Path, Folder: paths.Innermost(o.folders(), b.Path)}
		if _, err := o.Load(target); err != nil {
			return
		}
	}
}

// editPolled has a polled editor change a buffer's text to after. It can only be given
// the whole text, so it is first asked once more whether the user has typed.
func (o *Overlay) editPolled(ctx context.Context, file *File, after string) (outcome string, err error) {
	poller := file.Buffer.owner.poller
	before := file.Buffer.Text()
	current, found, err := poller.ask(file.Target)
	if err != nil {
		return "", err
	}
	if !found || current != before {
		return "", disk.ErrRaced
	}

	// A write that has been sent is waited for even if the run is stopped, so that it can be undone.
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	_, refusal := poller.editor.Edit(asking, Edit{Path: file.Path, Before: before, After: after})
	switch {
	case errors.Is(refusal, errors.ErrUnsupported) && file.Unsaved:
		return "", fault.New(fault.Stale, "%s has unsaved changes in an editor that takes no edits. Ask the user to save it", file.Name)
	case errors.Is(refusal, errors.ErrUnsupported):
		return after, file.Write([]byte(after), file.Info, disk.KeepMode)
	case asking.Err() != nil:
		return "", errUnanswered(file)
	}

	// The editor may have formatted the text, or made the edit and failed only to save it.
	now, err := o.Load(file.Target)
	switch {
	case refusal != nil && (err != nil || now.Text != after):
		return "", errRefused(file, refusal)
	case err == nil && now.Text == before && !text.Same(before, after):
		return "", errUnconfirmed(file)
	case err == nil && !now.Unsaved && text.SameButLayout(now.Text, after):
		return now.Text, nil
	}
	return after, nil
}
