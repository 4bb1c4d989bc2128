package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http" //nolint:depguard // these requests go to an issuer of tokens, and to no model
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"agentd/agent/config"
)

// Authorize has the user log in at a page that show is given, and keeps the login. The header is that
// of the server's answer to a stranger, which may say where its issuer is and what to ask for.
func (s Store) Authorize(ctx context.Context, client config.OAuth, header http.Header, show func(page string)) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address, nil)
	if err != nil {
		return err
	}
	if !isPrivate(req.URL) {
		return errors.New("its url does not start with https://, so others could read the token")
	}
	back, err := listen(client.CallbackPort)
	if err != nil {
		return err
	}
	defer back.close()

	var made Login
	flow := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           back.address,
		Client:                newClient(),
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true, // it must still match
		ScopeFilter:           func(offered []string) []string { return union(offered, load(s.file).Scopes) },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil || !isPrivate(page) {
				return nil, errors.New("the page for its login does not start with https://")
			}
			made.Resource = page.Query().Get("resource")
			return back.await(ctx, page.Query().Get("state"), func() { show(page.String()) })
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			made.take(used, token)
			return oauth2.StaticTokenSource(token), nil
		},
	}
	identify(flow, client)
	handler, err := auth.NewAuthorizationCodeHandler(flow)
	if err != nil {
		return err
	}
	// Some servers let a stranger in and refuse only calls, so the answer counts as a refusal whatever it was.
	err = handler.Authorize(ctx, req, &http.Response{StatusCode: http.StatusUnauthorized, Header: header, Body: http.NoBody})
	if err != nil && made.Resource == "" && client.ClientID == "" {
		return fmt.Errorf("%w. If it takes only clients that it knows, set oauth.client_id; if it takes a key, put that in its headers", err)
	}
	if err != nil {
		return err
	}
	_, err = s.update(ctx, func(Login) (Login, error) { return made, nil })
	return err
}

func (l *Login) take(used *oauth2.Config, token *oauth2.Token) {
	l.Token = *token
	l.ClientID = used.ClientID
	l.ClientSecret = used.ClientSecret
	l.TokenURL = used.Endpoint.TokenURL
	l.AuthStyle = used.Endpoint.AuthStyle
	l.Scopes = used.Scopes
}

// identify has the flow use the client of the settings, or else register one.
func identify(flow *auth.AuthorizationCodeHandlerConfig, client config.OAuth) {
	if client.ClientID == "" {
		flow.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName:              "agentd",
			RedirectURIs:            []string{flow.RedirectURL},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
			TokenEndpointAuthMethod: "none",
		}}
		return
	}
	flow.PreregisteredClient = &oauthex.ClientCredentials{ClientID: client.ClientID}
	if client.ClientSecret != "" {
		flow.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: client.ClientSecret}
	}
}

// isPrivate reports whether what is sent to an address is encrypted, or stays on this machine.
func isPrivate(address *url.URL) bool {
	isLocal := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	return address.Scheme == "https" || address.Scheme == "http" && isLocal
}
