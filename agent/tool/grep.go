package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentd/agent/tool/notebook"
	"agentd/internal/fault"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/files"
)

var grepFiles = Spec{
	Name:        "grep_files",
	Description: "Search files for an RE2 regular expression. Returns path:line:text. Use it instead of grep or rg in bash: it needs no approval, and skips what git ignores.",
	Verb:        "Search for",
	Kind:        Searches,
	Subject:     "pattern",
	ReadOnly:    true,
	ForHelper:   true,
	New:         func(Kit) Action { return &grepAction{} },
}

const (
	maxMatches    = 500
	maxContext    = 100
	searchTimeout = time.Minute
)

// A searching is the part of an [Action] that the searches share.
type searching struct {
	Pattern string `json:"pattern"`
}

type grepAction struct {
	searching
	Path       string `json:"path,omitzero" doc:"a file or folder"`
	Glob       string `json:"path_pattern,omitzero" doc:"glob, such as *.go or src/**/*.ts"`
	Context    int    `json:"context,omitzero" doc:"lines around each match"`
	IgnoreCase bool   `json:"ignore_case,omitzero"`
	FilesOnly  bool   `json:"files_only,omitzero"`
}

func (a *grepAction) Validate(Env) (string, error) {
	if a.Context < 0 {
		return "", fault.New(fault.InvalidArgs, "context must not be negative. Leave it out to see only the lines that match")
	}
	a.Context = min(a.Context, maxContext)
	if a.FilesOnly {
		a.Context = 0
	}
	return text.Join(" in ", a.Pattern, a.scope()), nil
}

// scope says which files are searched, or is "" for all.
func (a *grepAction) scope() string { return text.Join(" in ", a.Glob, a.Path) }

func (a *grepAction) Run(ctx context.Context, env Env) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	found, err := env.Files.Grep(ctx, files.Query{
		Pattern:    a.Pattern,
		IgnoreCase: a.IgnoreCase,
		Path:       a.Path,
		Glob:       a.Glob,
		Context:    a.Context,
		FirstOnly:  a.FilesOnly,
		Limit:      maxMatches,
		Conceal:    env.Secrets.Conceal,
		TextOf: func(name string, data []byte) []byte {
			if len(data) == 0 || !notebook.Is(name) {
				return data
			}
			return []byte(cellsOf(string(data), env.Secrets)) // so that a line's number is read_file's
		},
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return Result{}, fault.Breakdown(fault.Timeout, "the search took over %s. Narrow it with path or path_pattern", text.Duration(searchTimeout))
	} else if err != nil {
		return Result{}, err
	}
	var out listing
	shown := 0
	for i, line := range found.Lines {
		startsFile := i == 0 || found.Lines[i-1].Name != line.Name
		if !out.add(a.format(line, startsFile)) {
			found.More = true
			break
		}
		if line.Matches {
			shown++
		}
	}
	switch {
	case found.More:
		fmt.Fprintf(&out, "[More matches were cut after the first %d. Narrow the pattern or path_pattern]\n", shown)
	case found.Files == 0 && a.scope() != "":
		advice := cmp.Or(found.Hint, "Files that git ignores are searched only if path names them or their folder")
		fmt.Fprintf(&out, "[No file fits %s, so nothing was searched. %s]\n", a.scope(), advice)
	case shown == 0:
		fmt.Fprintf(&out, "[%s]\n", text.Join(". ", "No matches", a.likelySlip()))
	}
	if len(found.TooLarge) > 0 {
		fmt.Fprintf(&out, "[Too large to search; use grep in bash: %s]\n", text.Brief(strings.Join(found.TooLarge, ", "), 500))
	}
	return Result{Text: out.String()}, nil
}

// likelySlip names a habit from other tools by which a pattern may have found nothing, or is "".
func (a *grepAction) likelySlip() string {
	pattern := strings.ReplaceAll(a.Pattern, `\\`, "")
	switch {
	case strings.Contains(pattern, `\|`):
		return `\| is a plain bar here, and | means or`
	case text.Mentions(pattern, `\n`, "\n"):
		return "Each line is searched by itself"
	}
	return ""
}

// format writes a line as grep does. With context a file has many, so it is named once, above them.
func (a *grepAction) format(line files.FoundLine, startsFile bool) string {
	name := printable(line.Name)
	content := strings.ToValidUTF8(line.Text, "?")
	switch {
	case a.FilesOnly:
		return name
	case a.Context == 0:
		return fmt.Sprintf("%s:%d:%s", name, line.Number, content)
	}
	mark := "-"
	if line.Matches {
		mark = ":"
	}
	row := fmt.Sprintf("%d%s%s", line.Number, mark, content)
	if startsFile {
		return name + "\n" + row
	}
	return row
}

func (a *grepAction) describe(c *Call, _ Env) { c.explores(a.Pattern) }

func (a *grepAction) fallback(string) string {
	flags := "-rnE"
	if a.IgnoreCase {
		flags += "i"
	}
	command := script.Command{Words: []script.Word{{Text: "grep"}, {Text: flags}, {Text: "-e"}, {Text: a.Pattern}, {Text: cmp.Or(a.Path, ".")}}}
	return useInstead("bash", map[string]string{"command": command.String()})
}
