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
	input, cached, write, output float64

	// A prompt of more than longFrom tokens, if that is not 0, makes the request dearer.
	longFrom              int
	longInput, longOutput float64
}

// priceOf returns the user's price for a model, else the table's, else nil.
func priceOf(m config.Model) *price {
	p := listedPrice(m)
	if m.InputPrice != nil && m.OutputPrice != nil {
		// A cache costs the same share of the user's price as of the listed one.
		cached, write := 1.0, 1.0
		if p != nil {
			cached, write = p.cached/p.input, p.write/p.input
		} else if m.Format() == "messages" {
			cached, write = 0.1, 1.25
		}
		p = &price{input: *m.InputPrice, cached: cached * *m.InputPrice, write: write * *m.InputPrice, output: *m.OutputPrice}
	}
	if p != nil && m.CachedPrice != nil {
		p.cached = *m.CachedPrice
	}
	return p
}

func listedPrice(m config.Model) *price {
	maker := m.Preset().Name
	if maker == "openrouter" { // it passes on the makers' prices, and spells their names its own way
		maker, m.Name, _ = strings.Cut(m.Name, "/")
		if maker = strings.Replace(maker, "google", "gemini", 1); maker == "anthropic" {
			m.Name = strings.ReplaceAll(m.Name, ".", "-")
		}
	}
	for line := range strings.Lines(priceTable) {
		if !strings.HasPrefix(line, maker+" ") {
			continue
		}
		var (
			provider, name string
			p              price
		)
		_, _ = fmt.Sscan(line, &provider, &name, &p.input, &p.cached, &p.write, &p.output, &p.longFrom, &p.longInput, &p.longOutput)
		// A snapshot's name ends in its date.
		if date, ok := strings.CutPrefix(m.Name, name); ok && (date == "" || strings.HasPrefix(date, "-20") && strings.Trim(date, "-0123456789") == "") {
			return &p
		}
	}
	return nil
}

func (p *price) total(prompt int, input, output float64) float64 {
	if p.longFrom > 0 && prompt > p.longFrom {
		input, output = input*p.longInput, output*p.longOutput
	}
	return (input + output) / 1e6
}

func (p *price) of(u Usage) float64 {
	input := float64(u.Prompt-u.Cached-u.CacheWrite)*p.input + float64(u.Cached)*p.cached + float64(u.CacheWrite)*p.write
	return p.total(u.Prompt, input, float64(u.Completion)*p.output)
}

// worst returns the most that a call with so many tokens can cost.
func (p *price) worst(prompt, output int) float64 {
	return p.total(prompt, float64(prompt)*max(p.input, p.cached, p.write), float64(output)*p.output)
}
