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
	p := &parser{script: &Script{Source: source}, home: home, blind: dir == ""}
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
	loop   bool // the code may run many times, or later
	piped  bool
	blind  bool
}

func (p *parser) parse(source string, dirs []string) error {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(source), "")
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

func (p *parser) opaque(what string) {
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
	defer func(piped bool) { p.piped = piped }(p.piped)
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

func (p *parser) command(cmd syntax.Command, dirs []string) (succeeded, either []string) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		succeeded = p.call(cmd, dirs)
		// A cd to a folder that is there works, unless something before it can remove that.
		if p.blind || !slices.ContainsFunc(succeeded, func(dir string) bool { return !exists(dir + "/.") }) && p.onlyReadSoFar() {
			return succeeded, succeeded
		}
		return succeeded, p.union(dirs, succeeded)
	case *syntax.BinaryCmd:
		first, left := p.stmt(cmd.X, dirs)
		p.script.operators = append(p.script.operators, cmd.Op.String())
		if cmd.Op != syntax.AndStmt {
			p.piped, first = p.piped || cmd.Op != syntax.OrStmt, p.union(dirs, left)
		}
		succeeded, either = p.stmt(cmd.Y, first)
		if either = p.union(left, either); cmd.Op == syntax.AndStmt {
			return succeeded, either
		}
		dirs = p.union(dirs, either)
	case *syntax.Subshell:
		p.list(cmd.Stmts, dirs)
	case *syntax.Block, *syntax.IfClause, *syntax.TimeClause, *syntax.CaseClause:
		dirs = p.inside(cmd, dirs)
	default:
		switch cmd := cmd.(type) {
		case *syntax.WhileClause:
		case *syntax.ForClause:
			if each, ok := cmd.Loop.(*syntax.WordIter); !ok || !ownVariable(each.Name.Value) {
				p.opaque("a loop that sets a variable of the shell's")
			} else {
				p.loopOver(each.Items, dirs[0])
			}
		case *syntax.DeclClause:
			p.opaque(cmd.Variant.Value)
		case *syntax.FuncDecl:
			p.opaque("a function")
		default:
			p.opaque("an expression that bash evaluates")
		}
		defer func(loop bool) { p.loop = loop }(p.loop)
		p.loop = true
		dirs = p.inside(cmd, dirs)
	}
	return dirs, dirs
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
			p.opaque("arithmetic")
		case *syntax.ParamExp:
			if node.Excl || node.Index != nil || node.Slice != nil || node.Exp != nil {
				p.opaque("a parameter expansion")
			}
		case *syntax.ExtGlob:
			p.opaque("an extended glob")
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
			dir = p.move(c)
		}
		after = p.union(after, []string{dir})
	}
	return after
}

func (p *parser) assign(c *Command, assign *syntax.Assign) {
	name, value := assign.Name.Value, Word{}
	if assign.Value != nil {
		value = p.literal(assign.Value, c.Dir)
	}
	switch {
	case assign.Index != nil || assign.Array != nil:
		p.opaque("an array")
	case harmlessVariable(name), len(c.Words) == 0 && ownVariable(name):
	case len(c.Words) == 0 || value.Dynamic || assign.Append:
		p.opaque("setting " + name)
	default:
		c.Env = append(c.Env, name+"="+value.Text)
	}
}

// move returns the folder in which a command leaves the shell.
func (p *parser) move(c Command) string {
	if !slices.Contains([]string{"cd", "pushd", "popd"}, c.Words[0].Text) {
		return c.Dir
	}
	if len(c.Words) != 2 || !c.Static() || p.loop || strings.ContainsAny(c.Words[1].Text[:min(1, len(c.Words[1].Text))], "-+") {
		p.opaque("a change to a folder that is not known")
		return c.Dir
	}
	return filepath.Clean(Path(c.Dir, c.Words[1].Text))
}

func (p *parser) onlyReadSoFar() bool {
	return !p.piped && !slices.ContainsFunc(p.script.Commands, func(c Command) bool { return !c.ReadOnly() })
}

func (p *parser) union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	if all = slices.Compact(all); len(all) > maxDirs {
		p.opaque("many changes of folder")
		return all[:maxDirs]
	}
	return all
}

func (p *parser) redirect(r *syntax.Redirect, dirs []string) {
	p.inside(r, dirs)
	p.script.operators = append(p.script.operators, r.Op.String())
	if r.N != nil && strings.HasPrefix(r.N.Value, "{") {
		p.opaque("a redirection that sets a variable")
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
		p.piped, writes = p.piped || r.N == nil, false
	}
	for _, dir := range dirs {
		for _, target := range p.expand(r.Word, dir) {
			if target.Dynamic || !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, target.Text) {
				p.script.Redirects = append(p.script.Redirects, Redirect{target, dir, writes})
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
