package provider

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/sashabaranov/go-openai"

	"agentd/agent/config"
	"agentd/internal/text"
)

// exchange makes a request and reads its reply. The draft is nil if the server produced
// nothing that could be billed.
func (c *Client) exchange(ctx context.Context, history *History, maxOutput int, observer Observer) (*draft, error) {
	// Keep-alives show that the line is there, but must not hold a run for ever.
	progress := startWatchdog(ctx, c.retry.FirstByte+c.retry.Stall)
	defer progress.stop()

	shown := &redactor{key: c.key, emit: observer.Text}
	defer shown.flush()
	thought := &redactor{key: c.key, emit: observer.Reasoning}
	defer thought.flush()
	void := func() {
		shown.held = ""
		thought.held = ""
		if observer.Void != nil {
			observer.Void()
		}
	}
	d := &draft{started: time.Now(), situation: observer.Situation}
	d.speech.speechSetting = speechSetting{
		onText:           shown.write,
		onThought:        thought.write,
		onVoid:           void,
		asked:            observer.Situation.Asked,
		setsThoughtApart: c.model.Format() != config.WireChat,
	}

	events, err := c.post(progress.ctx, c.body(history, maxOutput))
	if errors.Is(err, errSilent) {
		return d, c.asError(err) // the server may have been at work all the while
	}
	if err != nil {
		return nil, c.blame(err)
	}
	defer events.close()

	err = c.readEvents(events, d, progress)
	if events.sawDone {
		d.inferFinish(maxOutput)
	}
	d.speech.end(d.finished() && d.finish != openai.FinishReasonLength && len(d.calls) == 0)
	if errors.Is(err, io.EOF) || d.finished() {
		return d, nil // after the finish reason, only the usage can be lost
	}
	failure := c.asError(err)
	d.turnedAway = d.size == 0 && (failure.Kind == Overflow || failure.busy)
	if d.turnedAway && !d.usage.usable() {
		return nil, c.blame(err)
	}
	return d, c.blame(err)
}

// readEvents adds events to a draft, and returns what ended them: io.EOF for the stream's own end,
// and for that of a reply which repeats itself.
func (c *Client) readEvents(events *eventReader, d *draft, progress *watchdog) error {
	for {
		event, err := events.next()
		if err != nil {
			return err
		}
		sizeBefore := d.size
		if err := c.profile.wire.codec.decode(d, event); err != nil {
			return c.eventError(event, err)
		}
		if d.size > sizeBefore {
			d.noteFirstToken()
			progress.allow(c.retry.FirstByte + c.retry.Stall)
		}
		if d.tooLarge() {
			d.finish = "" // it is of no use even if this was its last event
			return &Error{Kind: Provider, Message: "the model's reply is past the limit of 8 MiB or 256 tool calls"}
		}
		if d.loops() && !d.finished() {
			return io.EOF // to hang up is what stops the model
		}
	}
}

// eventError describes an event that a codec did not take.
func (c *Client) eventError(event []byte, err error) error {
	if said, ok := errors.AsType[*complaint](err); ok {
		return said
	}
	if said := findComplaint(event); said != nil {
		return said
	}
	return &Error{
		Kind:      Provider,
		Message:   "the server sent an event that agentd cannot read: " + c.quote(string(event), 200),
		temporary: true,
	}
}

// quote returns the start of what a server said, on one line, and without the key or markup.
func (c *Client) quote(said string, most int) string {
	return text.Brief(c.withoutMarkup(c.withoutSecrets(said)), most)
}
