package lsp

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"agentd/internal/text"
)

// An editor's prompt has no place for a flag but the text itself.

// cutWord returns the first word of a text, and all that follows the space after it.
func cutWord(words string) (first, rest string) {
	words = strings.TrimSpace(words)
	end := strings.IndexFunc(words+" ", unicode.IsSpace)
	return words[:end], strings.TrimSpace(words[end:])
}

// takeIsolated moves --isolated from the start of the prompt into the argument.
func (a *argument) takeIsolated() {
	if flag, rest := cutWord(a.Prompt); flag == "--isolated" {
		a.Isolated = new(true)
		a.Prompt = rest
	}
}

// takeAutoFlags is like takeIsolated, for all the flags of an autonomous run, in any order.
func (a *argument) takeAutoFlags() error {
	for {
		flag, rest := cutWord(a.Prompt)
		var value string
		switch flag {
		case "--isolated":
			a.Isolated = new(true)
		case "--check-may-change":
			a.CheckMayChange = true
		case "--in-turn":
			a.InTurn = true
		case "--models":
			value, rest = cutWord(rest)
			a.Models = strings.Split(value, ",")
		case "--attempts":
			value, rest = cutWord(rest)
			count, err := strconv.Atoi(value)
			if err != nil || count < 1 {
				return fmt.Errorf("%q is not a number of attempts. Write --attempts 3 before the task", text.Brief(value, 40))
			}
			a.Attempts = count
		default:
			return nil
		}
		a.Prompt = rest
	}
}

// takeApplyFlags moves --markers and --branch NAME from the prompt into the argument, and takes any other word for the session.
func (a *argument) takeApplyFlags() error {
	for strings.TrimSpace(a.Prompt) != "" {
		word, rest := cutWord(a.Prompt)
		switch {
		case word == "--markers":
			a.Markers = true
		case word == "--branch" && rest != "":
			a.Branch, rest = cutWord(rest)
		case a.Session == "" && !strings.HasPrefix(word, "-"):
			a.Session = word
		default:
			return fmt.Errorf("agentd.apply cannot use %q. It takes a session, and --markers or --branch NAME", text.Brief(word, 40))
		}
		a.Prompt = rest
	}
	return nil
}
