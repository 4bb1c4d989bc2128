package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const unpriced = "# no input_price"

// billed is a call whose usage has these fields.
func billed(n int, usage string) Reply {
	return sse(fmt.Sprintf(`
		{"choices":[{"delta":{"tool_calls":[{"id":"c%d","function":{"name":"write_file","arguments":"{\"path\":\"%[1]d\",\"content\":\"\"}"}}]},"finish_reason":"tool_calls"}]}
		{"usage":{%s}}`, n, usage))
}

func allBilled(count int, usage string) (script []Reply) {
	for n := range count {
		script = append(script, billed(n, usage))
	}
	return script
}

func (h *harness) said() string {
	var rows []string
	for _, row := range h.view.Rows() {
		rows = append(rows, row.String())
	}
	return strings.Join(rows, "\n")
}

func TestAnUnknownPriceCountsAsADearOne(t *testing.T) {
	h := newAuto(t, unpriced)
	h.Write("AGENTS.md", strings.Repeat("Name every berth after a bird.\n", 1000))
	result, _ := h.fly(allBilled(50, `"prompt_tokens":12000,"completion_tokens":200`)...)
	rig.Equal(t, []any{result.Stop, result.Steps, result.Cost == nil, fmt.Sprintf("%.2f", result.Counted)}, []any{event.CostLimit, 3, true, "0.39"})
	rig.Contains(t, result.Detail, "a cautious $10 and $50", "useful size")
	rig.Contains(t, h.said(), "The price of scripted is unknown", "the money buys about")

	h = newAuto(t, unpriced, "auto.cost = 0.01")
	result, _ = h.fly()
	rig.Equal(t, []any{result.Stop, len(h.Model.Requests())}, []any{event.CostLimit, 0})
	rig.Contains(t, h.said(), "buys less than one step")
}

func TestBillsTakeThePlaceOfTheCautiousPrice(t *testing.T) {
	h := newHarness(t, unpriced, "limits.cost = 0.5")
	result := h.run(agent.Request{}, append(allBilled(20, `"prompt_tokens":90000,"completion_tokens":200,"cost":0.01`), billed(20, `"prompt_tokens":90000,"cost":0.35`))...)
	rig.Equal(t, []any{result.Stop, result.Steps, fmt.Sprintf("%.2f", *result.Cost)}, []any{event.CostLimit, 21, "0.55"})
}

func TestEachKindOfBillIsReadWhole(t *testing.T) {
	for bill, want := range map[string]float64{
		`"cost":0.01,"is_byok":true,"cost_details":{"upstream_inference_cost":0.24}`:  0.25,
		`"cost":0.25,"is_byok":false,"cost_details":{"upstream_inference_cost":0.24}`: 0.25,
		`"cost":0,"is_byok":true`:        0.5, // by the price
		`"cost_in_usd_ticks":2500000000`: 0.25,
	} {
		h := newHarness(t, "model.input_price = 0", "model.output_price = 500")
		result := h.run(agent.Request{}, sse(`{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":1000,`+bill+`}}`))
		rig.Equal(t, *result.Cost, want)
	}
}

func TestOneCheapBillDoesNotCoverTheCallsWithoutOne(t *testing.T) {
	for _, bill := range []string{"0", "0.00001"} {
		h := newHarness(t, unpriced, "limits.cost = 0.5")
		script := allBilled(50, `"prompt_tokens":10000,"completion_tokens":0`)
		script[0] = billed(0, `"prompt_tokens":10000,"cost":`+bill)
		result := h.run(agent.Request{}, script...)
		rig.Equal(t, []any{result.Stop, result.Steps, result.Estimated}, []any{event.CostLimit, 5, true})
	}
}

func TestAStoppedCallsBillIsLookedUp(t *testing.T) {
	h := newHarness(t)
	h.serve(chatPath, map[string]string{"/v1/generation": `{"data":{"total_cost":0.02}}`}, `model.provider = "openrouter"`, "model.input_price = 1", "model.output_price = 1000")
	h.onEvent = func(run *agent.Run, e event.Event) {
		if _, speaks := e.(event.Text); speaks {
			run.Stop()
		}
	}
	result := h.run(agent.Request{}, Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		sse(`{"id":"gen-1","choices":[{"delta":{"content":"Two words and more. "}}]}`).Raw(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}})
	rig.Equal(t, []any{result.Stop, *result.Cost}, []any{event.Cancelled, 0.02})
	rig.Equal(t, h.Model.Requests()[0].MaxTokens < 2500, true) // half the budget, in case there had been no bill
}

func TestALimitOnTokensAMinuteBoundsTheRequest(t *testing.T) {
	h := newHarness(t)
	result := h.run(agent.Request{}, refuse(http.StatusRequestEntityTooLarge, "Request too large on tokens per minute (TPM): Limit 8000, Requested 17900"))
	again := h.Model.Requests()[1]
	rig.Equal(t, []any{result.Stop, again.MaxTokens > 5000, again.MaxTokens+len(again.Body)/4 < 8000}, []any{event.Completed, true, true})
}

func TestLittleCreditBuysAShorterReply(t *testing.T) {
	h := newHarness(t)
	result := h.run(agent.Request{}, refuse(http.StatusPaymentRequired, "This needs more credits, or fewer max_tokens. You requested up to 16384 tokens, but can only afford 6000"))
	rig.Equal(t, []any{result.Stop, h.Model.Requests()[1].MaxTokens}, []any{event.Completed, 6000})
}

