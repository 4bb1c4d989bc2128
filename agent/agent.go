// Package agent is the host: it starts runs and owns them, for every door.
//
// A door, such as the terminal or an editor, starts a [Run], draws what the run's presenter
// makes of its events, and passes on answers. Everything that a run does is decided below here.
//
// # Locks
//
// A goroutine takes locks in this order, and none that comes earlier than one it holds:
// a door's own, roster.followedMu, Agent.settlingMu, Agent.sessionsMu, Strictness.modeMu, Session.queueMu,
// Background.placeMu, those of the workspace, and last the event queue's. No lock is taken under
// Agent.storeMu, Asker.openMu or the refusals' lock. None is held while a question is open or the
// model is being asked.
package agent

import (
	"cmp"
	"errors"
	"net/http"
	"sync"
	"time"

	"agentd/agent/config"
	"agentd/agent/event"
	"agentd/agent/mcp"
	"agentd/agent/session"
	"agentd/agent/tool/language"
	"agentd/workspace"
	"agentd/workspace/changes"
)

// An Agent starts runs in one workspace, and reads its stored sessions. It is safe for concurrent use.
type Agent struct {
	options  Options
	servers  mcp.Pool
	keyring  keyring
	notifier *notifier

	contests   sync.Map      // each *Contest that is going
	leastGrace time.Duration // for the attempts that are at work, once another has passed
	roster     roster

	settlingMu sync.Mutex // held while a crash is settled, so that no caller goes on before that is done

	storeMu sync.Mutex
	store   *session.Store // opened when first needed

	sessionsMu sync.Mutex
	sessions   map[string]*hosted // those that have run here, by id
	unpriced   map[string]bool    // the models whose unknown price the user has been told of
}

// Options configure an agent.
type Options struct {
	Workspace *workspace.Workspace
	Settings  config.Sources    // its Dir is set for each run
	Transport http.RoundTripper // in place of the network, if not nil
	Review    *changes.Review   // if set, it gets the changes of every run
	Warn      func(string)      // if set, it hears at Close of what has failed too late for a run to show

	// Languages are the editor's own language servers, or nil. With them, the model hears of
	// the errors that its edits bring, and can ask for definitions, references and a rename.
	Languages language.Servers
}

// New returns an agent. It reads and opens nothing yet.
func New(options Options) *Agent {
	a := &Agent{options: options, notifier: newNotifier(), leastGrace: 5 * time.Second, sessions: map[string]*hosted{}, unpriced: map[string]bool{}}
	a.roster.followed = map[string]followed{}
	if options.Review != nil {
		options.Review.Use(shelf{a})
	}
	return a
}

// Close stops the runs and waits for them. It then ends the background processes and the
// MCP servers, and releases the store.
func (a *Agent) Close() error {
	a.endContests()
	for _, run := range a.Running() {
		run.cancel(event.ErrShutDown)
		<-run.Done()
	}
	a.notifier.close(a.options.Warn)
	a.servers.Close()
	a.endProcesses()

	a.storeMu.Lock()
	defer a.storeMu.Unlock()
	if a.store == nil {
		return nil
	}
	return a.store.Close()
}

func (a *Agent) env() config.Env { return a.options.Settings.Env }

func (a *Agent) openStore() (*session.Store, error) {
	a.storeMu.Lock()
	defer a.storeMu.Unlock()
	if a.store == nil {
		opened, err := session.Open(a.env().StateDir())
		if err != nil {
			return nil, err
		}
		a.store = opened
	}
	return a.store, nil
}

// firstTime adds a key to one of the agent's sets, and reports whether it was new.
func (a *Agent) firstTime(set map[string]bool, key string) bool {
	a.sessionsMu.Lock()
	defer a.sessionsMu.Unlock()
	known := set[key]
	set[key] = true
	return !known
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
