package provider

import (
	"context"
	"fmt"
	"io"
	"testing"

	"pgregory.net/rapid"

	"agentd/agent/provider/catalogue"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

// The provider bills at the known prices, for as much as it may: any number of tokens
// up to a byte each, cached or not, reported or not.
func TestTheLedgerNeverPassesItsCeiling(t *testing.T) {
	rig.Check(t, func(t *rapid.T) {
		input := rapid.Float64Range(0, 20).Draw(t, "input price")
		limit := rapid.IntRange(1, 20000).Draw(t, "output limit")
		output := rapid.Float64Range(0, 80).Draw(t, "output price")
		p := price{tiers: []catalogue.Tier{{Input: input, CacheRead: input / 10, CacheWrite: input * 1.25, Output: output}}}
		if rapid.Bool().Draw(t, "tiers") {
			p.tiers = append(p.tiers, catalogue.Tier{Above: 20000, Input: input * 2, CacheRead: input / 5, CacheWrite: input * 2.5, Output: output * 1.5})
		}
		ceiling := rapid.Float64Range(0, 2).Draw(t, "ceiling")
		l := newLedger(p, ceiling)
		most := 0
		bill := 0.0
		tokens := 0
		for range 40 {
			more := rapid.IntRange(1, 30000).Draw(t, "bytes")
			most += more
			tokens += rapid.IntRange(1, more).Draw(t, "tokens")
			r, err := l.reserve(t.Context(), demand{prompt: most, output: limit, useful: 1024})
			if err != nil {
				break
			}
			usage := Usage{Prompt: tokens, Completion: rapid.IntRange(0, r.output).Draw(t, "output"), Cached: rapid.IntRange(0, tokens).Draw(t, "cached")}
			usage.CacheWrite = rapid.IntRange(0, tokens-usage.Cached).Draw(t, "written")
			bill += p.of(usage)
			generated := 4 * usage.Completion
			finished := rapid.Bool().Draw(t, "finished")
			if finished {
				most = tokens
			} else {
				usage = Usage{}
			}
			l.settle(r, usage, generated, finished)
		}
		if bill > ceiling+1e-9 || *l.Spent() < bill-1e-9 || l.Overdrawn() != nil {
			t.Fatalf("billed %v, counted %v", bill, *l.Spent())
		}
	})
}

func TestOnlyAGuessedCostIsAnEstimate(t *testing.T) {
	const (
		text   = `{"choices":[{"delta":{"content":"Some words"}}]}` + "\n"
		finish = `{"choices":[{"finish_reason":"stop"}]}` + "\n"
		usage  = `{"usage":{"prompt_tokens":9,"completion_tokens":2}}` + "\n"
		bill   = `{"usage":{"cost":0.01}}` + "\n"
	)
	for name, c := range map[string]struct {
		price   *float64
		streams []string
		want    bool
	}{
		"reported":              {new(1.0), []string{text + finish + usage}, false},
		"not reported":          {new(1.0), []string{text + finish}, true},
		"cut, and then whole":   {new(1.0), []string{text, text + finish + usage}, true},
		"cut after early usage": {new(1.0), []string{usage + text}, true},
		"cut, but billed":       {new(1.0), []string{text + bill}, false},
		"cut, but free":         {new(0.0), []string{text}, false},
		"turned away":           {new(1.0), []string{`{"error":{"code":429}}`}, false},
		"no cost at all":        {nil, []string{text}, false},
		"only some have a bill": {nil, []string{text, text + finish + bill}, true},
	} {
		t.Run(name, func(t *testing.T) {
			server := &scripted.Model{}
			o := options("http://scripted.invalid")
			o.Transport = server
			o.Retry.Waits = nil
			o.Model.InputPrice = c.price
			o.Model.OutputPrice = c.price
			client := New(o)
			for _, stream := range c.streams {
				server.Play(events(stream))
				_, _ = client.Aside(t.Context(), "hello", nil)
			}
			rig.Equal(t, len(server.Requests()), len(c.streams))
			rig.Equal(t, client.Ledger.Estimated(), c.want)
		})
	}
}

func TestAStoppedStreamIsPaidForByEstimate(t *testing.T) {
	o := options("http://scripted.invalid")
	o.Model.InputPrice = new(1.0)
	o.Model.OutputPrice = new(1.0)
	o.Transport = streaming(func(ctx context.Context, w io.Writer) {
		fmt.Fprint(w, halfAnAnswer)
		<-ctx.Done()
	})
	client := New(o)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := client.Aside(ctx, "hello", &Observer{Text: func(string) { stop() }})
	rig.Equal(t, err, context.Canceled)
	rig.Equal(t, *client.Ledger.Spent() > 0, true)
	rig.Equal(t, client.Ledger.Estimated(), true)
}
