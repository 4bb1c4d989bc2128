package lsp

import (
	"errors"
	"time"

	"go.lsp.dev/protocol"

	"agentd/agent"
	"agentd/agent/session"
)

// A runResult is that of a command which has put the agent to work.
type runResult struct {
	Session string `json:"session"`
}

func inSession(id string) *runResult { return &runResult{id} }

// launch starts a run, or attempts. That takes as long as their copy does, so a handler calls [jsonrpc2.Async] first.
func (s *server) launch(arg argument, req agent.Request) (*runResult, error) {
	req.Session = arg.Session
	req.Attended = true
	req.Isolated = s.wantsCopy(arg, req)
	if !s.can.plugin() && req.Isolated && req.Session == "" {
		return s.launchWithoutWaiting(arg, req)
	}
	return s.launchAndWait(arg, req)
}

// wantsCopy reports whether a request is to work in a copy. A session that has one works there anyway.
func (s *server) wantsCopy(arg argument, req agent.Request) bool {
	switch {
	case req.Attempts != nil:
		return true
	case arg.Isolated != nil:
		return *arg.Isolated
	case !s.switches().Isolated, req.ReadOnly:
		return false
	}
	// A run that was cut short goes on where it was.
	return req.Session == "" || saysSomething(req) || req.Command != "" || s.hasProposal(req.Session)
}

func (s *server) launchAndWait(arg argument, req agent.Request) (*runResult, error) {
	switched := s.switches()
	req.Settings = switched.Flags()
	if req.Attempts != nil {
		return s.launchAttempts(arg, req, switched.Approval)
	}
	started, err := s.agent.Start(s.lasting, req)
	if err != nil {
		return nil, err
	}
	s.follow(s.newJob(started, arg))
	return inSession(started.Session()), s.tightenIfSwitched(started, switched.Approval)
}

// tightenIfSwitched is for a mode that the user has picked while a run was starting in another.
func (s *server) tightenIfSwitched(started *agent.Run, approval string) error {
	if s.switches().Approval == approval {
		return nil
	}
	return s.tighten(started)
}

// launchWithoutWaiting lets a copy that is slow go on behind its command, since Helix would give up and Eglot block.
func (s *server) launchWithoutWaiting(arg argument, req agent.Request) (*runResult, error) {
	const patience = 3 * time.Second
	req.NewID = session.NewID()
	var started *runResult
	err := errors.New("a bug in agentd: the run did not start") // stays after a panic
	done := make(chan struct{})
	s.spawn(func() {
		defer close(done)
		started, err = s.launchAndWait(arg, req)
	})
	select {
	case <-done:
		return started, err
	case <-time.After(patience):
	}
	s.show(protocol.MessageTypeInfo, "Copying the workspace. The run starts when that is done.")
	s.spawn(func() {
		<-done
		s.showError(err)
	})
	return inSession(req.NewID), nil
}

// attemptsOf returns those that a command asks for, or nil.
func attemptsOf(arg argument) *agent.Attempts {
	if arg.Attempts == 0 && len(arg.Models) == 0 && !arg.InTurn {
		return nil
	}
	return &agent.Attempts{Count: arg.Attempts, Models: arg.Models, InTurn: arg.InTurn}
}
