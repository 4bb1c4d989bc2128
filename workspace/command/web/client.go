// Package web fetches a page for the model, and turns it into text. It connects only where it is told
// that it may, and sends nothing of the user's: no cookie, no credentials and no secret in an address.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"agentd/internal/fault"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace/command/network"
)

const (
	maxSize      = 5 << 20 // after decompression
	maxRedirects = 10

	// maxTime is for all requests and the conversion together. The wait for a yes does not count.
	maxTime = 30 * time.Second
)

// A Page is what was found at an address.
type Page struct {
	Address string // after redirects
	Text    string // without secrets
}

// A Client fetches pages.
type Client struct {
	// WayTo rules on each address before it is requested. It may wait for the user.
	WayTo   func(context.Context, *url.URL) (network.Way, error)
	Secrets *secret.Set
}

// Get fetches the page at an address that [Parse] has returned. Its errors are written for the model.
func (c Client) Get(ctx context.Context, address *url.URL) (Page, error) {
	timeLeft := maxTime
	for range maxRedirects + 1 {
		way, err := c.WayTo(ctx, address)
		if err != nil {
			return Page{}, explain(ctx, address, err)
		}
		started := time.Now()
		page, next, err := c.request(ctx, address, way, timeLeft)
		if err != nil {
			return Page{}, explain(ctx, address, err)
		}
		if next == nil {
			return page, nil
		}
		timeLeft -= time.Since(started)
		address = next
	}
	return Page{}, fault.New(fault.Failed, "the page redirects more than %d times, perhaps to a login. Try another source", maxRedirects)
}

// request returns a page, or the address that it redirects to.
func (c Client) request(ctx context.Context, address *url.URL, way network.Way, timeout time.Duration) (page Page, next *url.URL, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return Page{}, nil, err
	}
	request.Header.Set("User-Agent", "agentd")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	response, err := transportFor(way).RoundTrip(request)
	if err != nil {
		return Page{}, nil, err
	}
	defer response.Body.Close()
	if location := response.Header.Get("Location"); response.StatusCode/100 == 3 && location != "" {
		next, err = c.redirect(address, location)
		return Page{}, next, err
	}
	content, err := c.read(ctx, address, response)
	if response.StatusCode/100 != 2 {
		return Page{}, nil, errStatus(address, response.StatusCode, content)
	}
	return Page{Address: address.String(), Text: content}, nil, err
}

func transportFor(way network.Way) *http.Transport {
	transport := &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 256 << 10}
	if way.Proxy != nil {
		transport.Proxy = http.ProxyURL(way.Proxy)
		return transport
	}
	// The name is not looked up again, since the second answer could be another.
	transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return dialAny(ctx, way.Addresses) }
	return transport
}

func dialAny(ctx context.Context, addresses []netip.AddrPort) (conn net.Conn, err error) {
	dialer := net.Dialer{Timeout: maxTime / 4} // so that there is time for the next
	for _, address := range addresses {
		if conn, err = dialer.DialContext(ctx, "tcp", address.String()); err == nil {
			break
		}
	}
	return conn, err
}

func (c Client) redirect(from *url.URL, location string) (*url.URL, error) {
	if whole, err := from.Parse(location); err == nil {
		location = whole.String()
	}
	next, err := Parse(location, c.Secrets)
	if err != nil {
		return nil, fault.New(fault.Denied, "%s redirects, and was not followed: %s. Try another source", from.Host, text.FirstSentence(err.Error()))
	}
	return next, nil
}

// read returns the text of a response.
func (c Client) read(ctx context.Context, address *url.URL, response *http.Response) (string, error) {
	contentType := response.Header.Get("Content-Type")
	if isMedia(contentType) {
		return "", errBinary(contentType)
	}
	// The transport has undone gzip, which is all that it asks for.
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return "", errBinary("compressed as " + encoding)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxSize+1))
	if err != nil {
		return "", err
	}
	if len(body) > maxSize {
		return "", errTooLarge(fmt.Sprintf("has more than %d MiB", maxSize>>20))
	}
	content, isHTML, err := decode(body, contentType)
	if err != nil {
		return "", err
	}
	if isHTML {
		content, err = c.markdownOf(ctx, content, address)
	}
	return c.Secrets.Conceal(content), err
}

func errTooLarge(how string) error {
	return fault.New(fault.TooLarge, "the page %s. Look for a smaller one, or save it with curl in bash and search that", how)
}

func errStatus(address *url.URL, status int, content string) error {
	kind := fault.Failed
	advice := "Try another source"
	switch status {
	case http.StatusNotFound, http.StatusGone:
		kind = fault.NotFound
		advice = "Check the URL, or follow the links of a page above it"
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = "No credentials are ever sent, so try another source"
	}
	if said := text.Brief(content, 500); said != "" {
		advice += ". It said: " + said
	}
	return fault.New(kind, "%s answered %d %s. %s", address.Host, status, http.StatusText(status), advice)
}

// explain turns the error of a request into a fault. None is a breakdown, since the next host may work.
func explain(ctx context.Context, address *url.URL, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !fault.IsBreakdown(err): // it is a fault already
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "the page from %s was not there within %s. Try another source", address.Host, text.Duration(maxTime))
	}
	return fault.New(fault.Failed, "nothing could be fetched from %s: %s. Check the URL, or try another source", address.Host, text.Brief(err.Error(), 300))
}
