package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http" //nolint:depguard // these requests go to an MCP server, and to no model
	"net/url"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// dial returns the transport to a server that speaks HTTP.
func (s *Server) dial(inst *instance) (sdk.Transport, func(), error) {
	address, plain, err := s.newHTTPTransport(&inst.meter)
	if err != nil {
		return nil, nil, err
	}
	const farewell = time.Second // for telling it that the session is over
	stop := func() { time.AfterFunc(farewell, plain.close) }
	client := &http.Client{Transport: s.withLogin(plain, address, inst), CheckRedirect: limitRedirects}
	if s.settings.SSE {
		return &sdk.SSEClientTransport{Endpoint: address, HTTPClient: client, MaxEventSize: maxBytes}, stop, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: address, HTTPClient: client, MaxEventSize: maxBytes}, stop, nil
}

func limitRedirects(_ *http.Request, via []*http.Request) error {
	const most = 3
	if len(via) > most {
		return errors.New("it keeps redirecting: put the final address in its url")
	}
	return nil
}

// An httpTransport adds the user's headers to each request, and meters each response.
type httpTransport struct {
	base    *http.Transport
	origin  *url.URL
	headers map[string]string
	meter   *meter
	life    context.Context // its end cuts the requests that are still open
	end     context.CancelFunc
}

// newHTTPTransport returns the server's address and the way there, which the caller must close.
func (s *Server) newHTTPTransport(m *meter) (address string, t *httpTransport, err error) {
	address, err = s.address()
	if err != nil {
		return "", nil, err
	}
	origin, err := url.Parse(address)
	if err != nil {
		return "", nil, err
	}
	headers, err := s.expandAll(s.settings.Headers)
	if err != nil {
		return "", nil, err
	}
	t = &httpTransport{base: http.DefaultTransport.(*http.Transport).Clone(), origin: origin, headers: headers, meter: m}
	t.life, t.end = context.WithCancel(context.Background())
	return address, t, nil
}

func (t *httpTransport) close() {
	t.end()
	t.base.CloseIdleConnections()
}

func (t *httpTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	// Headers and tokens go only to the address that the user chose, and both a redirect and SSE's first event can name another.
	if req.URL.Host != t.origin.Host || req.URL.Scheme != t.origin.Scheme {
		return nil, fmt.Errorf("it redirects to %s: put the final address in its url", req.URL.Host)
	}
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
