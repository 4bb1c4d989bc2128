// Package script owns what is known of a shell command: its parts, and what each does.
// It goes by the syntax tree, never by substrings, and runs nothing.
package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Script is a parsed command line.
type Script struct {
	Source string
	Dir    string // in which it starts
	Err    error  // why it could not be parsed; there are then no parts

	// Commands are all the simple commands, wherever they stand. One that could run
	// in several folders, after a cd that may fail, is listed for each.
	Commands  []Command
	Redirects []Redirect

	// Opaque names the constructs whose effect cannot be known from their text.
	Opaque []string

	// Variables names those of the environment that it may use.
	Variables []string

	operators []string // in the order in which they stand
}

// A Command is a program with its arguments.
type Command struct {
	Env   []string // assignments before it, other than harmless ones
	Words []Word   // never empty
	Dir   string
	Piped bool // its input comes from a pipe or a redirection

	// Inner is set for a command that another may run, as xargs or sh -c do. It is
	// a guess, and good only for being more careful.
	Inner bool

	feeds bool // it is a find whose files another command shows
}

// A Word is one argument, after quotes, braces and globs have had their effect.
type Word struct {
	Text    string
	Dynamic bool // it depends on a variable or a command, so Text is a guess
}

// A Redirect reads or writes a file.
type Redirect struct {
	Target Word
	Dir    string
	Writes bool
}

// Program returns the name of the command's program, without its folder.
func (c Command) Program() string { return filepath.Base(c.Words[0].Text) }

// Args returns the text of the words after the program.
func (c Command) Args() []string {
	args := make([]string, len(c.Words)-1)
	for i, w := range c.Words[1:] {
		args[i] = w.Text
	}
	return args
}

// Static reports whether every word is known.
func (c Command) Static() bool {
	return !slices.ContainsFunc(c.Words, func(w Word) bool { return w.Dynamic })
}

// Prefix returns the first words of the command as they could be typed.
func (c Command) Prefix(length int) string {
	return Command{Env: c.Env, Words: c.Words[:min(length, len(c.Words))]}.String()
}

// String returns the command as it could be typed.
func (c Command) String() string {
	words := slices.Concat(c.Env, []string{c.Words[0].Text}, c.Args())
	for i, word := range words {
		// The library would also quote words that need it only in other places, such as A=b.
		if word != "" && !strings.ContainsAny(word, " \t\n\"'`$\\;&|<>()*?[#~") {
			continue
		}
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

// RedirectsToFile reports whether any redirection writes a file.
func (s *Script) RedirectsToFile() bool {
	return slices.ContainsFunc(s.Redirects, func(r Redirect) bool { return r.Writes })
}

// Programs returns the programs that the script runs. The first is the one that does its
// real work, and so takes the blame if it hangs: not a helper such as cd, cat or echo.
func (s *Script) Programs() []string {
	var workers, slowReaders, instant []string
	for _, c := range s.Commands {
		program := c.Program()
		r, isReader := readers[program]
		group := &slowReaders
		if !isReader || program == "git" {
			group = &workers
		} else if r.instant {
			group = &instant
		}
		if !c.Inner && !slices.Contains(*group, program) {
			*group = append(*group, program)
		}
	}
	if all := slices.Concat(workers, slowReaders, instant); len(all) > 0 {
		return all
	}
	return []string{"bash"}
}

// In returns a script that is to start in a folder as one that goes there first, which is how it is
// shown and how a yes to it is remembered. "." needs no going to.
func In(dir, source string) string {
	if dir == "." {
		return source
	}
	return Command{Words: []Word{{Text: "cd"}, {Text: dir}}}.String() + " && " + source
}

// Path returns the path that name stands for in dir. It is not cleaned, since
// ".." after a symlink is the system's to resolve.
func Path(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
