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

// Edit has the editor change the text of a file's buffer to after.
//
// The editor's answer is not trusted: Neovim says that it applied an edit that
// it dropped as stale. The proof is in the versions of the buffer that follow.
func (o *Overlay) Edit(ctx context.Context, file *File, after string) error {
	b := file.Buffer
	if after == b.Text() {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if b.owner.poller != nil {
		return o.editPolled(ctx, file, after)
	}
	// The edit is logged first, since the editor may leave at any moment of it.
	edit := &loggedEdit{target: file.Target, version: b.version, before: b.Text(), after: after}
	b.edits.add(edit)
	err := sendEdit(ctx, file, after)
	if errors.Is(err, disk.ErrRaced) {
		b.edits.remove(edit)
	}
	return err
}

func sendEdit(ctx context.Context, file *File, after string) error {
	// The editor makes an edit that has been sent, and only one that is seen through can be undone.
	ctx, release := outlasting(ctx, stopTimeout)
	defer release()
	asking, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	b := file.Buffer
	refusal := b.owner.editor.Edit(asking, b.EditorPath, b.version, b.Text(), after)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case asking.Err() != nil:
		return errUnanswered(file)
	case errors.Is(refusal, ErrEditorGone):
		return awaitEcho(ctx, file, after, nil, answerTimeout) // it may have made the edit first
	case refusal != nil:
		return awaitEcho(ctx, file, after, refusal, settleTime)
	}
	return awaitEcho(ctx, file, after, nil, echoTimeout)
}

// awaitEcho follows the versions of a buffer until one shows what became of an edit.
func awaitEcho(ctx context.Context, file *File, after string, refusal error, timeout time.Duration) error {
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
			return ctx.Err()
		case <-timer.C:
			switch {
			case userTyped:
				return disk.ErrRaced
			case refusal != nil:
				return errRefused(file, refusal)
			}
			return errUnconfirmed(file)
		}
		switch {
		case latest == nil && edited.owner.isEditorGone():
			return disk.ErrRaced // the next attempt is on disk
		case latest == nil && refusal == nil:
			return fault.New(fault.Stale, "%s was closed during the edit. Read it again before you repeat the edit", file.Name)
		case latest == nil, refusal != nil && latest.version != edited.version:
			return disk.ErrRaced
		case latest.Text() == edited.Text() && latest.version == edited.version:
			// It was only saved.
		case showsEdit(latest.Text(), edited.Text(), after):
			return nil
		case !userTyped:
			// The user typed first. The edit was dropped, unless it is still to come.
			userTyped = true
			timer.Reset(settleTime)
		}
	}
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
