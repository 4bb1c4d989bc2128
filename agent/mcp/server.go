package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/internal/secret"
	"agentd/internal/text"
)

const defaultTimeout = 2 * time.Minute

// codeNoResource is the error for a URI that a server does not have. The newest protocol has invalid params instead.
const codeNoResource = -32002

// A Server is one MCP server, whether or not it is running. It is safe for concurrent use.
type Server struct {
	Name string

	settings     config.MCP
	givenSecrets func() []secret.Value
	place        Place
	catalogFile  string
	life         context.Context
	end          context.CancelFunc
	goroutines   sync.WaitGroup

	stateMu  sync.Mutex // guards the fields below, and the writing of catalogFile
	catalog  catalog
	current  *instance      // the latest, which may have ended; nil before the first
	startErr error          // why a start has failed, until somebody has heard of it
	tokens   []secret.Value // of each login that has been used
}

// An instance is one life of a server: one process, or one session over HTTP.
type instance struct {
	life context.Context // its cause says why the instance has ended
	end  context.CancelCauseFunc

	ready   chan struct{} // closed once session and err are set
	session *sdk.ClientSession
	err     error

	ended        chan struct{} // closed once nothing of it is left
	offerChanged chan struct{} // holds a token if the server has said so
	wantsLogin   atomic.Bool   // the server has turned the last request down for the lack of one
	meter        meter
	printed      tail
}

func newInstance(ctx context.Context) *instance {
	inst := &instance{
		ready:        make(chan struct{}),
		ended:        make(chan struct{}),
		offerChanged: make(chan struct{}, 1),
	}
	inst.life, inst.end = context.WithCancelCause(ctx)
	inst.meter.flooded = func() { inst.end(errFlood) }
	return inst
}

// noteChange has the server's lists fetched again.
func (inst *instance) noteChange() {
	select {
	case inst.offerChanged <- struct{}{}:
	default:
	}
}

func newServer(name string, settings config.MCP, place Place, catalogFile string) *Server {
	settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	s := &Server{Name: name, settings: settings, place: place, catalogFile: catalogFile, catalog: loadCatalog(catalogFile)}
	s.givenSecrets = sync.OnceValue(func() []secret.Value { return settings.Secrets(place.Env) })
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func (s *Server) close() {
	s.end()
	s.goroutines.Wait()
}

// Tools returns the tools as far as they are known, and once each why a start has failed.
// The slice is the same until they change.
func (s *Server) Tools() ([]Tool, error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	err := s.startErr
	s.startErr = nil
	return s.catalog.Tools, err
}

// prepare starts the server if its catalog is stale. isFirst is set if it has never been tried.
func (s *Server) prepare() (ready <-chan struct{}, isFirst bool) {
	s.stateMu.Lock()
	s.adoptCache()
	known := s.catalog
	if !known.Tried {
		s.catalog.Tried = true
		s.catalog.save(s.catalogFile) // so that one which hangs is waited for only once
	}
	s.stateMu.Unlock()
	if known.isFresh() {
		return nil, false
	}
	return s.start().ready, !known.Tried
}

// start returns the instance that is running, or else begins one.
func (s *Server) start() *instance {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.current == nil || s.current.life.Err() != nil {
		inst := newInstance(s.life)
		s.current = inst
		s.goroutines.Go(func() { s.supervise(inst) })
	}
	return s.current
}

// supervise sees an instance through from its start to its end.
func (s *Server) supervise(inst *instance) {
	defer close(inst.ended)
	deadline := time.AfterFunc(s.settings.Timeout, func() {
		inst.end(fmt.Errorf("it did not start in %s", text.Duration(s.settings.Timeout)))
	})
	hangUp, err := s.connect(inst)
	if err == nil {
		err = s.refreshCatalog(inst)
	}
	deadline.Stop()
	if err != nil {
		inst.end(err)
		hangUp() // first, so that all that it has printed is in
		inst.err = s.failure(inst, "could not be started")
		if inst.wantsLogin.Load() {
			inst.err = s.errLogin()
		}
		slog.Warn("an MCP server could not be started", "server", s.Name)
		s.setStartErr(inst.err)
		close(inst.ready)
		return
	}
	defer hangUp()
	close(inst.ready)
	s.goroutines.Go(func() {
		err := inst.session.Wait()
		if err == nil {
			err = errors.New("it has exited")
		}
		inst.end(err)
	})
	s.followChanges(inst)
}

func (s *Server) setStartErr(err error) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.startErr = err
}

