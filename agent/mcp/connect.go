package mcp

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// handshakeVersion is the last version of the protocol that starts with initialize. It is
// tried first, since some servers hang or exit if anything else comes before that.
const handshakeVersion = "2025-11-25"

// connect sets the instance's session. hangUp must be called even after an error.
func (s *Server) connect(inst *instance) (hangUp func(), err error) {
	hangUp, err = s.connectAs(inst, handshakeVersion)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && !isLocal(refusal) && inst.life.Err() == nil && !inst.wantsLogin.Load() {
		hangUp()
		return s.connectAs(inst, "")
	}
	return hangUp, err
}

func (s *Server) connectAs(inst *instance, version string) (hangUp func(), err error) {
	open := s.spawn
	if s.settings.URL != "" {
		open = s.dial
	}
	transport, stop, err := open(inst)
	if err != nil {
		return func() {}, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "agentd", Version: "1"}, &sdk.ClientOptions{
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { inst.noteChange() },
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) { inst.noteChange() },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { s.noteResourceChange(inst) },
	})
	//nolint:staticcheck // the servers of the version that is tried first still ask
	client.AddRoots(&sdk.Root{URI: fileURI(s.place.Dir)})
	// The SDK waits for the connection as it closes, so a server that hangs is ended first.
	release := context.AfterFunc(inst.life, stop)
	session, err := client.Connect(inst.life, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	inst.session = session
	return func() {
		release()
		stop()
		if err == nil {
			_ = session.Close()
		}
	}, err
}

func fileURI(path string) string {
	// A path on Windows starts with its drive, and a URI needs a slash before that.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return uri.String()
}
