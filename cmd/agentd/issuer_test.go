package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"agentd/test/rig"
)

// An issuer is an MCP server that wants a login, and the service that gives one. Each refresh token works once.
type issuer struct {
	url string

	stateMu  sync.Mutex
	lifetime int        // of the next token, in seconds
	needs    string     // the scope that a token must have
	failure  string     // if set, the error with which the user or a renewal is turned down
	asked    url.Values // at the last login
	issued   int
	access   map[string]bool
	refresh  string
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{lifetime: 3600, needs: "read", access: map[string]bool{}}
	dock := mcp.NewServer(&mcp.Implementation{Name: "dock"}, nil)
	dock.AddTool(&mcp.Tool{Name: "who", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		words := "you are in"
		if req.Extra != nil && req.Extra.Header != nil {
			words += " as " + req.Extra.Header.Get("Authorization")
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: words}}}, nil
	})
	choose := func(*http.Request) *mcp.Server { return dock }
	mux := http.NewServeMux()
	mux.Handle("/mcp", i.guarding(mcp.NewStreamableHTTPHandler(choose, nil)))
	mux.Handle("/sse", i.guarding(mcp.NewSSEHandler(choose, nil)))
	mux.HandleFunc("/about/{path}", func(w http.ResponseWriter, r *http.Request) {
		answer(w, http.StatusOK, rig.Object{"resource": i.url + "/" + r.PathValue("path"), "authorization_servers": []string{i.url}, "scopes_supported": []string{"read"}})
	})
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, rig.Object{
			"issuer": i.url, "authorization_endpoint": i.url + "/page", "token_endpoint": i.url + "/tokens", "registration_endpoint": i.url + "/clients",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("POST /clients", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusCreated, rig.Object{"client_id": "registered", "token_endpoint_auth_method": "none"})
	})
	mux.HandleFunc("/page", i.page)
	mux.HandleFunc("POST /tokens", i.tokens)
	web := httptest.NewUnstartedServer(mux)
	i.url = "http://" + web.Listener.Addr().String()
	web.Start()
	t.Cleanup(web.Close)
	return i
}

func answer(w http.ResponseWriter, status int, body rig.Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// with runs a function that looks at the issuer, or changes it.
func (i *issuer) with(use func()) {
	i.stateMu.Lock()
	defer i.stateMu.Unlock()
	use()
}

func (i *issuer) guarding(server http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		i.stateMu.Lock()
		known := i.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		granted := i.asked.Get("scope")
		needs := i.needs
		i.stateMu.Unlock()
		switch {
		case !known:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s/about%s"`, i.url, r.URL.Path))
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.Contains(granted, needs):
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, needs))
			w.WriteHeader(http.StatusForbidden)
		default:
			server.ServeHTTP(w, r)
		}
	}
}

func (i *issuer) page(w http.ResponseWriter, r *http.Request) {
	i.stateMu.Lock()
	defer i.stateMu.Unlock()
	i.asked = r.URL.Query()
	back := url.Values{"state": {i.asked.Get("state")}, "code": {"made-up-code"}}
	if i.failure != "" {
		back = url.Values{"state": back["state"], "error": {i.failure}}
	}
	http.Redirect(w, r, i.asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (i *issuer) tokens(w http.ResponseWriter, r *http.Request) {
	i.stateMu.Lock()
	defer i.stateMu.Unlock()
	proven := r.FormValue("code") == "made-up-code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == i.asked.Get("code_challenge")
	if r.FormValue("grant_type") == "refresh_token" {
		proven = r.FormValue("refresh_token") == i.refresh
	}
	switch {
	case i.failure != "":
		answer(w, http.StatusServiceUnavailable, rig.Object{"error": i.failure})
	case !proven || !strings.HasPrefix(r.FormValue("resource"), i.url+"/"):
		answer(w, http.StatusBadRequest, rig.Object{"error": "invalid_grant"})
	default:
		i.issued++
		access := fmt.Sprint("made-up-access-", i.issued)
		i.access[access] = true
		i.refresh = fmt.Sprint("made-up-refresh-", i.issued)
		answer(w, http.StatusOK, rig.Object{"access_token": access, "token_type": "Bearer", "expires_in": i.lifetime, "refresh_token": i.refresh})
	}
}
