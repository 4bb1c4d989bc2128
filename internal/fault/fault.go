// Package fault owns the names of the ways in which a tool call can fail.
//
// A fault is a result for the model, never the end of a run, so its message
// says what to do instead.
package fault

import (
	"errors"
	"fmt"
)

// A Kind is the word that follows "error: " in a failed result. Scripts match
// on these words, so they are never renamed.
type Kind string

// The kinds of fault.
const (
	InvalidArgs      Kind = "invalid_args"
	UnknownTool      Kind = "unknown_tool"
	NotFound         Kind = "not_found"
	OutsideWorkspace Kind = "outside_workspace"
	Protected        Kind = "protected"
	NoMatch          Kind = "no_match"
	Ambiguous        Kind = "ambiguous"
	Stale            Kind = "stale"
	Binary           Kind = "binary"
	TooLarge         Kind = "too_large"
	Denied           Kind = "denied"
	Blocked          Kind = "blocked"
	CircuitOpen      Kind = "circuit_open"
	RateLimited      Kind = "rate_limited"
	Timeout          Kind = "timeout"
	CheckFailed      Kind = "check_failed"
	Interrupted      Kind = "interrupted"
	Failed           Kind = "failed"
)

type fault struct {
	kind      Kind
	message   string
	breakdown bool
}

func (f *fault) Error() string { return f.message }

// New returns an error of the given kind.
func New(kind Kind, format string, args ...any) error {
	return &fault{kind: kind, message: fmt.Sprintf(format, args...)}
}

// Breakdown is like New, for a fault of the tool itself and not of the model's.
func Breakdown(kind Kind, format string, args ...any) error {
	return &fault{kind: kind, message: fmt.Sprintf(format, args...), breakdown: true}
}

// IsBreakdown reports whether err is a fault of the tool itself. One that nobody foresaw is.
func IsBreakdown(err error) bool {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.breakdown
	}
	return err != nil
}

// KindOf returns the kind of err: Failed if it has none, and "" for nil.
func KindOf(err error) Kind {
	if err == nil {
		return ""
	}
	if f, ok := errors.AsType[*fault](err); ok {
		return f.kind
	}
	return Failed
}

// Result returns err as the model reads it.
func Result(err error) string {
	return fmt.Sprintf("error: %s: %v", KindOf(err), err)
}
