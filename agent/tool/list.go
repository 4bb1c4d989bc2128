package tool

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

var listDirectory = Spec{
	Name:        "list_directory",
	Description: "List a folder. Folders end in a slash.",
	Verb:        "List",
	Kind:        Lists,
	Subject:     "path",
	ReadOnly:    true,
	ForHelper:   true,
	New:         func(Kit) Action { return &listAction{} },
}

type listAction struct{ reading }

func (a *listAction) Run(_ context.Context, env Env) (Result, error) {
	entries, err := env.Files.List(a.Path)
	if err != nil {
		return Result{}, err
	}
	if len(entries) == 0 {
		return Result{Text: "[The folder is empty]"}, nil
	}
	var out listing
	for _, e := range entries {
		line := printable(e.Name)
		switch e.Kind {
		case "file":
		case "folder":
			line += "/"
		case "symlink":
			line += " -> " + printable(e.Link)
		default:
			line += " (" + e.Kind + ")"
		}
		if e.Unsaved {
			line += " (unsaved)"
		}
		if !out.add(line) {
			fmt.Fprintf(&out, "[%d more entries were cut. Narrow them down with grep_files, or with ls in bash]", len(entries)-out.lines)
			break
		}
	}
	return Result{Text: out.String()}, nil
}

// printable spells out a file name that would not survive as a line of text.
func printable(name string) string {
	switch {
	case !utf8.ValidString(name):
		return strconv.Quote(name) + " (the name is not UTF-8; use bash)"
	case strings.ContainsAny(name, "\r\n"):
		return strconv.Quote(name)
	}
	return name
}
