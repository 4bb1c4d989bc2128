package lsp

import (
	"context"
	"log/slog"
	"reflect"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentd/agent/present"
	"agentd/internal/text"
)

// listRuns is agentd.runs.
func (s *server) listRuns(ctx context.Context, _ argument) (any, error) {
	jsonrpc2.Async(ctx)
	runs, err := s.updateRuns()
	if err == nil && !s.can.plugin() {
		s.spawn(func() { s.showError(s.showRuns(runs)) })
	}
	return runs, err
}

func (s *server) showRuns(runs []present.Summary) error {
	switch len(runs) {
	case 0:
		s.show(protocol.MessageTypeInfo, "No run is going, and no copy waits to be applied.")
		return nil
	case 1:
		s.show(protocol.MessageTypeInfo, quoted(runs[0].Title, 30)+": "+runs[0].Text)
		return nil
	}
	var page strings.Builder
	for _, run := range runs {
		page.WriteString(run.Session + "  " + text.Brief(run.Title, 100) + "\n    " + run.Text + "\n\n")
	}
	return s.showFreshPage("list of runs", "runs.txt", page.String())
}

// updateRuns reads the workspace's runs, and sends them to a plugin if they have changed.
func (s *server) updateRuns() ([]present.Summary, error) {
	s.listingMu.Lock()
	defer s.listingMu.Unlock()
	runs, err := s.agent.Runs()
	if err != nil {
		return nil, err
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if s.can.view && !reflect.DeepEqual(runs, s.listed) {
		s.notify("agentd/runs", map[string]any{"runs": runs})
	}
	s.listed = runs
	return runs, nil
}

// refreshRuns is for a caller that has changed the list, and has nobody to tell of an error.
func (s *server) refreshRuns() {
	if _, err := s.updateRuns(); err != nil {
		slog.Debug("cannot list the runs", "error", err)
	}
}

// runsChanged has the list read again soon. It never waits.
func (s *server) runsChanged() {
	select {
	case s.runsStale <- struct{}{}:
	default:
	}
}

// watchRuns keeps the list up to date while the editor is there. Nothing tells of what
// other processes do, so for a plugin, which shows the list all the time, it also looks.
func (s *server) watchRuns() {
	var tick <-chan time.Time
	if s.can.view {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		tick = ticker.C
	}
	for {
		s.refreshRuns()
		select {
		case <-tick:
		case <-s.runsStale:
		case <-s.present.Done():
			return
		}
	}
}
