// Package lsp is the editor's door to the agent: a language server that turns
// commands into runs, and a run's events and questions into LSP messages. It only
// translates, with one file for each feature.
//
// # Locks
//
// A goroutine takes locks in this order: Hub.serversMu, job.viewMu, viewing.sessionMu,
// marks.shownMu, server.listingMu, server.stateMu, those of the workspace, marks.staleMu, progress.shownMu,
// and last stream.backlogMu. server.undoMu comes before all but the hub's. Nothing waits
// for the editor while it holds server.stateMu, since every message from the editor needs that.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/agent/slash"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// Options configure a server.
type Options struct {
	Env     config.Env
	Version string
	Warning string // shown to the user at the start, unless it is empty
}

// A server serves one editor. In a daemon it stays until the runs that it started
// have ended, which may be long after that editor has gone.
type server struct {
	protocol.UnimplementedServer
	options Options
	hub     *Hub            // nil outside a daemon
	ctx     context.Context // ends with the connection
	end     context.CancelCauseFunc
	conn    jsonrpc2.Conn
	client  protocol.Client
	ws      *workspace.Workspace
	work    sync.WaitGroup // what must end before the connection does
	undoMu  sync.Mutex     // held through an undo, an apply or a discard
	review  *changes.Review
	marks   marks

	present context.Context // ends as soon as the editor says that it is closing
	leave   func()          // stops the runs, or in a daemon lets them go on without the editor

	lasting context.Context // every run's context comes from it
	running sync.WaitGroup
	host    atomic.Pointer[server] // whose editor hears of this server's runs: at first its own

	viewing viewing

	listingMu sync.Mutex    // held while the runs are read, which keeps their lists in order
	runsStale chan struct{} // wakes watchRuns

	// Set by initialize, and constant from then on.
	agent    *agent.Agent
	sources  config.Sources
	can      abilities
	encoding encoding

	stateMu    sync.Mutex // guards the rest
	closing    bool
	documents  map[uri.URI]*document
	touches    int                               // counts opens and changes
	jobs       []*job                            // started here, and still going
	runs       []*run                            // shown here
	meantNext  string                            // the session that was last started, applied or discarded here, which a command without one means
	listed     []present.Summary                 // the workspace's runs; nil until they have been read
	discarding session.Info                      // whose copy the user has asked to discard, and not confirmed
	marked     map[uri.URI][]protocol.Diagnostic // the questions and findings that documents show
	findings   []finding
	watches    map[string]func()
	switched   slash.Switches // by agentd.configure
	lastInLine chan struct{}  // closed when the last message for a session has been dealt with
	complaint  string         // what was last said to be wrong with the settings
	broken     []string       // and with the custom commands

	user whereabouts
}

// Serve speaks LSP until the editor exits or goes away, or ctx ends. It then stops
// the runs that it started, and waits for them.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	var result error
	serve(ctx, nil, in, out, options, func(err error) { result = err })
	return result
}

// serve calls hangup when it is done with the editor, and returns when its runs have ended too.
func serve(ctx context.Context, hub *Hub, in io.Reader, out io.Writer, options Options, hangup func(error)) {
	s := &server{options: options, hub: hub, documents: map[uri.URI]*document{}, watches: map[string]func(){}}
	s.runsStale = make(chan struct{}, 1)
	s.host.Store(s)
	s.ctx, s.end = context.WithCancelCause(ctx)
	open, closing := context.WithCancel(s.ctx)
	lasting, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	defer context.AfterFunc(ctx, func() { abandon(event.ErrShutDown) })()
	s.present = open
	s.lasting = lasting
	s.leave = sync.OnceFunc(func() {
		s.stopWork()
		closing()
		switch {
		case ctx.Err() != nil:
			abandon(event.ErrShutDown)
		case hub == nil:
			abandon(event.ErrEditorClosed)
		default:
			hub.detach(s)
		}
	})
	s.ws = workspace.New(editor{s})
	s.review = s.ws.NewReview(s.hunksChanged)
	s.marks.shown = map[string][]wireHunk{}
	stream := newStream(in, out, s.end)
	s.conn = jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{}))
	s.client = protocol.ClientDispatcher(s.conn)
	s.conn.Go(s.ctx, s.handler())

	<-s.ctx.Done()
	s.leave()
	s.work.Wait()
	_ = stream.Close()
	err := context.Cause(s.ctx)
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		err = nil
	}
	hangup(err)

	s.running.Wait()
	hub.forget(s)
	s.review.Close()
	s.ws.Close()
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.agent != nil {
		_ = s.agent.Close()
	}
}

// stopWork lets nothing new begin for the editor.
func (s *server) stopWork() {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.closing = true
	for _, stop := range s.watches {
		stop()
	}
}

// handler dispatches messages one at a time, in the order in which they came, so
// that a request sees every change before it. One that may take long says so with
// [jsonrpc2.Async]. protocol.NewServer would reorder changes, and like jsonrpc2
// would end the connection on a panic or on any error in a notification.
//
// No request lasts, so $/cancelRequest is ignored. Never derive a context from a
// request's, as protocol.CancelHandler does: it is pooled, and the goroutine that
// watches it for the child panics once it has been recycled.
func (s *server) handler() jsonrpc2.Handler {
	dispatch := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("panic", "method", req.Method(), "cause", cause, "stack", string(debug.Stack()))
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "a bug in agentd: %v", cause)
			}
			if err != nil && !strings.HasPrefix(req.Method(), "$/") {
				slog.Warn("lsp error", "method", req.Method(), "error", err)
			}
			if !req.IsCall() {
				err = nil
			}
		}()
		if s.agent == nil && req.Method() != protocol.MethodInitialize && req.Method() != protocol.MethodExit {
			return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first message must be initialize")
		}
		if req.Method() == protocol.MethodTextDocumentCodeAction {
			var params protocol.CodeActionParams
			if err := decodeLeniently(req.Params(), &params); err != nil {
				return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
			}
			return s.CodeAction(ctx, &params)
		}
		return dispatch(ctx, req)
	}
}

// Request answers the methods that LSP does not define.
func (s *server) Request(_ context.Context, method string, _ any) (any, error) {
	return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "agentd has no method %q", method)
}

// enter registers work that the server must wait for, unless it is closing.
func (s *server) enter() (done func(), ok bool) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.closing {
		return nil, false
	}
	s.work.Add(1)
	return s.work.Done, true
}

// spawn runs f beside the handlers, and survives its panic.
func (s *server) spawn(f func()) {
	s.work.Go(func() { survive(f) })
}

// beside is like spawn for a caller that has not entered: it does nothing once the server is closing.
func (s *server) beside(f func()) {
	if done, ok := s.enter(); ok {
		defer done()
		s.spawn(f)
	}
}

func survive(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	f()
}

// notify sends a notification, which never waits: see [stream].
func (s *server) notify(method string, params any) {
	if err := s.conn.Notify(s.ctx, method, params); err != nil && s.ctx.Err() == nil {
		slog.Warn("lsp error", "method", method, "error", err)
	}
}

// codec encodes payloads as the protocol package requires.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) {
	if raw, ok := v.(jsonrpc2.RawMessage); ok && raw != nil {
		return raw, nil
	}
	return protocol.Marshal(v)
}

func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// encode returns v as a payload. It is for values that cannot fail to encode.
func encode(v any) protocol.LSPAny {
	data, err := protocol.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("cannot encode %T: %v", v, err))
	}
	return data
}
