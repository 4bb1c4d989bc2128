package terminal

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"agentd/agent"
	"agentd/agent/session"
	"agentd/internal/text"
)

// PrintSessions prints a table of sessions.
func PrintSessions(sessions []session.Info, withWorkspace bool) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	heading := "ID\tUPDATED\tSTATE\tTASK"
	if withWorkspace {
		heading += "\tWORKSPACE"
	}
	fmt.Fprintln(table, heading)
	for _, s := range sessions {
		task := text.Brief(s.Title, 60)
		if withWorkspace {
			task += "\t" + s.Workspace
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Updated.Format("2006-01-02 15:04"), s.Outcome, text.Visible(task))
	}
	_ = table.Flush() // a builder takes everything
	return PrintDocument(out.String())
}

// ListDeleted prints the sessions that something was done to, and their number.
func ListDeleted(verb string, sessions []session.Info, withWorkspace bool) {
	if len(sessions) > 0 {
		_ = PrintSessions(sessions, withWorkspace)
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
