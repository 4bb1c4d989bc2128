package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/agent/session"
	"agentd/internal/text"
)

// This file has what a user does with the copy of an isolated session.

// HasCopy reports whether a session has one now.
func HasCopy(info session.Info) bool { return info.Copy != "" && info.Copy != event.CopyDiscarded }

// CommandsFor returns what can be typed in a conversation whose copy stands so.
func CommandsFor(copied *present.Copy) string {
	var commands []string
	for _, action := range copied.Actions {
		commands = append(commands, "/"+action)
	}
	return strings.Join(commands, " ")
}

// NextForCopy returns a line on what to do in a shell with a session's copy, or "" if that needs nothing.
func NextForCopy(a *agent.Agent, id string) string {
	runs, err := a.Runs()
	i := slices.IndexFunc(runs, func(run present.Summary) bool { return run.Session == id })
	if err != nil || i < 0 || runs[i].Copy == nil || runs[i].State != present.Idle {
		return ""
	}
	var commands []string
	for _, action := range runs[i].Copy.Actions {
		if action == present.Resolve {
			action = "apply --resolve"
		}
		commands = append(commands, "agentd "+action)
	}
	line := runs[i].Copy.Text + ". Next: " + strings.Join(commands, ", ")
	// Without an id those take the newest session, which a run that is going can become at any moment.
	if newest, err := a.Session(agent.Last); err != nil || newest.ID != id || len(runs) > 1 {
		line += "; each with --session " + id
	}
	return line
}

// advise says what to do next, where that does not get in the way of a script.
func advise(view Printer, advice string) {
	if advice == "" {
		return
	}
	switch view := view.(type) {
	case *Screen:
		fmt.Println(view.style.paint(plain, advice))
	case Quiet:
		fmt.Fprintln(os.Stderr, text.Visible(advice))
	}
}

// Apply merges a session's copy into the workspace. After a conflict it offers to resolve that, and
// asks if the user is attending.
func Apply(ctx context.Context, a *agent.Agent, id string, how agent.Applying, attended bool) error {
	applied, err := a.Apply(ctx, id, how)
	if errors.Is(err, agent.ErrNothingToApply) {
		fmt.Println(text.Visible(text.Capitalize(err.Error())) + ".")
		return nil
	}
	if err != nil && len(applied.Files) > 0 { // it has begun, so the command line was not at fault
		return Failure(err)
	}
	if err != nil {
		return err
	}
	fmt.Println(text.Visible(applied.Account().String()))
	switch {
	case applied.IsRefused() && !how.Markers:
		return offerToResolve(ctx, a, applied.Session, attended)
	case len(applied.Conflicts()) > 0:
		return exitError{status: exitFailure}
	}
	return nil
}

// offerToResolve ends with a failure even if the agent has resolved all, since nothing has been applied yet.
func offerToResolve(ctx context.Context, a *agent.Agent, id string, attended bool) error {
	if attended && confirm(ctx, "Resolve with agent?") {
		if err := Resolve(ctx, a, id, attended); err != nil {
			return err
		}
		return exitError{status: exitFailure}
	}
	fmt.Println("Resolve with agent: agentd apply --resolve --session " + id)
	fmt.Println("Settle it by hand:  agentd apply --markers --session " + id)
	return exitError{status: exitFailure}
}

// Resolve has the agent settle the conflicts of a session's copy with the workspace.
func Resolve(ctx context.Context, a *agent.Agent, id string, attended bool) error {
	return Drive(ctx, a, agent.Request{Session: id, Resolve: true, Attended: attended}, NewScreen())
}

// Discard removes a session's copy. A user who is attending is asked first if that would lose work.
func Discard(ctx context.Context, a *agent.Agent, id string, attended bool) error {
	if info, err := a.IsolatedSession(id); attended && err == nil {
		id = info.ID // the answer is for this one alone
		question := fmt.Sprintf("The copy of %q has not been applied, and a discard cannot be undone. Discard it?", text.Brief(info.Title, 60))
		if event.HoldsWork(info.Copy) && !info.IsRunning() && !confirm(ctx, question) {
			return Failure(errors.New("the copy was kept"))
		}
	}
	discarded, err := a.Discard(id)
	if err == nil {
		fmt.Println(text.Visible(discarded.String()))
	}
	return err
}

// confirm asks a question to which anything but a yes means no.
func confirm(ctx context.Context, question string) bool {
	line, _ := readLine(ctx, styleFor(os.Stderr).paint(yellow, "? "+question)+" [y/N] ")
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(line))
}
