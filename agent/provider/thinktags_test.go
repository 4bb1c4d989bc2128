package provider

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentd/test/rig"
)

// sorted returns what a door is left with of the pieces of a final answer, as "thought|text".
func sorted(pieces ...string) string {
	var thought, text string
	s := speech{speechSetting: speechSetting{
		onText:    func(piece string) { text += piece },
		onThought: func(piece string) { thought += piece },
		onVoid:    func() { thought, text = "", "" },
	}}
	for _, piece := range pieces {
		s.write(piece)
	}
	s.end(true)
	if thought != s.thought.String() || text != s.text.String() {
		return "what is kept is not what was shown"
	}
	return thought + "|" + text
}

func TestThinkTagsAreReasoning(t *testing.T) {
	for said, want := range map[string]string{
		"<think>\nHm.\n</think>\n\nNine.":                     "Hm.\n|Nine.",
		"\n<think>\n\n</think>\n\nNine.":                      "|\nNine.",
		"<think> Hm </think>Nine.":                            "Hm |Nine.",
		"<think><think>Hm</think></think>Nine.":               "Hm|Nine.",
		"<thought>Hm</thought>Nine.":                          "Hm|Nine.",
		"[THINK]Hm[/THINK]Nine.":                              "Hm|Nine.",
		"◁think▷Hm◁/think▷Nine…":                              "Hm|Nine…",
		"<think>One</think>\n<think>Two</think>Nine.":         "One\n\nTwo|Nine.",
		"<think>One</think>So.\n<think>Two</think>Nine.":      "One|So.\n<think>Two</think>Nine.",
		"<think>One</think><thinking>Two</thinking>":          "One|<thinking>Two</thinking>",
		"<think>It ends at `</think>`, so</think>Nine.":       "It ends at `</think>`, so|Nine.",
		"<think>Hm</think>It ends with\n</think>":             "Hm|It ends with\n</think>",
		"<think>\nAnd never an answer":                        "And never an answer|",
		"The template began it.\n</think>\n\nNine.":           "The template began it.\n|Nine.",
		"So did ```this``` one.</think>Nine.":                 "So did ```this``` one.|Nine.",
		"</think>\n\nNine.":                                   "|Nine.",
		"<thinking>Not </think> yet</thinking><b>Nine</b> <t": "Not </think> yet|<b>Nine</b> <t",
	} {
		rig.Equal(t, sorted(said), want)
		rig.Equal(t, sorted(strings.Split(said, "")...), want)
	}
}

func TestAThinkTagThatIsOnlyShownStaysText(t *testing.T) {
	for _, said := range []string{
		"Qwen puts it in <think> and </think>.", "It writes <think>Hm</think> first.", "Strip `</think>` too.", "`<think>` opens it.", `It ends at "</think>".`,
		"It stops at the tag </think>\n", "```\n<think>\nHm\n</think>\n```", "```go\ncut(s)\n</think>\n```", "The form is:\n<think>\nHm\n</think>\nNine.", "> <think>Hm</think>",
		"<think> tags hold reasoning.", "One is\n<think>\nand it is never closed.", "<thinker>", "a <", "<p>\n</reasoning>", "So:\n\n    </think>",
		"It handles both **</think>** and the long form.", "解析器遇到</think>标签时会切分文本。", "结束标签是</think>", "| tag | use |\n|</think>|ends it|\n",
		"It looks for the tag.\n</think> is what it splits on.", "</think> ends it.", "</think>标签会切分文本。", "Reply in this form.\n\n<thinking>\nWhy\n</thinking>\nA or B",
	} {
		rig.Equal(t, sorted(said), "|"+said)
		rig.Equal(t, sorted(strings.Split(said, "")...), "|"+said)
	}
}

func TestHowAReplyIsSplitDoesNotMatter(t *testing.T) {
	words := rapid.SampledFrom([]string{"<think>", "</think>", "<th", "ink>", "[THINK]", "[/THINK]", "`", "```", `"`, "\n", " ", "a", ".", ":", "◁", "<"})
	rig.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(words, 0, 12).Draw(t, "pieces")
		whole := strings.Join(pieces, "")
		want := sorted(whole)
		if sorted(pieces...) != want || sorted(strings.Split(whole, "")...) != want || !strings.Contains(want, "|") {
			t.Fatalf("%q gives %q whole, and %q in pieces", whole, want, sorted(strings.Split(whole, "")...))
		}
	})
}
