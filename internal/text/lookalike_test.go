package text_test

import (
	"fmt"
	"testing"

	"agentd/internal/fault"
	"agentd/internal/text"
	"agentd/test/rig"
)

func TestReplaceMatchesLookAlikesAndKeepsThem(t *testing.T) {
	for name, c := range map[string]struct{ file, old, repl, want string }{
		"no-break space":   {"It is 20\u00a0EUR a night.\n", "is 20 EUR a night", "is 25 EUR a day", "It is 25\u00a0EUR a day.\n"},
		"quotes":           {"Say “it’s late” now\n", `"it's late" now`, `"it's early" now`, "Say “it’s early” now\n"},
		"new quotes":       {"f(“a”)\n", `f("a")`, `f("a", "b")`, "f(“a”, \"b\")\n"},
		"dashes":           {"9–5 — daily\n", "9-5 - daily", "9-6 - daily", "9–6 — daily\n"},
		"only the model's": {"say \"a\" 1\n", "say “a” 1", "say “a” 2", "say \"a\" 2\n"},
		"changed by will":  {"“a”\u00a0b\n", "“a” b", `"a" b`, "\"a\"\u00a0b\n"},
		"and indentation":  {"\tif x {\r\n\t\tsay(“a”)\r\n\t}\r\n", "  if x {\n    say(\"a\")\n  }", "  if y {\n    say(\"a\")\n  }", "\tif y {\r\n\t\tsay(“a”)\r\n\t}\r\n"},
		"stray byte":       {"é caf\xe9 1\n", "caf\uFFFD 1", "caf\uFFFD 2", "é caf\xe9 2\n"},
		"exact wins":       {"a\u00a0b\na b\n", "a b", "c", "a\u00a0b\nc\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _, err := text.Replace(c.file, c.old, c.repl, false)
			rig.Must(t, err)
			rig.Equal(t, got, c.want)
		})
	}
}

func TestALookAlikeMatchMustBeUnique(t *testing.T) {
	_, _, err := text.Replace("“““\na\u00a0b\na\u202fb\n", "a b", "c", true)
	rig.Equal(t, fault.KindOf(err), fault.Ambiguous)
	rig.Contains(t, fmt.Sprint(err), "lines 2, 3")
}
