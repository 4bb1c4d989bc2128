package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/agent/config"
	"agentd/agent/provider"
	"agentd/internal/environ"
	"agentd/internal/procgroup"
	"agentd/internal/secret"
	"agentd/internal/text"
)

// A keyring holds the keys that model.api_key_command has printed, so that a vault which asks
// for a fingerprint does not ask at each run.
type keyring struct {
	keysMu sync.Mutex        // no other mutex is taken under it
	keys   map[string]string // by command
}

func (k *keyring) get(command []string) string {
	k.keysMu.Lock()
	defer k.keysMu.Unlock()
	return k.keys[fmt.Sprintf("%q", command)]
}

func (k *keyring) put(command []string, key string) {
	k.keysMu.Lock()
	defer k.keysMu.Unlock()
	if k.keys == nil {
		k.keys = map[string]string{}
	}
	k.keys[fmt.Sprintf("%q", command)] = key
}

// keySource returns nil unless the model's key comes from a command. Each key joins the secrets.
func (a *Agent) keySource(model config.Model, secrets *secret.Set) provider.KeySource {
	command := model.APIKeyCommand
	if len(command) == 0 || a.env().Get("AGENTD_API_KEY") != "" {
		return nil
	}
	return func(ctx context.Context, refused string) (string, error) {
		key := a.keyring.get(command)
		if key == "" || key == refused {
			var err error
			if key, err = runKeyCommand(ctx, a.env(), command); err != nil {
				return "", fmt.Errorf("model.api_key_command gave no key: %w", err)
			}
			a.keyring.put(command, key)
		}
		secrets.AddKey(key)
		return key, nil
	}
}

// runKeyCommand returns the first line that a command prints. It runs outside the sandbox, and so
// not in the workspace, where the agent could change what it does.
func runKeyCommand(ctx context.Context, env config.Env, command []string) (string, error) {
	const patience = 2 * time.Minute // someone may have to unlock a vault
	program, err := environ.FindProgram(env, command[0])
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var printed, complained firstBytes
	cmd := exec.Command(program, command[1:]...)
	cmd.Dir = keyCommandFolder(env)
	cmd.Env = env
	cmd.Stdout = &printed
	cmd.Stderr = &complained
	cmd.WaitDelay = time.Second
	kill, err := procgroup.Start(cmd)
	if err != nil {
		return "", err
	}
	defer kill()
	context.AfterFunc(ctx, kill)
	err = cmd.Wait()

	line, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(printed), "\uFEFF")), "\n")
	key := strings.TrimSpace(line)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("%s was still running after %s", command[0], text.Duration(patience))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s ended with %s", command[0], text.Join(": ", err.Error(), provider.Redact(strings.TrimSpace(string(complained)), key)))
	case key == "":
		return "", fmt.Errorf("%s printed nothing", command[0])
	case len(key) >= maxKey || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", fmt.Errorf("the first line that %s printed is not a key alone", command[0])
	}
	return key, nil
}

// keyCommandFolder returns that of the user's settings, or else the nearest above it that exists.
func keyCommandFolder(env config.Env) string {
	dir := filepath.Dir(env.UserFile())
	for {
		if _, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

const maxKey = 16 << 10

// firstBytes keeps as much of an output as a key can have.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxKey-len(*b))]...)
	return len(p), nil
}

// expandHeaders returns a model's headers with the variables filled in.
func expandHeaders(env config.Env, model config.Model) (map[string]string, error) {
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(model.Headers)) {
		value, err := environ.Expand(env, model.Headers[name])
		if err != nil {
			return nil, fmt.Errorf("model.headers.%s %w", name, err)
		}
		headers[name] = strings.TrimSpace(value)
	}
	return headers, nil
}

// addModelSecrets adds what lets someone use the model: its key, and what looks secret in its headers and its query.
func (a *Agent) addModelSecrets(secrets *secret.Set, model config.Model) {
	secrets.AddKey(a.env().Key(model))
	secrets.AddKey(a.keyring.get(model.APIKeyCommand))
	add := func(name, value string) {
		found, _ := secret.InVariable(strings.ReplaceAll(name, "-", "_"), value)
		secrets.Add(found...)
	}
	headers, _ := expandHeaders(a.env(), model) // if that fails, no run starts
	for name, value := range headers {
		add(name, value[strings.LastIndexByte(value, ' ')+1:]) // without a scheme such as Bearer
	}
	query, _ := url.ParseQuery(model.Query())
	for name := range query {
		add(name, query.Get(name))
	}
}
