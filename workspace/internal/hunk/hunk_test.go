package hunk

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentd/internal/text"
	"agentd/test/rig"
)

// lines makes a line of each letter.
func lines(letters string) string {
	return strings.Join(append(strings.Split(letters, ""), ""), "\n")
}

func TestWhatIsLeftOfTheAgentsChange(t *testing.T) {
	for _, c := range []struct{ name, before, agent, user, original string }{
		{"typing elsewhere", "abc", "aXc", "1aXc2", "1abc2"},
		{"typing right beside it", "abc", "aXc", "a1X2c", "a1b2c"},
		{"a line typed inside", "abc", "aXYc", "aX1Yc", "ab1c"},
		{"a block above it that starts alike", "ac", "aIXEc", "aI1EIXEc", "aI1Ec"},
		{"a block below it that ends alike", "ac", "aIXEc", "0aIXEI1Ec", "0aI1Ec"},
		{"one of its lines changed", "abcd", "XYZd", "X1Zd", "a1cd"},
		{"all of its lines changed", "abc", "aXc", "a1c", "a1c"},
		{"the editor's undo", "abc", "aXYc", "abc", "abc"},
		{"typing where it removed", "abc", "ac", "a1c", "a1bc"},
		{"the editor's undo of a removal", "abbbc", "abc", "abbbc", "abbbc"},
		{"a removal in what the user replaced", "abc", "ac", "1", "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rig.Equal(t, Marks{Text: lines(c.before)}.Changed(lines(c.agent)).At(lines(c.user)).Original(), lines(c.original))
		})
	}
}

func TestUndoLeavesTheEarlierHunksAndMakesNone(t *testing.T) {
	first := Marks{Text: lines("abcde")}.Changed(lines("Xbcde"))
	second := first.Changed(lines("YbcdZ")).Keep(func(h Hunk) bool { return h.Start == 4 })
	undone := second.Undone(first.Text)
	rig.Equal(t, []any{len(undone.Hunks), undone.Original()}, []any{1, lines("abcde")})
}

func TestTheUsersLinesAreNeverInAHunk(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		m, written := Marks{Text: "user 0\n"}, 0
		change := func(who string) string {
			all := text.Lines(m.Text)
			start := rapid.IntRange(0, len(all)).Draw(t, "start")
			var added []string
			for range rapid.IntRange(0, 3).Draw(t, "added") {
				written++
				added = append(added, fmt.Sprintln(who, written))
			}
			return strings.Join(slices.Replace(all, start, rapid.IntRange(start, min(start+3, len(all))).Draw(t, "end"), added...), "")
		}
		some := func(Hunk) bool { return rapid.Bool().Draw(t, "picked") }
		for range 20 {
			before := m
			switch rapid.IntRange(0, 4).Draw(t, "action") {
			case 0, 1:
				if m = m.Changed(change("agent")); m.Original() != before.Original() {
					t.Fatalf("the agent changed the original: %q", m.Original())
				}
			case 2, 3:
				m = m.At(change("user"))
			case 4:
				if m = m.Revert(some); m.Original() != before.Original() {
					t.Fatalf("a revert changed the original: %q", m.Original())
				}
			}
			ids, original := map[string]bool{}, m.Original()
			for _, h := range m.Hunks {
				ids[h.ID] = true
			}
			for _, line := range text.Lines(m.Text) {
				if strings.HasPrefix(line, "user") && !strings.Contains(original, line) || len(ids) < len(m.Hunks) {
					t.Fatalf("reverting would lose %q, or an id is used twice: %+v", line, m)
				}
			}
		}
	})
}

func TestReformattedLinesStayTheAgents(t *testing.T) {
	for _, c := range []struct{ name, before, agent, saved, original string }{
		{"broken into lines", "f {\n}\n", "f {\nif(b) {x}\n}\n", "f {\n  if (b) {\n    x;\n  }\n}\n", "f {\n}\n"},
		{"a space trimmed", "a\n", "a\nif b: \n  c\n", "a\nif b:\n  c\n", "a\n"},
		{"a blank line dropped", "a\n", "a\nb\n\n\nc\n", "a\nb\n\nc\n", "a\n"},
		{"joined with old lines", "f(\na,\n)\n", "f(\na,\nb,\n)\n", "f(a, b)\n", "f(\na,\n)\n"},
		{"imports sorted", "import (\n\t\"io\"\n\t\"os\"\n)\n", "import (\n\t\"io\"\n\t\"os\"\n\t\"bytes\"\n)\n", "import (\n\t\"bytes\"\n\t\"io\"\n\t\"os\"\n)\n", "import (\n\t\"io\"\n\t\"os\"\n)\n"},
		{"names sorted", "from a import c\n", "from a import c, b\n", "from a import b, c\n", "from a import c\n"},
		{"what it wrapped, indented", "a\nb\n\nc\n", "a\nif x {\nb\n\nc\n}\n", "a\nif x {\n  b\n\n  c\n}\n", "a\nb\n\nc\n"},
		{"a wider indentation", "if a:\n  b\n", "if a:\n  b\n  c\n", "if a:\n    b\n    c\n", "if a:\n    b\n"},
		{"beside typing", "a\n", "a\nx=1\n", "a\nmine\nx = 1\n", "a\nmine\n"},
		{"the user's lines too", "a=1\nb\n", "a=1\nb\nx=1\n", "a = 1\nb\nx = 1\n", "a = 1\nb\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			marks := Marks{Text: c.before}.Changed(c.agent).At(c.saved)
			rig.Equal(t, []any{len(marks.Hunks), marks.Hunks[0].ID, marks.Original()}, []any{1, "1", c.original})
		})
	}
	rig.Equal(t, len(Marks{Text: "x = 1\n"}.Changed("x=1\n").At("x = 1\n").Hunks), 0)
}

func TestASmallChangeOfMeaningIsTheUsers(t *testing.T) {
	const before = "for x in y:\n    write(x)\n"
	for agents, users := range map[string]string{
		"    flush()\n":       "flush()\n",
		"    n = a / b + 1\n": "    n = a / (b + 1)\n",
		"    s = ', '\n":      "    s = ','\n",
	} {
		marks := Marks{Text: before}.Changed(before + "    first()\n" + agents).At(before + "    first()\n" + users)
		rig.Equal(t, []any{marks.Original(), marks.Hunks[0].Partial}, []any{before + users, true})
	}
}

func TestAnyChangeByOthersLeavesSoundMarks(t *testing.T) {
	texts := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", " a\n", "a b\n", "b\n", " b\n", "\n", "(\n", ")\n", "import a\n", "import b\n"}), 0, 10),
		func(lines []string) string { return strings.Join(lines, "") },
	)
	rig.Check(t, func(t *rapid.T) {
		now := texts.Draw(t, "now")
		m := Marks{Text: texts.Draw(t, "before")}.Changed(texts.Draw(t, "agent")).At(now)
		end := 0
		for _, h := range m.Hunks {
			if h.Start < end || h.End < h.Start || h.End > len(text.Lines(now)) {
				t.Fatalf("the hunks are out of order: %+v", m)
			}
			end = h.End
		}
	})
}
