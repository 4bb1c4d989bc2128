package policy

import (
	"slices"
	"strings"

	"agentd/internal/script"
	"agentd/internal/text"
)

// A Grant is one "Always Allow". It is stored in this form.
type Grant struct{ Kind, Value string }

// The kinds of grant.
const (
	GrantPrefix  = "prefix"  // a check or a build, with any arguments
	GrantCommand = "command" // one command with exactly these words
	GrantScript  = "script"  // one command line with exactly this text
	GrantEdit    = "edit"    // changes to one file
	GrantSecret  = "secret"  // opening one secret file
	GrantOutside = "outside" // one command line, outside the sandbox if that stops it
	GrantTool    = "tool"    // one tool of an MCP server, with any arguments
	GrantRate    = "rate"    // one tool, however often it is called
)

func (g Grant) String() string {
	switch g.Kind {
	case GrantPrefix:
		return "`" + g.Value + " …`"
	case GrantEdit:
		return "edits to " + g.Value
	case GrantSecret:
		return "opening " + g.Value
	case GrantOutside:
		return Grant{Value: g.Value}.String() + " outside the sandbox"
	case GrantTool:
		return "every call of " + g.Value
	case GrantRate:
		return "any number of " + g.Value + " calls"
	}
	return "`" + text.Brief(g.Value, 200) + "`"
}

// routines are run again and again with other arguments, and run the project's own
// code whatever those are, so remembering each line would be no safer.
var routines = []string{
	"go test", "go build", "go vet", "cargo test", "cargo build", "cargo check", "cargo clippy",
	"npm test", "npm run test", "npm run build", "npm run lint", "pnpm test", "yarn test", "npx tsc", "npx jest", "npx vitest",
	"pytest", "python -m pytest", "python3 -m pytest", "python -m unittest", "python3 -m unittest",
	"mvn test", "./gradlew test", "dotnet test", "dotnet build", "ctest",
}

// grantFor returns the narrowest grant that is still of use for a command.
func grantFor(c script.Command, whole Grant, files Files) Grant {
	if !c.Static() {
		return whole
	}
	line, dir := c.String(), files.Name(c.Dir)
	// These flags make a routine run some other program.
	steered := slices.ContainsFunc(c.Args(), func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return strings.HasPrefix(arg, "-") && slices.Contains([]string{"exec", "toolexec", "vettool", "ldflags", "config", "script-shell", "o"}, name)
	})
	for _, routine := range routines {
		if (line == routine || strings.HasPrefix(line, routine+" ")) && !steered && files.CheckWrite(c.Dir) == nil {
			return Grant{GrantPrefix, routine}
		}
	}
	if dir != "." {
		line = "cd " + dir + " && " + line
	}
	return Grant{GrantCommand, line}
}
