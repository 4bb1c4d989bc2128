// Package agent runs the loop: ask the model, run its tool calls, ask again.
//
// A door, such as the terminal or an editor, starts a [Run], reads its events and
// answers its questions. Everything that a run does is decided here.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"agentd/agent/config"
	"agentd/agent/mcp"
	"agentd/agent/session/store"
	"agentd/workspace"
)

// An Agent starts runs in one workspace, and reads its stored sessions. It is
// safe for concurrent use.
type Agent struct {
	options Options

	mu        sync.Mutex
	store     *store.Store // opened when first needed
	pool      mcp.Pool
	processes map[string]*processes // by session

	commandsOf sync.Map // a *sessionCommands for each session that has run
	unpriced   sync.Map // the models whose unknown price the user has been told of
	reviewed   sync.Map // the sessions whose changes the review has had
}

// Options configure an agent.
type Options struct {
	Workspace *workspace.Workspace
	Settings  config.Sources    // its Dir is set for each run
	Transport http.RoundTripper // in place of the network, if not nil

	Review    *workspace.Review // if set, it gets the changes of every run
	Languages Languages         // may be nil
}

// New returns an agent. It reads and opens nothing yet.
func New(options Options) *Agent { return &Agent{options: options, processes: map[string]*processes{}} }

// Close ends the background processes and the MCP servers, and releases the store. Every run must have ended.
func (a *Agent) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pool.Close()
	for _, p := range a.processes {
		p.Close()
	}
	if a.store == nil {
		return nil
	}
	return a.store.Close()
}

// ErrStore is in the chain of an error that is the session store's, and not the
// fault of the request or the settings.
var ErrStore = errors.New("store")

type storeError struct{ error }

func (storeError) Is(target error) bool { return target == ErrStore }

func (a *Agent) openStore() (*store.Store, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.store == nil {
		opened, err := store.Open(a.options.Settings.Env.StateDir())
		if err != nil {
			return nil, storeError{err}
		}
		a.store = opened
	}
	return a.store, nil
}

// folder returns the workspace folder that holds path, or else the first.
func (a *Agent) folder(path string) (string, error) {
	folders := a.options.Workspace.Folders()
	switch {
	case len(folders) == 0:
		return "", errors.New("no folder is open. Open the project's folder, then ask again")
	case path == "":
		return folders[0], nil
	}
	return cmp.Or(a.options.Workspace.FolderOf(path), folders[0]), nil
}

// load reads the settings anew, so that a change holds from the next run on.
func (a *Agent) load(dir string, flags map[string]any) (*config.Settings, []string, error) {
	sources := a.options.Settings
	sources.Dir, sources.Flags = dir, a.flags(flags)
	return config.Load(sources)
}

// settings is like load, and insists on a model.
func (a *Agent) settings(dir string, flags map[string]any) (*config.Settings, []string, error) {
	s, warnings, err := a.load(dir, flags)
	switch {
	case err != nil:
		return nil, nil, err
	case s.Model.Name == "":
		err = errors.New("no model is chosen. Run `agentd setup` in a terminal to choose one")
	case s.Model.URL() == "":
		err = fmt.Errorf("the model %q has no address: it needs model.base_url, or a provider that has one. Run `agentd setup` in a terminal", s.Model.Name)
	}
	if err != nil && len(warnings) > 0 {
		err = fmt.Errorf("%w\n%s", err, warnings[0])
	}
	return s, warnings, err
}

// view returns the store, and the files as a session may use them. The caller must close those.
func (a *Agent) view(s Session) (*store.Store, *workspace.View, error) {
	sessions, err := a.openStore()
	if err != nil {
		return nil, nil, err
	}
	settings, _, err := a.load(s.Workspace, nil)
	if err != nil {
		return nil, nil, err
	}
	return sessions, a.options.Workspace.View(s.Workspace, a.rules(s.ID, s.Workspace, settings, sessions), nil), nil
}
