package buffers

import (
	"context"
	"errors"
	"time"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
)

const (
	answerTimeout = 30 * time.Second       // for the editor's answer, which may include a save
	echoTimeout   = 3 * time.Second        // for the change to be reported back
	stopTimeout   = time.Second            // for either, once the run has been stopped
	settleTime    = 300 * time.Millisecond // for a change that is most likely not coming
)

// edit has the editor change the text of a file's buffer to after. It returns the text that came of
// that, which is another if the editor has reformatted it to save it.
//
// The editor's answer is not trusted: Neovim says that it applied an edit that
// it dropped as stale. The proof is in the versions of the buffer that follow.
func (o *Overlay) edit(ctx context.Context, file *File, after string, takesBack bool) (outcome string, err error) {
	b := file.Buffer
	if after == b.Text() {
		return after, nil
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if b.owner.poller != nil {
		return o.editPolled(ctx, file, after)
	}
	// The edit is logged first, since the editor may leave at any moment of it.
	logged := &loggedEdit{target: file.Target, version: b.version, before: b.Text(), after: after}
	b.edits.add(logged)
	agreesWithDisk := !file.Unsaved && text.Same(file.Text, b.Text())
	outcome, err = sendEdit(ctx, file, Edit{Path: b.EditorPath, Version: b.version, Before: b.Text(), After: after, Exact: takesBack && agreesWithDisk})
	if errors.Is(err, disk.ErrRaced) {
		b.edits.remove(logged)
	}
	return outcome, err
}

func sendEdit(ctx context.Context, file *File, edit Edit) (outcome string, err error) {
	// The editor makes an edit that has been sent, and only one that is seen through can be undone.
	ctx, release := outlasting(ctx, stopTimeout)
	defer release()
	asking, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	receipt, refusal := file.Buffer.owner.editor.Edit(asking, edit)
	timeout := echoTimeout
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case asking.Err() != nil:
		return "", errUnanswered(file)
	case receipt.WriteFile && edit.Exact:
		return edit.After, file.writeToDisk(edit.After)
	case errors.Is(refusal, ErrEditorGone): // it may have made the edit first
		refusal = nil
		timeout = answerTimeout
	case refusal != nil:
		timeout = settleTime
	}
	echo, err := awaitEcho(ctx, file, edit.After, refusal, timeout)
	if err != nil {
		return "", err
	}
	if saved := savedVersion(ctx, echo, edit.After, receipt); saved != nil && !text.Same(saved.Text(), edit.After) {
		return saved.Text(), nil
	}
	return edit.After, nil
}

// awaitEcho follows the versions of a buffer until one shows what became of an edit, and returns that one.
func awaitEcho(ctx context.Context, file *File, after string, refusal error, timeout time.Duration) (*Buffer, error) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	edited := file.Buffer
	latest := edited
	userTyped := false
	for {
		select {
		case <-latest.replaced:
			latest = latest.next
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timer.C:
			switch {
			case userTyped:
				return nil, disk.ErrRaced
			case refusal != nil:
				return nil, errRefused(file, refusal)
			}
			return nil, errUnconfirmed(file)
		}
		switch {
		case latest == nil && edited.owner.isEditorGone():
			return nil, disk.ErrRaced // the next attempt is on disk
		case latest == nil && refusal == nil:
			return nil, fault.New(fault.Stale, "%s was closed during the edit. Read it again before you repeat the edit", file.Name)
		case latest == nil, refusal != nil && latest.version != edited.version:
			return nil, disk.ErrRaced
		case latest.Text() == edited.Text() && latest.version == edited.version:
			// It was only saved.
		case showsEdit(latest.Text(), edited.Text(), after):
			return latest, nil
		case !userTyped:
			// The user typed first. The edit was dropped, unless it is still to come.
			userTyped = true
			timer.Reset(settleTime)
		}
	}
}

// savedVersion returns the version that the editor made of an edit in order to save it, or nil. What
// a formatter did on the way is the agent's work. Only the editor can tell that from typing, so
// without its word nothing but a change of layout counts.
func savedVersion(ctx context.Context, echo *Buffer, after string, receipt Receipt) *Buffer {
	if receipt.Saved == 0 {
		latest := echo.latest()
		if latest.untouched() && text.SameButLayout(latest.Text(), after) {
			return latest
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, echoTimeout)
	defer cancel()
	for b := echo; b != nil && b.version <= receipt.Saved; b = b.next {
		if b.version == receipt.Saved {
			return b
		}
		select {
		case <-b.replaced:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// showsEdit reports whether a text has an edit in it, though it may have been formatted or typed in since.
func showsEdit(now, before, after string) bool {
	return now == after || text.Distance(after, now) < text.Distance(before, now)
}

// outlasting returns a context that ends some time after its parent.
func outlasting(parent context.Context, by time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(by, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func errUnanswered(file *File) error {
	return fault.Breakdown(fault.Timeout, "the editor did not answer the edit of %s. Read the file to see whether it was made", file.Name)
}

func errRefused(file *File, refusal error) error {
	return fault.Breakdown(fault.Failed, "the editor refused the edit of %s: %v. Tell the user", file.Name, refusal)
}

func errUnconfirmed(file *File) error {
	return fault.New(fault.Stale, "the editor did not confirm the edit of %s. Read the file again before you repeat it", file.Name)
}
