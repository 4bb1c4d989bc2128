package script

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentd/internal/environ"
)

// Places are the files that a command may use, going by its text and its environment.
type Places struct {
	Paths   []string // absolute, and not cleaned
	Names   []string // the other words, any of which may be a program's
	Unknown string   // a program, a folder or a path, as it is written, that only running it would tell
}

// unknown stands for what a command substitution or `read` yields.
const unknown = "\x01"

type placeFinder struct {
	Places
	source string
	dirs   []string // where it starts, and any to which it has gone
	env    []string
	own    map[string]string // the variables that it sets
}

// PlacesIn takes every word of a command for a possible path, with the variables in it filled in.
func PlacesIn(source, dir string, env []string) Places {
	file, err := parseBash(source)
	if err != nil {
		return Places{Unknown: "what it uses"}
	}
	f := &placeFinder{source: source, dirs: []string{dir}, env: env, own: map[string]string{}}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil {
				f.own[node.Name.Value] = f.expand(node.Value)
			}
		case *syntax.WordIter:
			f.own[node.Name.Value] = unknown
		case *syntax.CallExpr:
			f.call(node.Args)
		case *syntax.Word:
			f.word(node)
		}
		return true
	})
	return f.Places
}

func (f *placeFinder) variable(name string) string {
	if value, isOwn := f.own[name]; isOwn {
		return value
	}
	return environ.Get(f.env, name)
}

func (f *placeFinder) expand(word *syntax.Word) string {
	value, err := expand.Literal(&expand.Config{
		Env: expand.FuncEnviron(f.variable),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(w, unknown)
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return os.DevNull, nil },
	}, word)
	if err != nil {
		return unknown
	}
	return value
}

func (f *placeFinder) giveUp(word *syntax.Word) {
	f.Unknown = f.source[word.Pos().Offset():word.End().Offset()]
}

func (f *placeFinder) call(words []*syntax.Word) {
	if len(words) == 0 {
		return
	}
	switch program := f.expand(words[0]); {
	case strings.Contains(program, unknown):
		f.giveUp(words[0])
	case program == "read":
		for _, name := range words[1:] {
			f.own[name.Lit()] = unknown
		}
	case program == "cd" && len(words) == 1:
		f.enter(f.variable("HOME"))
	case program == "cd", program == "pushd":
		last := words[len(words)-1]
		if target := f.expand(last); strings.Contains(target, unknown) {
			f.giveUp(last)
		} else {
			f.enter(target)
		}
	}
	// Such as make and git go to the folder after -C.
	for i, word := range words[1:] {
		if oneOf(words[i].Lit(), "-C --prefix --cwd --directory") && strings.Contains(f.expand(word), unknown) {
			f.giveUp(word)
		}
	}
}

func (f *placeFinder) enter(dir string) {
	const most = 64 // each cd can double them
	entered := f.pathsFor(dir)
	f.Paths = append(f.Paths, entered...)
	if len(f.dirs) < most {
		f.dirs = append(f.dirs, entered...)
	}
}

func (f *placeFinder) pathsFor(name string) (paths []string) {
	for _, dir := range f.dirs {
		if path := Path(dir, name); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// word also looks at the parts of a word, which may be an option with its value, or a script for sh -c.
func (f *placeFinder) word(word *syntax.Word) {
	value := f.expand(word)
	if strings.HasPrefix(value, unknown+"/") {
		f.giveUp(word)
	}
	parts := strings.FieldsFunc(os.Expand(value, f.variable), func(r rune) bool { return strings.ContainsRune(" \t\n=@:;|&<>()'\"`", r) })
	for _, part := range append(parts, value) {
		if rest, inHome := strings.CutPrefix(part, "~/"); inHome {
			part = Path(f.variable("HOME"), rest)
		}
		if filepath.Base(part) == part {
			f.Names = append(f.Names, part)
		} else if part != "" {
			f.Paths = append(f.Paths, f.pathsFor(part)...)
		}
	}
}