// followChanges lists again whenever what the server offers has changed, until the instance ends.
func (s *Server) followChanges(inst *instance) {
	const pause = 100 * time.Millisecond // for a server that reports changes without end
	for {
		select {
		case <-inst.life.Done():
			return
		case <-inst.offerChanged:
		}
		_ = s.refreshCatalog(inst) // else the old list holds
		select {
		case <-inst.life.Done():
			return
		case <-time.After(pause):
		}
	}
}

// failure says why an instance has ended.
func (s *Server) failure(inst *instance, what string) error {
	cause := text.Brief(s.redact(context.Cause(inst.life).Error()), 300) // a secret that is cut would be missed
	if words := inst.printed.String(); words != "" {
		cause += "; it last printed: " + words
	}
	return fault.Breakdown(fault.Failed, "the MCP server %s %s: %s", s.Name, what, s.redact(cause))
}

// Start has the server running, and what it offers known.
func (s *Server) Start(ctx context.Context) error {
	_, err := s.running(ctx)
	return err
}

func (s *Server) running(ctx context.Context) (*instance, error) {
	inst := s.start()
	select {
	case <-inst.ready:
		s.setStartErr(nil) // the caller hears of it
		return inst, inst.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Call calls one of the server's tools. conceal hides the workspace's secrets in a text that is about to be cut.
func (s *Server) Call(ctx context.Context, tool Tool, arguments json.RawMessage, conceal func(string) string) (Result, error) {
	if tool.OfResources {
		return s.callResourceTool(ctx, tool.Name, arguments, conceal)
	}
	var result *sdk.CallToolResult
	err := s.request(ctx, func(ctx context.Context, session *sdk.ClientSession) (err error) {
		result, err = session.CallTool(ctx, &sdk.CallToolParams{Name: tool.Name, Arguments: arguments})
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return s.render(tool.Name, result)
}

// request has the server running, gives send its time, and puts any failure in words for the model.
func (s *Server) request(ctx context.Context, send func(context.Context, *sdk.ClientSession) error) error {
	inst, err := s.running(ctx)
	if err != nil {
		return err
	}
	calling, cancel := context.WithTimeout(ctx, s.settings.Timeout)
	defer cancel()
	unbind := context.AfterFunc(inst.life, cancel)
	defer unbind()
	inst.meter.reset()
	inst.wantsLogin.Store(false)
	err = send(calling, inst.session)
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		s.catchUp(inst)
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case inst.wantsLogin.Load():
		inst.end(err) // the server may tie a session to the token that began it
		return s.errLogin()
	case errors.Is(calling.Err(), context.DeadlineExceeded):
		inst.end(err)
		return fault.Breakdown(fault.Timeout, "the MCP server %s did not answer in %s, and is started anew for the next call. This one may have had an effect", s.Name, text.Duration(s.settings.Timeout))
	case refused && refusal.Code == jsonrpc.CodeInvalidParams:
		return fault.New(fault.InvalidArgs, "%s", s.redact(refusal.Message))
	case refused && refusal.Code == codeNoResource:
		return fault.New(fault.NotFound, "%s", s.redact(refusal.Message))
	case refused && inst.life.Err() == nil && !isLocal(refusal):
		return fault.Breakdown(fault.Failed, "the MCP server %s answered: %s", s.Name, s.redact(refusal.Message))
	}
	inst.end(err)
	<-inst.ended
	return s.failure(inst, "failed, and is started anew for the next call")
}

// isLocal reports whether an error is the SDK's own, for a connection that it has lost.
func isLocal(e *jsonrpc.Error) bool { return -32005 <= e.Code && e.Code <= -32003 }

// catchUp lists the tools at once if the call has changed them, so that the next step has them.
func (s *Server) catchUp(inst *instance) {
	select {
	case <-inst.offerChanged:
		_ = s.refreshCatalog(inst)
	default:
	}
}
