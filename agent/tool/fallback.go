package tool

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentd/internal/script"
)

// Fallback tells the model what to call in place of a call whose circuit is open.
func (c Call) Fallback(circuit string) string {
	use := func(tool string, arguments map[string]string) string {
		for name, value := range arguments {
			if value == "" {
				delete(arguments, name)
			}
		}
		data, _ := json.Marshal(arguments)
		return fmt.Sprintf("Use %s with %s instead.", tool, data)
	}
	switch a := c.Action.(type) {
	case *astGrepAction:
		return use("grep_files", map[string]string{"pattern": asRegexp(a.Pattern), "path_pattern": a.Path})
	case *editAction:
		return use("read_file", map[string]string{"path": a.Path}) + " Then give write_file the whole new text."
	case *grepAction:
		command := script.Command{Words: []script.Word{{Text: "grep"}, {Text: "-rnE"}, {Text: "-e"}, {Text: a.Pattern}, {Text: "."}}}
		return use("bash", map[string]string{"command": command.String()})
	case *bashAction:
		i := slices.IndexFunc(a.script.Commands, func(c script.Command) bool { return c.Program() == circuit })
		if i < 0 {
			break
		}
		switch pattern, path := a.script.Commands[i].Search(); circuit {
		case "rg", "grep", "egrep", "fgrep", "ag", "ack":
			return use("grep_files", map[string]string{"pattern": pattern, "path_pattern": path})
		case "cat", "head", "tail", "bat":
			return use("read_file", map[string]string{"path": lastArgument(a.script.Commands[i])})
		case "ls", "tree":
			return use("list_directory", map[string]string{"path": lastArgument(a.script.Commands[i])})
		}
	}
	return "Take another way: a different program or tool, or a smaller part of the work."
}

func lastArgument(c script.Command) string {
	if args := c.Args(); len(args) > 0 && !strings.HasPrefix(args[len(args)-1], "-") {
		return args[len(args)-1]
	}
	return "."
}

// asRegexp turns an ast-grep pattern into an expression for its first line.
func asRegexp(pattern string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(pattern), "\n")
	literals := regexp.MustCompile(`\$+[A-Z_\d]*`).Split(line, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	return strings.Join(literals, ".*")
}
