package acp_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// signedOut returns a client of a user who has no settings, and the one way to sign in that it is offered.
func signedOut(t *testing.T, capabilities object) (*client, object) {
	t.Parallel()
	p := rig.NewProject(t)
	rig.Must(t, os.Remove(p.Config))
	c := connectWith(t, p, capabilities)
	methods := c.greeting["authMethods"].([]any)
	rig.Equal(t, len(methods), 1)
	rig.Contains(t, c.signInNeeded("session/new", object{"cwd": p.Dir, "mcpServers": []any{}}), "agentd setup")
	return c, methods[0].(object)
}

// signInNeeded returns the words of a request's error, which must be auth_required.
func (c *client) signInNeeded(method string, params object) string {
	c.t.Helper()
	_, err := c.call(method, params)
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	if !ok || refusal.Code != sdk.NewAuthRequired(nil).Code {
		c.t.Fatalf("%s: got %v, want auth_required", method, err)
	}
	return refusal.Message
}

// signIn answers the questions of a setup, and then has a task done over the same connection.
func (c *client) signIn(setup *exec.Cmd) {
	c.t.Helper()
	setup.Stdin = strings.NewReader("other\n" + c.URL + "\nnone\nscripted\n\n")
	if output, err := setup.CombinedOutput(); err != nil {
		c.t.Fatalf("%v\n%s", err, output)
	}
	c.open(c.Dir).complete(Say("Signed in."))
	rig.Contains(c.t, c.screen().agent, "Signed in.")
}

func argumentsOf(method object) (args []string) {
	for _, arg := range method["args"].([]any) {
		args = append(args, arg.(string))
	}
	return args
}

func TestSigningInThroughTheTerminal(t *testing.T) {
	for name, own := range map[string][]string{"arguments added": {"acp"}, "arguments replaced": nil} {
		t.Run(name, func(t *testing.T) {
			c, method := signedOut(t, object{"auth": object{"terminal": true}, "_meta": object{"terminal-auth": true}})
			rig.Equal(t, method["type"], "terminal")
			c.signIn(c.Command(append(own, argumentsOf(method)...)...))
		})
	}
}

func TestSigningInFromAnOlderClient(t *testing.T) {
	c, method := signedOut(t, object{"terminal": true, "_meta": object{"terminal-auth": true}})
	rig.Equal(t, method["type"], nil)
	command := method["_meta"].(object)["terminal-auth"].(object)
	rig.Equal(t, command["label"], "Set up agentd")
	setup := exec.CommandContext(t.Context(), command["command"].(string), argumentsOf(command)...)
	setup.Env = []string{"HOME=" + t.TempDir()} // its terminal knows nothing of the agent's environment
	for name, value := range command["env"].(object) {
		setup.Env = append(setup.Env, fmt.Sprint(name, "=", value))
	}
	c.signIn(setup)
}

func TestSigningInFromAClientWithoutATerminal(t *testing.T) {
	c, method := signedOut(t, object{})
	rig.Equal(t, []any{method["type"], method["_meta"]}, []any{nil, nil})
	rig.Contains(t, c.signInNeeded("authenticate", object{"methodId": method["id"]}), "agentd setup")
	c.signIn(c.Command("setup"))
	c.must("authenticate", object{"methodId": method["id"]})
	_, err := c.call("authenticate", object{"methodId": "password"})
	rig.Contains(t, words(err), "not a way to sign in")
}

func TestAMissingOrRefusedKeyNeedsASignIn(t *testing.T) {
	c := start(t, `model.api_key_env = "UNSET_KEY"`) // a server of one's own may want none
	place := object{"cwd": c.Dir, "mcpServers": []any{}}
	hello := object{"prompt": []any{object{"type": "text", "text": "hello"}}}
	c.Model.Play(Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"no key"}}`, http.StatusUnauthorized)
	}})
	rig.Contains(t, c.signInNeeded("session/prompt", hello), "UNSET_KEY is not set")

	c.Configure(`model.provider = "azure"`, `model.api_key_env = "UNSET_KEY"`)
	rig.Contains(t, c.signInNeeded("session/new", place), "UNSET_KEY is not set", "--api-key-command")
	c.Configure(`model.provider = "azure"`, `model.api_key_command = ["echo", "made-up"]`)
	c.must("session/new", place)

	rig.Must(t, os.Remove(c.Config))
	rig.Contains(t, c.signInNeeded("session/prompt", hello), "no model is chosen")
	c.must("session/load", place) // the past can be read without a model
	c.Configure()
	rig.Equal(t, c.send("/resume"), "end_turn")
}
