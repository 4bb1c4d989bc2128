package provider

import (
	"encoding/json"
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
		findMarkup("<tool_call>"+s, quoting{})
	})
}
