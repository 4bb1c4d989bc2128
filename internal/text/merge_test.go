package text_test

import (
	"testing"

	. "agentd/internal/text"
	"agentd/test/rig"
)

func TestAFixThatLooksLikeLayoutIsAConflict(t *testing.T) {
	for name, c := range map[string]struct{ base, ours, theirs string }{
		"a.py":     {"run(SQL, (uid))\n", "run(SQL, (uid,))\n", "run(QUERY, (uid))\n"},
		"b.py":     {"y = (a+b) * c + 1\n", "y = a + b * c + 1\n", "y = (a+b) * c + 2\n"},
		"c.py":     {"if a:\n  b(1)\n  c()\n", "if a:\n    b(1)\n    c()\n", "if a:\n  b(2)\n  c()\n"},
		"a.sh":     {"rm -r build/ *.o\n", "rm -r build/*.o\n", "rm -rv build/ *.o\n"},
		"b.sh":     {"echo '$HOME' a\n", "echo \"$HOME\" a\n", "echo '$HOME' b\n"},
		"Makefile": {"all:\n    cc a.c\n", "all:\n\tcc a.c\n", "all:\n    cc -O2 a.c\n"},
		"a.c":      {"if (x); run(1);\n", "if (x) run(1);\n", "if (x); run(2);\n"},
		"b.c":      {"put('a', 1);\n", "put(\"a\", 1);\n", "put('a', 2);\n"},
		"a.rs":     {"    g(1);\n", "    g(1)\n", "    g(2);\n"},
		"a.css":    {".a .b { top: 1px }\n", ".a.b { top: 1px }\n", ".a .b { top: 2px }\n"},
		"a.js":     {"say(`a b`, 1)\n", "say(`a  b`, 1)\n", "say(`a b`, 2)\n"},
	} {
		if merged, ok := MergerFor(name)(c.base, c.ours, c.theirs); ok {
			t.Errorf("%s was merged to %q", name, merged)
		}
	}
}

func TestLayoutThatMeansNothingIsNoConflict(t *testing.T) {
	for name, c := range map[string]struct{ base, ours, theirs string }{
		"a.ts": {"if(a) {b('x')}\n", "if (a) {\n  b(\"x\");\n}\n", "if(a) {b('y')}\n"},
		"a.py": {"f(a,b = 'x')\n", "f(\n    a,\n    b=\"x\",\n)\n", "f(a,b = 'y')\n"},
		"a.go": {"  x:=1\n", "\tx := 1\n", "  x:=2\n"},
	} {
		merged, ok := MergerFor(name)(c.base, c.ours, c.theirs)
		rig.Equal(t, []any{name, merged, ok}, []any{name, c.theirs, true})
	}
}

func TestAMergeBringsAChangeOfEncodingOrLineEndsFromEitherSide(t *testing.T) {
	const latin, utf8 = "un caf\xe9 tr\xe8s cr\xe9meux\n", "un café très crémeux\n"
	for _, c := range []struct{ base, converted, edited, want string }{
		{"a\nb\n", "a\r\nb\r\n", "a\nb\nc\n", "a\r\nb\r\nc\r\n"},
		{"a\r\nb\r\n", "a\nb\n", "a\r\nb\r\nc\r\n", "a\nb\nc\n"},
		{"a\nb\n", "\uFEFFa\nb\n", "a\nb\nc\n", "\uFEFFa\nb\nc\n"},
		{latin, utf8, latin + "et un th\xe9\n", utf8 + "et un thé\n"},
	} {
		for _, sides := range [][2]string{{c.converted, c.edited}, {c.edited, c.converted}} {
			merged, ok := MergeFiles(Merge, []byte(c.base), []byte(sides[0]), []byte(sides[1]))
			rig.Equal(t, []any{string(merged), ok}, []any{c.want, true})
		}
	}
}
