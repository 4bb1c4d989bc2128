package editor

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentd/terminal/styled"
	"agentd/test/rig"
)

func TestKeys(t *testing.T) {
	for _, c := range []struct{ before, keys, after string }{
		{"go src/a.go|", "ctrl+w", "go |"},
		{"go src/a.go|", "alt+backspace", "go src/a.|"},
		{"one two|", "alt+b alt+b alt+f", "one| two"},
		{"one| two", "alt+d", "one|"},
		{"a\nb|c\nd", "ctrl+k ctrl+k", "a\nb|d"},
		{"a\nb|c", "ctrl+u ctrl+e ctrl+y", "a\ncb|"},
		{"e\u0301👩‍👩‍👧|", "backspace left", "|e\u0301"},
		{"a b|", "ctrl+w ctrl+_", "a b|"},
		{"|", "backspace delete left right ctrl+u ctrl+k ctrl+_", "|"},
	} {
		e := Editor{state: state{text: strings.Replace(c.before, "|", "", 1), cursor: strings.Index(c.before, "|")}}
		for key := range strings.FieldsSeq(c.keys) {
			e.Press(key)
		}
		rig.Equal(t, e.text[:e.cursor]+"|"+e.text[e.cursor:], c.after)
	}
}

func TestALargePasteIsOneCharacter(t *testing.T) {
	var e Editor
	first, second := strings.Repeat("a\n", 20), strings.Repeat("[Paste 1: 20 lines]", 100)
	e.Paste(first)
	e.Paste(second)
	rig.Equal(t, e.Expand(e.Text()), first+second)
	e.Press("left")
	e.Press("backspace")
	rig.Equal(t, e.Expand(e.Text()), second)
}

func TestTheCursorIsAlwaysInSight(t *testing.T) {
	keys := []string{"left", "right", "alt+b", "alt+f", "home", "end", "backspace", "delete", "ctrl+w", "ctrl+k", "ctrl+y", "ctrl+_", "ctrl+j"}
	rig.Check(t, func(t *rapid.T) {
		var e Editor
		width := rapid.IntRange(8, 20).Draw(t, "width")
		t.Repeat(map[string]func(*rapid.T){
			"paste": func(t *rapid.T) { e.Paste(rig.Text().Draw(t, "text")) },
			"press": func(t *rapid.T) { e.Press(rapid.SampledFrom(keys).Draw(t, "key")) },
			"move":  func(t *rapid.T) { e.MoveRows(rapid.SampledFrom([]int{-1, 1}).Draw(t, "down"), width) },
			"": func(t *rapid.T) {
				lines, x, y := e.View(width, 3)
				if len(lines) > 3 || y < 0 || y >= len(lines) || x > styled.Width(lines[y]) || styled.Width(lines[y]) > width {
					t.Fatalf("the cursor is at %d,%d of %q", x, y, lines)
				}
			},
		})
	})
}
