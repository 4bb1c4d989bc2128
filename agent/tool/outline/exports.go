package outline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"agentd/internal/text"
)

// An exportRule returns a function that says which declarations of a source are for others to use.
// A member counts only if its holder does too.
type exportRule func(source string) func(symbol) bool

// bySymbol makes a rule of one that needs no more than the declaration.
func bySymbol(isExported func(symbol) bool) exportRule {
	return func(string) func(symbol) bool { return isExported }
}

// unlessMarked is the rule of a language that exports all but what starts with one of some words.
func unlessMarked(words ...string) exportRule {
	return bySymbol(func(s symbol) bool {
		first, _, _ := strings.Cut(s.signature, " ")
		return !slices.Contains(words, first)
	})
}

var exportPatterns = sync.OnceValue(func() (p struct{ goReceiver, scriptList, pythonList *regexp.Regexp }) {
	p.goReceiver = regexp.MustCompile(`^func\s*\((?:\w+\s+)?\*?([\pL_])`)
	p.scriptList = regexp.MustCompile(`(?m)^(?:` +
		`export\s+(?:type\s+)?\{([^}]*)\}|` + // export { a, b as c }
		`export\s+(?:default\s|=)\s*([\w$(), ]+);?\s*$|` + // export default a
		`(?:(?:module\.)?exports(?:\.[\w$]+)?\s*=\s*)+(?:\{([^}]*)|(?:new\s+)?([\w$]+))|` + // exports.a = b
		`(?:var|let|const)\s+([\w$]+)\s*=\s*(?:module\.)?exports\s*=)`) // var a = module.exports = {}
	p.pythonList = regexp.MustCompile(`(?m)^__all__\b[^=\n]*=\s*[\[(]([^\])]*)`)
	return p
})

// listedIn returns the identifiers in the groups of a pattern's matches.
func listedIn(source string, pattern *regexp.Regexp) map[string]bool {
	listed := map[string]bool{}
	isBetweenNames := func(r rune) bool { return !text.IsWordPart(r) && r != '$' }
	for _, groups := range pattern.FindAllStringSubmatch(source, -1) {
		for name := range strings.FieldsFuncSeq(strings.Join(groups[1:], " "), isBetweenNames) {
			listed[name] = true
		}
	}
	return listed
}

func isGoExport(s symbol) bool {
	receiver := exportPatterns().goReceiver.FindStringSubmatch(s.signature)
	return startsUpper(s.name) && (receiver == nil || startsUpper(receiver[1]))
}

func startsUpper(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

func scriptExports(source string) func(symbol) bool {
	listed := listedIn(source, exportPatterns().scriptList)
	return func(s symbol) bool {
		if s.member {
			return !strings.HasPrefix(s.name, "_")
		}
		// What is assigned to an object, as in app.use = function, is exported along with that.
		owner, _, isAssigned := strings.Cut(s.signature, ".")
		if isAssigned && listed[owner] {
			return !strings.HasPrefix(s.name, "_")
		}
		return listed[s.name] || strings.HasPrefix(s.signature, "export") || strings.HasPrefix(s.signature, "module.exports")
	}
}

func pythonExports(source string) func(symbol) bool {
	listed := listedIn(source, exportPatterns().pythonList)
	return func(s symbol) bool {
		if len(listed) > 0 && !s.member {
			return listed[s.name]
		}
		return s.member || !strings.HasPrefix(s.name, "_")
	}
}

func rustExports(source string) func(symbol) bool {
	return func(s symbol) bool {
		switch {
		case strings.HasPrefix(s.signature, "macro_rules!"):
			return strings.Contains(source, "#[macro_export")
		case strings.HasPrefix(s.signature, "impl"):
			return !strings.Contains(s.signature, " for ") // it has methods of the type's own
		}
		return strings.HasPrefix(s.signature, "pub ") || strings.HasPrefix(s.holder, "pub trait ")
	}
}
