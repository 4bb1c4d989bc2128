package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/internal/text"
)

const defaultTimeout = 2 * time.Minute

// A Server is one MCP server, whether or not it is running. It is safe for concurrent use.
type Server struct {
	Name string

	settings config.MCP
	place    Place
	file     string // where its catalog is remembered
	life     context.Context
	end      context.CancelFunc
	work     sync.WaitGroup

	mu      sync.Mutex
	catalog catalog
	link    *link // nil unless it is running or starting
	trouble error // of a start, which nobody has heard of yet
}

// A link is one life of a server. Its session and its error are set before ready is closed.
type link struct {
	ready, over chan struct{}
	drop        context.CancelCauseFunc
	life        context.Context
	meter       meter
	session     *sdk.ClientSession
	err         error
	changed     chan struct{} // the server has said that its tools have
	lastWords   tail
}

func newServer(name string, settings config.MCP, place Place, file string) *Server {
	s := &Server{Name: name, settings: settings, place: place, file: file, catalog: recall(file)}
	s.settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *Server) close() {
	s.end()
	s.work.Wait()
}

// Tools returns the tools as far as they are known, and once each why a start has failed.
// The slice is the same until they change.
func (s *Server) Tools() ([]Tool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	trouble := s.trouble
	s.trouble = nil
	return s.catalog.Tools, trouble
}

func (s *Server) prepare() (ready <-chan struct{}, isFirst bool) {
	s.mu.Lock()
	known := s.catalog
	if !known.Tried {
		s.catalog.Tried = true
		s.catalog.remember(s.file) // so that one which hangs is waited for only once
	}
	s.mu.Unlock()
	if time.Since(known.Listed) < catalogLife {
		return nil, false
	}
	return s.start().ready, !known.Tried
}

// start returns the server's present life, which it begins if there is none.
func (s *Server) start() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil || s.link.life.Err() != nil {
		l := &link{ready: make(chan struct{}), over: make(chan struct{}), changed: make(chan struct{}, 1)}
		l.life, l.drop = context.WithCancelCause(s.life)
		l.meter.flooded = func() { l.drop(errFlood) }
		s.link = l
		s.work.Go(func() { s.serve(l) })
	}
	return s.link
}

// serve sees one life of the server through.
func (s *Server) serve(l *link) {
	defer close(l.over)
	limit := time.AfterFunc(s.settings.Timeout, func() { l.drop(fmt.Errorf("it did not start in %v", s.settings.Timeout)) })
	hangUp, err := s.connect(l)
	if err == nil {
		err = s.list(l)
	}
	if limit.Stop(); err != nil {
		l.drop(err)
		hangUp()
		l.err = s.failure(l, "could not be started")
		slog.Warn("an MCP server could not be started", "server", s.Name)
		s.mu.Lock()
		s.trouble = l.err
		s.mu.Unlock()
		close(l.ready)
		return
	}
	defer hangUp()
	close(l.ready)
	s.work.Go(func() { l.drop(cmp.Or(l.session.Wait(), errors.New("it has exited"))) })
	for l.life.Err() == nil {
		select {
		case <-l.life.Done():
		case <-l.changed:
			_ = s.list(l) // else the old list holds
			select {
			case <-l.life.Done():
			case <-time.After(100 * time.Millisecond): // for one that says so without end
			}
		}
	}
}

// failure says why a life has ended.
func (s *Server) failure(l *link, what string) error {
	cause := text.Brief(s.redact(context.Cause(l.life).Error()), 300) // a secret that is cut would be missed
	if words := l.lastWords.String(); words != "" {
		cause += "; it last printed: " + words
	}
	return fault.Breakdown(fault.Failed, "the MCP server %s %s: %s", s.Name, what, s.redact(cause))
}

// Start has the server running, and its tools known.
func (s *Server) Start(ctx context.Context) error {
	_, err := s.running(ctx)
	return err
}

func (s *Server) running(ctx context.Context) (*link, error) {
	l := s.start()
	select {
	case <-l.ready:
		_, _ = s.Tools() // the caller hears of any trouble
		return l, l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Call calls a tool by the server's own name for it, and returns its result as text.
func (s *Server) Call(ctx context.Context, tool string, arguments json.RawMessage) (string, error) {
	l, err := s.running(ctx)
	if err != nil {
		return "", err
	}
	calling, cancel := context.WithTimeout(ctx, s.settings.Timeout)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	l.meter.reset()
	result, err := l.session.CallTool(calling, &sdk.CallToolParams{Name: tool, Arguments: arguments})
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		s.catchUp(l)
		return s.render(result)
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(calling.Err(), context.DeadlineExceeded):
		l.drop(err)
		return "", fault.Breakdown(fault.Timeout, "the MCP server %s did not answer in %v, and is started anew for the next call. This one may have had an effect", s.Name, s.settings.Timeout)
	case refused && refusal.Code == jsonrpc.CodeInvalidParams:
		return "", fault.New(fault.InvalidArgs, "%s", s.redact(refusal.Message))
	case refused && l.life.Err() == nil && !isLocal(refusal):
		return "", fault.Breakdown(fault.Failed, "the MCP server %s answered: %s", s.Name, s.redact(refusal.Message))
	}
	l.drop(err)
	<-l.over
	return "", s.failure(l, "failed, and is started anew for the next call")
}

// isLocal reports whether an error is the SDK's own, for a connection that it has lost.
func isLocal(e *jsonrpc.Error) bool { return -32005 <= e.Code && e.Code <= -32003 }

// catchUp lists the tools at once if the call has changed them, so that the next step has them.
func (s *Server) catchUp(l *link) {
	select {
	case <-l.changed:
		_ = s.list(l)
	default:
	}
}
