package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"agentd/agent"
	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/internal/text"
)

// A Listed is a session as agentd sessions lists it.
type Listed struct {
	session.Info
	Run *present.Summary `json:"run,omitempty"` // nil unless it is running or isolated
}

// List returns sessions with how those stand that are running or isolated.
func List(a *agent.Agent, sessions []session.Info) ([]Listed, error) {
	listed := make([]Listed, len(sessions))
	for i, info := range sessions {
		listed[i].Info = info
		if !info.IsRunning() && info.Copy == "" {
			continue
		}
		view, err := a.View(info)
		if err != nil {
			return nil, err
		}
		listed[i].Run = new(view.Summary())
	}
	return listed, nil
}

// PrintSessions prints a table of sessions, with only the columns that some session has.
func PrintSessions(sessions []Listed, withWorkspace bool) error {
	headings := []string{"ID", "UPDATED", "STATE", "COST", "COPY", "TASK", "WORKSPACE", "QUESTION"}
	rows := make([][]string, len(sessions))
	for i, s := range sessions {
		rows[i] = s.cells(withWorkspace)
	}
	var padded strings.Builder
	table := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{headings}, rows...) {
		var cells []string
		for column, cell := range row {
			if slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
				cells = append(cells, text.Visible(cell))
			}
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a builder takes everything
	var out strings.Builder
	for line := range strings.Lines(padded.String()) {
		fmt.Fprintln(&out, strings.TrimRight(line, " \n"))
	}
	return PrintDocument(out.String())
}

func (s Listed) cells(withWorkspace bool) []string {
	state := s.Outcome
	var cost, workspace, question string
	if s.Run != nil {
		cost = s.Run.Cost
		question = text.Brief(s.Run.Question, 60)
	}
	if s.Run != nil && s.Run.State != present.Idle {
		state = s.Run.State
	}
	if withWorkspace {
		workspace = s.Workspace
	}
	return []string{s.ID, s.Updated.Format("2006-01-02 15:04"), state, cost, s.Copy, text.Brief(s.Title, 60), workspace, question}
}

// ListDeleted prints the sessions that something was done to, and their number.
func ListDeleted(verb string, sessions []session.Info, withWorkspace bool) {
	var listed []Listed
	for _, info := range sessions {
		listed = append(listed, Listed{Info: info})
	}
	if len(listed) > 0 {
		_ = PrintSessions(listed, withWorkspace)
	}
	fmt.Printf("%s %s.\n", verb, text.Count(len(sessions), "session"))
}

// AwaitStop waits until a run that has been asked to stop has done so.
func AwaitStop(ctx context.Context, a *agent.Agent, s session.Info) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	for ; s.IsRunning(); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			return exitError{exitFailure, fmt.Errorf("session %s has been asked to stop, but has not yet. Its process may be suspended", s.ID)}
		}
		if s, err = a.Session(s.ID); err != nil {
			return err
		}
	}
	fmt.Printf("Stopped session %s. To go on: agentd run --resume %[1]s\n", s.ID)
	return nil
}
