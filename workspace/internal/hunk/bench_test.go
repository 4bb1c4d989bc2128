package hunk

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkAt follows a new file of 5,000 lines through what others may do to it.
func BenchmarkAt(b *testing.B) {
	var written strings.Builder
	for i := range 1250 {
		fmt.Fprintf(&written, "function f%d(a, b) {\n  const sum = a + b * %[1]d;\n  return sum;\n}\n", i)
	}
	marks := Marks{}.Changed(written.String())
	for name, now := range map[string]string{
		"keystroke":   strings.Replace(marks.Text, "f600", "f600x", 1),
		"reformatted": strings.ReplaceAll(marks.Text, "  ", "\t"),
		"rewritten":   strings.NewReplacer("sum", "total", "function", "def").Replace(marks.Text),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				marks.At(now)
			}
		})
	}
}
