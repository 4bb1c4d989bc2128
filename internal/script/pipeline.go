package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Pipeline is commands that pipes join. The shell reports only the status of the last.
type Pipeline struct {
	Stages []Stage

	// Decides is set if the script's status stands for this pipeline's, and its last stage only
	// shows what the others print. So it is in `make | tail`, and not in `make | grep -q usage`.
	Decides bool
}

// A Stage is one command of a pipeline.
type Stage struct {
	Start, End int    // where it stands in the script, but for the lines of a here-document
	Text       string // without its redirections
}

// Pipelines returns, in order, those of a script whose stages could each run in one more subshell
// without the script noticing. It leaves out any whose failure may be an answer that the script
// has asked for, as in a condition, and any that may run without end.
func Pipelines(source string, shell syntax.LangVariant) []Pipeline {
	file, err := syntax.NewParser(syntax.Variant(shell)).Parse(strings.NewReader(source), "")
	if err != nil || looksAtProcesses(file) {
		return nil
	}
	f := pipelineFinder{source: source}
	f.list(file.Stmts, true)
	return f.found
}

// looksAtProcesses reports whether a script could tell that it has more subshells than it says.
func looksAtProcesses(file *syntax.File) (looks bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Word); ok && oneOf(word.Lit(), "ps pgrep pkill pstree jobs lastpipe ERR DEBUG") {
			looks = true
		}
		return !looks
	})
	return looks
}

type pipelineFinder struct {
	source string
	found  []Pipeline
}

// list walks statements. decides says whether their status becomes the script's.
func (f *pipelineFinder) list(stmts []*syntax.Stmt, decides bool) {
	doesMore := func(stmt *syntax.Stmt) bool { return !runs(stmt, "echo", "printf") }
	for i, stmt := range stmts {
		f.stmt(stmt, decides && !slices.ContainsFunc(stmts[i+1:], doesMore))
	}
}

func (f *pipelineFinder) stmt(stmt *syntax.Stmt, decides bool) {
	if stmt.Negated || stmt.Background {
		return
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			f.pipeline(stmt, decides)
			return
		}
		f.stmt(cmd.X, decides && cmd.Op == syntax.AndStmt)
		f.stmt(cmd.Y, decides)
	case *syntax.Block:
		f.list(cmd.Stmts, decides)
	case *syntax.Subshell:
		f.list(cmd.Stmts, decides)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			f.stmt(cmd.Stmt, decides)
		}
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			f.list(branch.Then, decides)
		}
	case *syntax.ForClause:
		if _, overWords := cmd.Loop.(*syntax.WordIter); overWords {
			f.list(cmd.Do, false) // a later round may be a retry that works
		}
	}
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func (f *pipelineFinder) pipeline(stmt *syntax.Stmt, decides bool) {
	stages := stagesOf(stmt)
	if slices.ContainsFunc(stages, readsShellState) {
		return
	}
	p := Pipeline{Decides: decides && onlyShows(stages[len(stages)-1])}
	for _, stage := range stages {
		end := stage.Cmd.End().Offset()
		text := f.source[stage.Cmd.Pos().Offset():end]
		for _, r := range stage.Redirs {
			end = max(end, r.Word.End().Offset())
		}
		p.Stages = append(p.Stages, Stage{Start: int(stage.Pos().Offset()), End: int(end), Text: text})
	}
	f.found = append(f.found, p)
}

func stagesOf(stmt *syntax.Stmt) []*syntax.Stmt {
	if pair, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipe(pair) {
		return append(stagesOf(pair.X), stagesOf(pair.Y)...)
	}
	return []*syntax.Stmt{stmt}
}

// readsShellState reports whether a stage depends on what the shell did just before it, or is no command at all.
func readsShellState(stage *syntax.Stmt) bool {
	reads := stage.Cmd == nil || runs(stage, "trap")
	syntax.Walk(stage, func(node syntax.Node) bool {
		if exp, ok := node.(*syntax.ParamExp); ok && exp.Param != nil && oneOf(exp.Param.Value, "? _ PIPESTATUS BASH_SUBSHELL") {
			reads = true
		}
		return !reads
	})
	return reads
}

// onlyShows reports whether a stage succeeds whatever it reads.
func onlyShows(stage *syntax.Stmt) bool {
	return runs(stage, "tail", "head", "cat", "tee", "wc", "sort", "uniq", "cut", "tr", "sed", "nl", "column", "less", "more")
}

// Failed reports whether an exit status means that the stage went wrong. readerLeft says that the
// next stage had ended before it, as head does once it has enough.
func (s Stage) Failed(status int, readerLeft bool) bool {
	const brokenPipe = 128 + 13 // ended by SIGPIPE
	switch {
	case status == 0, status == brokenPipe:
		return false
	case readerLeft && slices.Contains(writeErrors, status):
		return false
	case status == 1, status == 123: // the second is that of xargs, if its command had the first
		return !s.answers()
	}
	return true
}

// writeErrors are the statuses with which programs that outlive SIGPIPE, or whose child did not, give
// up on a closed pipe: most with 1 or 2, and then sed, awk, curl, Ruby and Perl, sysexits, Rust, Python and xargs.
var writeErrors = []int{1, 2, 4, 13, 23, 32, 74, 101, 120, 123, 125}

// answers reports whether the stage's status of 1 only says "none found" or "they differ".
func (s Stage) answers() bool {
	for _, c := range slices.Backward(Parse(s.Text, "", "").Commands) {
		if c.answers() {
			return true
		}
		// The last command gives the status, or one that it runs. An && passes on that of a test before it.
		if !c.Inner && !oneOf(c.Program(), "echo printf") {
			return false
		}
	}
	return false
}

func (c Command) answers() bool {
	switch c.Program() {
	case "git":
		return oneOf(c.subcommand(), "grep diff check-ignore config show-ref")
	case "npm", "pnpm", "yarn":
		return wordAt(c.Args(), 0) == "outdated"
	}
	return oneOf(c.Program(), "grep egrep fgrep zgrep rg ag ack ast-grep diff cmp test [ which type lsof pidof") ||
		c.Program() == "command" && wordAt(c.Args(), 0) == "-v"
}
