package provider

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
)

// maxErrorBody is the most that is read of a body that is no event stream.
const maxErrorBody = 64 << 10

// post sends the pieces of a call's body, and returns the server's events, or its refusal as an error.
func (c *Client) post(ctx context.Context, body [][]byte) (*eventReader, error) {
	req, err := newPost(c.profile.url+c.profile.callPath, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "text/event-stream")
	c.address(req)

	silence := startWatchdog(ctx, c.retry.FirstByte)
	resp, err := c.http.Do(req.WithContext(silence.ctx)) //nolint:bodyclose // the watchedBody closes it
	if err != nil {
		defer silence.stop()
		return nil, silence.explain(err)
	}
	watched := &watchedBody{body: resp.Body, watchdog: silence, stall: c.retry.Stall}
	if resp.StatusCode/100 != 2 {
		defer watched.close()
		said, _ := io.ReadAll(io.LimitReader(watched, maxErrorBody))
		return nil, c.refusal(resp, said)
	}
	return newEventReader(watched), nil
}

// newPost joins a small body, so that net/http sends it together with the header. A large
// one is mostly the history, which is not copied for each step.
func newPost(url string, pieces [][]byte) (*http.Request, error) {
	const smallBody = 64 << 10
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	if size <= smallBody {
		return http.NewRequest(http.MethodPost, url, bytes.NewReader(bytes.Join(pieces, nil)))
	}
	open := func() io.ReadCloser {
		buffers := net.Buffers(slices.Clone(pieces)) // reading uses the list up
		return io.NopCloser(&buffers)
	}
	req, err := http.NewRequest(http.MethodPost, url, open())
	if err != nil {
		return nil, err
	}
	req.GetBody = func() (io.ReadCloser, error) { return open(), nil }
	req.ContentLength = int64(size)
	return req, nil
}
