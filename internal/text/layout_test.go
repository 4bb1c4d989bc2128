package text_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "agentd/internal/text"
	"agentd/test/rig"
)

func TestWhatCountsAsLayout(t *testing.T) {
	for _, same := range [][2]string{
		{"if(b === 0) {throw new Error('no')}", "if (b === 0) {\n  throw new Error(\"no\");\n}\n"},
		{"f(a, b)", "f(\n  a,\n  b,\n);\n"},
		{"x = a && b || c  ", "x = (a && b) || c"},
		{"list.map(x => x)", "list.map((x) => x);"},
		{`{'Accept': 'can\'t'}`, `{ Accept: "can't" }`},
		{"x = [0xff, 1E-6, 1., .5, F'a']", `x = [0xFF, 1e-6, 1.0, 0.5, f"a"]`},
		{"f('a') // don't  stop", `f("a"); // don't stop`},
	} {
		rig.Equal(t, SameButLayout(same[0], same[1]), true)
	}
	for _, different := range [][2]string{
		{"Hello world", "Hello, world"}, {"run", "run()"}, {"name", `"name"`}, {"a b", "ab"}, {"f(a", "f(a)"}, {"x = 1", "x = 2"},
		{`", ".join(a)`, `",".join(a)`}, {"x = 1", "x = 1.0"}, {`"a;"`, `"a"`},
	} {
		rig.Equal(t, SameButLayout(different[0], different[1]), false)
	}
}

func TestReformattedLinesAreFoundAmongOtherChanges(t *testing.T) {
	before := "top\nif(a) {b()}\n}\nold\nf(a, b)\nend\n"
	after := "top\ntyped\nif (a) {\n  b();\n}\n}\nnew\nf(\n  a,\n  b,\n);\nend\n"
	rig.Equal(t, ApplyBlocks(before, Reformatted(before, after)), "top\nif (a) {\n  b();\n}\n}\nold\nf(\n  a,\n  b,\n);\nend\n")
}

func TestAChangeIsTakenOutOfATextThatWasReformatted(t *testing.T) {
	const (
		original = "f() {\r\n  return a\r\n}\r\nlast"
		changed  = "f() {\r\n  if(b) {throw 'x'} \r\n  return a\r\n}\r\nlast"
		saved    = "f() {\r\n  if (b) {\r\n    throw \"x\";\r\n  }\r\n  return a;\r\n}\r\nmine\r\n"
	)
	merged, ok := MergeOverLayout(changed, saved, original)
	rig.Equal(t, []any{merged, ok}, []any{"f() {\r\n  return a;\r\n}\r\nmine\r\n", true})
	_, ok = MergeOverLayout(changed, strings.Replace(saved, `"x"`, `"typed"`, 1), original)
	rig.Equal(t, ok, false)
}

func TestAnEditKeepsToTheEdgesOfWhatWasAdded(t *testing.T) {
	for name, c := range map[string]struct{ above, added, below string }{
		"a function":      {"func a() {\n\treturn nil\n}\n\n", "func b() {\n\treturn nil\n}\n\n", "func c() {\n\treturn nil\n}\n"},
		"the last one":    {"func a() {\n\treturn nil\n}\n", "\nfunc b() {\n\treturn nil\n}\n", ""},
		"with a comment":  {"}\n\n", "/**\n * b\n */\nb() {\n}\n\n", "/**\n * c\n */\nc() {\n}\n"},
		"a decorated one": {"    pass\n\n", "@test\ndef b():\n    pass\n\n", "@test\ndef c():\n    pass\n"},
		"an object":       {"[\n  {\n    a,\n  },\n", "  {\n    b,\n  },\n", "  {\n    c,\n  },\n]\n"},
		"a check":         {"\tif a {\n\t\treturn err\n\t}\n", "\tif b {\n\t\treturn err\n\t}\n", "\treturn nil\n"},
	} {
		t.Run(name, func(t *testing.T) {
			// With changes further out, the common ends of the texts do not settle the place.
			for _, frame := range [][2]string{{"", ""}, {"old\nsame\n\n", "new\nsame\n\n"}} {
				before := frame[0] + c.above + c.below
				after := frame[1] + c.above + c.added + c.below
				edits := LineEdits(before, after)
				rig.Equal(t, edits[len(edits)-1].New, c.added)
				edits = LineEdits(after, before)
				removal := edits[len(edits)-1]
				rig.Equal(t, after[removal.Start:removal.End], c.added)
			}
		})
	}
}

func TestBlocksRebuildTheTextAndReformattingKeepsItsGist(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", " a\n", "a b\n", "b\n", "}\n", "\n", "(\n", ")\n"}), 0, 12)
	rig.Check(t, func(t *rapid.T) {
		before := strings.Join(lines.Draw(t, "before"), "") + rapid.SampledFrom([]string{"", "a"}).Draw(t, "open end")
		after := strings.Join(lines.Draw(t, "after"), "")
		if rebuilt := ApplyBlocks(before, Blocks(before, after)); rebuilt != after {
			t.Fatalf("the blocks give %q", rebuilt)
		}
		for _, block := range Reformatted(before, after) {
			if !SameButLayout(strings.Join(Lines(before)[block.Start:block.End], ""), strings.Join(block.Lines, "")) {
				t.Fatalf("this changes more than the layout: %s", fmt.Sprint(block))
			}
		}
	})
}
