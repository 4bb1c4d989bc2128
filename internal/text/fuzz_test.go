package text_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"agentd/internal/text"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"plain\r\n", "\ufeffé", "caf\xe9", "\xff\xfea\x00\n\x00", "\xfe\xff\xd8\x3d\xde\x80", "a\x00b\x00", "é\xff€", "\x8d\x60\x82\xcc\x97\xbf\x8b\xe0\x82\xf0\x87\x90\x81\xe0", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if content, encoding, ok := text.Decode(data); ok {
			if again, err := encoding.Encode(content); err != nil || !bytes.Equal(again, data) {
				t.Fatalf("it became %q: %v", again, err)
			}
		}
	})
}

func FuzzReplace(f *testing.F) {
	f.Add("if a {\r\n\tb()\r\n}\r\n", "    b()", "    c()\n    d()", false)
	f.Add("a a\na \n", "a", "é", true)
	f.Add("def f():\n    x\n      y", "x\n  y\n", "z\n", false)
	f.Fuzz(func(t *testing.T, file, old, repl string, all bool) {
		got, n, err := text.Replace(file, old, repl, all)
		if err != nil {
			return
		}
		// However loosely it matched, only space may differ from a plain replacement.
		ink := func(s string) int { return len(strings.Join(strings.Fields(strings.Map(ascii, s)), "")) }
		if n < 1 || n > 1 && !all || ink(got) != ink(file)+n*(ink(repl)-ink(old)) {
			t.Fatalf("%d replacements gave %q", n, got)
		}
	})
}

func ascii(r rune) rune {
	if r >= 0x80 {
		return -1
	}
	return r
}

func FuzzEdits(f *testing.F) {
	f.Add("a\r\nb\n🚀\n", "a\nb\n🚁")
	f.Fuzz(func(t *testing.T, before, after string) {
		got := before
		for _, e := range slices.Backward(text.Edits(before, after)) {
			got = got[:e.Start] + e.New + got[e.End:]
		}
		if got != after {
			t.Fatalf("the edits gave %q", got)
		}
	})
}
