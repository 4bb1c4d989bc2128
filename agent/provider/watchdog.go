package provider

import (
	"context"
	"errors"
	"io"
	"time"
)

var errSilent = errors.New("the server went silent")

// A watchdog cancels its context with errSilent when the time that it was last allowed is up.
type watchdog struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
}

func startWatchdog(ctx context.Context, allowed time.Duration) *watchdog {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(allowed, func() { cancel(errSilent) })
	return &watchdog{ctx: ctx, cancel: cancel, timer: timer}
}

func (w *watchdog) allow(d time.Duration) { w.timer.Reset(d) }

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain returns errSilent in place of an error that this watchdog, or one above it, has caused.
func (w *watchdog) explain(err error) error {
	if err != nil && errors.Is(context.Cause(w.ctx), errSilent) {
		return errSilent
	}
	return err
}

// A watchedBody is a response's body that fails when no byte has come for too long.
type watchedBody struct {
	body     io.ReadCloser
	watchdog *watchdog
	stall    time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if n > 0 {
		b.watchdog.allow(b.stall)
	}
	return n, b.watchdog.explain(err)
}

// drain reads what follows a finished stream, since only then can its connection be used again.
// It waits less than a new connection would take.
func (b *watchedBody) drain() {
	b.watchdog.allow(20 * time.Millisecond)
	_, _ = io.CopyN(io.Discard, b.body, maxErrorBody)
}

func (b *watchedBody) close() {
	_ = b.body.Close()
	b.watchdog.stop()
}
