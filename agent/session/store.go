package session

import (
	"encoding/json"
	"errors"
	"time"

	"agentd/agent/event"
	"agentd/agent/session/internal/store"
)

// A Store holds the sessions of all projects. It is safe for concurrent use, and several
// processes can share it.
type Store struct{ db *store.Store }

// ErrStore is in the chain of an error that is the store's, and not the fault of the request or the settings.
var ErrStore = errors.New("store")

type storeError struct{ error }

func (storeError) Is(target error) bool { return target == ErrStore }

func asStoreError(err error) error {
	if err == nil {
		return nil
	}
	return storeError{err}
}

// Open opens the store in a state folder, and creates or migrates it as needed.
func Open(stateDir string) (*Store, error) {
	db, err := store.Open(stateDir)
	if err != nil {
		return nil, storeError{err}
	}
	return &Store{db: db}, nil
}

// Exists reports whether a state folder has a store.
func Exists(stateDir string) bool { return store.Exists(stateDir) }

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// NewID returns an id for a session.
func NewID() string { return store.NewID() }

// CacheFolder returns where the commands of a project have their private caches. It need not exist.
func CacheFolder(stateDir, project string) string { return store.CacheFolder(stateDir, project) }

// UseCaches notes that a project's caches are in use, and removes those that have not been for long.
func (s *Store) UseCaches(project string) { s.db.UseCaches(project) }

// OutputFolder returns where a session keeps the whole of the results that were cut. It need not exist.
func OutputFolder(stateDir, id string) string { return store.OutputFolder(stateDir, id) }

// SaveOutput writes a text to a file in a session's [OutputFolder], and returns its path.
func (s *Store) SaveOutput(id, text string) (string, error) { return s.db.SaveOutput(id, text) }

// PruneOutputs removes the saved outputs that are too old.
func (s *Store) PruneOutputs() { s.db.PruneOutputs(0) }

// An Info describes a stored session.
type Info struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"` // its project
	Title     string    `json:"title"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`

	State   string        `json:"state"`            // [Running], [Forked], or the stop of its last run
	Outcome string        `json:"outcome"`          // the same in words
	Result  *event.Result `json:"result,omitempty"` // of its last run, if that has ended
	Copy    string        `json:"copy,omitempty"`   // for an isolated session, such as [event.CopyApplied]
}

// Running is the state of a session that some process holds.
const Running = "running"

// IsRunning reports whether some process holds the session.
func (i Info) IsRunning() bool { return i.State == Running }

// Crashed reports whether the session's process died in mid-run.
func (i Info) Crashed() bool { return i.State == string(event.Interrupted) }

// List returns sessions, the last to be written first. Where they are not empty, the
// project and the start of the id narrow the list. A negative limit is none.
func (s *Store) List(project, idPrefix string, limit int) ([]Info, error) {
	rows, err := s.db.Sessions(project, idPrefix, limit)
	var all []Info
	for _, row := range rows {
		info := s.describe(row)
		info.Copy = s.copyState(info.ID, info.Result)
		all = append(all, info)
	}
	return all, asStoreError(err)
}

func (s *Store) describe(row store.Session) Info {
	info := Info{ID: row.ID, Workspace: row.Workspace, Title: row.Title, Created: time.UnixMilli(row.Created), Updated: time.UnixMilli(row.Last.Time)}
	stop := event.Interrupted
	var result event.Result
	switch {
	case row.Last.Kind == result.Type() && json.Unmarshal(row.Last.Data, &result) == nil:
		info.Result = &result
		stop = result.Stop
	case s.IsRunning(row.ID):
		info.State = Running
		info.Outcome = Running
		return info
	case row.Last.Kind == (event.Fork{}).Type():
		info.State = Forked
		info.Outcome = Forked
		return info
	}
	info.State = string(stop)
	info.Outcome = stop.Words()
	if stop == event.Completed && result.Kind == event.Planning {
		info.Outcome = "planned"
	}
	return info
}

// IsRunning reports whether some process holds a session.
func (s *Store) IsRunning(id string) bool { return s.db.Running(id) }

// Log returns the records of a session.
func (s *Store) Log(id string) (Log, error) {
	stored, err := s.db.Records(id, 0)
	if err != nil {
		return nil, storeError{err}
	}
	return decode(id, stored)
}

// A Reader follows a session that any process may be writing.
type Reader struct {
	db    *store.Store
	id    string
	state *State
	last  int64 // the id of the last record read
}

// Reader returns a reader at the start of a session.
func (s *Store) Reader(id string) *Reader { return &Reader{db: s.db, id: id, state: newState()} }

// Next returns the events of the records that have been written since the last call.
func (r *Reader) Next() ([]event.Event, error) {
	stored, err := r.db.Records(r.id, r.last)
	if err != nil || len(stored) == 0 {
		return nil, asStoreError(err)
	}
	log, err := decode(r.id, stored)
	if err != nil {
		return nil, err
	}
	r.last = stored[len(stored)-1].ID
	var events []event.Event
	r.state.replay(log, func(e event.Event) { events = append(events, e) })
	return events, nil
}
