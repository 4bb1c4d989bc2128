package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentd/agent/provider/catalogue"
)

// providers are agentd's presets, by LiteLLM's names for them.
var providers = map[string]string{
	"openai": "openai", "azure": "azure", "anthropic": "anthropic", "gemini": "gemini", "openrouter": "openrouter",
	"deepseek": "deepseek", "xai": "xai", "groq": "groq", "mistral": "mistral", "zai": "zai",
	"bedrock": "bedrock", "bedrock_converse": "bedrock", "bedrock_mantle": "bedrock", "vertex_ai": "vertex",
}

// What the list does not say is known by a model's family.
var (
	trainedOnPatches = regexp.MustCompile(`gpt-(4\.1|[5-9])|codex|^o[34]`)
	takesBudget      = regexp.MustCompile(`claude|gemini-2\.5`) // unless the list says that it is adaptive
	takesMax         = regexp.MustCompile(`deepseek-(v4|flash)`)
	offSwitch        = regexp.MustCompile(`claude|gemini-2\.5-flash|deepseek|glm`)
)

var tierField = regexp.MustCompile(`^input_cost_per_token_above_(\d+)k_tokens$`)

// A model is one entry of LiteLLM's list.
type model map[string]any

// convert returns the table's lines for the models that can call tools.
func convert(list []byte) (string, error) {
	var models map[string]model
	if err := json.Unmarshal(list, &models); err != nil {
		return "", err
	}
	entries := map[string]catalogue.Entry{}
	for _, key := range slices.Sorted(maps.Keys(models)) {
		m := models[key]
		provider, name := m.place(key)
		if provider == "" || !m.isFor("chat", "responses") || m["supports_function_calling"] != true {
			continue
		}
		// A model can be listed for several endpoints. The dearest keeps the cost limit.
		entry := m.entry(name)
		if other, listed := entries[provider+" "+name]; !listed || outputPrice(entry) > outputPrice(other) {
			entries[provider+" "+name] = entry
		}
	}
	var lines strings.Builder
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		fields, err := json.Marshal(entries[key])
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&lines, "%s %s\n", key, fields)
	}
	return lines.String(), nil
}

func outputPrice(entry catalogue.Entry) float64 {
	if len(entry.Prices) == 0 {
		return -1
	}
	return entry.Prices[0].Output
}

// place returns the preset that serves a model, or "", and the model's name there.
func (m model) place(key string) (provider, name string) {
	theirs, _ := m["litellm_provider"].(string)
	theirs, _, _ = strings.Cut(theirs, "-") // as in vertex_ai-anthropic_models
	provider = providers[theirs]
	name = strings.TrimPrefix(key, theirs+"/")
	// At these two, a folder in the key is a region or a route, and no part of any name.
	regional := (provider == "azure" || provider == "bedrock") && strings.Contains(name, "/")
	if regional || strings.HasPrefix(name, "ft:") || strings.Contains(name, " ") {
		return "", ""
	}
	return provider, name
}

func (m model) isFor(modes ...string) bool {
	mode, _ := m["mode"].(string)
	return slices.Contains(modes, mode)
}

func (m model) number(field string) float64 {
	n, _ := m[field].(float64)
	return n
}

func (m model) entry(name string) catalogue.Entry {
	entry := catalogue.Entry{
		Context:       int(m.number("max_input_tokens")),
		Output:        int(m.number("max_output_tokens")),
		Prices:        m.prices(),
		Vision:        m["supports_vision"] == true,
		NoTemperature: m["supports_sampling_params"] == false,
	}
	if trainedOnPatches.MatchString(name) {
		entry.EditFormat = "patch"
	}
	if m["supports_reasoning"] != true {
		return entry
	}
	entry.Thinking = catalogue.ByLevel
	if takesBudget.MatchString(name) && m["supports_adaptive_thinking"] != true {
		entry.Thinking = catalogue.ByBudget
	}
	entry.Efforts = m.efforts(name)
	entry.BetweenTools = m["supports_between_tools_thinking"] == true
	entry.Unasked = m["default_reasoning_effort"] != catalogue.NoEffort
	if strings.Contains(name, "claude") {
		entry.Unasked = m["thinking_always_on"] == true || m["thinking_on_by_default"] == true
	}
	return entry
}

func (m model) efforts(name string) []string {
	declared, isDeclared := m["reasoning_effort_levels"].([]any)
	return slices.DeleteFunc(catalogue.Levels(), func(level string) bool {
		if isDeclared {
			return !slices.Contains(declared, any(level))
		}
		if takes, isStated := m["supports_"+level+"_reasoning_effort"].(bool); isStated {
			return !takes
		}
		switch level {
		case catalogue.NoEffort:
			return m["thinking_always_on"] == true || !offSwitch.MatchString(name)
		case "max":
			return !takesMax.MatchString(name)
		}
		return level == "minimal" || level == "xhigh"
	})
}

// prices returns the list prices. Where one varies by the hour, that is the peak's.
func (m model) prices() []catalogue.Tier {
	base := catalogue.Tier{Input: m.perMillion("input_cost_per_token"), Output: m.perMillion("output_cost_per_token")}
	if base.Input == 0 || base.Output == 0 {
		return nil // the list also has 0 for a price that was not known, and that would void the limit
	}
	base.CacheRead = cmp.Or(m.perMillion("cache_read_input_token_cost"), base.Input)
	base.CacheWrite = max(m.perMillion("cache_creation_input_token_cost"), base.Input)
	tiers := []catalogue.Tier{base}
	for field := range m {
		if found := tierField.FindStringSubmatch(field); found != nil {
			tiers = append(tiers, m.tierAbove(found[1], base))
		}
	}
	slices.SortFunc(tiers, func(a, b catalogue.Tier) int { return cmp.Compare(a.Above, b.Above) })
	return tiers
}

// tierAbove returns the prices above so many thousand tokens. One that is missing rises like the input's.
func (m model) tierAbove(thousands string, base catalogue.Tier) catalogue.Tier {
	suffix := "_above_" + thousands + "k_tokens"
	input := m.perMillion("input_cost_per_token" + suffix)
	price := func(field string, below float64) float64 {
		return cmp.Or(m.perMillion(field+suffix), rounded(below*input/base.Input))
	}
	above, _ := strconv.Atoi(thousands)
	return catalogue.Tier{
		Above:      above * 1000,
		Input:      input,
		CacheRead:  price("cache_read_input_token_cost", base.CacheRead),
		CacheWrite: price("cache_creation_input_token_cost", base.CacheWrite),
		Output:     price("output_cost_per_token", base.Output),
	}
}

func (m model) perMillion(field string) float64 { return rounded(m.number(field) * 1e6) }

// rounded takes off the noise of binary fractions.
func rounded(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }
