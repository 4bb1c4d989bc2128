package terminal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"

	"agentd/agent/event"
	"agentd/agent/present"
	"agentd/internal/text"
)

// A Printer shows a session: each event, with what it has changed in the session's view.
// An error means that the output is closed.
type Printer interface {
	Print(event.Event, present.Patch) error
}

// JSON prints one event a line.
type JSON struct{}

// Print implements [Printer].
func (JSON) Print(e event.Event, _ present.Patch) error {
	line, err := event.Marshal(e)
	if err == nil {
		_, err = os.Stdout.Write(append(line, '\n'))
	}
	return err
}

// Quiet prints the final answer alone, and trouble on standard error.
type Quiet struct{}

// Print implements [Printer].
func (Quiet) Print(_ event.Event, patch present.Patch) (err error) {
	for _, change := range patch.Changes {
		row := change.Row
		if trouble := troubleIn(row, patch.Session); trouble != "" {
			Complain(trouble)
		} else if row.Kind == present.EndingRow && row.Ending.Stop == event.Completed {
			_, err = fmt.Println(text.Visible(row.Ending.Answer))
		}
	}
	return err
}

// troubleIn returns what a live run says of a row on standard error, or "".
func troubleIn(row present.Row, session string) string {
	if row.Kind == present.WarningRow {
		return row.Text
	}
	// That an earlier run was cut short is no news to whoever resumes it.
	if row.Kind != present.EndingRow || row.Ending.Stop == event.Completed || row.Ending.Stop == event.Interrupted {
		return ""
	}
	if row.Ending.Stop.IsFailure() && row.Ending.Steps == 0 {
		return row.Outcome()
	}
	return row.Outcome() + ". To go on: agentd run --resume " + session
}

// Complain tells the user of trouble, on standard error.
func Complain(message string) {
	fmt.Fprintln(os.Stderr, styleFor(os.Stderr).paint(yellow, "agentd: "+message))
}

// PrintJSON prints a value on one line.
func PrintJSON(v any) error { return json.NewEncoder(os.Stdout).Encode(v) }

// PrintDocument prints what is likely to go into a file, where a part must not pass for the whole.
func PrintDocument(document string) error {
	if _, err := fmt.Print(document); err != nil && !errors.Is(err, syscall.EPIPE) {
		return exitError{exitFailure, err}
	}
	return nil
}
