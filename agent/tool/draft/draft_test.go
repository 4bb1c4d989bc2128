package draft_test

import (
	"strings"
	"testing"

	"agentd/agent/tool/draft"
	"agentd/test/rig"
)

const (
	head = "func a() {\n\tone()\n}\n\n"
	tail = "func b() {\n\ttwo()\n}\n\nfunc c() {\n\tthree()\n}\n\nfunc d() {\n\tfour()\n}\n"
)

func TestAPlaceholderIsFound(t *testing.T) {
	for _, line := range []string{
		"// ... rest of the file unchanged ...", "# ... existing code ...", "/* rest of code here */", "<!-- rest of the file remains the same -->",
		"{/* ...other components... */}", "// (other methods unchanged)", "[rest of file unchanged]", "... rest of the file unchanged ...",
		"// … remaining functions", "// Rest of the implementation stays the same", "# Everything else is unchanged.", "// keep existing code",
		"// ...", "...", "-- remaining functions omitted for brevity", "// ... Rest der Datei unverändert", "// 其余代码保持不变", "// unchanged",
		"func b() { /* unchanged */ }", "[Lines 1-4 of 15. For more, call again with offset 5]", `"...": "rest of the file unchanged"`,
		"// The rest of the file is unchanged", "// existing code...", "// same as before", "pass  # existing implementation", "// all other helper functions remain unchanged",
	} {
		if found, _ := draft.Placeholder("a.go", head+tail, head+line+"\n"); found != line {
			t.Errorf("%q was let through", line)
		}
	}
}

func TestTextThatLooksLikeAPlaceholderIsKept(t *testing.T) {
	const mark = "// ... rest of the file unchanged ...\n"
	for _, c := range []struct{ name, before, after string }{
		{"new.go", "", head + mark},
		{"added.go", head + tail, head + mark + tail},
		{"there.go", head + mark + tail, head + mark},
		{"apart.go", head + tail, mark + head},
		{"example.md", head + tail, head + "```go\n" + mark + "```\n"},
		{"stub.py", head + tail, head + "def f():\n    ...\n"},
		{"string.go", head + tail, head + `say("... rest of the file unchanged ...")` + "\n"},
		{"spread.js", head + tail, head + "  ...rest,\n  ...existing\n[...other]\n"},
		{"comment.go", head + tail, head + "// Existing users remain unchanged.\n// The rest of the file is parsed lazily.\n// Loading...\n// Other methods\n"},
		{"prose.txt", head + tail, head + "The rest is unchanged\n"},
	} {
		if found, _ := draft.Placeholder(c.name, c.before, c.after); found != "" {
			t.Errorf("%s: %q was taken for a placeholder", c.name, found)
		}
	}
}

func TestACommentOfAnyWordingCanStandForAGap(t *testing.T) {
	const last = "func z() {\n\tend()\n}\n"
	many := tail + strings.ToUpper(tail)
	for _, c := range []struct{ name, after, want string }{
		{"a.go", head + "// TODO: and so forth\n", "// TODO: and so forth"},
		{"a.go", head + "// Keep all the other functions as they are\n" + last, "// Keep all the other functions as they are"},
		{"a.go", head + "// <snip>\n" + last, "// <snip>"},
		{"a.md", head + "<!-- rest of README -->\n", "<!-- rest of README -->"},
		{"a.md", head + "# The end\n", ""},
		{"a.go", head + "// z ends it.\n" + last, ""},
		{"a.go", head, ""},
		{"a.go", head + many + last + "// The end\n", ""},
	} {
		found, _ := draft.Gap(c.name, head+many+last, c.after)
		rig.Equal(t, found, c.want)
	}
}

func TestUnnumber(t *testing.T) {
	for _, c := range []struct{ name, file, written, want string }{
		{"a.txt", "a\n\nb\n", "1|a\n2|\n3|c\n", "a\n\nc\n"},
		{"new.py", "", "1|a = 1\n2|b = 2\n", "a = 1\nb = 2\n"},
		{"new.psv", "", "1|Ann\n2|Bo\n", "1|Ann\n2|Bo\n"},
		{"a.txt", "1|Ann\n2|Bo\n", "1|Ann\n2|Cy\n", "1|Ann\n2|Cy\n"},
		{"a.txt", "1|Ann\n2|Bo\n", "1|1|Ann\n2|2|Cy\n", "1|Ann\n2|Cy\n"},
		{"a.sh", "", "case $a in\n1|2) b ;;\nesac\n", "case $a in\n1|2) b ;;\nesac\n"},
		{"a.md", "a\n", "a\nIt prints:\n1|a\n", "a\nIt prints:\n1|a\n"},
		{"a.txt", "a\nb\nc\n", "1|a\nnew\n3|c\n", ""},
		{"a.txt", "a\nb\nc\n", "2|b\n3|d\n", ""},
	} {
		got, err := draft.Unnumber(c.name, c.file, c.written)
		rig.Equal(t, []any{got, err != nil}, []any{c.want, c.want == ""})
	}
}

func TestUnnumberEdit(t *testing.T) {
	const file = "case $a in\n  x) b ;;\nesac\n"
	for _, c := range []struct{ old, repl, wantOld, wantRepl string }{
		{"2|  x) b ;;", "2|  y) b ;;", "  x) b ;;", "  y) b ;;"},
		{"x) b ;;", "2|  y) b ;;", "  x) b ;;", "  y) b ;;"},
		{"x) b ;;", "1|2) b ;;", "x) b ;;", "1|2) b ;;"},
		{"x) b ;;", "2|3) b ;;", "x) b ;;", "2|3) b ;;"},
		{"b ;;", "2|tee ;;", "b ;;", "2|tee ;;"},
	} {
		old, repl, err := draft.UnnumberEdit("a.sh", file, c.old, c.repl)
		rig.Must(t, err)
		rig.Equal(t, []string{old, repl}, []string{c.wantOld, c.wantRepl})
	}
}
