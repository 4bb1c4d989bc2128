package tool

import (
	"context"
	"fmt"
	"time"
)

var statFile = Spec{
	Name:        "stat_file",
	Description: "Get the kind, size, mode and time of a file or folder.",
	Verb:        "Look at",
	Kind:        Lists,
	Subject:     "path",
	ReadOnly:    true,
	ForHelper:   true,
	New:         func(Kit) Action { return &statAction{} },
}

type statAction struct{ reading }

func (a *statAction) Run(_ context.Context, env Env) (Result, error) {
	e, err := env.Files.Stat(a.Path)
	if err != nil {
		return Result{}, err
	}
	line := fmt.Sprintf("%s: %s, %d bytes", printable(e.Name), e.Kind, e.Size)
	if !e.Modified.IsZero() {
		line += fmt.Sprintf(", mode %04o, modified %s", e.Mode, e.Modified.Format(time.RFC3339))
	}
	if e.Unsaved {
		line += ", with unsaved changes in the editor"
	}
	return Result{Text: line}, nil
}
