package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func grepNames(h *harness, glob string) []string {
	var names []string
	for line := range strings.Lines(h.one(Call("grep_files", "pattern", "needle", "path_pattern", glob))) {
		name, _, _ := strings.Cut(line, ":")
		names = append(names, name)
	}
	return names
}

func TestGrepIgnoresWhatGitIgnores(t *testing.T) {
	h := newHarness(t)
	h.gitInit()
	h.Write(".gitignore", "\xef\xbb\xbf*.log\r\n!keep.log\r\n# a.txt\r\n/top\r\nbuild/ \r\ndocs/**\r\n!docs/keep\r\na/**/deep\r\n{x,y}\r\n\\#hash\r\n[0-9].txt\r\n")
	h.Write("a/.gitignore", "!*.log\nlocal\n")
	h.Write(".git/info/exclude", "private\n")
	for name := range strings.FieldsSeq("a.txt x.log keep.log top a/top build/x a/build a/y.log a/local local docs/x docs/keep a/b/c/deep a/deep x {x,y} #hash 1.txt private .hidden") {
		h.Write(name, "needle\n")
	}
	want := slices.DeleteFunc(strings.Fields(h.sh("git ls-files --others --exclude-standard | sort")), func(name string) bool { return strings.HasSuffix(name, ".gitignore") })
	rig.Equal(t, slices.Sorted(slices.Values(grepNames(h, ""))), slices.Sorted(slices.Values(want)))

	h.folders = []string{h.Path("a")}
	rig.Equal(t, grepNames(h, ""), []string{"build", "top", "y.log"})
}

func TestGrepGlobs(t *testing.T) {
	h := newHarness(t)
	for name := range strings.FieldsSeq("a.go src/b.go src/b.md src/deep/c.go") {
		h.Write(name, "needle\n")
	}
	for glob, want := range map[string]string{
		"*.go": "a.go src/b.go src/deep/c.go", "**/*.go": "a.go src/b.go src/deep/c.go", "src/*.go": "src/b.go", "./src/**/*.go": "src/b.go src/deep/c.go",
		"src": "src/b.go src/b.md src/deep/c.go", "src/deep/": "src/deep/c.go", "src/b.md": "src/b.md", "b.{go,md}": "src/b.go src/b.md",
		h.Path("src/*.md"): "src/b.md", "*/deep/*": "src/deep/c.go", "./*.go": "a.go",
	} {
		rig.Equal(t, glob+": "+strings.Join(grepNames(h, glob), " "), glob+": "+want)
	}
}

func TestGrepIsStableAndSaysWhatWasCut(t *testing.T) {
	h := newHarness(t)
	want := ""
	for i := range 600 {
		name := fmt.Sprintf("d%02d/f%d", i/10, i%10)
		if h.Write(name, "x\r\nneedle\r\n"); i < 500 {
			want += name + ":2:needle\n"
		}
	}
	rig.Equal(t, h.one(Call("grep_files", "pattern", "^needle$")), want+"[More matches were cut after the first 500. Narrow the pattern or path_pattern]\n")
}

func TestGrepReadsOtherEncodings(t *testing.T) {
	h := newHarness(t)
	h.Write("a", "caf\xe9\n")
	h.Write("b", "\xff\xfec\x00a\x00f\x00\xe9\x00")
	h.Write("c", "\xef\xbb\xbfcafé\n")
	rig.Equal(t, h.one(Call("grep_files", "pattern", "^café")), "a:1:café\nb:1:café\nc:1:café\n")
}

func TestRepoMap(t *testing.T) {
	h := newHarness(t, `permissions.protected = ["closed.go"]`)
	h.Write("core/store.go", "package core\n\nconst (\n\tMaxSize = 1\n)\n\nvar doc = `\nfunc NotCode() {}\n`\n\ntype Store struct {\n\tField int\n}\n\nfunc (s *Store) PutItem(k string) error { return nil }\n")
	h.Write("web/app.ts", "export default class View {\n  async render(a: number) {\n    if (a) {}\n  }\n}\nexport const load = async (id) => {\n}\ninterface Props {}\n")
	h.Write("tool.py", "LIMIT = 3\n\nclass Job(Base):\n    \"\"\"\ndef not_code():\n    \"\"\"\n    def run(self):\n        def inner(): pass\n\nasync def main():\n    pass\n")
	h.Write("src/geo.rs", "pub struct Point {\n    x: i32,\n}\nimpl<T> Shape for Point {\n    pub(crate) fn area(&self) -> f64 {\n    }\n}\npub const fn origin() -> Point {}\n")
	h.Write("closed.go", "func Hidden() {}\n")
	got := h.one(Call("repo_map"))
	rig.Contains(t, got,
		"core/store.go\n  4:   MaxSize\n  11: type Store struct\n  15: func (s *Store) PutItem(k string) error\n  7: var doc\n",
		"web/app.ts\n  1: export default class View\n  2:   async render(a: number)\n  6: export const load = async (id) =>\n  8: interface Props\n",
		"tool.py\n  1: LIMIT\n  3: class Job(Base)\n  7:   def run(self)\n  10: async def main()\n",
		"src/geo.rs\n  1: pub struct Point\n  8: pub const fn origin() -> Point\n  4: impl<T> Shape for Point\n  5:   pub(crate) fn area(&self) -> f64\n")
	rig.Lacks(t, got, "Hidden")
	rig.Lacks(t, h.one(Call("repo_map", "path", "web")), "store.go")
	rig.Contains(t, h.one(Call("repo_map", "path", "tool.py")), "class Job")

	for i := range 600 {
		h.Write(fmt.Sprintf("a/user%d.go", i), fmt.Sprintf("func UseTheStoreInYetAnotherWay%d(s Store) { s.PutItem(MaxSize) }\n", i))
	}
	got = h.one(Call("repo_map"))
	rig.Equal(t, []any{strings.HasPrefix(got, "core/store.go\n"), len(got) <= 12<<10}, []any{true, true})
	rig.Contains(t, got, "less important files")
}

func TestAstGrep(t *testing.T) {
	rig.Need(t, "ast-grep")
	h := newHarness(t, `permissions.protected = ["closed.py"]`)
	h.Write("a.py", "# foo(0)\nfoo(1, \"it's\")\n")
	h.Write("closed.py", "foo(2)\n")
	h.Write("b.js", "foo(3)\n")
	h.Write("sgconfig.yml", "not: [valid")
	results := h.complete(
		Call("ast_grep", "pattern", "foo($$$A)", "language", "python"), Call("ast_grep", "pattern", "x('; touch made')", "path", "b.js"),
		Call("ast_grep", "pattern", "x", "language", "klingon"), Call("ast_grep", "pattern", "x", "path", ".."))
	rig.Equal(t, results[:2], []string{"a.py:2:foo(1, \"it's\")\n", "[No matches]\n"})
	rig.Failed(t, results[2], "invalid_args")
	rig.Failed(t, results[3], "outside_workspace")

	h.Env = append(h.Env, "PATH="+h.Dir)
	rig.Failed(t, h.one(Call("ast_grep", "pattern", "x")), "unknown_tool")
}
