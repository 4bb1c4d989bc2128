package provider

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// An eventReader splits a stream of server-sent events. Every format puts a whole event on one
// data line and repeats its name inside, so all other lines are skipped.
type eventReader struct {
	body  *watchedBody
	lines *bufio.Scanner

	sawEvent bool
	sawDone  bool
	stray    []byte // what came before any event: perhaps the body is no event stream at all
}

// A notAStream is the start of a successful response that had no events.
type notAStream struct{ body []byte }

func (*notAStream) Error() string { return "the response is no event stream" }

func newEventReader(body *watchedBody) *eventReader {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxReplySize)
	return &eventReader{body: body, lines: lines}
}

// next returns the data of the next event, which is valid until the next call, or io.EOF.
func (r *eventReader) next() ([]byte, error) {
	// After an error, a scanner still hands out the line that was broken off.
	for r.lines.Scan() && r.lines.Err() == nil {
		line := bytes.TrimPrefix(r.lines.Bytes(), []byte("\uFEFF"))
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case len(data) == 0 || line[0] == ':':
			// A blank line, or a keep-alive.
		case isData && string(data) == "[DONE]":
			r.sawDone = true
			return nil, io.EOF
		case isData:
			r.sawEvent = true
			return data, nil
		case !r.sawEvent:
			r.stray = append(append(r.stray, line...), '\n')
			if len(r.stray) > maxErrorBody {
				return nil, r.end()
			}
		}
	}
	return nil, r.end()
}

// end returns why there are no more events.
func (r *eventReader) end() error {
	err := r.lines.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return &Error{Kind: Provider, Message: "the server sent a line of more than 8 MiB"}
	case err != nil:
		return err
	case r.sawEvent || len(r.stray) == 0:
		return io.EOF
	}
	if said := findComplaint(r.stray); said != nil {
		return said
	}
	return &notAStream{body: r.stray}
}

func (r *eventReader) close() {
	if r.sawDone {
		r.body.drain()
	}
	r.body.close()
}
