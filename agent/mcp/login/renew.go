package login

import (
	"context"
	"errors"
	"fmt"
	"net/http" //nolint:depguard // these requests go to an issuer of tokens, and to no model
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// Current returns the login, renewed if its token has run out or is one that the server has
// refused. The zero Login means that the user must log in.
func (s Store) Current(ctx context.Context, refused string) (Login, error) {
	isGood := func(l Login) bool { return l.Token.Valid() && l.Token.AccessToken != refused }
	l := load(s.file)
	if isGood(l) {
		return l, nil
	}
	if l.Token.RefreshToken == "" {
		return Login{}, nil
	}
	return s.update(ctx, func(l Login) (Login, error) {
		// A refresh token often works only once, and another process may have been first.
		if isGood(l) || l.Token.RefreshToken == "" {
			return l, nil
		}
		return l.renewed(ctx)
	})
}

func (l Login) renewed(ctx context.Context) (Login, error) {
	ctx, cancel := outlasting(ctx)
	defer cancel()
	client := newClient()
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// The library's own renewal cannot name the resource, which MCP demands of each request for a token.
	request := clientcredentials.Config{
		ClientID:       l.ClientID,
		ClientSecret:   l.ClientSecret,
		TokenURL:       l.TokenURL,
		AuthStyle:      l.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.Token.RefreshToken}, "resource": {l.Resource}},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if isFinal(err) {
		return Login{Scopes: l.Scopes}, nil
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of the answer may quote the token.
		return Login{}, fmt.Errorf("its login could not be renewed, since the issuer answered %s. Try again later", refusal.Response.Status)
	}
	if err != nil {
		return Login{}, fmt.Errorf("its login could not be renewed: %w", err)
	}
	l.Token = *token
	return l, nil
}

// outlasting returns a context that ends a moment after another. An issuer may retire the old
// token as it answers, so not to wait for that answer would log the user out.
func outlasting(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 2 * time.Second
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unbind := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		unbind()
		cancel()
	}
}

// isFinal reports whether an issuer has refused a login for good, and is not just in trouble.
func isFinal(err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refusal.ErrorCode == "temporarily_unavailable" {
		return false
	}
	return slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusUnauthorized}, refusal.Response.StatusCode)
}

func newClient() *http.Client { return &http.Client{Timeout: 30 * time.Second} }

// IsDemandedBy reports whether a server's answer asks for a login, or for one that allows more.
// It keeps any scopes that the answer misses for the next login.
func (s Store) IsDemandedBy(ctx context.Context, resp *http.Response) bool {
	if resp.StatusCode != http.StatusUnauthorized && resp.StatusCode != http.StatusForbidden {
		return false
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			// If this fails, the next login only asks for as much as the last.
			_, _ = s.update(ctx, func(l Login) (Login, error) {
				l.Scopes = union(l.Scopes, strings.Fields(challenge.Params["scope"]))
				return l, nil
			})
			return true
		}
	}
	return resp.StatusCode == http.StatusUnauthorized
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
