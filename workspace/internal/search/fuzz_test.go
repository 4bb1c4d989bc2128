package search

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever an ignore file holds, its last line wins.
func FuzzIgnore(f *testing.F) {
	f.Add("*.log\r\n!keep.log\n/a/**/b/\n\\#x\\ \n[a-\n{a,b}", "a/c/b", true)
	f.Fuzz(func(t *testing.T, rules, path string, isDir bool) {
		(*Ignore)(nil).With("/w", []byte(rules)).Ignores("/w/"+path, isDir)
		if strings.ContainsRune(rules, 0) || strings.HasPrefix(rules, "\xff\xfe") || strings.HasPrefix(rules, "\xfe\xff") {
			return // it is binary, or UTF-16, to which ASCII cannot be added
		}
		for last, want := range map[string]bool{"\n*\n": true, "\n!*\n": false} {
			if (*Ignore)(nil).With("/w", []byte(rules+last)).Ignores("/w/"+path+"x", isDir) != want {
				t.Fatalf("%q did not win", last)
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`(?i)func \w+\(|é{2}$`, "Func a(\r\néÉ\n")
	f.Add(`^[a-c]+\d\b`, "ab1\nx")
	f.Fuzz(func(t *testing.T, expr, data string) {
		pattern, err := Compile(expr)
		if err != nil || !utf8.ValidString(data) {
			return
		}
		var got, want []int
		for line := range pattern.Lines([]byte(data)) {
			got = append(got, line.Number)
		}
		re, number := regexp.MustCompile(expr), 0
		for line := range strings.Lines(data) {
			if number++; re.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				want = append(want, number)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got lines %v, want %v", got, want)
		}
	})
}
