// Package language is what the agent wants of an editor's language servers. agentd starts
// none of its own.
package language

import (
	"context"
	"time"
)

// Servers answer through the editor. An error is shown to the model.
type Servers interface {
	// Errors returns the present errors of all files. With a wait, it gives the servers up
	// to so long to take in a change to the file at path.
	Errors(ctx context.Context, path string, wait time.Duration) ([]Location, error)

	// Locate returns the "definition" or the "references" of the symbol at a cursor.
	Locate(ctx context.Context, kind string, at Cursor) ([]Location, error)

	// Rename works out a rename, and changes nothing. read gives the text of a file that is not open.
	Rename(ctx context.Context, at Cursor, name string, read func(path string) (string, error)) ([]Rewrite, error)
}

// A Cursor is a byte offset in the text of the file at an absolute path.
type Cursor struct {
	Path, Text string
	Offset     int
}

// A Location is a line, from 1, of the file at an absolute path.
type Location struct {
	Path    string
	Line    int
	Message string
}

// A Rewrite is the text of the file at an absolute path, before and after.
type Rewrite struct{ Path, Before, After string }
