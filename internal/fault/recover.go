package fault

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Recover turns a panic into an error, so that a bug ends one call or one run and not the
// server. It must be deferred directly.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("a bug in agentd: %v", cause)
	}
}
