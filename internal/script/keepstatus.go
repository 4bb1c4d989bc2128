package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// KeepStatus returns a command line that fails where a check in source fails, although source
// would hide that, as `make | tail`, `make || true` and `make; echo done` do. One that hides
// nothing, or that deals with exit statuses itself, is returned as it is.
func KeepStatus(source string) string {
	file, err := parseBash(source)
	isDeliberate := strings.Contains(source, "exit $") || strings.Contains(source, `exit "$`) || strings.Contains(source, "PIPESTATUS")
	if err != nil || len(file.Stmts) == 0 || isDeliberate || strings.Contains(source, "<<") {
		return source
	}
	k := statusKeeper{source: source, keepsPipes: strings.Contains(source, "pipefail"), stopsAtFailure: runs(file.Stmts[0], "set")}
	k.hasCheck = slices.ContainsFunc(file.Stmts, k.isCheck)
	k.list(file.Stmts)

	slices.SortStableFunc(k.edits, func(a, b sourceEdit) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	copied := uint(0)
	for _, edit := range k.edits {
		b.WriteString(strings.TrimRight(source[copied:max(edit.start, copied)], " ") + edit.text)
		copied = max(edit.end, copied)
	}
	return b.String() + source[copied:]
}

type sourceEdit struct {
	start, end uint
	text       string
}

type statusKeeper struct {
	source                     string
	keepsPipes, stopsAtFailure bool
	hasCheck                   bool // by its name; what else may fail then is meant to
	edits                      []sourceEdit
}

// list has the checks among some statements decide, and the last statement that can fail.
func (k *statusKeeper) list(stmts []*syntax.Stmt) {
	last := len(stmts) - 1
	for last > 0 && k.succeeds(stmts[last]) {
		last--
	}
	for i, stmt := range stmts[:last+1] {
		readsStatus := i < last && strings.Contains(k.textOf(stmts[i+1]), "$?")
		if i < last && (stmt.Background || readsStatus || !k.isCheck(stmt)) {
			continue
		}
		k.stmt(stmt)
		end := stmt.End().Offset()
		if stmt.Semicolon.IsValid() {
			end = stmt.Semicolon.Offset()
		}
		if i < len(stmts)-1 && !k.stopsAtFailure {
			k.edits = append(k.edits, sourceEdit{end, end, " || exit"})
		}
		if stmt.Background {
			k.edits = append(k.edits, sourceEdit{end, end + 1, ";"})
		}
	}
}

func (k *statusKeeper) stmt(stmt *syntax.Stmt) {
	if stmt.Negated || k.hasCheck && !k.isCheck(stmt) {
		return
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Subshell:
		k.list(cmd.Stmts)
	case *syntax.Block:
		k.list(cmd.Stmts)
	case *syntax.BinaryCmd:
		switch {
		case cmd.Op == syntax.AndStmt:
			if k.succeeds(cmd.Y) || k.isCheck(cmd.X) { // but not `rm old || true && make`
				k.stmt(cmd.X)
			}
			k.stmt(cmd.Y)
		case cmd.Op == syntax.OrStmt && k.succeeds(cmd.Y), isPipe(cmd) && k.isFilter(cmd.Y):
			k.stmt(cmd.X)
			k.edits = append(k.edits, sourceEdit{cmd.OpPos.Offset(), cmd.Y.End().Offset(), ""})
		}
	}
}

func (k *statusKeeper) textOf(stmt *syntax.Stmt) string {
	return k.source[stmt.Pos().Offset():stmt.End().Offset()]
}

func (k *statusKeeper) isCheck(stmt *syntax.Stmt) bool {
	return Parse(k.textOf(stmt), "", "").Purpose() == Check
}

func (k *statusKeeper) succeeds(stmt *syntax.Stmt) bool {
	return alwaysPasses(stmt) || strings.TrimSuffix(k.textOf(stmt), ";") == "exit 0"
}

// isFilter reports whether a stage can be left out. One that writes a file stays, and a
// failure before it is seen as for any command: see [Pipelines].
func (k *statusKeeper) isFilter(stage *syntax.Stmt) bool {
	if k.keepsPipes || len(stage.Redirs) > 0 || runs(stage, "tee") {
		return false
	}
	return onlyShows(stage) || strings.HasPrefix(k.textOf(stage), "grep -v ")
}
