// Package outline maps a project: its most important files, and what they declare.
//
// It goes by the shape of lines and not by a parser, so that it needs no cgo, is
// quick, and works on code that does not compile.
package outline

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"agentd/internal/text"
)

// A language finds declarations. Each expression has the name as its last group.
type language struct {
	top    *regexp.Regexp // of a line at the margin
	member *regexp.Regexp // of a line one level inside a declaration that holds members
	holder *regexp.Regexp // of such a declaration
	quotes []string       // they open and close text of several lines
}

var languages = sync.OnceValue(func() map[string]*language {
	re := regexp.MustCompile
	const (
		rustItem   = `^(?:pub(?:\([^)]*\))?\s+)?(?:(?:default|const|async|unsafe|extern(?:\s+"[^"]*")?)\s+)*`
		javaPrefix = `^(?:(?:public|protected|internal|private|static|final|abstract|sealed|open|data|partial|suspend)\s+)*`
	)
	golang := &language{
		top:    re(`^(?:func(?:\s*\([^)]*\))?|type|var|const)\s+([\pL_][\pL\d_]*)`),
		holder: re(`^(?:type|var|const) \($`), member: re(`^(\p{Lu}[\pL\d_]*|\w+ (?:struct|interface))\b`), quotes: []string{"`"},
	}
	script := &language{
		top:    re(`^(?:(?:export|default|declare|abstract|async)\s+)*(?:function\s*\*?|class|interface|type|(?:const\s+)?enum|namespace|const|let|var)\s+([\w$]+)`),
		holder: re(`\bclass\s`), member: re(`^(?:(?:public|protected|static|async|override|abstract|get|set)\s+)*([\w$]+)\s*(?:<.*>)?\(`), quotes: []string{"`"},
	}
	python := &language{
		top:    re(`^(?:(?:async\s+)?def\s+(\w+)|class\s+(\w+)|([A-Z][A-Z\d_]+)\s*(?::[^=]*)?=)`),
		holder: re(`^class\s`), member: re(`^(?:async\s+)?def\s+([a-zA-Z]\w*|__init__)`), quotes: []string{`"""`, "'''"},
	}
	rust := &language{
		top:    re(rustItem + `(?:(?:fn|struct|enum|trait|type|union|mod|const|static(?:\s+mut)?|macro_rules!)\s+(\w+)|impl\b(?:.*\bfor\s+|<[^>]*>\s*|\s+)&?(\w+))`),
		holder: re(`\b(?:impl|trait)\b`), member: re(rustItem + `fn\s+(\w+)`),
	}
	java := &language{
		top:    re(javaPrefix + `(?:class|interface|enum|record|struct|object|fun)\s+(\w+)`),
		holder: re(`\b(?:class|interface|object)\s`), member: re(`^(?:public|fun)\s[^=(]*?(\w+)\s*\(`),
	}
	c := &language{top: re(`^(?:(?:typedef\s+)?(?:struct|class|enum|union)\s+(\w+)[^;(]*$|\w[\w\s*&:<>,]*[\s*&:](\w+)\s*\()`)}
	ruby := &language{top: re(`^(?:class|module|def)\s+([\w:.?!]+)`), holder: re(`^(?:class|module)\s`), member: re(`^(?:class|module|def)\s+([\w:.?!]+)`)}
	all := map[string]*language{".lua": {top: re(`^(?:local\s+)?function\s+(?:[\w.]+[.:])?(\w+)`)}, ".sh": {top: re(`^(?:function\s+)?([\w-]+)\s*\(\)`)}}
	for l, extensions := range map[*language]string{
		golang: ".go", script: ".ts .tsx .mts .cts .js .jsx .mjs .cjs", python: ".py .pyi", rust: ".rs",
		java: ".java .kt .cs", c: ".c .h .cc .cpp .hpp", ruby: ".rb",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			all[extension] = l
		}
	}
	return all
})

func languageOf(name string) *language { return languages()[strings.ToLower(path.Ext(name))] }

// A symbol is one declaration.
type symbol struct {
	name      string
	line      int
	signature string
	member    bool
	score     float64
}

func (l *language) symbols(source string) []symbol {
	var (
		found        []symbol
		holding      bool   // the last line at the margin opened a holder
		memberIndent string // of the holder's first line
		quote        string // that is open
	)
	number := 0
	for line := range strings.Lines(source) {
		number++
		line = strings.TrimRight(line, " \t\r\n")
		inText := quote != ""
		quote = l.openQuote(line, quote)
		code := strings.TrimLeft(line, " \t")
		if inText || code == "" || strings.ContainsRune("/#*@{)", rune(code[0])) {
			continue
		}
		indent, pattern := line[:len(line)-len(code)], l.top
		if indent == "" {
			if code != "where" {
				holding, memberIndent = l.holder != nil && l.holder.MatchString(code), ""
			}
		} else if pattern = l.member; !holding || memberIndent != "" && indent != memberIndent {
			continue
		} else {
			memberIndent = indent
		}
		if groups := pattern.FindStringSubmatch(text.Head(code, 400)); groups != nil {
			name, _, _ := strings.Cut(strings.Join(groups[1:], ""), " ")
			found = append(found, symbol{name: name, line: number, signature: signature(code), member: indent != ""})
		}
	}
	return found
}

// openQuote returns the quote that is open after a line, given the one before it.
func (l *language) openQuote(line, open string) string {
	for _, quote := range l.quotes {
		isComment := open == "" && strings.HasPrefix(strings.TrimSpace(line), "//")
		count := strings.Count(line, quote) - strings.Count(line, `"`+quote+`"`) - strings.Count(line, "'"+quote+"'")
		if (open == "" || open == quote) && count%2 == 1 && !isComment {
			return strings.TrimPrefix(quote, open)
		}
	}
	return open
}

// signature returns a declaration's first line without its body or its value.
func signature(code string) string {
	for _, body := range []string{" {", " //", " #"} {
		if i := strings.Index(code, body); i > 0 && strings.Count(code[:i], "(") == strings.Count(code[:i], ")") {
			code = code[:i]
		}
	}
	if i := strings.Index(code, " = "); i > 0 && !strings.Contains(code[:i], "(") && !strings.Contains(code, "=>") {
		code = code[:i]
	}
	return text.Brief(strings.TrimRight(code, " {:;"), 120)
}
