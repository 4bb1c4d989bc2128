package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// DropsStatus reports whether a command line plainly succeeds even when the command that
// matters in it fails, as `make | tail` and `make || true` do.
func DropsStatus(source string) bool {
	file, err := parseBash(source)
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	// With set -e or pipefail, a failure counts wherever it comes.
	if strings.Contains(source, "pipefail") || runs(file.Stmts[0], "set") {
		return false
	}
	last := file.Stmts[len(file.Stmts)-1]
	if dropsStatus(last) {
		return true
	}
	// As in `make; echo done`, unless something may exit before that.
	return len(file.Stmts) > 1 && alwaysPasses(last) && !strings.Contains(source, "exit")
}

func dropsStatus(stmt *syntax.Stmt) bool {
	pair, ok := stmt.Cmd.(*syntax.BinaryCmd)
	switch {
	case stmt.Background:
		return true
	case !ok:
		return false
	case pair.Op == syntax.AndStmt:
		return dropsStatus(pair.X) || dropsStatus(pair.Y)
	case pair.Op == syntax.OrStmt:
		return alwaysPasses(pair.Y)
	}
	return runs(pair.Y, "tail", "head", "cat", "tee", "wc")
}

func alwaysPasses(stmt *syntax.Stmt) bool { return runs(stmt, "true", ":", "echo", "printf") }

func runs(stmt *syntax.Stmt, programs ...string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains(programs, call.Args[0].Lit())
}

// Verifies reports whether a command line ends in a check, so that its status says how that went.
// A filter may follow the check, since a failure before a pipe is seen.
func Verifies(source string) bool {
	file, err := parseBash(source)
	return err == nil && verifies(source, file.Stmts...)
}

func verifies(source string, stmts ...*syntax.Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	stmt := stmts[len(stmts)-1]
	if stmt.Background || stmt.Negated {
		return false
	}
	parse := func(node syntax.Node) *Script { return Parse(source[node.Pos().Offset():node.End().Offset()], "", "") }
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		s := parse(cmd)
		return s.Purpose() == Check && !slices.ContainsFunc(s.Commands, Command.onlyInforms)
	case *syntax.Subshell:
		return verifies(source, cmd.Stmts...)
	case *syntax.Block:
		return verifies(source, cmd.Stmts...)
	case *syntax.TimeClause:
		return cmd.Stmt != nil && verifies(source, cmd.Stmt)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt {
			return verifies(source, cmd.Y) || verifies(source, cmd.X) && parse(cmd.Y).Purpose() <= Status
		}
		return isPipe(cmd) && onlyShows(cmd.Y) && verifies(source, cmd.X)
	}
	return false
}

// onlyInforms reports whether a check is asked about itself, and not to run.
func (c Command) onlyInforms() bool {
	return slices.ContainsFunc(c.Args(), func(arg string) bool {
		return oneOf(arg, "--version --help -h --collect-only --co --list -list --listTests --dry-run --fixtures") || arg == "-n" && c.Program() == "make"
	})
}
