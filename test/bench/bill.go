package main

import (
	"github.com/tiktoken-go/tokenizer/codec"

	"agentd/internal/scripted"
)

// The model that the task is billed at, and its list prices in USD for a million tokens.
// They are here, not taken from agentd's catalogue, so that figures stay comparable.
const (
	billedModel     = "gpt-6.2-sol"
	cacheWritePrice = 2.50
	cacheReadPrice  = 0.10
	outputPrice     = 10.00

	leastCached = 1024 // tokens; a shorter prompt is not kept
)

// A kind is what some tokens were spent on.
type kind int

const (
	instructions kind = iota
	searchResults
	readResults
	editResults
	commandResults
	ownOutput
	kinds
)

var kindTitles = [kinds]string{
	"prompt, tools and task", "results of searches", "results of reads", "results of edits", "results of commands", "the model's own output",
}

// A usage counts tokens by their price. All input that is not read from the cache is written to it.
type usage struct{ written, read, output int }

func (u usage) dollars() float64 {
	return (float64(u.written)*cacheWritePrice + float64(u.read)*cacheReadPrice + float64(u.output)*outputPrice) / 1e6
}

// A bill is what a run used, by kind.
type bill struct {
	by     [kinds]usage
	misses int // requests that did not extend the one before
}

func (b bill) total() (sum usage) {
	for _, u := range b.by {
		sum.written += u.written
		sum.read += u.read
		sum.output += u.output
	}
	return sum
}

// A meter bills requests as a provider would. It keeps each prompt whole, and a later one hits
// the longest of them that it starts with.
type meter struct {
	bill
	count  func(text string) int
	steps  []step // whose results the prompts hold
	last   prompt
	cached []prompt
}

// charge adds one request and its reply to the bill.
func (m *meter) charge(p prompt, reply scripted.Reply) {
	if !p.extends(m.last) {
		m.misses++
	}
	m.last = p

	hit := 0
	for _, earlier := range m.cached {
		if p.extends(earlier) {
			hit = max(hit, len(earlier))
		}
	}
	size, results := 0, 0
	for i, piece := range p {
		spentOn := instructions
		switch piece.author {
		case byAgent:
		case byModel:
			spentOn = ownOutput
		case byTool:
			spentOn = m.steps[results].kind()
			results++
		}
		tokens := m.count(piece.text)
		size += tokens
		if i < hit {
			m.by[spentOn].read += tokens
		} else {
			m.by[spentOn].written += tokens
		}
	}
	if size >= leastCached {
		m.cached = append(m.cached, p)
	}

	m.by[ownOutput].output += m.count(reply.Text)
	for _, call := range reply.Calls {
		m.by[ownOutput].output += m.count(call.Name + call.Arguments)
	}
}

// newCounter returns a function that counts tokens in OpenAI's encoding o200k_base.
func newCounter() func(text string) int {
	encoding := codec.NewO200kBase()
	counts := map[string]int{} // since each request repeats the one before
	return func(text string) int {
		if _, known := counts[text]; !known {
			counts[text], _ = encoding.Count(text) // it fails only at a time limit, and has none
		}
		return counts[text]
	}
}
