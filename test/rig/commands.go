package rig

import (
	"strings"

	"agentd/internal/scripted"
)

// A Command is LSP's.
type Command struct {
	Command   string `json:"command"`
	Arguments []any  `json:"arguments"`
}

// A Status is the result of a command: for most, only its session.
type Status struct {
	Session, State, Stop, Detail, Text, URI string
}

// Actions returns the commands of the code actions for a range, by title. An approval's are by choice.
func (e *Editor) Actions(b *Buffer, at Range, diagnostics ...Object) map[string]Command {
	var offered []struct {
		Title   string
		Command Command
	}
	e.Call("textDocument/codeAction", Object{
		"textDocument": Object{"uri": b.URI}, "range": at, "context": Object{"diagnostics": append([]Object{}, diagnostics...)},
	}, &offered)
	commands := map[string]Command{}
	for _, action := range offered {
		if action.Command.Command == "agentd.choose" {
			action.Title, _, _ = strings.Cut(action.Title, ": ")
		}
		commands[action.Title] = action.Command
	}
	return commands
}

// Pick sends a code action's command back unchanged.
func (e *Editor) Pick(command Command) (result Status) {
	e.project.t.Helper()
	e.Call("workspace/executeCommand", command, &result)
	return result
}

// Execute runs a command.
func (e *Editor) Execute(command string, arguments ...any) Status {
	e.project.t.Helper()
	return e.Pick(Command{command, arguments})
}

// AwaitState waits until a session is in a state, or has ended.
func (e *Editor) AwaitState(session, state string) (status Status) {
	e.project.t.Helper()
	Await(e.project.t, "the state "+state, func() bool {
		status = e.Execute("agentd.status", Object{"session": session})
		return status.State == state || status.State == "ended" || e.project.t.Failed()
	})
	Equal(e.project.t, status.State, state)
	return status
}

// Complete plays a script to its end in a new session, and returns the tool results.
func (e *Editor) Complete(script ...scripted.Reply) []string {
	e.project.t.Helper()
	e.project.Model.Play(script...)
	if status := e.AwaitState(e.Execute("agentd.ask", "do the task").Session, "ended"); status.Stop != "completed" {
		e.project.t.Fatalf("the run did not complete: %+v", status)
	}
	return e.project.Results()
}
