package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"agentd/internal/script"
)

// A rule is the first words of a command.
type rule []string

func parseRules(prefixes []string) []rule {
	var rules []rule
	for _, prefix := range prefixes {
		words, err := shell.Fields(prefix, func(name string) string { return "$" + name })
		if err != nil {
			words = strings.Fields(prefix)
		}
		if len(words) > 0 {
			rules = append(rules, words)
		}
	}
	return rules
}

func (r rule) String() string { return strings.Join(r, " ") }

// allows matches strictly: the very words, with the variables set before them.
func (r rule) allows(c script.Command) bool {
	if len(r) <= len(c.Env) || !slices.Equal(r[:len(c.Env)], c.Env) {
		return false
	}
	return r[len(c.Env):].starts(c.Words) == yes
}

// An answer says whether a rule matches. It is maybe if that depends on a word that is not known.
type answer int

const (
	no answer = iota
	maybe
	yes
)

func (r rule) starts(words []script.Word) answer {
	for i, want := range r {
		switch {
		case i == len(words):
			return no
		case words[i].Dynamic:
			return maybe
		case words[i].Text != want:
			return no
		}
	}
	return yes
}

// denies matches loosely: the program in any folder, and the rest of the rule
// after any options, so that "git push" covers `/usr/bin/git -C api push`.
func (r rule) denies(c script.Command) answer {
	// Of the words that are guessed to be a wrapper's program, most are mere arguments. A
	// lone empty one stands for a script that could not be read.
	unreadScript := len(c.Words) == 1 && c.Words[0].Text == ""
	if c.Words[0].Dynamic && (!c.Inner || unreadScript) {
		return maybe
	}
	if c.Program() != filepath.Base(r[0]) {
		return no
	}
	args := c.Words[1:]
	isOption := func(i int) bool { return i >= 0 && strings.HasPrefix(args[i].Text, "-") }
	best := r[1:].starts(args)
	// A word after an option may be its value, so that is skipped too.
	for i := 0; i < len(args) && (isOption(i) || isOption(i-1)); i++ {
		best = max(best, r[1:].starts(args[i+1:]))
	}
	return best
}
