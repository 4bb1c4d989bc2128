package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http" //nolint:depguard // it serves the user's browser, and calls no model
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"agentd/internal/text"
)

// patience is how long the user has to log in.
const patience = 10 * time.Minute

// A callback is the address on this machine to which the browser comes back.
type callback struct {
	address  string
	listener net.Listener
}

// listen takes any free port for 0.
func listen(port int) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fmt.Errorf("the browser would have no way back: %w. Free the port, or change oauth.callback_port", err)
	}
	address := fmt.Sprintf("http://%s/callback", listener.Addr())
	if port != 0 {
		// It must be spelled as it was registered, and a client that a .mcp.json names has this form.
		address = fmt.Sprintf("http://localhost:%d/callback", port)
	}
	return &callback{address: address, listener: listener}, nil
}

func (c *callback) close() { _ = c.listener.Close() }

// await calls begin, and waits for the browser to come back with a state.
func (c *callback) await(ctx context.Context, state string, begin func()) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: receiver(state, answers)}
	go func() { _ = server.Serve(c.listener) }() // it ends with the listener
	defer shutDown(server)
	begin()

	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(patience):
		return nil, errors.New("the browser did not come back in " + text.Duration(patience) + ". Try again")
	case answer := <-answers:
		if answer.Get("code") == "" {
			reason := text.Join(": ", "the login was refused", answer.Get("error"), answer.Get("error_description"))
			return nil, errors.New(text.Brief(reason, 300))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	}
}

// receiver passes on the first query that has the state. Any page or program can send another.
func receiver(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		query := req.URL.Query()
		if query.Get("state") != state {
			http.Error(w, "This is not the login that agentd waits for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this page, and go back to the terminal.")
		select {
		case answers <- query:
		default:
		}
	}
}

// shutDown lets the browser have its page first.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
}
