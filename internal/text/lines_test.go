package text_test

import (
	"slices"
	"testing"

	"agentd/internal/text"
	"agentd/test/rig"
)

func TestFileLines(t *testing.T) {
	rig.Equal(t, slices.Collect(text.FileLines("a\rb\r\n\n\rc")), []string{"a\r", "b\r\n", "\n", "\r", "c"})
}

func TestAStrayCRStaysAndDoesNotSpread(t *testing.T) {
	const file = "x = 'a\rb'\ny\nz\n"
	got, _, err := text.Replace(file, "x = 'a\nb'", "w\nx = 'A\nB'", false)
	rig.Must(t, err)
	rig.Equal(t, got, "w\nx = 'A\rB'\ny\nz\n")
	rig.Equal(t, text.KeepEndings(file, "w\nx = 'a\nb'\ny\n"), "w\nx = 'a\rb'\ny\n")

	merged, _ := text.Merge("y\nz\n", "y\nmine\n", file)
	rig.Equal(t, merged, "x = 'a\rb'\ny\nmine\n")
}

func TestADiffEndsLinesAtACRUnlessThatIsNew(t *testing.T) {
	rig.Contains(t, text.Unified("a", "one\rtwo\r", "one\r2\r"), " one\n-two\n+2\n")
	rig.Contains(t, text.Unified("a", "one\n", "one\ntrue\r# ; two\n"), "+true\r# ; two\n")
}
