package provider

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentd/internal/text"
)

// A concession is a way to mend a request that a server has refused. No table can know every
// model behind every gateway, and a refusal costs nothing, so the server has the last word.
type concession struct {
	words []string // one of them is in the refusal, in lower case
	// make changes what the refusal is about, and reports whether there was anything to change.
	make func(p *Profile, h *History, refusal string) bool
	// loss is for the user, if the model now does other than the settings say.
	loss string
}

// concessions are tried in order, so the more particular go first.
var concessions = []concession{
	{
		words: []string{"signature", "encrypted_content", "encrypted content", "thinking` block", "thinking block"},
		make:  func(_ *Profile, h *History, _ string) bool { return h.distrustReasoning() },
	},
	{
		words: []string{"encrypted_content", "encrypted content"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.encryptedReasoning, false) },
	},
	{
		words: []string{"after role 'tool'", "roles must alternate", "with a length of 9"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.StrictTurns, true) },
	},
	{
		words: []string{"'max_completion_tokens' instead"},
		make: func(p *Profile, _ *History, _ string) bool {
			return change(&p.OutputLimitField, "max_completion_tokens")
		},
	},
	{
		words: []string{"max_tokens", "max_completion_tokens", "max_output_tokens"},
		make:  lowerOutput,
	},
	{
		words: []string{"prompt_cache_key"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.CacheKeyField, "") },
	},
	{
		words: []string{"stream_options"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.ReportsUsageUnasked, true) },
	},
	{
		words: []string{"temperature"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.temperature, nil) },
		loss:  "model.temperature is left out",
	},
	{
		// OpenAI shows summaries only to an organisation that it has verified.
		words: []string{"reasoning.summary", "reasoning summar", "thinking.display", "adaptive.display", "include_thoughts"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.asksForThoughts, false) },
		loss:  "The model's thinking is not shown",
	},
	{
		words: []string{"reasoning_effort", "reasoningeffort", "reasoning.effort", "'reasoning'", "output_config", "effort parameter", "thinking"},
		make:  func(p *Profile, _ *History, _ string) bool { return change(&p.thinking, thinking{}) },
		loss:  "How much the model thinks is left to it",
	},
	{
		words: []string{"image", "multimodal", "multi-modal", " vision"},
		make:  func(p *Profile, h *History, _ string) bool { return h.hasImages() && change(&p.vision, false) },
		loss:  "The model is not shown the images",
	},
}

func change[T comparable](setting *T, to T) bool {
	changed := *setting != to
	*setting = to
	return changed
}

// lowerOutput takes the limit that a refusal names: the largest number in it that is below ours.
func lowerOutput(p *Profile, _ *History, refusal string) bool {
	const smallestLimit = 1024
	named := 0
	for _, digits := range regexp.MustCompile(`\b\d+\b`).FindAllString(refusal, -1) {
		if n, _ := strconv.Atoi(digits); smallestLimit <= n && n < p.maxOutput {
			named = max(named, n)
		}
	}
	return named > 0 && change(&p.maxOutput, named)
}

// concede changes the profile or the history as a refusal asks, and reports whether it could.
func (c *Client) concede(failure *Error, h *History) bool {
	const mostConcessions = 20
	if failure.refusal == "" || c.profile.concessions >= mostConcessions {
		return false
	}
	// A model's name can have a word such as thinking in it.
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(c.model.Name) + `\b`)
	refusal := strings.ToLower(name.ReplaceAllString(failure.refusal, ""))
	i := slices.IndexFunc(concessions, func(way concession) bool {
		return text.Mentions(refusal, way.words...) && way.make(&c.profile, h, refusal)
	})
	if i < 0 {
		return false
	}
	c.profile.concessions++
	if loss := concessions[i].loss; loss != "" && c.warn != nil {
		c.warn(loss + ", since the server refused the request: " + text.Brief(failure.refusal, 200))
	}
	return true
}
