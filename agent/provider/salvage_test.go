package provider

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentd/test/rig"
)

func TestMendJSON(t *testing.T) {
	for broken, want := range map[string]string{
		`{"a": "x",}`:                 `{"a": "x"}`,
		`{'a': 'it\'s "x"', b: True}`: `{"a": "it's \"x\"", "b": true}`,
		"{\"a\": \"one\ntwo \\d\"}":   `{"a": "one\u000atwo \\d"}`,
		"```json\n{\"a\": 1e3}\n```":  `{"a": 1e3}`,
		`"{\"a\": 1}"`:                `{"a": 1}`,
		`{"a": ["x"`:                  `{"a": ["x"]}`,
		`{"a": "x"}}`:                 `{"a": "x"}`,
	} {
		rig.Equal(t, mendJSON(broken), want)
	}
	for _, unclear := range []string{``, `{"a": "x`, `{"a": 1`, `{"a": "x",`, `{"a": "say "hi" now"}`, `{"a": 1}{"a": 2}`, `a = 1`} {
		rig.Equal(t, mendJSON(unclear), unclear)
	}
}

func TestWhatIsMendedIsAnObject(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		s := rapid.StringMatching(`[{}\[\]"'\\:, a1é\n]{0,14}`).Draw(t, "text")
		if got := mendJSON(s); got != s && !json.Valid([]byte(got)) {
			t.Fatalf("got %q", got)
		}
		callsInText("<tool_call>"+s, []string{"a"})
	})
}

func TestCallsInText(t *testing.T) {
	const call = `{"name": "read_file", "arguments": {"path":"a"}}`
	found := func(text string) string {
		prose, calls := callsInText(text, []string{"read_file"})
		for _, c := range calls {
			prose += fmt.Sprint("|", c.Name, c.Arguments)
		}
		return prose
	}
	for _, text := range []string{
		call, "```json\n" + call + "\n```", "<tool_call>\n" + call + "\n</tool_call>", "<tool_call>" + call, "[TOOL_CALLS][" + call + "]",
		strings.Replace(call, "arguments", "parameters", 1), "<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>",
	} {
		rig.Equal(t, found(text), `|read_file{"path":"a"}`)
	}
	rig.Equal(t, found("Let me look.\n"+strings.Repeat("<tool_call>"+call+"</tool_call>\n", 2)), `Let me look.|read_file{"path":"a"}|read_file{"path":"a"}`)
	for _, answer := range []string{
		"You could send " + call, "For example:\n```\n<tool_call>" + call + "</tool_call>\n```", "<tool_call>" + call + "</tool_call> is the form.",
		`{"name": "my-package", "arguments": {}}`, `{"name": "read_file"}`, "[1, 2]", "Plain words.",
	} {
		rig.Equal(t, found(answer), answer)
	}
}
