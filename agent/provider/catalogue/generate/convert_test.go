package main

import (
	"testing"

	"agentd/test/rig"
)

func TestConvert(t *testing.T) {
	const tools = `"mode":"chat","supports_function_calling":true`
	lines, err := convert([]byte(`{
		"claude-tide": {"litellm_provider":"anthropic",` + tools + `,"max_input_tokens":9000,"max_output_tokens":2000.0,
			"input_cost_per_token":3e-6,"output_cost_per_token":1.5e-5,"cache_read_input_token_cost":3e-7,"input_cost_per_token_above_5k_tokens":6e-6,
			"supports_reasoning":true,"supports_adaptive_thinking":true,"thinking_always_on":true,"supports_max_reasoning_effort":true,"source":"words"},
		"bedrock_mantle/gpt-5": {"litellm_provider":"bedrock_mantle",` + tools + `,"input_cost_per_token":2e-6,"output_cost_per_token":2e-6},
		"gpt-5": {"litellm_provider":"bedrock_converse",` + tools + `,"input_cost_per_token":1e-6,"output_cost_per_token":1e-6},
		"groq/maker/unpriced": {"litellm_provider":"groq",` + tools + `,"input_cost_per_token":0,"output_cost_per_token":0,"supports_vision":true},
		"azure/eu/regional": {"litellm_provider":"azure",` + tools + `},
		"no-tools": {"litellm_provider":"openai","mode":"chat"},
		"no-preset": {"litellm_provider":"elsewhere",` + tools + `}
	}`))
	rig.Must(t, err)
	rig.Equal(t, lines, `anthropic claude-tide {"context":9000,"output":2000,"prices":[{"in":3,"read":0.3,"write":3,"out":15},{"above":5000,"in":6,"read":0.6,"write":6,"out":30}],"thinking":"level","efforts":["low","medium","high","max"],"unasked":true}
bedrock gpt-5 {"prices":[{"in":2,"read":2,"write":2,"out":2}],"edit_format":"patch"}
groq maker/unpriced {"vision":true}
`)
}
