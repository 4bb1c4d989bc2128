package provider

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"agentd/agent/config"
	"agentd/agent/message"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestANameIsEnough(t *testing.T) {
	for _, c := range []struct{ provider, name, want string }{
		{"anthropic", "claude-opus-5-5", "1000000 128000 $4"},
		{"anthropic", "claude-haiku-4-5-20251001", "200000 64000 $1"},
		{"azure", "gpt-6.2-sol", "922000 128000 $2"},
		{"gemini", "gemini-4-carbon", "1048576 262144 $4"},
		{"vertex", "google/gemini-4-carbon", "1048576 262144 $4"},
		{"bedrock", "us.anthropic.claude-opus-5-5", "1000000 128000 $4.4"},
		{"groq", "openai/gpt-oss-120b", "131072 65536 $0.33"},
		{"openrouter", "anthropic/claude-haiku-4.5", "200000 64000 $1"},
		{"openrouter", "anthropic/claude-haiku-4.5:nitro", "128000 16384 $10?"},
		{"openai", "gpt-99", "128000 16384 $10?"},
		{"", "claude-opus-5-5", "1000000 128000 $10?"},
		{"", "openai/gpt-5.5-pro", "1050000 128000 $30?"},
		{"vllm", "claude-opus-5-5", "128000 16384 $0"},
	} {
		p := profileOf(config.Model{Provider: c.provider, Name: c.name}, report{})
		got := fmt.Sprintf("%d %d $%g", p.contextTokens, p.maxOutput, p.price.tiers[0].Input)
		if p.price.assumed {
			got += "?"
		}
		rig.Equal(t, c.name+": "+got, c.name+": "+c.want)
	}
}

func TestALongPromptIsInADearerTier(t *testing.T) {
	p := profileOf(config.Model{Provider: "openai", Name: "gpt-6.2-sol"}, report{}).price
	rig.Equal(t, p.of(Usage{Prompt: 272000, Completion: 1000}), 0.554)
	rig.Equal(t, p.of(Usage{Prompt: 300000, Completion: 1000}), 1.215)

	// The user's prices keep the tiers, and one alone leaves the other as it is listed.
	p = profileOf(config.Model{Provider: "openai", Name: "gpt-6.2-sol", InputPrice: new(4.0)}, report{}).price
	rig.Equal(t, p.of(Usage{Prompt: 300000, Completion: 1000}), 2.415)
}

