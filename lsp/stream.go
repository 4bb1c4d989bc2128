package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
)

const (
	maxFrame   = 128 << 20
	maxBacklog = 128 << 20
)

// A stream frames messages. It differs from jsonrpc2's own in that a broken
// message costs only itself, a header alone allocates nothing, and writing never
// waits for an editor that has stopped reading.
type stream struct {
	in   *bufio.Reader
	fail func(error) // called when either direction is lost

	backlogMu sync.Mutex
	backlog   []byte
	wake      chan struct{} // nil once closed
	flushed   chan struct{}
}

func newStream(in io.Reader, out io.Writer, fail func(error)) *stream {
	s := &stream{in: bufio.NewReader(in), fail: fail, wake: make(chan struct{}, 1), flushed: make(chan struct{})}
	go s.drain(s.wake, out)
	return s
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.readFrame()
		if err != nil {
			if errors.Is(err, io.ErrUnexpectedEOF) {
				err = io.EOF
			}
			s.fail(err)
			return nil, 0, err
		}
		if !utf8.Valid(body) {
			body = []byte(string([]rune(string(body)))) // a character for each stray byte, as editors count them
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil && json.Valid(body) {
			return message, int64(len(body)), nil
		}
		slog.Warn("lsp error", "error", "a message is not JSON-RPC", "bytes", len(body))
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.ErrParse))
	}
}

func (s *stream) readFrame() ([]byte, error) {
	size := int64(-1)
	for {
		line, err := s.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return nil, errors.New("the input is not LSP: a header is too long")
		} else if err != nil {
			return nil, err
		}
		name, value, _ := strings.Cut(strings.TrimSpace(string(line)), ":")
		if name == "" && size >= 0 {
			break
		}
		if strings.EqualFold(name, "Content-Length") {
			if size, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil || size < 0 {
				return nil, fmt.Errorf("the input is not LSP: the Content-Length is %q", value)
			}
		}
	}
	if size > maxFrame {
		// To skip it could leave a buffer out of step with the editor for good.
		return nil, fmt.Errorf("the editor sent a message of %d bytes, and the limit is 128 MiB", size)
	}
	body, err := io.ReadAll(io.LimitReader(s.in, size))
	if err == nil && int64(len(body)) < size {
		err = io.EOF
	}
	return body, err
}

func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	body, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	s.backlogMu.Lock()
	defer s.backlogMu.Unlock()
	if len(s.backlog) > maxBacklog {
		err := errors.New("the editor has stopped reading")
		s.fail(err)
		return 0, err
	}
	s.backlog = fmt.Appendf(s.backlog, "Content-Length: %d\r\n\r\n%s", len(body), body)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return int64(len(body)), nil
}

func (s *stream) drain(wake <-chan struct{}, out io.Writer) {
	defer close(s.flushed)
	for range wake {
		s.backlogMu.Lock()
		frames := s.backlog
		s.backlog = nil
		s.backlogMu.Unlock()
		if _, err := out.Write(frames); err != nil {
			s.fail(io.EOF)
			return
		}
	}
}

// Close gives what is still to be written a moment to go out.
func (s *stream) Close() error {
	s.backlogMu.Lock()
	if s.wake != nil {
		close(s.wake)
		s.wake = nil
	}
	s.backlogMu.Unlock()
	select {
	case <-s.flushed:
	case <-time.After(200 * time.Millisecond):
	}
	return nil
}
