package text_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/test/rig"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct{ data, text, encoding string }{
		{"plain é", "plain é", "UTF-8"},
		{"\xef\xbb\xbfmarked", "marked", "UTF-8 with BOM"},
		{"# caf\xe9 \x80 \x93\n", "# café € “\n", "Windows-1252"},
		{"\ufeffé and a stray \xff", "é and a stray \xff", "UTF-8 with BOM"},
		{"\xff\xfeh\x00\x3d\xd8\x80\xde", "h🚀", "UTF-16LE with BOM"},
		{"\xfe\xff\x00h\x00i", "hi", "UTF-16BE with BOM"},
		{"n\x00o\x00n\x00e\x00", "none", "UTF-16LE"},
	} {
		got, encoding, ok := text.Decode([]byte(c.data))
		rig.Equal(t, []any{got, encoding.String(), ok}, []any{c.text, c.encoding, true})
	}
	_, _, ok := text.Decode([]byte("\x7fELF\x02\x01\x01\x00\x00"))
	rig.Equal(t, ok, false)
}

func TestWhatDecodesEncodesToTheSameBytes(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		data := rapid.SampledFrom([]string{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "\xef\xbb\xbf\xef\xbb\xbf"}).Draw(t, "start") +
			string(rapid.SliceOfN(rapid.ByteRange(1, 255), 0, 12).Draw(t, "rest"))
		if decoded, encoding, ok := text.Decode([]byte(data)); ok {
			if again, err := encoding.Encode(decoded); err != nil || !bytes.Equal(again, []byte(data)) {
				t.Fatalf("%q came back as %q, %v", data, again, err)
			}
		}
	})
}

func TestReplace(t *testing.T) {
	for name, c := range map[string]struct{ file, old, repl, want string }{
		"CRLF":                    {"a\r\nb\r\nc\r\n", "a\nb", "a\nx\nB", "a\r\nx\r\nB\r\nc\r\n"},
		"CRLF from the model":     {"a\nb\n", "a\r\nb", "A\r\nB", "A\nB\n"},
		"mixed, lines kept":       {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"},
		"mixed, local ending":     {"a\r\nb\nc\r\n", "b", "b\nx", "a\r\nb\nx\nc\r\n"},
		"last line of CRLF":       {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"no final newline":        {"a\nb", "b\n", "B\n", "a\nB"},
		"trailing space in file":  {"a  \nb \nc\n", "a\nb\nc", "a\nB\nc", "a  \nB\nc\n"},
		"trailing space in old":   {"a\nb\n", "a \nb ", "a \nB", "a\nB\n"},
		"spaces for tabs":         {"f {\n\tif x {\n\t\ty\n\t}\n}\n", "    if x {\n        y\n    }", "    if x {\n        if z {\n            y\n        }\n    }", "f {\n\tif x {\n\t\tif z {\n\t\t\ty\n\t\t}\n\t}\n}\n"},
		"two spaces for a tab":    {"f {\n\ty\n}\n", "  y", "  if z {\n    y\n  }", "f {\n\tif z {\n\t\ty\n\t}\n}\n"},
		"from the margin":         {"func f() {\n\ty\n}\n", "func f() {\n    y\n}", "func f() {\n    z\n    y\n}\n\nvar v", "func f() {\n\tz\n\ty\n}\n\nvar v\n"},
		"tabs for spaces":         {"def f():\n  x\n", "\tx", "\tif y:\n\t\tx", "def f():\n  if y:\n    x\n"},
		"shifted to the margin":   {"class C:\n    def f():\n        x\n", "def f():\n    x", "def f():\n    y\n\ndef g():\n    z", "class C:\n    def f():\n        y\n\n    def g():\n        z\n"},
		"shifted right":           {"if a:\n  b\n", "    if a:\n      b\n", "    if a:\n      c\n    d\n", "if a:\n  c\nd\n"},
		"starts at its word":      {"\t\tif x {\n\t\t\ty\n\t\t}\n", "if x {\n            y\n        }", "if z {\n            w\n        }", "\t\tif z {\n\t\t\tw\n\t\t}\n"},
		"starts and ends midline": {"v := f(a, \n\tb) // c\n", "f(a,\n    b)", "g(a,\n    d)", "v := g(a,\n\td) // c\n"},
		"whole line removed":      {"a\n\tb\nc\n", "    b\n", "", "a\nc\n"},
		"too shallow":             {"if a:\n        g()\n", "    g()\n", "    g()\n    k()\n", "if a:\n        g()\n        k()\n"},
		"exact beats loose":       {"\tx\n  x\n", "  x", "  y", "\tx\n  y\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, n, err := text.Replace(c.file, c.old, c.repl, false)
			rig.Must(t, err)
			rig.Equal(t, got, c.want)
			rig.Equal(t, n, 1)
		})
	}
}

func TestReplaceRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		file, old string
		kind      fault.Kind
		says      string
	}{
		"twice":            {"x\ny\nx\n", "x", fault.Ambiguous, "lines 1, 3"},
		"overlapping":      {"}\n}\n}\n", "}\n}", fault.Ambiguous, "lines 1, 2"},
		"across endings":   {"a\nb\na\r\nb\r\n", "a\nb", fault.Ambiguous, "lines 1, 3"},
		"loosely twice":    {"\tx\n\t\tx\n", "    x", fault.Ambiguous, "lines 1, 2"},
		"nearly":           {"one\nreturn total + 1\ntwo\n", "return totl + 1", fault.NoMatch, "line 2:\nreturn total + 1"},
		"nothing like it":  {"one\n", "qwxyz", fault.NoMatch, "Nothing"},
		"nests otherwise":  {"  one\n    two\n  six\n", "  one\n    two\n    six", fault.NoMatch, "nearest"},
		"half a word":      {"max = 10\n", "x = 10 \n", fault.NoMatch, "max = 10"},
		"half a last word": {"\tif a {\n\t\treturn errs", "  if a {\n    return err", fault.NoMatch, "errs"},
		"empty":            {"a", "", fault.InvalidArgs, "empty"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := text.Replace(c.file, c.old, "new", false)
			rig.Equal(t, fault.KindOf(err), c.kind)
			rig.Contains(t, fmt.Sprint(err), c.says)
		})
	}
}

