package workspace

import (
	"context"
	"errors"
	"time"

	"agentd/internal/fault"
	"agentd/internal/text"
)

const (
	editorPatience = 30 * time.Second // for an answer, which may include a save
	echoPatience   = 3 * time.Second  // for the change to be reported back
	stopPatience   = time.Second      // for either, once the run has been stopped
	settleTime     = 300 * time.Millisecond
)

// ErrEditorGone is an [Editor]'s answer once it is closing. [Workspace.Detach] must follow.
var ErrEditorGone = errors.New("the editor has closed")

// editBuffer has the editor change a buffer's text to after.
//
// The editor's answer is not trusted: Neovim says that it applied an edit that
// it dropped as stale. The proof is in the versions of the buffer that follow.
func (w *Workspace) editBuffer(ctx context.Context, s *state, after string) error {
	if after == s.buffer.text() {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if w.quiet != nil {
		return w.editQuietly(ctx, s, after)
	}
	// The edit is logged first, since the editor may leave at any moment of it.
	forget := s.buffer.edits.add(&bufferEdit{s.target, s.buffer.version, s.buffer.text(), after})
	err := askEditor(ctx, s, after)
	if errors.Is(err, errRaced) {
		forget()
	}
	return err
}

func askEditor(ctx context.Context, s *state, after string) error {
	// The editor makes an edit that has been sent, and only one that is seen through can be undone.
	ctx, release := outlasting(ctx, stopPatience)
	defer release()
	b := s.buffer
	asking, cancel := context.WithTimeout(ctx, editorPatience)
	defer cancel()
	refusal := b.desk.editor.Edit(asking, b.path, b.version, b.text(), after)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case asking.Err() != nil:
		return s.unanswered()
	}

	patience := echoPatience
	if errors.Is(refusal, ErrEditorGone) {
		refusal, patience = nil, editorPatience // it may have made the edit first
	} else if refusal != nil {
		patience = settleTime
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for at, moved := b, false; ; {
		select {
		case <-at.replaced:
		case <-ctx.Done():
			return ctx.Err()
		case <-timer.C:
			switch {
			case moved:
				return errRaced
			case refusal != nil:
				return s.refused(refusal)
			}
			return s.unconfirmed()
		}
		switch at = at.next; {
		case at == nil && b.desk.deserted():
			return errRaced // the next attempt is on disk
		case at == nil && refusal == nil:
			return fault.New(fault.Stale, "%s was closed during the edit. Read it again before you repeat the edit", s.name)
		case at == nil || refusal != nil && at.version != b.version:
			return errRaced
		case at.text() == b.text() && at.version == b.version:
			// It was only saved.
		case at.text() == after || text.Distance(after, at.text()) < text.Distance(b.text(), at.text()):
			return nil
		case !moved:
			// The user typed first. The edit was dropped, unless it is still to come.
			moved = true
			timer.Reset(settleTime)
		}
	}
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

func (s *state) unanswered() error {
	return fault.Breakdown(fault.Timeout, "the editor did not answer the edit of %s. Read the file to see whether it was made", s.name)
}

func (s *state) refused(refusal error) error {
	return fault.Breakdown(fault.Failed, "the editor refused the edit of %s: %v. Tell the user", s.name, refusal)
}

func (s *state) unconfirmed() error {
	return fault.New(fault.Stale, "the editor did not confirm the edit of %s. Read the file again before you repeat it", s.name)
}
