package script

import (
	"slices"
	"strings"
)

// hasShort reports whether arg is a group of short flags with one of letters in it.
func hasShort(arg, letters string) bool {
	return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg[1:], letters)
}

// hasFlag reports whether args have one of the short flags, or one of the long
// ones, which are separated by spaces. Programs accept any start of a long flag.
func hasFlag(args []string, short, long string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, isLong := strings.CutPrefix(arg, "--")
		if !isLong {
			return hasShort(arg, short)
		}
		name, _, _ = strings.Cut(name, "=")
		return name != "" && strings.Contains(" "+long, " "+name)
	})
}

// operands returns the arguments that are not flags. A flag's value is among
// them if it stands apart.
func operands(args []string) []string {
	var found []string
	for i, arg := range args {
		if arg == "--" {
			return append(found, args[i+1:]...)
		}
		if !strings.HasPrefix(arg, "-") {
			found = append(found, arg)
		}
	}
	return found
}

// flagValues returns whatever in args could be a value joined to its flag.
func flagValues(args []string) []string {
	var found []string
	for _, arg := range args {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "--") {
			found = append(found, value)
		} else if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
			for i := 2; i < min(len(arg), 16); i++ {
				found = append(found, arg[i:])
			}
		}
	}
	return found
}

// A commandLine is arguments that have been parted with a table of their program's flags.
type commandLine struct {
	operands []string
	flags    map[string][]string // by letter or long name, with the values if they take any
}

func (s commandLine) has(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return s.flags[name] != nil })
}

// scan parts args as getopt does. short and long name the flags that take a value.
func scan(args []string, short, long string) commandLine {
	s := commandLine{flags: map[string][]string{}}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			s.operands = append(s.operands, args[i+1:]...)
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			s.operands = append(s.operands, arg)
			continue
		}
		var flags []flag
		if arg[1] == '-' {
			flags = []flag{longFlag(arg[2:], long)}
		} else {
			flags = shortFlags(arg[1:], short)
		}
		for _, f := range flags {
			if f.valueFollows && i+1 < len(args) {
				i++
				f.value = args[i]
			}
			s.flags[f.name] = append(s.flags[f.name], f.value)
		}
	}
	return s
}

type flag struct {
	name, value  string
	valueFollows bool // as the next argument
}

// longFlag reads what follows "--", which may be just the start of one of withValue.
func longFlag(arg, withValue string) flag {
	name, value, joined := strings.Cut(arg, "=")
	// ripgrep's --files is a flag of its own, and the start of no other.
	isWhole := oneOf(name, withValue) || name == "files"
	if at := strings.Index(" "+withValue, " "+name); at >= 0 && !isWhole {
		name = strings.Fields(withValue[at:])[0]
	}
	return flag{name: name, value: value, valueFollows: !joined && oneOf(name, withValue)}
}

// shortFlags reads a group of letters. The first that takes a value takes the rest of the group.
func shortFlags(letters, withValue string) []flag {
	var flags []flag
	for i := range len(letters) {
		name := letters[i : i+1]
		if strings.Contains(withValue, name) {
			value := letters[i+1:]
			return append(flags, flag{name: name, value: value, valueFollows: value == ""})
		}
		flags = append(flags, flag{name: name})
	}
	return flags
}

// oneOf reports whether word is in a list that is separated by spaces.
func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// anyOf reports whether one of args is in such a list.
func anyOf(args []string, list string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, list) })
}

// allOf reports whether each of args is in such a list.
func allOf(args []string, list string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool { return !oneOf(arg, list) })
}

// wordAt returns words[i], or "" if there are too few.
func wordAt(words []string, i int) string {
	if i >= len(words) {
		return ""
	}
	return words[i]
}