func TestReplaceAllKeepsEveryEnding(t *testing.T) {
	file := strings.Repeat("old\r\nkept\nold\nkept\r\n", 200)
	got, n, err := text.Replace(file, "old", "new", true)
	rig.Must(t, err)
	rig.Equal(t, n, 400)
	rig.Equal(t, got, strings.ReplaceAll(file, "old", "new"))
}

func TestOnlyTheEditedSpanChanges(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		before, after, repl := rig.Text().Draw(t, "before"), rig.Text().Draw(t, "after"), rig.Text().Draw(t, "new")
		got, _, err := text.Replace(before+"OLD"+after, "OLD", repl, false)
		if err != nil || !strings.HasPrefix(got, before) || !strings.HasSuffix(got, after) || text.LF(got) != text.LF(before+repl+after) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestLooseMatchingChangesOnlySpace(t *testing.T) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	rig.Check(t, func(t *rapid.T) {
		file, old, repl := rig.Text().Draw(t, "file"), rapid.StringMatching(`[ab \t\n]{1,6}`).Draw(t, "old"), rig.Text().Draw(t, "new")
		if got, _, err := text.Replace(file, old, repl, false); err == nil && len(squeeze(got)) != len(squeeze(file))-len(squeeze(old))+len(squeeze(repl)) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestEditsRebuildTheText(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		before, after := rig.Text().Draw(t, "before"), rig.Text().Draw(t, "after")
		edits := text.Edits(before, after)
		if got, err := udiff.Apply(before, edits); err != nil || got != after {
			t.Fatalf("got %q, %v", got, err)
		}
		for _, e := range edits {
			for _, at := range []int{e.Start, e.End} {
				if !utf8.ValidString(before[:at]) || strings.HasSuffix(before[:at], "\r") {
					t.Fatalf("%+v splits a character or a CRLF", e)
				}
			}
		}
	})
}

func TestManyScatteredChangesStayApart(t *testing.T) {
	var before, after strings.Builder
	for i := range 500 {
		fmt.Fprintf(&before, "same %d\nold %d\n", i, i)
		fmt.Fprintf(&after, "same %d\nnew %d\n", i, i)
	}
	rig.Equal(t, len(text.LineEdits(before.String(), after.String())), 500)
}

func TestKeepEndings(t *testing.T) {
	rig.Equal(t, text.KeepEndings("a\r\nb\r\n", "a\nx\nb\ny\n"), "a\r\nx\r\nb\r\ny\r\n")
	rig.Equal(t, text.KeepEndings("a\nb\n", "a\r\nb\r\n"), "a\r\nb\r\n")
}

func TestVisible(t *testing.T) {
	rig.Equal(t, text.Visible("a\x1b[2J\rb\u202e\u009b\t\r\n"), `a\x1b[2J\rb\u202e\u009b`+"\t\n")
}
