package provider

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"agentd/internal/text"
)

const maxErrorBody = 64 << 10

// authorize adds the key to a request, as the server wants it.
func (c *Client) authorize(req *http.Request) {
	anthropic := c.model.Format() == "messages"
	if anthropic {
		req.Header.Set("Anthropic-Version", "2023-06-01")
	}
	switch {
	case c.key == "":
	case anthropic:
		req.Header.Set("X-Api-Key", c.key)
	case c.model.Provider == "azure":
		req.Header.Set("Api-Key", c.key)
	default:
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
}

// post makes a request and returns its event stream, or the server's refusal as
// an error. A server that stays silent for too long has failed.
func (c *Client) post(ctx context.Context, url string, parts ...[]byte) (*http.Response, error) {
	req, err := newPost(url, parts)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "text/event-stream")
	c.authorize(req)
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{ctx: ctx, cancel: cancel, stall: c.retry.Stall}
	body.timer = time.AfterFunc(c.retry.FirstByte, func() { cancel(errSilent) })
	resp, err := c.http.Do(req.WithContext(ctx))
	if err != nil {
		err = body.cause(err)
		body.release()
		return nil, err
	}
	body.ReadCloser = resp.Body
	if resp.StatusCode/100 != 2 {
		defer body.Close()
		data, _ := io.ReadAll(io.LimitReader(body, maxErrorBody))
		return nil, c.refusal(resp, data)
	}
	events := &eventBody{client: c, body: body, lines: bufio.NewScanner(body)}
	events.lines.Buffer(nil, maxReplySize)
	resp.Body = events
	return resp, nil
}

// newPost joins a small body, so that net/http sends it together with the header. A large
// one is mostly the history, which is not copied for each step.
func newPost(url string, parts [][]byte) (*http.Request, error) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size <= 64<<10 {
		return http.NewRequest(http.MethodPost, url, bytes.NewReader(bytes.Join(parts, nil)))
	}
	req, err := http.NewRequest(http.MethodPost, url, nil)
	if err == nil {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(new(net.Buffers(slices.Clone(parts)))), nil }
		req.Body, _ = req.GetBody()
		req.ContentLength = int64(size)
	}
	return req, err
}

var errSilent = errors.New("the server went silent")

// A watchedBody fails when the server has been silent for too long.
type watchedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	stall  time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.timer.Reset(b.stall)
	}
	return n, b.cause(err)
}

func (b *watchedBody) cause(err error) error {
	if err != nil && errors.Is(context.Cause(b.ctx), errSilent) {
		return errSilent
	}
	return err
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

// An eventBody passes on the data lines of a stream and nothing else, and turns
// an error event into an error. go-openai takes many keep-alive comments for a
// fault, and loses an error that follows one.
type eventBody struct {
	client  *Client
	body    *watchedBody
	lines   *bufio.Scanner
	pending []byte
	stray   []byte // the start of a body that is no event stream
	events  int
	done    bool
}

func (b *eventBody) Read(p []byte) (int, error) {
	for len(b.pending) == 0 {
		// With an error, a scanner hands out the line that was broken off.
		if !b.lines.Scan() || b.lines.Err() != nil {
			return 0, b.end()
		}
		line := bytes.TrimPrefix(b.lines.Bytes(), []byte("\uFEFF"))
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case len(data) == 0 || line[0] == ':':
		case !isData:
			if b.stray = append(b.stray, line...); b.events > 0 {
				b.stray = nil
			} else if len(b.stray) > maxErrorBody {
				return 0, b.end()
			}
		default:
			if err := b.client.errorEvent(data); err != nil {
				return 0, err
			}
			b.events++
			b.done = string(data) == "[DONE]"
			b.pending = fmt.Appendf(nil, "data: %s\n", data)
		}
	}
	n := copy(p, b.pending)
	b.pending = b.pending[n:]
	return n, nil
}

// RecvRaw returns the data of the next event, for a format that go-openai does not speak.
func (b *eventBody) RecvRaw() ([]byte, error) {
	if _, err := b.Read(nil); err != nil {
		return nil, err
	}
	data := b.pending[len("data: "):]
	b.pending = nil
	return data, nil
}

func (b *eventBody) end() error {
	switch err := b.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return &Error{Kind: Provider, Message: "the server sent a line of more than 8 MiB"}
	case err != nil:
		return err
	case b.events > 0 || len(b.stray) == 0:
		return io.EOF
	}
	if err := b.client.errorEvent(b.stray); err != nil {
		return err
	}
	return &Error{Kind: Provider, Message: fmt.Sprintf("%s did not answer with an event stream. Check model.base_url, which usually ends in /v1. It sent: %s",
		b.client.model.URL(), text.Brief(Redact(string(b.stray), b.client.key), 200))}
}

// Close reads a finished stream to its end, so that the connection can be used again.
func (b *eventBody) Close() error {
	if b.done {
		b.body.timer.Reset(20 * time.Millisecond)
		_, _ = io.CopyN(io.Discard, b.body.ReadCloser, maxErrorBody)
	}
	return b.body.Close()
}
