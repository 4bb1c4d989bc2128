package config

// A Source is a kind of place that settings come from.
type Source string

// The sources.
const (
	FromFile        Source = "file"
	FromEditor      Source = "editor"
	FromEnvironment Source = "environment"
	FromFlags       Source = "flags"
)

// An Error is a fault in the settings, with the place where the user can mend it.
type Error struct {
	error
	Source Source
	Path   string // of a file
	Line   int    // in that file, from 1; 0 if the whole file is at fault
}

func (e *Error) Unwrap() error { return e.error }

// fault returns an error as one of the layer's.
func (l *layer) fault(line int, err error) error {
	if l.kind == FromFile {
		return fileFault(l.origin, line, err)
	}
	return &Error{error: err, Source: l.kind}
}

func fileFault(path string, line int, err error) error {
	return &Error{error: err, Source: FromFile, Path: path, Line: line}
}
