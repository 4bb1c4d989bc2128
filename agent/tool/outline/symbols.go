// Package outline maps a project: its most important files, and what they declare.
//
// It goes by the shape of lines and not by a parser, so that it needs no cgo, is
// quick, and works on code that does not compile.
package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
)

// A language finds declarations. Each expression has the name as its last group.
type language struct {
	top     *regexp.Regexp // of a line at the margin
	member  *regexp.Regexp // of a line one level inside a declaration that holds members
	holder  *regexp.Regexp // of such a declaration
	quoting *quoting       // nil if the language has no need of it
	exports exportRule
}

var languages = sync.OnceValue(func() map[string]*language {
	re := regexp.MustCompile
	const (
		rustItem   = `^(?:pub(?:\([^)]*\))?\s+)?(?:(?:default|const|async|unsafe|extern(?:\s+"[^"]*")?)\s+)*`
		javaPrefix = `^(?:(?:public|protected|internal|private|static|final|abstract|sealed|open|data|partial|suspend)\s+)*`

		scriptDeclaration = `^(?:(?:export|default|declare|abstract|async)\s+)*(?:function\s*\*?|class|interface|type|(?:const\s+)?enum|namespace|const|let|var)\s+([\w$]+)`
		scriptAssignment  = `^(?:[\w$]+\.)+([\w$]+)\s*=\s*(?:async\s*)?(?:function\b|class\b|\([^)]*\)\s*=>|[\w$]+\s*=>)`
		scriptUnnamed     = `^export\s+(default)\s+(?:async\s*)?(?:function\b|class\b|\()|^(export)\s+(?:type\s+)?[*{].*\bfrom\b`
	)
	golang := &language{
		top:    re(`^(?:func(?:\s*\([^)]*\))?|type|var|const)\s+([\pL_][\pL\d_]*)`),
		holder: re(`^(?:type|var|const) \($`), member: re(`^(\p{Lu}[\pL\d_]*|\w+ (?:struct|interface))\b`),
		quoting: newQuoting(map[string]string{"`": "`", "/*": "*/"}, false, shortStrings, slashComment),
		exports: bySymbol(isGoExport),
	}
	script := &language{
		top:    re(scriptDeclaration + "|" + scriptAssignment + "|" + scriptUnnamed),
		holder: re(`\bclass\s`), member: re(`^(?:(?:public|protected|static|async|override|abstract|get|set)\s+)*([\w$]+)\s*(?:<.*>)?\(`),
		quoting: newQuoting(map[string]string{"`": "`", "/*": "*/"}, true, shortStrings, slashComment, regexpLiteral),
		exports: scriptExports,
	}
	python := &language{
		top:    re(`^(?:(?:async\s+)?def\s+(\w+)|class\s+(\w+)|([A-Z][A-Z\d_]+)\s*(?::[^=]*)?=)`),
		holder: re(`^class\s`), member: re(`^(?:async\s+)?def\s+([a-zA-Z]\w*|__init__)`),
		quoting: newQuoting(map[string]string{`"""`: `"""`, "'''": "'''"}, true, shortStrings, hashComment),
		exports: pythonExports,
	}
	rust := &language{
		top:    re(rustItem + `(?:(?:fn|struct|enum|trait|type|union|mod|const|static(?:\s+mut)?|macro_rules!)\s+(\w+)|impl\b(?:.*\bfor\s+|<[^>]*>\s*|\s+)&?(\w+))`),
		holder: re(`\b(?:impl|trait)\b`), member: re(rustItem + `fn\s+(\w+)`),
		exports: rustExports,
	}
	java := &language{
		top:    re(javaPrefix + `(?:class|interface|enum|record|struct|object|fun)\s+(\w+)`),
		holder: re(`\b(?:class|interface|object)\s`), member: re(`^(?:public|fun)\s[^=(]*?(\w+)\s*\(`),
		exports: unlessMarked("private", "internal"),
	}
	c := &language{top: re(`^(?:(?:typedef\s+)?(?:struct|class|enum|union)\s+(\w+)[^;(]*$|\w[\w\s*&:<>,]*[\s*&:](\w+)\s*\()`), exports: unlessMarked("static")}
	ruby := &language{top: re(`^(?:class|module|def)\s+([\w:.?!]+)`), holder: re(`^(?:class|module)\s`), member: re(`^(?:class|module|def)\s+([\w:.?!]+)`), exports: unlessMarked()}
	lua := &language{top: re(`^(?:local\s+)?function\s+(?:[\w.]+[.:])?(\w+)`), exports: unlessMarked("local")}
	shell := &language{top: re(`^(?:function\s+)?([\w-]+)\s*\(\)`), exports: unlessMarked()}
	all := map[string]*language{}
	for l, extensions := range map[*language]string{
		golang: ".go", script: ".ts .tsx .mts .cts .js .jsx .mjs .cjs", python: ".py .pyi", rust: ".rs",
		java: ".java .kt .cs", c: ".c .h .cc .cpp .hpp", ruby: ".rb", lua: ".lua", shell: ".sh",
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
	holder    string // the signature of the declaration that a member is in
	exported  bool
	score     float64

	listedFirst bool // it is exported, or stays with a holder that is
}

// isValue reports whether a symbol is a constant or a variable, which says less than a function or a type.
func (s symbol) isValue() bool {
	if strings.Contains(s.signature, "(") {
		return false
	}
	return s.signature == s.name || text.Mentions(" "+s.signature, " const ", " let ", " var ", " static ")
}

// symbols returns the declarations in a source, each member after its holder.
func (l *language) symbols(source string) []symbol {
	found := l.declarations(slices.Collect(text.FileLines(source)))
	isExported := l.exports(source)
	holderIsExported := true
	for i, s := range found {
		found[i].exported = isExported(s) && (s.holder == "" || holderIsExported)
		if s.holder == "" {
			holderIsExported = found[i].exported
		}
		found[i].listedFirst = holderIsExported
	}
	return found
}

func (l *language) declarations(lines []string) []symbol {
	var (
		found        []symbol
		holding      bool   // the last line at the margin opened a holder
		holder       string // its signature, if it is a declaration too
		memberIndent string // of the holder's first line
		awaited      string // what closes the string or comment that is open
	)
	for i, line := range lines {
		line = strings.TrimRight(line, " \t\r\n")
		inText := awaited != ""
		awaited = l.quoting.awaitedAfter(line, awaited)
		code := strings.TrimLeft(line, " \t")
		if inText || code == "" || strings.ContainsRune("/#*@{)", rune(code[0])) || code == "where" {
			continue
		}
		indent := line[:len(line)-len(code)]
		pattern := l.top
		switch {
		case indent == "":
			holding = l.holder != nil && l.holder.MatchString(code)
			holder = ""
			memberIndent = ""
		case !holding || memberIndent != "" && indent != memberIndent:
			continue
		default:
			pattern = l.member
			memberIndent = indent
		}
		groups := pattern.FindStringSubmatch(text.Head(code, 400))
		if groups == nil || isRequire(code) {
			continue
		}
		name, _, _ := strings.Cut(strings.Join(groups[1:], ""), " ")
		s := symbol{name: name, line: i + 1, signature: signature(withParameters(code, lines[i+1:])), member: indent != "", holder: holder}
		if !s.member {
			holder = s.signature
		}
		found = append(found, s)
	}
	return found
}

// isRequire reports whether a declaration is only CommonJS's way to import.
func isRequire(code string) bool {
	return strings.Contains(code, "= require(") && !strings.Contains(code, "exports")
}

// withParameters joins the lines of a list of parameters to the declaration that opens it.
func withParameters(code string, following []string) string {
	const most = 20
	if !strings.HasSuffix(code, "(") {
		return code
	}
	var parameters []string
	for _, line := range following[:min(len(following), most)] {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, ")") {
			return code + strings.TrimSuffix(strings.Join(parameters, " "), ",") + line
		}
		line, _, _ = strings.Cut(line, "//")
		line, _, _ = strings.Cut(line, "# ")
		parameters = append(parameters, strings.TrimSpace(line))
	}
	return code
}

// signature returns a declaration's first line without its body or its value.
func signature(code string) string {
	for _, body := range []string{" {", " //", " #"} {
		if i := strings.Index(code, body); i > 0 && strings.Count(code[:i], "(") == strings.Count(code[:i], ")") {
			code = code[:i]
		}
	}
	if i := strings.Index(code, " = "); i > 0 && !strings.Contains(code[:i], "(") && !isFunctionValue(code[i:]) {
		code = code[:i]
	}
	return strings.TrimRight(code, " {:;=")
}

// isFunctionValue reports whether what is assigned has parameters or members, and so belongs to a signature.
func isFunctionValue(assignment string) bool {
	return !strings.HasPrefix(assignment, " = /") && text.Mentions(assignment, "=>", "= function", "= async function", "= class")
}
