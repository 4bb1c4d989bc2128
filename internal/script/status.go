package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// DropsStatus reports whether a command line plainly succeeds even when the command that
// matters in it fails, as `make | tail` and `make || true` do.
func DropsStatus(source string) bool {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(source), "")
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
