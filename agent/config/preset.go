package config

import (
	"cmp"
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

	Quirks
}

// Quirks are how a provider departs from the others. The zero value suits most.
type Quirks struct {
	// KeyHeader takes the bare key, in place of a bearer token.
	KeyHeader string
	// OutputLimitField replaces max_tokens in Chat Completions. There is no name that all
	// take: OpenAI's reasoning models refuse the old one, and Ollama ignores the new one.
	OutputLimitField string

	// PlaceholderReasoning goes with each message of the assistant that has no reasoning.
	PlaceholderReasoning string
	// PlaceholderSignature is the extra_content of a message's first call, if that has none.
	PlaceholderSignature string
	// StreamsAllReasoning is set for a service that bills no output which its stream hides.
	StreamsAllReasoning bool

	// BillPath, below the base URL and followed by a reply's id, tells what that reply cost.
	BillPath string
	// Resells is set if models are named MAKER/MODEL, and cost what their makers ask.
	Resells bool
	// ResoldAs is this provider's name as such a MAKER, if it is not its own.
	ResoldAs string

	// ContextProbe is how to ask the server for the size of the model's context.
	ContextProbe ContextProbe
	// ContextPath is where to ask, below the server's root.
	ContextPath string
	// ContextAdvice tells the user how to get a larger context.
	ContextAdvice string
}

// A ContextProbe is a way in which a local server tells the size of its context.
type ContextProbe int

// The probes.
const (
	NoProbe          ContextProbe = iota
	ProbeProperties               // it is among the server's settings for generation
	ProbeModelList                // it is in the model's entry in a list
	ProbeLoadedModel              // it is chosen as the model is loaded, so that must happen first
)

// presets has one entry for each provider. A compatible one needs nothing else.
var presets = []Preset{
	{
		Name: "openai", BaseURL: "https://api.openai.com/v1", KeyEnv: "OPENAI_API_KEY", Wire: WireResponses,
		Quirks: Quirks{OutputLimitField: "max_completion_tokens"},
	},
	{
		Name: "azure", ExampleURL: "https://RESOURCE.openai.azure.com/openai/v1", Alias: "azure-openai", KeyEnv: "AZURE_OPENAI_API_KEY", Wire: WireChat,
		Quirks: Quirks{KeyHeader: "Api-Key", OutputLimitField: "max_completion_tokens"},
	},
	{
		Name: "anthropic", BaseURL: "https://api.anthropic.com/v1", KeyEnv: "ANTHROPIC_API_KEY", Wire: WireMessages,
	},
	{
		Name: "gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyEnv: "GEMINI_API_KEY", Wire: WireChat,
		Quirks: Quirks{PlaceholderSignature: `{"google":{"thought_signature":"skip_thought_signature_validator"}}`, ResoldAs: "google"},
	},
	{
		Name: "openrouter", BaseURL: "https://openrouter.ai/api/v1", KeyEnv: "OPENROUTER_API_KEY", Wire: WireChat,
		Quirks: Quirks{BillPath: "/generation?id=", Resells: true},
	},
	{
		Name: "deepseek", BaseURL: "https://api.deepseek.com/v1", KeyEnv: "DEEPSEEK_API_KEY", Wire: WireChat,
		Quirks: Quirks{PlaceholderReasoning: " ", StreamsAllReasoning: true},
	},
	{
		Name: "ollama", BaseURL: "http://127.0.0.1:11434/v1", Wire: WireChat,
		Quirks: Quirks{ContextProbe: ProbeLoadedModel, ContextPath: "/api", ContextAdvice: "Start Ollama with OLLAMA_CONTEXT_LENGTH=32768, or more"},
	},
	{
		Name: "llama.cpp", BaseURL: "http://127.0.0.1:8080/v1", Wire: WireChat,
		Quirks: Quirks{ContextProbe: ProbeProperties, ContextPath: "/props"},
	},
	{
		Name: "vllm", BaseURL: "http://127.0.0.1:8000/v1", Wire: WireChat,
		Quirks: Quirks{ContextProbe: ProbeModelList, ContextPath: "/v1/models"},
	},
	{
		Name: "lmstudio", BaseURL: "http://127.0.0.1:1234/v1", Wire: WireChat,
		Quirks: Quirks{ContextProbe: ProbeModelList, ContextPath: "/api/v0/models"},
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

// Preset returns the model's provider: the one that is named, or else the service whose
// address it has. It is the zero Preset for any other server.
func (m Model) Preset() Preset {
	address := strings.TrimRight(m.BaseURL, "/")
	for _, preset := range presets {
		if preset.Name == m.Provider {
			return preset
		}
		// Anything may listen on a local server's port, so that address says nothing.
		if m.Provider == "" && preset.Hosted() && address != "" && address == preset.BaseURL {
			return preset
		}
	}
	return Preset{}
}

// URL returns the address of the model's server: its own, else its provider's.
func (m Model) URL() string { return strings.TrimRight(cmp.Or(m.BaseURL, m.Preset().BaseURL), "/") }

// Format returns the wire format: chat, responses or messages.
func (m Model) Format() string {
	if m.Provider == "" {
		return cmp.Or(m.Wire, WireChat)
	}
	return cmp.Or(m.Wire, m.Preset().Wire)
}
