package search

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentd/test/rig"
)

func TestTheShortcutFindsWhatTheExpressionFinds(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "line", "LINE", "é", "É", "🚀", " ", ".", `\s`, "a+", "b*", "(a|line)", "(b|)", "|", "^", "$", "[ab]", `\b`, "(?i)", "a{2}", "e?", "[a-n]+", `\w`, "(a[b ])+"})
	rig.Check(t, func(t *rapid.T) {
		expr := strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "pattern"), "")
		data := strings.Repeat("\n", rapid.SampledFrom([]int{0, 8190}).Draw(t, "blank lines")) + rig.Text().Draw(t, "text") + "Line"
		pattern, err := Compile(expr)
		if err != nil {
			t.Fatal(err)
		}
		var got, want []int
		for line := range pattern.Lines([]byte(data)) {
			got = append(got, line.Number)
		}
		re := regexp.MustCompile(expr)
		for i, line := range strings.Split(data, "\n") {
			if re.MatchString(strings.TrimSuffix(line, "\r")) {
				want = append(want, i+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got lines %v, want %v", got, want)
		}
	})
}
