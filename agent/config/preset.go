package config

import (
	"slices"
	"strings"
)

// The wire formats.
const (
	WireChat      = "chat"      // OpenAI's Chat Completions
	WireResponses = "responses" // OpenAI's Responses
	WireMessages  = "messages"  // Anthropic's Messages
)

// A Preset is all that agentd knows of a provider. The table is here, and not with the code
// that makes the calls, because settings are checked against it.
type Preset struct {
	Name       string
	Alias      string // another name that settings may use
	BaseURL    string // empty if each user has their own
	ExampleURL string // of such an address, for setup
	KeyEnv     string // the usual name of the key's variable, which setup suggests; "" for a local server
	Wire       string // the format that it speaks best

	// KeyCommand prints a key, for a service whose keys expire. Setup suggests it.
	KeyCommand string
	// A cloud has Routes to some makers' models, and Path below its address for the others.
	Routes []Route
	Path   string

	Quirks
}

// geminiSignature stands in for the signature of a call that another model made.
const geminiSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// presets has one entry for each provider. A compatible one needs nothing else.
var presets = []Preset{
	{
		Name: "openai", BaseURL: "https://api.openai.com/v1", KeyEnv: "OPENAI_API_KEY", Wire: WireResponses,
		Quirks: Quirks{OutputLimitField: "max_completion_tokens", CacheKeyField: "prompt_cache_key", Probe: NoProbe},
	},
	{
		Name: "azure", ExampleURL: "https://RESOURCE.openai.azure.com/openai/v1", Alias: "azure-openai", KeyEnv: "AZURE_OPENAI_API_KEY", Wire: WireResponses,
		Quirks: Quirks{KeyHeader: "Api-Key", OutputLimitField: "max_completion_tokens", CacheKeyField: "prompt_cache_key", Probe: NoProbe},
	},
	{
		Name: "anthropic", BaseURL: "https://api.anthropic.com/v1", KeyEnv: "ANTHROPIC_API_KEY", Wire: WireMessages,
	},
	{
		Name: "gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyEnv: "GEMINI_API_KEY", Wire: WireChat,
		Quirks: Quirks{PlaceholderSignature: geminiSignature, EffortStyle: EffortGoogle, ResoldAs: "google", Probe: NoProbe},
	},
	{
		Name: "openrouter", BaseURL: "https://openrouter.ai/api/v1", KeyEnv: "OPENROUTER_API_KEY", Wire: WireChat,
		Quirks: Quirks{BillPath: "/generation?id=", Resells: true, WritesOnUnheard: true, EffortStyle: EffortObject, CacheKeyField: "session_id"},
	},
	{
		Name: "deepseek", BaseURL: "https://api.deepseek.com/v1", KeyEnv: "DEEPSEEK_API_KEY", Wire: WireChat,
		Quirks: Quirks{PlaceholderReasoning: " ", StreamsAllReasoning: true, EffortStyle: EffortSwitch, Probe: NoProbe},
	},
	{
		Name: "xai", Alias: "grok", BaseURL: "https://api.x.ai/v1", KeyEnv: "XAI_API_KEY", Wire: WireChat,
		Quirks: Quirks{CacheKeyHeader: "X-Grok-Conv-Id", ResoldAs: "x-ai", Probe: NoProbe},
	},
	{
		Name: "groq", BaseURL: "https://api.groq.com/openai/v1", KeyEnv: "GROQ_API_KEY", Wire: WireChat,
		Quirks: Quirks{StreamsAllReasoning: true, MostImages: 5, MostImageBytes: 3_000_000},
	},
	{
		Name: "mistral", BaseURL: "https://api.mistral.ai/v1", KeyEnv: "MISTRAL_API_KEY", Wire: WireChat,
		Quirks: Quirks{
			StrictTurns: true, ReportsUsageUnasked: true, StreamsAllReasoning: true, MostImages: 8,
			CacheKeyField: "prompt_cache_key", ResoldAs: "mistralai",
		},
	},
	{
		Name: "zai", BaseURL: "https://api.z.ai/api/paas/v4", KeyEnv: "ZAI_API_KEY", Wire: WireChat,
		Quirks: Quirks{StreamsAllReasoning: true, EffortStyle: EffortSwitch, ResoldAs: "z-ai", Probe: NoProbe},
	},
	{
		Name: "bedrock", Alias: "amazon-bedrock", ExampleURL: "https://bedrock-runtime.REGION.amazonaws.com", KeyEnv: "AWS_BEARER_TOKEN_BEDROCK",
		Wire: WireChat, Path: "/openai/v1", Quirks: Quirks{Probe: NoProbe},
		Routes: []Route{
			{Models: `claude`, Wire: WireMessages, Path: "/anthropic/v1", Quirks: Quirks{CachesByBlock: true, Probe: NoProbe}},
			{Models: `openai\.gpt-[^o]`, Wire: WireResponses, Path: "/openai/v1", Quirks: Quirks{Probe: NoProbe}},
		},
	},
	{
		Name: "vertex", Alias: "vertex-ai", ExampleURL: "https://aiplatform.googleapis.com/v1/projects/PROJECT/locations/global",
		KeyEnv: "VERTEX_ACCESS_TOKEN", KeyCommand: "gcloud auth print-access-token",
		Wire: WireChat, Path: "/endpoints/openapi", Quirks: Quirks{Probe: NoProbe},
		Routes: []Route{
			{Models: `claude`, Wire: WireMessages, Path: "/publishers/anthropic", ModelInPath: true, Quirks: Quirks{CachesByBlock: true, Probe: NoProbe}},
			{
				Models: `gemini`, Wire: WireChat, Path: "/endpoints/openapi", Publisher: "google/",
				Quirks: Quirks{PlaceholderSignature: geminiSignature, EffortStyle: EffortGoogle, Probe: NoProbe},
			},
		},
	},
	{
		Name: "ollama", BaseURL: "http://127.0.0.1:11434/v1", Wire: WireChat,
		Quirks: Quirks{Probe: ProbeLoadedModel, ProbePath: "/api", ContextAdvice: "Start Ollama with OLLAMA_CONTEXT_LENGTH=32768, or more"},
	},
	{
		Name: "llama.cpp", BaseURL: "http://127.0.0.1:8080/v1", Wire: WireChat,
		Quirks: Quirks{Probe: ProbeProperties, ProbePath: "/props"},
	},
	{
		Name: "vllm", BaseURL: "http://127.0.0.1:8000/v1", Wire: WireChat,
	},
	{
		Name: "lmstudio", BaseURL: "http://127.0.0.1:1234/v1", Wire: WireChat,
		Quirks: Quirks{Probe: ProbeModelList, ProbePath: "/api/v0/models"},
	},
}

// Presets returns the known providers.
func Presets() []Preset { return slices.Clone(presets) }

// Local reports whether the preset is for a server that people run themselves.
func (p Preset) Local() bool { return p.Name != "" && p.KeyEnv == "" }

// Hosted reports whether the preset is for a service that takes a key.
func (p Preset) Hosted() bool { return p.KeyEnv != "" }

// FindPreset looks a provider up by name. Case and punctuation do not matter.
func FindPreset(name string) (Preset, bool) {
	name = looseName(name)
	if name == "" {
		return Preset{}, false
	}
	for _, preset := range presets {
		if name == looseName(preset.Name) || name == looseName(preset.Alias) {
			return preset, true
		}
	}
	return Preset{}, false
}

func looseName(name string) string {
	dropPunctuation := func(r rune) rune {
		if strings.ContainsRune(".-_ ", r) {
			return -1
		}
		return r
	}
	return strings.Map(dropPunctuation, strings.ToLower(name))
}
