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

// connect sets the instance's session. hangUp must be called even after an error.
func (s *Server) connect(inst *instance) (hangUp func(), err error) {
	hangUp, err = s.connectAs(inst, handshakeVersion)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && !isLocal(refusal) && inst.life.Err() == nil {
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

// dial returns the transport to a server that speaks streamable HTTP.
func (s *Server) dial(inst *instance) (sdk.Transport, func(), error) {
	headers, err := s.expandAll(s.settings.Headers)
	if err != nil {
		return nil, nil, err
	}
	const farewell = time.Second // for telling it that the session is over
	life, cutRequests := context.WithCancel(context.Background())
	base := http.DefaultTransport.(*http.Transport).Clone()
	client := &http.Client{
		Transport:     &httpTransport{base: base, headers: headers, meter: &inst.meter, life: life},
		CheckRedirect: stayAtAddress,
	}
	stop := func() {
		time.AfterFunc(farewell, func() {
			cutRequests()
			base.CloseIdleConnections()
		})
	}
	return &sdk.StreamableClientTransport{Endpoint: s.settings.URL, HTTPClient: client, MaxEventSize: maxBytes}, stop, nil
}

// stayAtAddress lets the headers go only to the address that the user chose.
func stayAtAddress(next *http.Request, via []*http.Request) error {
	const maxRedirects = 3
	first := via[0].URL
	if next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(via) > maxRedirects {
		return fmt.Errorf("it redirects to %s: put the final address in its url", next.URL.Host)
	}
	return nil
}

// An httpTransport adds the user's headers to each request, and meters each response.
type httpTransport struct {
	base    http.RoundTripper
	headers map[string]string
	meter   *meter
	life    context.Context // its end cuts the requests that are still open
}

func (t *httpTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	unbind := context.AfterFunc(t.life, cancel)
	release := func() {
		unbind()
		cancel()
	}
	req = req.Clone(ctx)
	for name, value := range t.headers {
		req.Header.Set(name, value)
	}
	resp, err := t.base.RoundTrip(req)
	if err != nil {
		release()
		return nil, err
	}
	resp.Body = meteredBody{Reader: t.meter.reader(resp.Body), original: resp.Body, release: release}
	return resp, nil
}

type meteredBody struct {
	io.Reader
	original io.Closer
	release  func()
}

func (b meteredBody) Close() error {
	defer b.release()
	return b.original.Close()
}
