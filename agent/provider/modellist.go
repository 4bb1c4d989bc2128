package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"agentd/agent/provider/catalogue"
)

// A listedModel is an entry in a server's list of models. Each server has its own words for the same facts.
type listedModel struct {
	ID string `json:"id"`

	LoadedContext    int `json:"loaded_context_length"` // LM Studio
	MaxModelLen      int `json:"max_model_len"`         // vLLM
	MaxInputTokens   int `json:"max_input_tokens"`      // Anthropic, and LiteLLM's gateway
	ContextLength    int `json:"context_length"`        // OpenRouter
	ContextWindow    int `json:"context_window"`        // Groq
	MaxContextLength int `json:"max_context_length"`    // Mistral

	MaxTokens           int `json:"max_tokens"`
	MaxOutputTokens     int `json:"max_output_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	TopProvider         struct {
		MaxCompletionTokens int `json:"max_completion_tokens"`
	} `json:"top_provider"`

	Type         string `json:"type"` // from LM Studio, llm or vlm
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	} `json:"architecture"`
	Capabilities capabilities `json:"capabilities"`
	Pricing      object       `json:"pricing"` // from OpenRouter, in USD per token
}

// capabilities are Anthropic's, but for Vision, which is Mistral's.
type capabilities struct {
	Vision     *bool `json:"vision"`
	ImageInput struct {
		Supported *bool `json:"supported"`
	} `json:"image_input"`
	Effort   object `json:"effort"`
	Thinking struct {
		Types object `json:"types"`
	} `json:"thinking"`
}

// listModels returns the list at an address.
func (c *Client) listModels(ctx context.Context, address string) ([]listedModel, error) {
	var list struct {
		Data []json.RawMessage `json:"data"`
	}
	if err := c.getJSON(ctx, address, &list); err != nil {
		return nil, err
	}
	var models []listedModel
	for _, entry := range list.Data {
		var model listedModel
		_ = json.Unmarshal(entry, &model)                  // a field that has another type at this server is left out
		model.ID = strings.TrimPrefix(model.ID, "models/") // Gemini lists them so
		if model.ID != "" {
			models = append(models, model)
		}
	}
	return models, nil
}

// findListed returns the model of a name, or else a snapshot for which the name stands.
func findListed(models []listedModel, name string) listedModel {
	i := slices.IndexFunc(models, func(m listedModel) bool { return m.ID == name })
	if i < 0 {
		i = slices.IndexFunc(models, func(m listedModel) bool { return catalogue.Undated(m.ID) == name })
	}
	if i < 0 {
		return listedModel{}
	}
	return models[i]
}

func (m listedModel) report(p *Profile) report {
	r := report{
		context:  max(cmp.Or(m.LoadedContext, m.MaxModelLen, m.MaxInputTokens, m.ContextLength, m.ContextWindow), 0),
		output:   max(cmp.Or(m.MaxOutputTokens, m.MaxTokens, m.MaxCompletionTokens, m.TopProvider.MaxCompletionTokens), 0),
		vision:   m.vision(),
		thinking: m.Capabilities.thinking(),
	}
	// At LM Studio this is only the most with which the model could be loaded.
	if r.context == 0 && !p.local {
		r.context = max(m.MaxContextLength, 0)
	}
	// Other servers have prices under the same names, in units of their own.
	if p.Resells {
		r.price = m.price()
	}
	return r
}

func (m listedModel) vision() *bool {
	switch {
	case m.Type == "vlm" || m.Type == "llm":
		return new(m.Type == "vlm")
	case m.Architecture.Inputs != nil:
		return new(slices.Contains(m.Architecture.Inputs, "image"))
	}
	return cmp.Or(m.Capabilities.Vision, m.Capabilities.ImageInput.Supported)
}

// price is nil for a router among models, whose price is given as -1.
func (m listedModel) price() *catalogue.Tier {
	perMillion := func(field string) (usd float64, listed bool) {
		// The exponent is added as text, so that 0.000003 becomes exactly 3.
		usd, err := strconv.ParseFloat(m.Pricing.text(field)+"e6", 64)
		return usd, err == nil && usd >= 0
	}
	input, hasInput := perMillion("prompt")
	output, hasOutput := perMillion("completion")
	if !hasInput || !hasOutput {
		return nil
	}
	read, _ := perMillion("input_cache_read")
	write, _ := perMillion("input_cache_write")
	return &catalogue.Tier{Input: input, CacheRead: cmp.Or(max(read, 0), input), CacheWrite: max(write, input), Output: output}
}

// thinking is nil if the server says nothing of it.
func (c capabilities) thinking() *catalogue.Entry {
	types := c.Thinking.Types
	if types == nil {
		return nil
	}
	supports := func(among object, name string) bool {
		support, _ := among[name].(map[string]any)
		return support["supported"] == true
	}
	entry := &catalogue.Entry{BetweenTools: supports(types, "between_tools")}
	if supports(types, "disabled") {
		entry.Efforts = []string{catalogue.NoEffort}
	}
	switch {
	case supports(types, "adaptive"):
		entry.Thinking = catalogue.ByLevel
		for _, level := range catalogue.Levels() {
			if supports(c.Effort, level) {
				entry.Efforts = append(entry.Efforts, level)
			}
		}
	case supports(types, "enabled"):
		entry.Thinking = catalogue.ByBudget
		entry.Efforts = []string{catalogue.NoEffort, "low", "medium", "high"}
	}
	return entry
}
