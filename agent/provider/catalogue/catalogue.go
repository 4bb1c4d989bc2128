// Package catalogue owns the table of what is published about each model: its limits, its
// prices and what it can do. The figures come from LiteLLM's model list (MIT licence).
//
// To bring the table up to date, change the version below and run go generate, which needs pip.
// The table is searched as the text that it is, so it costs nothing until a model is looked up.
package catalogue

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
)

//go:generate go run ./generate -litellm 1.115.1 -o models.txt

// table has a line for each model: its provider, its name, and its [Entry] as JSON.
//
//go:embed models.txt
var table string

// An Entry is what is known of a model. What is not known is zero.
type Entry struct {
	Context int    `json:"context,omitempty"` // in tokens
	Output  int    `json:"output,omitempty"`
	Prices  []Tier `json:"prices,omitempty"` // from the shortest prompts

	Thinking Thinking `json:"thinking,omitempty"`
	// Efforts are those of [Levels] that the model takes, in that order.
	Efforts []string `json:"efforts,omitempty"`
	// Unasked is set if the model thinks when a request says nothing about it.
	Unasked bool `json:"unasked,omitempty"`
	// BetweenTools is set if its thinking cannot be turned off, only cut to notes between calls.
	BetweenTools bool `json:"between_tools,omitempty"`

	Vision        bool   `json:"vision,omitempty"`
	NoTemperature bool   `json:"no_temperature,omitempty"` // it refuses any
	EditFormat    string `json:"edit_format,omitempty"`    // "patch" if it is trained on that; else it replaces text
}

// A Tier is the prices, in USD per million tokens, of a whole request whose prompt has more than so many.
type Tier struct {
	Above      int     `json:"above,omitempty"`
	Input      float64 `json:"in"`
	CacheRead  float64 `json:"read"`
	CacheWrite float64 `json:"write"`
	Output     float64 `json:"out"`
}

// Thinking says how a model is told how much to think. It is empty for one that does not.
type Thinking string

// The kinds of thinking.
const (
	ByLevel  Thinking = "level"
	ByBudget Thinking = "budget" // a number of tokens
)

// NoEffort is the level at which a model does not think.
const NoEffort = "none"

// Levels returns every vendor's words for an effort, from the least.
func Levels() []string {
	return []string{NoEffort, "minimal", "low", "medium", "high", "xhigh", "max"}
}

// Find returns the entry of a provider's model, or of the one whose snapshot it is.
func Find(provider, name string) (Entry, bool) {
	for _, listed := range slices.Compact([]string{name, Undated(name)}) {
		_, rest, found := strings.Cut(table, "\n"+provider+" "+listed+" {")
		if !found {
			continue
		}
		fields, _, _ := strings.Cut(rest, "\n")
		var entry Entry
		err := json.Unmarshal([]byte("{"+fields), &entry)
		return entry, err == nil
	}
	return Entry{}, false
}

// Names returns the names of a provider's models, in order.
func Names(provider string) []string {
	var names []string
	for line := range strings.Lines(table) {
		if rest, ok := strings.CutPrefix(line, provider+" "); ok {
			name, _, _ := strings.Cut(rest, " ")
			names = append(names, name)
		}
	}
	return names
}

// Undated returns a name without the date of a snapshot, as in -2026-09-29 or @20251001.
func Undated(name string) string {
	const shortestDate = len("20251001")
	for _, mark := range []string{"-", "@"} {
		at := strings.LastIndex(name, mark+"20")
		if at < 0 {
			continue
		}
		date := name[at+1:]
		if len(date) >= shortestDate && strings.Trim(date, "-0123456789") == "" {
			return name[:at]
		}
	}
	return name
}
