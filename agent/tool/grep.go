package tool

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentd/internal/fault"
	"agentd/internal/script"
	"agentd/internal/text"
)

var grepFiles = Spec{
	Name:        "grep_files",
	Description: "Search the files that git does not ignore for an RE2 regular expression. Returns path:line:text.",
	Verb:        "Search for",
	Kind:        Searches,
	Subject:     "pattern",
	ReadOnly:    true,
	ForHelper:   true,
	New:         func(Kit) Action { return &grepAction{} },
}

const (
	maxMatches    = 500
	searchTimeout = time.Minute
)

// A searching is the part of an [Action] that the searches share.
type searching struct {
	Pattern string `json:"pattern"`
}

type grepAction struct {
	searching
	Glob string `json:"path_pattern,omitzero" doc:"glob, such as *.go or src/**/*.ts"`
}

func (a *grepAction) Validate(Env) (string, error) {
	if a.Glob != "" {
		return a.Pattern + " in " + a.Glob, nil
	}
	return a.Pattern, nil
}

func (a *grepAction) Run(ctx context.Context, env Env) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	found, err := env.Files.Grep(ctx, a.Pattern, a.Glob, maxMatches)
	if errors.Is(err, context.DeadlineExceeded) {
		return Result{}, fault.Breakdown(fault.Timeout, "the search took over %s. Narrow it with path_pattern", text.Duration(searchTimeout))
	} else if err != nil {
		return Result{}, err
	}
	var out listing
	for _, m := range found.Matches {
		if !out.add(fmt.Sprintf("%s:%d:%s", printable(m.Name), m.Line, strings.ToValidUTF8(m.Text, "?"))) {
			found.More = true
			break
		}
	}
	if found.More {
		fmt.Fprintf(&out, "[More matches were cut after the first %d. Narrow the pattern or path_pattern]\n", out.lines)
	} else if out.lines == 0 {
		out.WriteString("[No matches]\n")
	}
	if len(found.TooLarge) > 0 {
		fmt.Fprintf(&out, "[Too large to search; use grep in bash: %s]\n", text.Brief(strings.Join(found.TooLarge, ", "), 500))
	}
	return Result{Text: out.String()}, nil
}

func (a *grepAction) describe(c *Call, _ Env) { c.explores(a.Pattern) }

func (a *grepAction) fallback(string) string {
	command := script.Command{Words: []script.Word{{Text: "grep"}, {Text: "-rnE"}, {Text: "-e"}, {Text: a.Pattern}, {Text: "."}}}
	return useInstead("bash", map[string]string{"command": command.String()})
}
