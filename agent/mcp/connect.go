package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http" //nolint:depguard // these requests go to an MCP server, and to no model
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// handshakeVersion is the last version of the protocol that starts with initialize. It is
// tried first, since some servers hang or exit if anything else comes before that.
const handshakeVersion = "2025-11-25"

// connect sets the link's session. hangUp must be called even after an error.
func (s *Server) connect(l *link) (hangUp func(), err error) {
	hangUp, err = s.connectAs(l, handshakeVersion)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && !isLocal(refusal) && l.life.Err() == nil {
		hangUp()
		return s.connectAs(l, "")
	}
	return hangUp, err
}

func (s *Server) connectAs(l *link, version string) (hangUp func(), err error) {
	open := s.spawn
	if s.settings.URL != "" {
		open = s.dial
	}
	transport, stop, err := open(l)
	if err != nil {
		return func() {}, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "agentd", Version: "1"}, &sdk.ClientOptions{
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {
			select {
			case l.changed <- struct{}{}:
			default:
			}
		},
	})
	//nolint:staticcheck // the servers of the version that is tried first still ask
	client.AddRoots(&sdk.Root{URI: (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.place.Dir), "/")}).String()})
	// The SDK waits for the connection as it closes, so a server that hangs is ended first.
	release := context.AfterFunc(l.life, stop)
	session, err := client.Connect(l.life, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	l.session = session
	return func() {
		release()
		if stop(); err == nil {
			_ = session.Close()
		}
	}, err
}

// dial returns the transport to a server that speaks streamable HTTP.
func (s *Server) dial(l *link) (sdk.Transport, func(), error) {
	headers, err := s.expandAll(s.settings.Headers)
	if err != nil {
		return nil, nil, err
	}
	const farewell = time.Second // for telling it that the session is over
	ctx, cut := context.WithCancel(context.Background())
	base := http.DefaultTransport.(*http.Transport).Clone()
	client := &http.Client{
		Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			bound, cancel := context.WithCancel(req.Context())
			release := context.AfterFunc(ctx, cancel)
			req = req.Clone(bound)
			for name, value := range headers {
				req.Header.Set(name, value)
			}
			resp, err := base.RoundTrip(req)
			if err != nil {
				release()
				cancel()
				return nil, err
			}
			resp.Body = body{l.meter.reader(resp.Body), resp.Body, func() { release(); cancel() }}
			return resp, nil
		}),
		// The headers go only to the address that the user chose.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(via) > 3 {
				return fmt.Errorf("it redirects to %s: put the final address in its url", next.URL.Host)
			}
			return nil
		},
	}
	return &sdk.StreamableClientTransport{Endpoint: s.settings.URL, HTTPClient: client, MaxEventSize: maxBytes}, func() {
		time.AfterFunc(farewell, func() {
			cut()
			base.CloseIdleConnections()
		})
	}, nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

type body struct {
	io.Reader
	closer io.Closer
	done   func()
}

func (b body) Close() error {
	defer b.done()
	return b.closer.Close()
}
