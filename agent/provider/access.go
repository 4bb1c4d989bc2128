package provider

import (
	"context"
	"net/http"
	"strings"

	"agentd/internal/text"
)

// address adds what every request to the server has. The user's headers come last, and so win.
func (c *Client) address(req *http.Request) {
	req.URL.RawQuery = text.Join("&", req.URL.RawQuery, c.model.Query())
	req.Header.Set("Content-Type", "application/json")
	for name, value := range c.profile.wire.headers {
		req.Header.Set(name, value)
	}
	if c.profile.CacheKeyHeader != "" && c.session != "" {
		req.Header.Set(c.profile.CacheKeyHeader, c.session)
	}
	switch {
	case c.key == "":
	case c.profile.KeyHeader != "" && !isSignedToken(c.key):
		req.Header.Set(c.profile.KeyHeader, c.key)
	default:
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	for name, value := range c.model.Headers {
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host") // net/http takes it from here alone
}

// isSignedToken tells a JWT, as from Microsoft Entra, which is taken only as a bearer token, from a provider's own key.
func isSignedToken(key string) bool {
	return strings.HasPrefix(key, "eyJ") && strings.Count(key, ".") == 2
}

// authorise gets the first key, if that takes a command.
func (c *Client) authorise(ctx context.Context) error {
	// A failure is kept, so that a command which asks for a password does not ask twice.
	if c.keys != nil && c.key == "" && c.keyFault == nil {
		c.keyFault = c.renewKey(ctx)
	}
	return c.keyFault
}

func (c *Client) renewKey(ctx context.Context) error {
	key, err := c.keys(ctx, c.key)
	if err != nil {
		return &Error{Kind: Auth, Message: c.quote(err.Error(), 1000)}
	}
	c.key = key
	return nil
}
