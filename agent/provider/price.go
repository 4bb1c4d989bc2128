package provider

import (
	_ "embed"
	"fmt"
	"strings"

	"agentd/agent/config"
)

//go:embed prices.txt
var priceTable string

// A price is in USD per million tokens.
type price struct {
	input      float64
	cacheRead  float64
	cacheWrite float64
	output     float64

	// A prompt of more than longFrom tokens, if that is not 0, makes the whole request dearer.
	longFrom         int
	longInputFactor  float64
	longOutputFactor float64
}

// priceOf returns the user's price for a model, else the table's, else nil.
func priceOf(model config.Model, wire wire) *price {
	p := listedPrice(model)
	if model.InputPrice != nil && model.OutputPrice != nil {
		// A cache costs the same share of the user's price as of the listed one.
		readShare := wire.cacheReadShare
		writeShare := wire.cacheWriteShare
		if p != nil {
			readShare = p.cacheRead / p.input
			writeShare = p.cacheWrite / p.input
		}
		input := *model.InputPrice
		p = &price{input: input, cacheRead: readShare * input, cacheWrite: writeShare * input, output: *model.OutputPrice}
	}
	if p != nil && model.CachedPrice != nil {
		p.cacheRead = *model.CachedPrice
	}
	return p
}

func listedPrice(model config.Model) *price {
	preset := model.Preset()
	maker := preset.Name
	name := model.Name
	if preset.Resells {
		maker, name = splitResoldName(name)
	}
	for line := range strings.Lines(priceTable) {
		row, ok := strings.CutPrefix(line, maker+" ")
		if !ok {
			continue
		}
		var listed string
		var p price
		// The last three columns may be missing.
		_, _ = fmt.Sscan(row, &listed, &p.input, &p.cacheRead, &p.cacheWrite, &p.output, &p.longFrom, &p.longInputFactor, &p.longOutputFactor)
		if isNameOf(name, listed) {
			return &p
		}
		// A reseller writes a version with a dot, also where its maker has a dash.
		if preset.Resells && isNameOf(strings.ReplaceAll(name, ".", "-"), listed) {
			return &p
		}
	}
	return nil
}

// splitResoldName takes MAKER/MODEL apart, and returns the maker under the name of its preset.
func splitResoldName(resold string) (maker, name string) {
	maker, name, _ = strings.Cut(resold, "/")
	for _, preset := range config.Presets() {
		if preset.ResoldAs != "" && preset.ResoldAs == maker {
			return preset.Name, name
		}
	}
	return maker, name
}

// isNameOf reports whether name is the listed model, or a snapshot of it, which ends in a date.
func isNameOf(name, listed string) bool {
	date, ok := strings.CutPrefix(name, listed)
	if !ok {
		return false
	}
	return date == "" || (strings.HasPrefix(date, "-20") && strings.Trim(date, "-0123456789") == "")
}

// of returns the cost of what was used.
func (p *price) of(u Usage) float64 {
	fresh := u.Prompt - u.Cached - u.CacheWrite
	input := float64(fresh)*p.input + float64(u.Cached)*p.cacheRead + float64(u.CacheWrite)*p.cacheWrite
	return p.total(u.Prompt, input, float64(u.Completion)*p.output)
}

// worst returns the most that a call with so many tokens can cost.
func (p *price) worst(prompt, output int) float64 {
	dearestInput := max(p.input, p.cacheRead, p.cacheWrite)
	return p.total(prompt, float64(prompt)*dearestInput, float64(output)*p.output)
}

// perOutputToken returns the cost of one token of output after such a prompt.
func (p *price) perOutputToken(prompt int) float64 { return p.total(prompt, 0, p.output) }

// total returns USD for an input and an output that are in millionths of a dollar.
func (p *price) total(prompt int, input, output float64) float64 {
	if p.longFrom > 0 && prompt > p.longFrom {
		input *= p.longInputFactor
		output *= p.longOutputFactor
	}
	return (input + output) / 1e6
}
