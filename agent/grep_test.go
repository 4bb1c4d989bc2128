package agent_test

import (
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func grep(arguments ...any) Reply {
	return Call("grep_files", append([]any{"pattern", "needle"}, arguments...)...)
}

func TestGrepShowsContextOnce(t *testing.T) {
	h := newHarness(t)
	h.Write("a", "needle\n2\nneedle\n4\n5\n6\nNEEDLE\n8")
	h.Write("b", "1\r\n2\r\nneedle\r\n")
	rig.Equal(t, h.complete(grep("context", 1, "ignore_case", true), grep("files_only", true, "context", 1), grep("path", "a")), []string{
		"a\n1:needle\n2-2\n3:needle\n4-4\n6-6\n7:NEEDLE\n8-8\nb\n2-2\n3:needle\n", "a\nb\n", "a:1:needle\na:3:needle\n",
	})
}

func TestGrepPicksFilesByPathAndGlob(t *testing.T) {
	h := newHarness(t)
	h.Write(".gitignore", "out\n")
	for name := range strings.FieldsSeq("app/[id]/page.tsx app/[id]/a.css app/i/page.tsx app/(shop)/[...slug]/x.tsx app/[id].ts {{name}}/t.py src/a.go src/a_test.go out/o.js") {
		h.Write(name, "needle\n")
	}
	for _, c := range []struct{ path, glob, want string }{
		{"", "app/[id]/page.tsx", "app/[id]/page.tsx"},
		{"", "app/[id]/*.tsx", "app/[id]/page.tsx"},
		{"", "app/[id]/*.{tsx,css}", "app/[id]/a.css app/[id]/page.tsx"},
		{"", `app/\[id\]/*.tsx`, "app/[id]/page.tsx"},
		{"", "**/[...slug]/*", "app/(shop)/[...slug]/x.tsx"},
		{"", "app/(shop)/**", "app/(shop)/[...slug]/x.tsx"},
		{"", "[id].ts", "app/[id].ts"},
		{"", "{{name}}/*.py", "{{name}}/t.py"},
		{"", "{src,lib}/[a-c].go", "src/a.go"},
		{"app/[id]", "", "app/[id]/a.css app/[id]/page.tsx"},
		{"app", "*.css", "app/[id]/a.css"},
		{"app", "i/*", "app/i/page.tsx"},
		{"app", "app/i/*", "app/i/page.tsx"},
		{"src", "!*_test.go", "src/a.go"},
		{"src/*_test.go", "", "src/a_test.go"},
		{"out", "", "out/o.js"},
		{"out/o.js", "", "out/o.js"},
	} {
		got := strings.Join(strings.Fields(h.one(grep("path", c.path, "path_pattern", c.glob, "files_only", true))), " ")
		rig.Equal(t, c.path+" "+c.glob+": "+got, c.path+" "+c.glob+": "+c.want)
	}
}

func TestGrepSaysWhenItSearchedNothing(t *testing.T) {
	h := newHarness(t)
	h.Write("lib/sort.js", "hay\n")
	h.Write("data.bin", "needle\x00\x00\x01")
	h.Write(".env", "needle=1\n")
	results := h.complete(grep("path_pattern", "*.py"), grep("path_pattern", "js/sort.js"), grep("path_pattern", "libs/**/*.js"), grep("path_pattern", "*.js"),
		grep("path", "absent"), grep("path", "data.bin"), grep("path", ".env"), grep("path", ".."), grep("path_pattern", "../*"))
	rig.Contains(t, results[0], "No file fits *.py")
	rig.Contains(t, results[1], "No file fits js/sort.js", "Did you mean lib/sort.js?")
	rig.Contains(t, results[2], "No file fits", "Did you mean lib/?")
	rig.Equal(t, results[3], "[No matches]\n")
	for i, kind := range []string{"not_found", "binary", "denied", "outside_workspace", "outside_workspace"} {
		rig.Failed(t, results[4+i], kind)
	}
}

func TestAPatternInAnotherDialectGetsAHint(t *testing.T) {
	h := newHarness(t)
	h.Write("a", "low\nhigh\n")
	results := h.complete(Call("grep_files", "pattern", `low\|high`), Call("grep_files", "pattern", `low\nhigh`))
	rig.Contains(t, results[0], "No matches", "| means or")
	rig.Contains(t, results[1], "No matches", "Each line is searched by itself")
}

func TestGrepFindsDecomposedAccents(t *testing.T) {
	h := newHarness(t)
	h.Write("a", "caf\u00e9\ncafe\u0301\ncafe\n")
	results := h.complete(Call("grep_files", "pattern", "^café$"), Call("grep_files", "pattern", "caf[é]"))
	rig.Equal(t, results, []string{"a:1:café\na:2:cafe\u0301\n", "a:1:café\n"})
}