// listing returns a client whose server has a list of models, or none.
func listing(model config.Model, entries string) *Client {
	o := options("http://scripted.invalid")
	model.BaseURL = o.Model.BaseURL
	o.Model = model
	o.Transport = transportFunc(func(*http.Request) (*http.Response, error) {
		if entries == "" {
			return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody}, nil
		}
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"data":[` + entries + `]}`))}, nil
	})
	return New(o)
}

func TestTheServerWinsOverTheCatalogueAndTheUserOverBoth(t *testing.T) {
	const opus = `{"id":"claude-opus-5-5-20261001","max_input_tokens":500000,"max_tokens":64000,"capabilities":{"image_input":{"supported":false}}}`
	claude := func(context, output int, vision *bool) config.Model {
		return config.Model{Provider: "anthropic", Name: "claude-opus-5-5", ContextTokens: context, MaxOutputTokens: output, Vision: vision}
	}
	for _, c := range []struct {
		model         config.Model
		entries, want string
	}{
		{claude(0, 0, nil), "", "1000000 128000 true 4"},
		{claude(0, 0, nil), opus, "500000 64000 false 4"},
		{claude(9000, 100000, new(true)), opus, "9000 100000 true 4"},
		{claude(900000, 0, nil), opus, "500000 64000 false 4"},
		{claude(2000000, 0, nil), "", "2000000 128000 true 4"},
		{config.Model{Provider: "vllm", Name: "m"}, `{"id":"m","max_model_len":262144}`, "262144 16384 false 0"},
		{config.Model{Provider: "lmstudio", Name: "m"}, `{"id":"m","type":"vlm","max_context_length":999999}`, "128000 16384 true 0"},
		{config.Model{Provider: "mistral", Name: "m"}, `{"id":"m","max_context_length":64000,"capabilities":{"vision":true}}`, "64000 16384 true 10"},
		{config.Model{Name: "m"}, `7,{"id":"m","capabilities":["odd"],"context_length":32000,"pricing":{"prompt":"0","completion":"0"}}`, "32000 16384 false 10"},
		{
			config.Model{Provider: "openrouter", Name: "new/model"},
			`{"id":"new/model","context_length":400000,"top_provider":{"max_completion_tokens":50000},` +
				`"architecture":{"input_modalities":["text","image"]},"pricing":{"prompt":"0.0000003","completion":"0.000001"}}`,
			"400000 50000 true 0.3",
		},
		{config.Model{Provider: "openrouter", Name: "auto"}, `{"id":"auto","pricing":{"prompt":"-1","completion":"-1"}}`, "128000 16384 false 10"},
	} {
		client := listing(c.model, c.entries)
		size := client.Context(t.Context())
		rig.Equal(t, fmt.Sprint(size, client.maxOutput(), client.profile.vision, client.Ledger.price.tiers[0].Input), c.want)
	}
}

func TestThePickerShowsPriceAndContext(t *testing.T) {
	chosen := config.Model{Provider: "anthropic", Name: "mine", InputPrice: new(1.5), OutputPrice: new(2.0)}
	models, err := listing(chosen, `{"id":"unheard-of"},{"id":"mine"},{"id":"text-embedding-3"},{"id":"claude-opus-5-5"}`).Models(t.Context())
	rig.Must(t, err)
	var captions []string
	for _, model := range models {
		captions = append(captions, model.Name+": "+model.Caption)
	}
	rig.Equal(t, captions, []string{"claude-opus-5-5: $4 in, $20 out · 1M context", "mine: $1.5 in, $2 out", "unheard-of: "})

	models, err = listing(config.Model{Provider: "zai"}, "").Models(t.Context())
	rig.Equal(t, []any{err, len(models) > 5}, []any{nil, true})
	_, err = listing(config.Model{}, "").Models(t.Context())
	rig.Equal(t, isNotFound(err), true)
}

func TestEachFormatGetsItsNearestEffort(t *testing.T) {
	const adaptive = `"thinking":{"display":"summarized","type":"adaptive"}`
	for _, c := range []struct {
		provider, name string
		effort         config.Effort
		want           string // all that the request says of thinking
	}{
		{"", "m", "", ``},
		{"", "m", "off", `"reasoning_effort":"none"`},
		{"", "m", "max", `"reasoning_effort":"high"`},
		{"openai", "gpt-6.2-sol", "", `"reasoning":{"summary":"auto"}`},
		{"openai", "gpt-6.2-sol", "off", `"reasoning":{"effort":"low","summary":"auto"}`},
		{"openai", "gpt-6.2-sol", "max", `"reasoning":{"effort":"max","summary":"auto"}`},
		{"openai", "gpt-5.5", "max", `"reasoning":{"effort":"xhigh","summary":"auto"}`},
		{"openai", "gpt-5.5", "off", `"reasoning":{"effort":"none"}`},
		{"openai", "gpt-4.1", "high", ``},
		{"anthropic", "claude-opus-5-5", "", adaptive},
		{"anthropic", "claude-opus-9", "", adaptive},
		{"anthropic", "claude-opus-5-5", "off", `"output_config":{"effort":"low"} ` + adaptive},
		{"anthropic", "claude-opus-5-5", "max", `"output_config":{"effort":"max"} ` + adaptive},
		{"anthropic", "claude-sonnet-5-5", "off", `"thinking":{"type":"between_tools"}`},
		{"anthropic", "claude-haiku-5-5", "off", `"thinking":{"type":"disabled"}`},
		{"anthropic", "claude-haiku-4-5", "", ``},
		{"anthropic", "claude-haiku-4-5", "medium", `"thinking":{"budget_tokens":8192,"type":"enabled"}`},
		{"gemini", "gemini-4-carbon", "", `"extra_body":{"google":{"thinking_config":{"include_thoughts":true}}}`},
		{"gemini", "gemini-4-carbon", "max", `"extra_body":{"google":{"thinking_config":{"include_thoughts":true,"thinking_level":"high"}}}`},
		{"gemini", "gemini-2.5-flash", "low", `"extra_body":{"google":{"thinking_config":{"include_thoughts":true,"thinking_budget":2048}}}`},
		{"gemini", "gemini-2.5-flash", "off", `"reasoning_effort":"none"`},
		{"openrouter", "anthropic/claude-opus-5.5", "high", `"reasoning":{"effort":"high"}`},
		{"deepseek", "deepseek-v4-pro", "off", `"thinking":{"type":"disabled"}`},
		{"zai", "glm-5.4", "medium", `"reasoning_effort":"high" "thinking":{"type":"enabled"}`},
		{"mistral", "devstral-latest", "low", `"reasoning_effort":"high"`},
	} {
		_, body := converse(t, config.Model{Provider: c.provider, Name: c.name, Effort: c.effort}, message.New(message.User, "Hello"))
		var said []string
		for _, name := range []string{"extra_body", "output_config", "reasoning", "reasoning_effort", "thinking"} {
			if value := fieldsOf(t, []byte(body))[name]; value != nil {
				said = append(said, fmt.Sprintf("%q:%s", name, value))
			}
		}
		label := fmt.Sprint(c.name, " ", c.effort, ": ")
		rig.Equal(t, label+strings.Join(said, " "), label+c.want)
	}
}

func TestTheUsersFieldsAreMergedIntoOurs(t *testing.T) {
	extra := map[string]any{"top_k": 7, "thinking": map[string]any{"display": "omitted"}, "output_config": map[string]any{"format": "x"}}
	model := config.Model{Provider: "anthropic", Name: "claude-opus-5-5", Effort: "low", ExtraBody: extra}
	_, body := converse(t, model, message.New(message.User, "Hello"))
	rig.Contains(t, body, `"top_k":7`, `"thinking":{"display":"omitted","type":"adaptive"}`, `"output_config":{"effort":"low","format":"x"}`)

	extra["thinking"] = map[string]any{"type": "disabled"}
	_, body = converse(t, model, message.New(message.User, "Hello"))
	rig.Contains(t, body, `"thinking":{"type":"disabled"}`)
}

func TestEachCloudsModelIsFoundByItsName(t *testing.T) {
	const bedrock, vertex = "https://bedrock.invalid", "https://vertex.invalid/v1/projects/p/locations/global"
	for _, c := range []struct{ provider, base, name, address, header, has string }{
		{"bedrock", bedrock, "us.anthropic.claude-opus-5-5", bedrock + "/anthropic/v1/messages", "X-Api-Key", `"type":"text","cache_control":{"type":"ephemeral"}}]}]}`},
		{"bedrock", bedrock + "/anthropic/v1/", "us.openai.gpt-6.2-sol", bedrock + "/openai/v1/responses", "Authorization", `"prompt_cache_key":"tide"`},
		{"bedrock", bedrock, "openai.gpt-oss-120b", bedrock + "/openai/v1/chat/completions", "Authorization", `"model":"openai.gpt-oss-120b"`},
		{"bedrock", bedrock + "/v1", "claude", bedrock + "/v1/messages", "X-Api-Key", `"model":"claude"`},
		{"vertex", vertex, "claude-haiku-4-5@20251001", vertex + "/publishers/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict", "Authorization", `{"anthropic_version":"vertex-2023-10-16","max_tokens":64000,"stream":true,`},
		{"vertex", vertex, "gemini-4-carbon", vertex + "/endpoints/openapi/chat/completions", "Authorization", `"model":"google/gemini-4-carbon"`},
		{"azure", "https://azure.invalid/openai/?api-version=2026&a=%20", "mine", "https://azure.invalid/openai/responses?api-version=2026&a=%20", "Api-Key", `"prompt_cache_key":"tide"`},
		{"xai", "", "grok-4.7", "https://api.x.ai/v1/chat/completions", "X-Grok-Conv-Id", `"model":"grok-4.7"`},
		{"openrouter", "", "anthropic/claude-opus-5.5", "https://openrouter.ai/api/v1/chat/completions", "Authorization", `{"cache_control":{"type":"ephemeral"},`},
	} {
		o := options("")
		o.Model = config.Model{Provider: c.provider, BaseURL: c.base, Name: c.name}
		o.Session = "tide"
		o.Budget = 100
		server := &scripted.Model{}
		server.Play(richReplies[o.Model.Format()])
		var address string
		o.Transport = transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodPost {
				address = r.URL.String()
			}
			return server.RoundTrip(r)
		})
		_, failure := complete(t, o)
		rig.Equal(t, failure == nil, true)
		rig.Equal(t, address, c.address)
		rig.Equal(t, server.Requests()[0].Header.Get(c.header) != "", true)
		rig.Contains(t, string(server.Requests()[0].Body), c.has)
	}
}
