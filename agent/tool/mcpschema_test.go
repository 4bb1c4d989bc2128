package tool

import (
	"encoding/json"
	"testing"

	"agentd/test/rig"
)

func TestASchemaIsOfferedWithOnlyStandardKeywords(t *testing.T) {
	const schema = `{"type":"object","x-order":1,"nullable":true,"required":["nullable"],"properties":{
		"nullable":{"type":"string","nullable":true,"example":"a","default":{"nullable":1}},
		"rows":{"type":"array","items":{"anyOf":[{"$ref":"#/$defs/row","discriminator":{}}]}},
		"more":{"type":"object","additionalProperties":{"type":"int","nullable":false}}},
		"$defs":{"row":{"type":"object","propertyOrdering":[]}}}`
	offered, err := json.Marshal(offerable([]byte(schema)))
	rig.Must(t, err)
	rig.Equal(t, string(offered), `{"$defs":{"row":{"type":"object"}},"properties":{`+
		`"more":{"additionalProperties":{"type":"integer"},"type":"object"},`+
		`"nullable":{"default":{"nullable":1},"type":["string","null"]},`+
		`"rows":{"items":{"anyOf":[{"$ref":"#/$defs/row"}]},"type":"array"}},"required":["nullable"],"type":"object"}`)
}

func TestWhatIsNullableMayBeNull(t *testing.T) {
	check := resolve([]byte(`{"type":"object","properties":{"a":{"type":"string","nullable":true},"b":{"type":"string"}}}`))
	rig.Must(t, check.Validate(object{"a": nil}))
	rig.Equal(t, check.Validate(object{"b": nil}) != nil, true)
}

func TestASchemaIsOfferedWithoutWhatTheStandardForbids(t *testing.T) {
	for given, want := range map[string]string{
		`{"type":"number","minimum":0,"exclusiveMinimum":true,"exclusiveMaximum":false}`: `{"exclusiveMinimum":0,"type":"number"}`,
		`{"type":"array","items":[{"type":"int"}],"additionalItems":false}`:              `{"items":{},"prefixItems":[{"type":"integer"}],"type":"array"}`,
		`{"type":["list","null"]}`: `{"items":{},"type":["array","null"]}`,
		`{"type":"any","description":null,"enum":[],"anyOf":[],"maxLength":"3","required":true,"$id":"#/properties/x"}`: `{}`,
		`{"$ref":"#/components/schemas/Pet","title":"Pet"}`:                                                             `{"title":"Pet"}`,
		`{"properties":{"a":"string"},"required":["a","b"]}`:                                                            `{"properties":{"a":{"type":"string"}},"required":["a"]}`,
	} {
		offered, err := json.Marshal(offerable([]byte(`{"properties":{"x":` + given + `}}`)))
		rig.Must(t, err)
		rig.Equal(t, string(offered), `{"properties":{"x":`+want+`},"type":"object"}`)
	}
}

func TestAReferenceAtTheTopKeepsItsParameters(t *testing.T) {
	offered := offerable([]byte(`{"$ref":"#/$defs/in","$defs":{"in":{"properties":{"n":{"type":"integer"}},"required":["n"]}}}`))
	rig.Equal(t, []any{offered["properties"], offered["required"]}, []any{object{"n": object{"type": "integer"}}, []any{"n"}})
}
