// Package login owns the user's OAuth logins to MCP servers: making one in a browser, keeping
// it in the state folder, and renewing its token.
package login

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"agentd/internal/secret"
)

const folder = "logins"

// A Store keeps the login for one address. It goes by the address and not by a server's name, so
// that no workspace can have a token sent elsewhere. It holds nothing in memory, since other
// processes log in, log out and renew too.
type Store struct {
	address string
	file    string // "" without a state folder
}

// At returns the store for the address of a server.
func At(stateDir, address string) Store {
	if stateDir == "" {
		return Store{address: address}
	}
	name := fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(address)))
	return Store{address: address, file: filepath.Join(stateDir, folder, name)}
}

// A Login is a token, with all that it takes to renew it. The zero Login is none.
type Login struct {
	Token        oauth2.Token     `json:"token"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Resource     string           `json:"resource"`         // the server, as the issuer knows it
	Scopes       []string         `json:"scopes,omitempty"` // that were asked for, or have been missed since
}

// Secrets returns what would let someone act as the user.
func (l Login) Secrets() []secret.Value {
	var found []secret.Value
	for _, value := range []string{l.Token.AccessToken, l.Token.RefreshToken, l.ClientSecret} {
		if secret.Hidable(value) {
			found = append(found, secret.Value{Name: "mcp_login", Text: value})
		}
	}
	return found
}

// Secrets returns those of all logins in a state folder.
func Secrets(stateDir string) []secret.Value {
	if stateDir == "" {
		return nil
	}
	var found []secret.Value
	entries, _ := os.ReadDir(filepath.Join(stateDir, folder))
	for _, entry := range entries {
		found = append(found, load(filepath.Join(stateDir, folder, entry.Name())).Secrets()...)
	}
	return found
}

// load returns no login if the file is missing or damaged: the user then logs in again.
func load(file string) Login {
	data, err := os.ReadFile(file)
	if err != nil {
		return Login{}
	}
	var l Login
	if err := json.Unmarshal(data, &l); err != nil {
		return Login{}
	}
	return l
}

// update replaces the login, while no other process can.
func (s Store) update(ctx context.Context, change func(Login) (Login, error)) (Login, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return Login{}, err
	}
	defer unlock()
	l, err := change(load(s.file))
	if err != nil {
		return Login{}, err
	}
	data, err := json.Marshal(l)
	if err != nil {
		return Login{}, err
	}
	// Readers take no lock, so they must never meet half a file.
	if err := os.WriteFile(s.file+".new", data, 0o600); err != nil {
		return Login{}, err
	}
	return l, os.Rename(s.file+".new", s.file)
}

func (s Store) lock(ctx context.Context) (unlock func(), err error) {
	if s.file == "" {
		return nil, errors.New("there is no home folder to keep a login in; set AGENTD_STATE_DIR")
	}
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.file + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Forget deletes the login, and reports whether there was one.
func (s Store) Forget(ctx context.Context) (bool, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	hadToken := load(s.file).Token.AccessToken != ""
	if err := os.Remove(s.file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return hadToken, nil
}
