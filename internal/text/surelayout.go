package text

import (
	"path"
	"slices"
	"strings"
)

// A dialect is a language in which the spacing between two tokens means nothing.
type dialect struct {
	eitherQuote      bool // 'a' is "a"
	looseSemicolons  bool // one at the end of a line can be left out
	meaningfulIndent bool
}

// dialectOf reports false for a file in which any character may matter, such as a shell script, a style sheet or prose.
func dialectOf(name string) (dialect, bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return dialect{eitherQuote: true, looseSemicolons: true}, true
	case ".py", ".pyi":
		return dialect{eitherQuote: true, meaningfulIndent: true}, true
	case ".lua", ".dart":
		return dialect{eitherQuote: true}, true
	case ".go", ".rs", ".java", ".kt", ".cs", ".swift", ".php", ".c", ".h", ".cc", ".cpp", ".hpp", ".json":
		return dialect{}, true
	}
	return dialect{}, false
}

// MergerFor returns a merge like [MergeOverLayout] for a file whose lines a person may have mended by
// a space or a bracket. It passes over only the layout that means nothing in the file's language.
func MergerFor(name string) Merger {
	language, isKnown := dialectOf(name)
	if !isKnown {
		return Merge
	}
	return func(base, ours, theirs string) (string, bool) {
		return mergeOver(language.saysTheSame, base, ours, theirs)
	}
}

func (d dialect) saysTheSame(a, b string) bool {
	if d.meaningfulIndent && !isBlankLine(a) && indentOf(a) != indentOf(b) {
		return false
	}
	return slices.Equal(d.tokensOf(a), d.tokensOf(b))
}

var (
	exactToken    = Pattern("`[^`]*`|" + quotedToken + "|" + wordToken + `|\S`)
	trailingComma = Pattern(`,(\s*\n\s*[)\]}])`)
	lastSemicolon = Pattern(`(?m);[ \t]*$`)
)

func (d dialect) tokensOf(s string) []string {
	s = trailingComma().ReplaceAllString(s, "$1")
	if d.looseSemicolons {
		s = lastSemicolon().ReplaceAllString(s, "")
	}
	tokens := exactToken().FindAllString(s, -1)
	for i, token := range tokens {
		if d.eitherQuote && strings.HasSuffix(token, "'") {
			tokens[i] = strings.ReplaceAll(token, "'", `"`)
		}
	}
	return tokens
}
