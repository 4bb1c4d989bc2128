package provider

import (
	"slices"

	"agentd/agent/config"
	"agentd/agent/provider/catalogue"
)

// A model whose price is unknown counts as a dear one, in USD per million tokens.
const (
	cautiousInput  = 10
	cautiousOutput = 50
)

// A price is what a model's tokens cost.
type price struct {
	tiers []catalogue.Tier // at least one
	// assumed is set if the true price is unknown, and this one only serves to keep the limits.
	assumed bool
}

func flatPrice(input, output float64) price {
	return price{tiers: []catalogue.Tier{{Input: input, CacheRead: input, CacheWrite: input, Output: output}}}
}

// priceOf returns the user's price for a model, else the listed one, else one that is assumed.
func priceOf(model config.Model, known facts, wire wire) price {
	p := price{tiers: slices.Clone(known.Prices)}
	if model.Preset().Local() {
		p = flatPrice(0, 0)
	} else if len(p.tiers) == 0 || known.elsewhere {
		p = cautiousPrice(p.tiers)
	}

	// The cache and a long prompt cost the same multiple of the user's price as of the listed one.
	listed := p.tiers[0]
	if input := model.InputPrice; input != nil && (p.assumed || listed.Input == 0) {
		p.tiers[0].Input = *input
		p.tiers[0].CacheRead = *input * wire.cacheReadShare
		p.tiers[0].CacheWrite = *input * wire.cacheWriteShare
	} else if input != nil {
		for i := range p.tiers {
			tier := &p.tiers[i]
			tier.Input = *input * (tier.Input / listed.Input)
			tier.CacheRead = *input * (tier.CacheRead / listed.Input)
			tier.CacheWrite = *input * (tier.CacheWrite / listed.Input)
		}
	}
	if output := model.OutputPrice; output != nil {
		for i := 1; i < len(p.tiers) && listed.Output > 0; i++ {
			p.tiers[i].Output = *output * (p.tiers[i].Output / listed.Output)
		}
		p.tiers[0].Output = *output
	}
	if model.CachedPrice != nil {
		p.tiers[0].CacheRead = *model.CachedPrice
	}
	p.assumed = p.assumed && (model.InputPrice == nil || model.OutputPrice == nil)
	return p
}

// StepCost returns what a typical step of an agent costs with a model, by which models can be put in order.
func StepCost(model config.Model) (usd float64, isKnown bool) {
	p := profileOf(model, report{}).price
	return p.of(Usage{Prompt: 10_000, Completion: 500}), !p.assumed
}

// cautiousPrice is no lower than what the model's maker asks, if that is known.
func cautiousPrice(makers []catalogue.Tier) price {
	p := flatPrice(cautiousInput, cautiousOutput)
	if len(makers) > 0 {
		p = flatPrice(max(cautiousInput, makers[0].Input), max(cautiousOutput, makers[0].Output))
	}
	p.assumed = true
	return p
}

// tier returns the prices of a request with such a prompt.
func (p price) tier(prompt int) catalogue.Tier {
	for _, tier := range slices.Backward(p.tiers) {
		if prompt > tier.Above {
			return tier
		}
	}
	return p.tiers[0]
}

// of returns the cost of what was used, in USD.
func (p price) of(u Usage) float64 {
	tier := p.tier(u.Prompt)
	fresh := u.Prompt - u.Cached - u.CacheWrite
	input := float64(fresh)*tier.Input + float64(u.Cached)*tier.CacheRead + float64(u.CacheWrite)*tier.CacheWrite
	return (input + float64(u.Completion)*tier.Output) / 1e6
}

// worst returns the most that a call with so many tokens can cost.
func (p price) worst(prompt, output int) float64 {
	tier := p.tier(prompt)
	dearestInput := max(tier.Input, tier.CacheRead, tier.CacheWrite)
	return (float64(prompt)*dearestInput + float64(output)*tier.Output) / 1e6
}
