package script

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxSize  = 100 << 10 // Linux refuses a longer argument at 128 KiB
	maxDepth = 4         // of sh -c within sh -c
	maxDirs  = 8
)

// ErrTooLong is the [Script.Err] of a command that is not even looked at.
var ErrTooLong = errors.New("it is longer than 100 KiB")

// Parse reads a bash command that is to run in dir, for a user with this home. With
// no dir it never looks at the disk, and leaves globs as they are.
func Parse(source, dir, home string) *Script {
	p := &parser{script: &Script{Source: source, Dir: dir}, home: home, noDisk: dir == ""}
	if len(source) > maxSize {
		p.script.Err = ErrTooLong
	} else {
		p.script.Err = p.parse(source, []string{dir})
	}
	// What find lists may be handed to a program that shows it.
	commands := p.script.Commands
	shows := slices.ContainsFunc(commands, func(c Command) bool {
		r, known := readers[c.Program()]
		return c.Inner && known && !r.noFiles && !r.namesOnly && c.Program() != "wc"
	})
	for i := range commands {
		commands[i].feeds = shows && commands[i].Program() == "find"
	}
	return p.script
}

type parser struct {
	script *Script
	home   string
	depth  int  // more than 0 inside sh -c or eval
	inLoop bool // the code may run many times, or later
	piped  bool // its input comes from a pipe or a redirection
	noDisk bool // there is no folder to look at
}

func (p *parser) parse(source string, dirs []string) error {
	file, err := parseBash(source)
	if err == nil {
		p.list(file.Stmts, dirs)
		p.noteVariables(file)
	}
	return err
}

// noteVariables leaves out those that the script has set itself.
func (p *parser) noteVariables(file *syntax.File) {
	var own []string
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil && !isDynamic(node.Value) {
				own = append(own, node.Name.Value)
			}
		case *syntax.ParamExp:
			if node.Param != nil && !slices.Contains(own, node.Param.Value) && !slices.Contains(p.script.Variables, node.Param.Value) {
				p.script.Variables = append(p.script.Variables, node.Param.Value)
			}
		}
		return true
	})
}

func (p *parser) noteOpaque(what string) {
	if p.depth == 0 && !slices.Contains(p.script.Opaque, what) {
		p.script.Opaque = append(p.script.Opaque, what)
	}
}

// list walks statements that start in one of dirs.
func (p *parser) list(stmts []*syntax.Stmt, dirs []string) {
	for _, stmt := range stmts {
		_, dirs = p.stmt(stmt, dirs)
	}
}

// stmt returns the folders that the shell may be in if the statement succeeds,
// and those that it may be in either way.
func (p *parser) stmt(stmt *syntax.Stmt, dirs []string) (succeeded, either []string) {
	wasPiped := p.piped
	defer func() { p.piped = wasPiped }()
	for _, r := range stmt.Redirs {
		p.redirect(r, dirs)
	}
	succeeded, either = p.command(stmt.Cmd, dirs)
	if _, plain := stmt.Cmd.(*syntax.CallExpr); !plain || stmt.Background || len(stmt.Redirs) > 0 {
		either = p.union(dirs, either) // it may not have run, or only in a subshell
	}
	if stmt.Negated || stmt.Background {
		succeeded = either
	}
	return succeeded, either
}

// command is like stmt, for a statement without its redirections.
func (p *parser) command(cmd syntax.Command, dirs []string) (succeeded, either []string) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		succeeded = p.call(cmd, dirs)
		if p.surelyEnters(succeeded) {
			return succeeded, succeeded
		}
		return succeeded, p.union(dirs, succeeded)
	case *syntax.BinaryCmd:
		return p.pair(cmd, dirs)
	case *syntax.Subshell:
		p.list(cmd.Stmts, dirs)
	case *syntax.Block, *syntax.IfClause, *syntax.TimeClause, *syntax.CaseClause:
		dirs = p.inside(cmd, dirs)
	default:
		dirs = p.repeatable(cmd, dirs)
	}
	return dirs, dirs
}

// surelyEnters reports whether a cd to any of dirs works. It does if the folder is there,
// unless something before it can remove that.
func (p *parser) surelyEnters(dirs []string) bool {
	if p.noDisk {
		return true
	}
	for _, dir := range dirs {
		if !exists(dir + "/.") {
			return false
		}
	}
	return p.onlyReadSoFar()
}

// pair is like command, for two statements that &&, || or a pipe joins.
func (p *parser) pair(cmd *syntax.BinaryCmd, dirs []string) (succeeded, either []string) {
	leftSucceeded, leftEither := p.stmt(cmd.X, dirs)
	p.script.operators = append(p.script.operators, cmd.Op.String())
	if cmd.Op == syntax.AndStmt {
		succeeded, rightEither := p.stmt(cmd.Y, leftSucceeded)
		return succeeded, p.union(leftEither, rightEither)
	}
	if cmd.Op != syntax.OrStmt {
		p.piped = true
	}
	before := p.union(dirs, leftEither)
	_, rightEither := p.stmt(cmd.Y, before)
	either = p.union(dirs, p.union(leftEither, rightEither))
	return either, either
}

