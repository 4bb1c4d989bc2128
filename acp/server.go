// Package acp is the door for editors that speak the Agent Client Protocol, such as
// Zed and the JetBrains IDEs. It only translates: prompts into runs, rows into
// updates, and questions into requests for permission.
package acp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent/config"
	"agentd/agent/event"
)

// lastWords is how long the runs get to end, once the client has gone or stopped reading.
const lastWords = 5 * time.Second

// A server is agentd's side of one connection.
type server struct {
	env     config.Env
	version string
	input   *input
	conn    *sdk.AgentSideConnection
	lasting context.Context // ends, as abandoned, with the connection

	sessionsMu sync.Mutex // guards the rest
	can        sdk.ClientCapabilities
	sessions   map[sdk.SessionId]*openSession
}

var _ sdk.AgentLoader = (*server)(nil)

// Serve speaks ACP until the client leaves or ctx ends. Runs that are going are then
// stopped, and can be resumed.
func Serve(ctx context.Context, in io.Reader, out io.Writer, env config.Env, version string) error {
	lasting, end := context.WithCancelCause(context.WithoutCancel(ctx))
	s := &server{env: env, version: version, input: newInput(in), lasting: lasting, sessions: map[sdk.SessionId]*openSession{}}
	s.conn = sdk.NewAgentSideConnection(s, out, s.input)
	s.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would log a broken message, prompt and all
	close(s.input.ready)

	var err error
	select {
	case <-ctx.Done():
	case <-s.conn.Done():
		if !s.input.ended.Load() {
			err = errors.New("the client sent a message of more than 10 MiB, or a prompt of more than 64 MiB. Name a large file instead of attaching it")
		}
	}
	end(event.ErrEditorClosed)
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.sessionsMu.Lock()
		sessions := s.sessions
		s.sessions = map[sdk.SessionId]*openSession{}
		s.sessionsMu.Unlock()
		for _, session := range sessions {
			session.close()
		}
	}()
	select {
	case <-closed:
	case <-time.After(lastWords):
	}
	return err
}

func (s *server) Initialize(_ context.Context, req sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	s.sessionsMu.Lock()
	defer s.sessionsMu.Unlock()
	s.can = req.ClientCapabilities
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "agentd", Version: s.version},
		AuthMethods:     []sdk.AuthMethod{s.authMethod(s.can)},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{EmbeddedContext: true, Image: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
				AdditionalDirectories: &sdk.SessionAdditionalDirectoriesCapabilities{}, Fork: &sdk.SessionForkCapabilities{},
			},
		},
	}, nil
}

// Cancel has nothing left to do: the connection has ended the prompt's context.
func (*server) Cancel(context.Context, sdk.CancelNotification) error { return nil }

// The library wants these two, which agentd does not offer.

func (*server) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*server) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

// The codes of errors.
const (
	invalid      = -32602
	failed       = -32603
	notFound     = -32002
	signInNeeded = -32000 // the protocol's auth_required
)

// refusal returns an error whose words are in its message, which is the part that clients show.
// One that has its code already keeps it.
func refusal(code int, err error) error {
	if err == nil {
		return nil
	}
	if coded, ok := errors.AsType[*sdk.RequestError](err); ok {
		return coded
	}
	return sdk.NewRequestError(code, err.Error(), nil)
}