func TestAnEffortThatCannotApplyIsSaidOnce(t *testing.T) {
	h := newHarness(t, `model.effort = "high"`)
	plain := map[string]any{"model.name": "gpt-4o"}
	h.run(agent.Request{Settings: plain})
	h.run(agent.Request{Settings: plain, Session: "last", Prompt: "more"})
	rig.Equal(t, strings.Count(h.said(), "gpt-4o does not think"), 1)
	rig.Equal(t, last[event.Start](h).Effort, "")
}

func TestALocalPresetIsFree(t *testing.T) {
	h := newHarness(t, unpriced, `model.provider = "vllm"`, "limits.cost = 0", "limits.daily_cost = 0")
	result := h.run(agent.Request{}, billed(0, `"prompt_tokens":9000,"completion_tokens":200`))
	rig.Equal(t, []any{result.Stop, *result.Cost}, []any{event.Completed, 0.0})
	rig.Lacks(t, h.said(), "price")
}

func TestAModelThatThinksIsNeverSqueezed(t *testing.T) {
	h := newAuto(t, "model.input_price = 0", "model.output_price = 20", `model.effort = "medium"`)
	result, _ := h.fly(allBilled(50, `"prompt_tokens":1000,"completion_tokens":2000`)...)
	rig.Equal(t, []any{result.Stop, result.Steps}, []any{event.CostLimit, 11})
	rig.Contains(t, result.Detail, "useful size (4096 tokens")
	for _, request := range h.Model.Requests() {
		rig.Equal(t, request.MaxTokens >= 4096, true)
	}
}

var dollarAThousand = []string{"model.input_price = 0", "model.output_price = 1000", "model.max_output_tokens = 1000"}

func costing(tokens int) Reply { return Reply{Text: "Done.", Tokens: tokens} }

func TestTheDailyLimitHoldsOverRunsAndAsksNobody(t *testing.T) {
	h := newHarness(t, dollarAThousand...)
	first := h.run(agent.Request{}, costing(900)) // before there was a limit
	h.with(func(a *agent.Agent) {
		info, err := a.Session(first.Session)
		rig.Must(t, err)
		_, err = a.Delete(info)
		rig.Must(t, err)
	})
	h.Configure(append(dollarAThousand, "limits.daily_cost = 2")...)
	h.Write(".agentd.toml", "limits.daily_cost = 50")
	rig.Equal(t, h.run(agent.Request{}, costing(200)).Stop, event.Completed)

	h.with(func(a *agent.Agent) {
		run, err := a.Start(t.Context(), agent.Request{Prompt: "more", Attended: true})
		rig.Must(t, err)
		result := resultOf(run)
		rig.Equal(t, result.Stop, event.CostLimit)
		rig.Contains(t, result.Detail, "$1.1000", "limits.daily_cost of $2.00")
	})
	rig.Equal(t, len(h.Model.Requests()), 2)

	h.sql("UPDATE charges SET time = time - 24*3600*1000 - 1")
	rig.Equal(t, h.run(agent.Request{}).Stop, event.Completed)
	h.Write(".agentd.toml", "limits.daily_cost = 0.5")
	rig.Equal(t, h.run(agent.Request{}).Stop, event.CostLimit)
}

func resultOf(run *agent.Run) (result event.Result) {
	for e := range run.Events() {
		result, _ = e.(event.Result)
	}
	return result
}

// Each agent has a store of its own open, as a process would.
func TestRunsAtOnceShareTheDay(t *testing.T) {
	for tokens, completed := range map[int]int{10: 6, 1000: 2} {
		h := newHarness(t, append(dollarAThousand, "limits.daily_cost = 2.5")...)
		h.Model.Play(times(6, costing(tokens))...)
		stops := make(chan event.Stop)
		for range 6 {
			go func() {
				var stop event.Stop
				h.with(func(a *agent.Agent) {
					if run, err := a.Start(t.Context(), agent.Request{Prompt: "spend"}); err == nil {
						stop = resultOf(run).Stop
					}
				})
				stops <- stop
			}()
		}
		counts := map[event.Stop]int{}
		for range 6 {
			counts[<-stops]++
		}
		rig.Equal(t, []int{counts[event.Completed], counts[event.CostLimit]}, []int{completed, 6 - completed})
	}
}

func TestTheCallOfAProcessThatDiedCountsAtItsWorst(t *testing.T) {
	h := newHarness(t, append(dollarAThousand, "limits.daily_cost = 1.5")...)
	h.complete()
	h.sql("INSERT INTO charges VALUES (unixepoch() * 1000, 1, 'gone')")
	rig.Contains(t, h.run(agent.Request{}).Detail, "$1.0100")
}

func TestACallThatIsStoppedBeforeAnyAnswerIsCounted(t *testing.T) {
	h := newHarness(t, "model.input_price = 10", "model.output_price = 10")
	running := make(chan *agent.Run, 1)
	h.onEvent = func(run *agent.Run, e event.Event) {
		if _, asked := e.(event.Step); asked {
			running <- run
		}
	}
	result := h.run(agent.Request{}, Reply{Raw: func(_ http.ResponseWriter, r *http.Request) {
		(<-running).Stop()
		<-r.Context().Done()
	}})
	rig.Equal(t, []any{result.Stop, *result.Cost > 0.01, result.Estimated}, []any{event.Cancelled, true, true})
}