// repeatable walks a loop, a function or any other construct whose code may run many times,
// or later. It returns the folders that the shell may be in afterwards.
func (p *parser) repeatable(cmd syntax.Command, dirs []string) []string {
	switch cmd := cmd.(type) {
	case *syntax.WhileClause:
	case *syntax.ForClause:
		if each, ok := cmd.Loop.(*syntax.WordIter); ok && ownVariable(each.Name.Value) {
			p.loopOver(each.Items, dirs[0])
		} else {
			p.noteOpaque("a loop that sets a variable of the shell's")
		}
	case *syntax.DeclClause:
		p.noteOpaque(cmd.Variant.Value)
	case *syntax.FuncDecl:
		p.noteOpaque("a function")
	default:
		p.noteOpaque("an expression that bash evaluates")
	}
	wasInLoop := p.inLoop
	p.inLoop = true
	dirs = p.inside(cmd, dirs)
	p.inLoop = wasInLoop
	return dirs
}

// loopOver records the words of a for loop as files that its body may read.
func (p *parser) loopOver(items []*syntax.Word, dir string) {
	c := Command{Words: []Word{{Text: "for"}}, Dir: dir, Inner: true}
	for _, item := range items {
		c.Words = append(c.Words, p.expand(item, dir)...)
	}
	p.script.Commands = append(p.script.Commands, c)
}

// inside walks the statements and expansions that a node holds.
func (p *parser) inside(outer syntax.Node, dirs []string) []string {
	syntax.Walk(outer, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			_, after := p.stmt(node, dirs)
			dirs = p.union(dirs, after) // it may be in a branch that is not taken
			return false
		case *syntax.ArithmExp:
			// Arithmetic runs any $(…) that it finds in a variable's value.
			p.noteOpaque("arithmetic")
		case *syntax.ParamExp:
			if node.Excl || node.Index != nil || node.Slice != nil || node.Exp != nil {
				p.noteOpaque("a parameter expansion")
			}
		case *syntax.ExtGlob:
			p.noteOpaque("an extended glob")
		}
		return true
	})
	return dirs
}

// call records a simple command, and returns where it leaves the shell if it succeeds.
func (p *parser) call(call *syntax.CallExpr, dirs []string) []string {
	p.inside(call, dirs)
	var after []string
	for _, dir := range dirs {
		c := Command{Dir: dir, Piped: p.piped, Inner: p.depth > 0}
		for _, word := range call.Args {
			c.Words = append(c.Words, p.expand(word, dir)...)
		}
		for _, assign := range call.Assigns {
			p.assign(&c, assign)
		}
		if len(c.Words) > 0 {
			p.add(c)
			dir = p.dirAfter(c)
		}
		after = p.union(after, []string{dir})
	}
	return after
}

func (p *parser) assign(c *Command, assign *syntax.Assign) {
	name := assign.Name.Value
	var value Word
	if assign.Value != nil {
		value = p.literal(assign.Value, c.Dir)
	}
	switch {
	case assign.Index != nil || assign.Array != nil:
		p.noteOpaque("an array")
	case harmlessVariable(name), len(c.Words) == 0 && ownVariable(name):
	case len(c.Words) == 0 || value.Dynamic || assign.Append:
		p.noteOpaque("setting " + name)
	default:
		c.Env = append(c.Env, name+"="+value.Text)
	}
}

// dirAfter returns the folder in which a command leaves the shell.
func (p *parser) dirAfter(c Command) string {
	if !slices.Contains([]string{"cd", "pushd", "popd"}, c.Words[0].Text) {
		return c.Dir
	}
	target := wordAt(c.Args(), 0)
	fromStack := strings.HasPrefix(target, "-") || strings.HasPrefix(target, "+")
	if len(c.Words) != 2 || !c.Static() || p.inLoop || fromStack {
		p.noteOpaque("a change to a folder that is not known")
		return c.Dir
	}
	return filepath.Clean(Path(c.Dir, target))
}

func (p *parser) onlyReadSoFar() bool {
	return !p.piped && !slices.ContainsFunc(p.script.Commands, func(c Command) bool { return !c.ReadOnly() })
}

func (p *parser) union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	all = slices.Compact(all)
	if len(all) > maxDirs {
		p.noteOpaque("many changes of folder")
		return all[:maxDirs]
	}
	return all
}

func (p *parser) redirect(r *syntax.Redirect, dirs []string) {
	p.inside(r, dirs)
	p.script.operators = append(p.script.operators, r.Op.String())
	if r.N != nil && strings.HasPrefix(r.N.Value, "{") {
		p.noteOpaque("a redirection that sets a variable")
	}
	writes := true
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		p.piped = true
		return
	case syntax.DplIn, syntax.DplOut:
		if lit := r.Word.Lit(); lit != "" && strings.Trim(lit, "0123456789-") == "" {
			return
		}
	case syntax.RdrIn:
		writes = false
		if r.N == nil { // it is the standard input
			p.piped = true
		}
	}
	for _, dir := range dirs {
		for _, target := range p.expand(r.Word, dir) {
			if target.Dynamic || !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, target.Text) {
				p.script.Redirects = append(p.script.Redirects, Redirect{Target: target, Dir: dir, Writes: writes})
			}
		}
	}
}

// ownVariable reports whether a name is the script's own by convention, so that
// setting it does not steer the shell or a program.
func ownVariable(name string) bool {
	return name == strings.ToLower(name) && !strings.HasSuffix(name, "_proxy") && !strings.HasPrefix(name, "npm_")
}

// harmlessVariable reports whether a variable cannot make a program run other code.
func harmlessVariable(name string) bool {
	return strings.HasPrefix(name, "LC_") || slices.Contains([]string{
		"LANG", "TZ", "CI", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "CGO_ENABLED", "GOOS", "GOARCH", "GOMAXPROCS",
		"NODE_ENV", "RUST_BACKTRACE", "RUST_LOG", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE",
	}, name)
}

func parseBash(source string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(source), "")
}
