package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http" //nolint:depguard // these requests go to an MCP server, and to no model
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentd/agent/mcp/login"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// A loginTransport sends the token of the user's login, and renews one that the server refuses.
// It never begins a login, since a run must not wait for a browser.
type loginTransport struct {
	base   http.RoundTripper
	store  login.Store
	server *Server
	inst   *instance
}

// withLogin leaves a transport as it is if the settings say who the user is.
func (s *Server) withLogin(plain *httpTransport, address string, inst *instance) http.RoundTripper {
	if plain.namesUser() {
		return plain
	}
	return &loginTransport{base: plain, store: login.At(s.place.Env.StateDir(), address), server: s, inst: inst}
}

func (t *httpTransport) namesUser() bool {
	for name := range t.headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return t.origin.User != nil
}

func (t *loginTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	token, err := t.token(req.Context(), "")
	if err != nil {
		return nil, err
	}
	resp, err := t.send(req, token)
	if err == nil && resp.StatusCode == http.StatusUnauthorized && token != "" {
		resp, err = t.sendAgain(req, token, resp)
	}
	if err != nil {
		return nil, err
	}
	// Streamable HTTP does without the stream that a GET opens.
	isEssential := req.Method == http.MethodPost || t.server.settings.SSE
	if isEssential && t.store.IsDemandedBy(req.Context(), resp) {
		t.inst.wantsLogin.Store(true)
	}
	return resp, nil
}

// token returns "" if the user is not logged in.
func (t *loginTransport) token(ctx context.Context, refused string) (string, error) {
	current, err := t.store.Current(ctx, refused)
	t.server.noteTokens(current.Secrets())
	return current.Token.AccessToken, err
}

func (t *loginTransport) send(req *http.Request, token string) (*http.Response, error) {
	if token != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return t.base.RoundTrip(req)
}

// sendAgain repeats a request with a new token. Without one, the refusal stands.
func (t *loginTransport) sendAgain(req *http.Request, refused string, refusal *http.Response) (*http.Response, error) {
	token, err := t.token(req.Context(), refused)
	if err == nil && token == "" {
		return refusal, nil
	}
	_ = refusal.Body.Close()
	if err != nil {
		return nil, err
	}
	again := req.Clone(req.Context())
	if req.GetBody != nil {
		if again.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.send(again, token)
}

// errLogin tells the user, or the model on their behalf, how to log in.
func (s *Server) errLogin() error {
	name, err := syntax.Quote(s.Name, syntax.LangBash)
	if err != nil {
		name = "NAME"
	}
	advice := "run `agentd mcp login " + name + "` in a terminal"
	if len(s.settings.Headers) > 0 {
		advice += ", or check the key in its headers"
	}
	return fault.New(fault.Failed, "the MCP server %s needs the user to log in: %s", s.Name, advice)
}

// LogIn has the user log in at a page that show is given.
func (s *Server) LogIn(ctx context.Context, show func(page string)) error {
	err := s.logIn(ctx, show)
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot log in to the MCP server %s: %s", s.redact(s.Name), text.Brief(s.redact(err.Error()), 1000))
}

func (s *Server) logIn(ctx context.Context, show func(page string)) error {
	if s.settings.URL == "" {
		return errors.New("it is a program, which takes its key from its env. Only a server with a url has a login")
	}
	address, plain, err := s.newHTTPTransport(&meter{flooded: func() {}})
	if err != nil {
		return err
	}
	defer plain.close()
	if plain.namesUser() {
		return errors.New("its settings have an Authorization header or a user, which would be sent instead. Take that out first")
	}
	client := s.settings.OAuth
	if client.ClientID, err = s.expand("client id", client.ClientID); err != nil {
		return err
	}
	if client.ClientSecret, err = s.expand("client secret", client.ClientSecret); err != nil {
		return err
	}
	header, err := s.knock(ctx, plain, address)
	if err != nil {
		return err
	}
	return login.At(s.place.Env.StateDir(), address).Authorize(ctx, client, header, show)
}

// knock returns the header of the server's answer to a stranger.
func (s *Server) knock(ctx context.Context, plain http.RoundTripper, address string) (http.Header, error) {
	method := http.MethodPost
	body := `{"jsonrpc":"2.0","id":0,"method":"ping"}`
	if s.settings.SSE {
		method = http.MethodGet
		body = ""
	}
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	client := &http.Client{Transport: plain, CheckRedirect: limitRedirects, Timeout: s.settings.Timeout}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	return resp.Header, resp.Body.Close()
}

// LogOut deletes the user's login, and reports whether there was one.
func (s *Server) LogOut(ctx context.Context) (bool, error) {
	if s.settings.URL == "" {
		return false, nil
	}
	address, err := s.address()
	if err != nil {
		return false, fmt.Errorf("cannot log out of the MCP server %s: %w", s.Name, err)
	}
	return login.At(s.place.Env.StateDir(), address).Forget(ctx)
}
