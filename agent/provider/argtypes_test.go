package provider

import (
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestArgumentsGetTheTypesOfTheirSchema(t *testing.T) {
	const definitions = `"$defs":{"id":{"type":"integer"},"loop":{"anyOf":[{"$ref":"#/$defs/loop"},{"type":"boolean"}]},
		"tree":{"type":"object","properties":{"n":{"$ref":"#/$defs/id"},"kids":{"type":"array","items":{"$ref":"#/$defs/tree"}}}}}`
	const union = `{"oneOf":[{"properties":{"kind":{"const":"count"},"v":{"type":"integer"}}},{"properties":{"kind":{"const":"name"},"v":{"type":"string"}}}]}`
	for _, c := range []struct{ schema, given, want, unknown string }{
		{`{"type":"integer"}`, `"9007199254740993"`, `9007199254740993`, ""},
		{`{"type":"integer"}`, `" 7.0 "`, `7`, ""},
		{`{"type":"integer"}`, `"7.5"`, `"7.5"`, ""},
		{`{"type":"integer"}`, `"007"`, `"007"`, ""},
		{`{"type":"integer"}`, `"1,000"`, `"1,000"`, ""},
		{`{"type":"integer"}`, `"7} {8"`, `"7} {8"`, ""},
		{`{"type":"float"}`, `"-1.50"`, `-1.50`, ""},
		{`{"type":"boolean"}`, `"False"`, `false`, ""},
		{`{"type":"boolean"}`, `"1"`, `"1"`, ""},
		{`{"type":"string"}`, `"[1]"`, `"[1]"`, ""},
		{`{"type":"string"}`, `1.0`, `"1.0"`, ""},
		{`{"type":["integer","string"]}`, `"7"`, `"7"`, ""},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `"null"`, `"null"`, ""},
		{`{"description":"anything"}`, `"7"`, `"7"`, ""},
		{`{"enum":["1","2"]}`, `"1"`, `"1"`, ""},
		{`{"enum":[1,2]}`, `"1"`, `1`, ""},
		{`{"type":"integer","nullable":true}`, `"null"`, `null`, ""},
		{`{"anyOf":[{"$ref":"#/$defs/id"},{"type":"null"}]}`, `"7"`, `7`, ""},
		{`{"allOf":[{"$ref":"#/$defs/id"},{"minimum":1}]}`, `"7"`, `7`, ""},
		{`{"$ref":"#/$defs/loop"}`, `"true"`, `true`, ""},
		{`{"$ref":"#/$defs/absent"}`, `"true"`, `"true"`, ""},
		{`{"type":"array","items":{"type":"string"}}`, `"['1', 'b']"`, `["1","b"]`, ""},
		{`{"type":"array","prefixItems":[{"type":"string"}],"items":{"type":"number"}}`, `["1","2"]`, `["1",2]`, ""},
		{`{"$ref":"#/$defs/tree"}`, `"{\"n\":\"1\",\"kids\":[{\"n\":\"2\",\"m\":\"3\"}]}"`, `{"kids":[{"m":"3","n":2}],"n":1}`, "x.kids[].m"},
		{`{"type":"object","properties":{},"additionalProperties":{"type":"integer"}}`, `{"a":"1"}`, `{"a":1}`, ""},
		{`{"type":"object","properties":{},"patternProperties":{"^n":{"type":"integer"}}}`, `{"a":"1","n":"1"}`, `{"a":"1","n":1}`, "x.a"},
		{`{"type":"object"}`, `{"a":"1"}`, `{"a":"1"}`, ""},
		{union, `{"kind":"count","v":"1"}`, `{"kind":"count","v":1}`, ""},
		{union, `{"kind":"name","v":"1"}`, `{"kind":"name","v":"1"}`, ""},
	} {
		var arguments map[string]any
		rig.Must(t, decodeExactly(`{"x":`+c.given+`}`, &arguments))
		unknown := TypeArguments(arguments, []byte(`{"properties":{"x":`+c.schema+`},`+definitions+`}`))
		rig.Equal(t, []string{c.schema, string(encode(arguments["x"])), strings.Join(unknown, " ")}, []string{c.schema, c.want, c.unknown})
	}
}
