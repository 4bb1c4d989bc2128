package script

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Expanding a word stops at these sizes, and the word is then dynamic.
const (
	maxFields    = 5000
	maxGlobReads = 2000
)

// expand returns the arguments that a word becomes in dir.
func (p *parser) expand(word *syntax.Word, dir string) []Word {
	dynamic := isDynamic(word)
	var words []Word
	for field, err := range expand.FieldsSeq(p.expansion(dir), word) {
		if err != nil || len(words) == maxFields {
			return append(words, Word{Dynamic: true})
		}
		words = append(words, Word{field, dynamic})
	}
	if dynamic && len(words) == 0 {
		return []Word{{Dynamic: true}}
	}
	return words
}

// literal returns the value of a word that is not split, as in an assignment.
func (p *parser) literal(word *syntax.Word, dir string) Word {
	value, err := expand.Literal(p.expansion(dir), word)
	return Word{value, err != nil || isDynamic(word)}
}

func (p *parser) expansion(dir string) *expand.Config {
	reads := 0
	return &expand.Config{
		Env:       expand.ListEnviron("HOME="+p.home, "PWD="+dir, "?=0"),
		CmdSubst:  func(io.Writer, *syntax.CmdSubst) error { return nil },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/null", nil },
		ReadDir2: func(path string) ([]fs.DirEntry, error) {
			if p.noDisk {
				return nil, fs.ErrNotExist
			}
			reads++
			if reads > maxGlobReads {
				p.noteOpaque("a very wide glob")
				return nil, errors.New("too many folders")
			}
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				return nil, fs.ErrNotExist
			}
			return os.ReadDir(path)
		},
	}
}

// isDynamic reports whether a word depends on more than its text and the files.
func isDynamic(word *syntax.Word) bool {
	dynamic := false
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			known := node.Param != nil && slices.Contains([]string{"HOME", "PWD", "?"}, node.Param.Value)
			altered := node.Excl || node.Index != nil || node.Slice != nil || node.Repl != nil || node.Exp != nil
			if !known || altered {
				dynamic = true
			}
		case *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ExtGlob:
			dynamic = true
		case *syntax.ProcSubst:
			return false // the name of a pipe; its commands are parts of their own
		}
		return true
	})
	// ~+, ~- and ~name are folders that we do not know.
	if lit, ok := word.Parts[0].(*syntax.Lit); ok && len(lit.Value) > 1 && lit.Value[0] == '~' && lit.Value[1] != '/' {
		return true
	}
	return dynamic
}

// PlainWords splits a command that needs no shell: one program with its arguments, quoted or not.
func PlainWords(command, home string) (words []string, ok bool) {
	p := &parser{script: &Script{}, home: home, noDisk: true}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil || isDynamic(word) {
			return nil, false
		}
		for _, field := range p.expand(word, "") {
			words = append(words, field.Text)
		}
	}
	return words, len(words) > 0
}
