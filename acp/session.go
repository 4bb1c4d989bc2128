package acp

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/agent/session"
	"agentd/workspace"
)

// An openSession is one that the client has open. Each has a workspace of its own, since
// the client chooses the folders by session.
type openSession struct {
	id      sdk.SessionId
	dir     string // the real path at which relative ones start
	env     config.Env
	conn    *sdk.AgentSideConnection
	can     sdk.ClientCapabilities
	files   *files
	ws      *workspace.Workspace
	agent   *agent.Agent
	mcp     map[string]any // the client's servers, as settings
	lasting context.Context
	end     context.CancelFunc

	promptMu  sync.Mutex // held for a prompt, and guards these:
	current   string     // the stored session that it carries on, once a run has started: see turnTo
	warnings  []string   // about the session's set-up
	told      int        // how many of them the user has had
	sentPlan  []sdk.PlanEntry
	sentUsage sdk.SessionUsageUpdate

	choicesMu sync.Mutex // guards the rest
	choices   choices
	running   []*agent.Run // which a change of mode may apply to; none between prompts
}

// newSession prepares a session in folders, of which the first is the main one.
func (s *server) newSession(id sdk.SessionId, folders []string, servers []sdk.McpServer) (*openSession, error) {
	s.sessionsMu.Lock()
	n := &openSession{id: id, env: s.env, conn: s.conn, can: s.can, files: &files{conn: s.conn, session: id, can: s.can.Fs}}
	s.sessionsMu.Unlock()
	n.ws = workspace.New(n.files)
	n.agent = agent.New(agent.Options{Workspace: n.ws, Settings: config.Sources{Env: s.env}})
	n.lasting, n.end = context.WithCancel(s.lasting)
	for _, folder := range folders {
		err := fmt.Errorf("cannot use %q as a workspace: the path must be absolute", folder)
		if filepath.IsAbs(folder) {
			err = n.ws.AddFolder(folder)
		}
		if err != nil {
			n.close()
			return nil, refusal(invalid, err)
		}
		n.files.folders = append(n.files.folders, alias{n.ws.FolderOf(folder), folder})
	}
	n.dir = n.ws.Folders()[0]
	settings, _, err := config.Load(config.Sources{Env: s.env, Dir: n.dir})
	if err != nil {
		n.close()
		return nil, refusal(failed, err)
	}
	n.choices.Approval = string(agent.ApprovalHere(settings))
	n.choices.configured = settings.Model
	n.useServers(servers, settings.MCP)
	return n, nil
}

// close stops the session's run, and releases all that it has.
func (s *openSession) close() {
	s.end()
	s.promptMu.Lock()
	defer s.promptMu.Unlock()
	_ = s.agent.Close()
	s.ws.Close()
}

// update sends an update. It can fail only if the client has gone, which ends the session anyway.
func (s *openSession) update(update sdk.SessionUpdate) {
	_ = s.conn.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: s.id, Update: update})
}

// put makes a session the open one under its id, or leaves none for nil.
func (s *server) put(id sdk.SessionId, next *openSession) {
	s.sessionsMu.Lock()
	previous := s.sessions[id]
	delete(s.sessions, id)
	if next != nil {
		s.sessions[id] = next
	}
	s.sessionsMu.Unlock()
	if previous != nil {
		previous.close()
	}
}

func (s *server) session(id sdk.SessionId) (*openSession, error) {
	s.sessionsMu.Lock()
	defer s.sessionsMu.Unlock()
	if found := s.sessions[id]; found != nil {
		return found, nil
	}
	return nil, refusal(notFound, fmt.Errorf("session %q is not open. Load it, or start a new one", id))
}

func (s *server) NewSession(ctx context.Context, req sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	n, err := s.newSession(sdk.SessionId(session.NewID()), append([]string{req.Cwd}, req.AdditionalDirectories...), req.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	if err := s.checkSignedIn(n.dir); err != nil {
		n.close()
		return sdk.NewSessionResponse{}, err
	}
	s.put(n.id, n)
	n.listModels(ctx)
	n.offerCommandsAfter(ctx)
	return sdk.NewSessionResponse{SessionId: n.id, Modes: n.modes(), ConfigOptions: n.options()}, nil
}

func (s *server) CloseSession(_ context.Context, req sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	s.put(req.SessionId, nil)
	return sdk.CloseSessionResponse{}, nil
}

func (s *server) ListSessions(_ context.Context, req sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	list, ws := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}, workspace.New(nil)
	if req.Cwd != nil && ws.AddFolder(*req.Cwd) != nil {
		return list, nil
	}
	a := agent.New(agent.Options{Workspace: ws, Settings: config.Sources{Env: s.env}})
	defer a.Close()
	stored, err := a.Sessions(req.Cwd == nil)
	for _, one := range stored {
		if req.Cwd != nil {
			one.Workspace = *req.Cwd
		}
		list.Sessions = append(list.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(one.ID), Cwd: one.Workspace, Title: &one.Title, UpdatedAt: new(one.Updated.UTC().Format(time.RFC3339)),
		})
	}
	return list, refusal(failed, err)
}
