package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

func drawn(document string, width int) string {
	return ansi.Strip(strings.Join(Render(document, width), "\n"))
}

func TestRender(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"# Title\n\nSome *words* that are `wrapped` whole.", "Title\n\nSome words that are\nwrapped whole."},
		{"a/__init__.py 2*3*4\na/**/*.c b/**/*.h\n**a** 字**字**字 _b_", "a/__init__.py 2*3*4\na/**/*.c b/**/*.h\na 字字字 b"},
		{"one\ntwo", "one\ntwo"},
		{"1. first\n\n2. second item goes on and on\n   - inner", "1. first\n\n2. second item goes\n   on and on\n   • inner"},
		{"> quoted words go on and on", "│ quoted words go on\n│ and on"},
		{"```\nlonger than the width of it\n\n\tend\n```\nafter", "  longer than the width of it\n  \n      end\n\nafter"},
		{"- ```sh\n  a\n\n  ```\n\nafter", "•   a\n    \n\nafter"},
		{"[here](http://a.b)", "here (http://a.b)"},
		{"[a]: http://a.b", "[a]: http://a.b"},
		{`List<T> a\*b &amp; a_b_c`, "List<T> a*b & a_b_c"},
		{"Sum:\n|a|b|\n|-|-|\n|`x\\|y`|-|", "Sum:\n\na    b\n───  ──\nx|y  -"},
		{"|one|two|three|\n|-|-|-|\n|aaaaaaaaa|bbbbbbbbb|c|", "one: aaaaaaaaa\ntwo: bbbbbbbbb\nthree: c"},
	} {
		if got := drawn(c.source, 20); got != c.want {
			t.Errorf("%q is drawn as\n%s\nand not as\n%s", c.source, got, c.want)
		}
	}
}

func TestWhatWouldBeSlowToParseIsShownAsItIs(t *testing.T) {
	for _, source := range []string{strings.Repeat("- ", 5000) + "x", strings.Repeat(">", 5000) + "x", strings.Repeat("[*a", 5000) + "x"} {
		if got := drawn(source, len(source)); got != source {
			t.Errorf("%.20s… is drawn as %.20s…", source, got)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add("# a\x1b[2J\n\n- `b\a`\n\n```go\n'\x9b' // \u202e\n```\n|a|\n|-|\n|&#27;|b|\n<p>\x1b", 3)
	f.Fuzz(func(t *testing.T, source string, width int) {
		for _, line := range Render(source, width%100) {
			if text := colour.ReplaceAllString(line, ""); strings.ContainsFunc(text, unicode.IsControl) {
				t.Errorf("%q has a control character", line)
			}
		}
	})
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*m`)
