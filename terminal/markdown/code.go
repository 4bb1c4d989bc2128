package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/terminal/styled"
)

// commentMark returns what starts a comment in a language, or "" if that is not known.
func commentMark(language string) string {
	switch strings.ToLower(language) {
	case "go", "c", "cpp", "c++", "cs", "csharp", "java", "kotlin", "swift", "rust", "rs", "zig", "php", "scala", "dart",
		"js", "jsx", "javascript", "ts", "tsx", "typescript", "json", "jsonc":
		return "//"
	case "python", "py", "ruby", "rb", "sh", "bash", "zsh", "shell", "toml", "yaml", "yml":
		return "#"
	case "lua", "sql":
		return "--"
	}
	return ""
}

var keywords = sync.OnceValue(func() []string {
	return strings.Fields(`async await break case catch class const continue def defer elif else enum except export false False
		fi finally fn for from func function if impl import interface let local match new nil None null package pub raise
		range return static struct switch then throw true True try type var while with yield`)
})

// tokenPattern matches a string, a word, or what may start a comment.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:\\.|[^"\\])*"|\B'(?:\\.|[^'\\])*'\B|\w+|(?:^|\s)(?://|#|--)`)
})

// code draws a block of code. Each line is coloured by itself, and only by what most languages share.
func code(language string, source []string) []string {
	mark := commentMark(language)
	lines := make([]string, len(source))
	for i, line := range source {
		switch {
		case language == "diff" && strings.HasPrefix(line, "+"):
			line = styled.Green.Paint(line)
		case language == "diff" && strings.HasPrefix(line, "-"):
			line = styled.Red.Paint(line)
		case mark != "":
			line = highlight(line, mark)
		default:
			line = styled.Plain.Paint(line)
		}
		lines[i] = "  " + line
	}
	return lines
}

func highlight(line, comment string) string {
	var spans []styled.Span
	done := 0
	for _, place := range tokenPattern().FindAllStringIndex(line, -1) {
		start, end := place[0], place[1]
		var style styled.Style
		switch token := line[start:end]; {
		case strings.TrimSpace(token) == comment:
			return styled.Line(append(spans, styled.Plain.Span(line[done:start]), styled.Faint.Span(line[start:]))...)
		case token[0] == '"' || token[0] == '\'':
			style = styled.Green
		case slices.Contains(keywords(), token):
			style = styled.Magenta
		default:
			continue
		}
		spans = append(spans, styled.Plain.Span(line[done:start]), style.Span(line[start:end]))
		done = end
	}
	return styled.Line(append(spans, styled.Plain.Span(line[done:]))...)
}
