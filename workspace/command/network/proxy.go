package network

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"agentd/workspace/command/sandbox"
)

// A Proxy is an HTTP proxy that the user's environment names. It leads everywhere, so a
// command does not get to it directly. Each request is read and ruled on first, and gets
// the proxy's password, which the command does not have.
type Proxy struct {
	at      endpoint
	address *url.URL
}

// ProxyIn returns the proxy that an environment variable names, if it does.
func ProxyIn(name, value string) (Proxy, bool) {
	switch strings.ToLower(name) {
	case "http_proxy", "https_proxy", "all_proxy", "npm_config_proxy", "npm_config_https_proxy", "pip_proxy", "cargo_http_proxy":
	default:
		return Proxy{}, false
	}
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	address, err := url.Parse(value)
	if err != nil {
		return Proxy{}, false
	}
	at, ok := endpointOf(address)
	return Proxy{at, address}, ok
}

// ForCommands returns the address by which commands know the proxy.
func (p Proxy) ForCommands() string { return "http://" + p.at.String() }

func (p Proxy) dial(ctx context.Context) (net.Conn, error) {
	if p.address.Scheme == "https" {
		return (&tls.Dialer{}).DialContext(ctx, "tcp", p.at.String())
	}
	return (&net.Dialer{}).DialContext(ctx, "tcp", p.at.String())
}

// relay returns an address that takes one connection, from a port, on to the proxy.
func (g *Gate) relay(ctx context.Context, caller sandbox.Caller, proxy Proxy, from uint16) (netip.AddrPort, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return netip.AddrPort{}, err
	}
	go func() {
		if client := acceptFrom(ctx, listener, from); client != nil {
			defer closeWith(ctx, client)()
			g.forward(ctx, caller, client, proxy)
		}
	}()
	return netip.MustParseAddrPort(listener.Addr().String()), nil
}

// acceptFrom turns other users of the machine away.
func acceptFrom(ctx context.Context, listener net.Listener, port uint16) net.Conn {
	defer closeWith(ctx, listener)()
	for {
		client, err := listener.Accept()
		if err != nil {
			return nil
		}
		if netip.MustParseAddrPort(client.RemoteAddr().String()).Port() == port {
			return client
		}
		_ = client.Close()
	}
}

// closeWith closes c when ctx ends or the returned function is called.
func closeWith(ctx context.Context, c io.Closer) func() {
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	return func() {
		stop()
		_ = c.Close()
	}
}

// forward passes the requests that are permitted on, until one of them opens a tunnel.
func (g *Gate) forward(ctx context.Context, caller sandbox.Caller, client net.Conn, proxy Proxy) {
	upstream, err := proxy.dial(ctx)
	if err != nil {
		return
	}
	defer closeWith(ctx, upstream)()
	requests, responses := bufio.NewReader(client), bufio.NewReader(upstream)
	for {
		request, err := http.ReadRequest(requests)
		if err != nil {
			return
		}
		if to, ok := targetOf(request); !ok || !g.permits(ctx, caller, []endpoint{to}) {
			_, _ = io.WriteString(client, "HTTP/1.1 403 Not allowed by agentd\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
			return
		}
		if user := proxy.address.User; user != nil {
			password, _ := user.Password()
			request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		}
		request.Header.Del("Expect") // its interim response would pass for the real one
		if request.WriteProxy(upstream) != nil {
			return
		}
		response, err := http.ReadResponse(responses, request)
		if err != nil {
			return
		}
		if request.Method == http.MethodConnect && response.StatusCode == http.StatusOK {
			_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() {
				_, _ = io.Copy(upstream, requests)
				_ = upstream.Close()
			}()
			_, _ = io.Copy(client, responses)
			return
		}
		err = response.Write(client)
		if _ = response.Body.Close(); err != nil || response.Close {
			return
		}
	}
}

func targetOf(request *http.Request) (endpoint, bool) {
	address := *request.URL
	if request.Method == http.MethodConnect {
		address.Scheme = "https"
	}
	return endpointOf(&address)
}
