package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// sse answers with one event for each line.
func sse(lines string) Reply {
	return Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			fmt.Fprintf(w, "event: any\ndata: %s\n\n", strings.TrimSpace(line))
		}
	}}
}

func refuse(status int, body string) Reply {
	return Reply{Raw: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }}
}

// serve puts a provider's other endpoints in front of the scripted model.
func (h *harness) serve(path string, others map[string]string, settings ...string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := others[r.URL.Path]; ok {
			fmt.Fprint(w, body)
		} else if r.URL.Path == path {
			h.Model.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	h.t.Cleanup(server.Close)
	h.URL = server.URL + "/v1"
	h.Configure(settings...)
}

func (h *harness) body(i int) string { return string(h.Model.Requests()[i].Body) }

const chatPath = "/v1/chat/completions"

// Each wire has a reply with reasoning and two calls, and then a final answer.
var wires = map[string]struct {
	path, header string
	calls, final Reply
	echo         string
}{
	"anthropic": {"/v1/messages", "X-Api-Key", sse(`
		{"type":"message_start","message":{"usage":{"input_tokens":100,"cache_read_input_tokens":1000,"cache_creation_input_tokens":200,"output_tokens":1}}}
		{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}
		{"type":"ping"}
		{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Le"}}
		{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"t me"}}
		{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"SIGNED"}}
		{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"read_file","input":{}}}
		{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"path\":"}}
		{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"\"a\"}"}}
		{"type":"content_block_start","index":2,"content_block":{"type":"redacted_thinking","data":"HIDDEN"}}
		{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"b","name":"repo_map","input":{}}}
		{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":50}}`), sse(`
		{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Done."}}
		{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`),
		`{"role":"assistant","content":[{"signature":"SIGNED","thinking":"Let me","type":"thinking"},{"id":"a","input":{"path":"a"},"name":"read_file","type":"tool_use"},` +
			`{"data":"HIDDEN","type":"redacted_thinking"},{"id":"b","input":{},"name":"repo_map","type":"tool_use"}]},` +
			`{"role":"user","content":[{"content":"1|apples\n","tool_use_id":"a","type":"tool_result"},{"content":"[No source`},
	"openai": {"/v1/responses", "Authorization", sse(`
		{"type":"response.created","response":{"error":null,"usage":null}}
		{"type":"response.output_item.done","item":{"type":"reasoning","id":"rs","summary":[],"encrypted_content":"SIGNED"}}
		{"type":"response.function_call_arguments.delta","delta":"{\"pa"}
		{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"read_file","arguments":"{\"path\":\"a\"}"}}
		{"type":"response.output_item.done","item":{"type":"function_call","call_id":"b","name":"repo_map","arguments":"{}"}}
		{"type":"response.completed","response":{"usage":{"input_tokens":1300,"output_tokens":50,"input_tokens_details":{"cached_tokens":1000}}}}`), sse(`
		{"type":"response.output_text.delta","delta":"Done."}
		{"type":"response.output_item.done","item":{"type":"message","phase":"final_answer"}}
		{"type":"response.completed","response":{}}`),
		`{"encrypted_content":"SIGNED","id":"rs","summary":[],"type":"reasoning"},{"arguments":"{\"path\":\"a\"}","call_id":"a","name":"read_file","type":"function_call"},`},
	"openrouter": {chatPath, "Authorization", sse(`
		{"choices":[{"delta":{"reasoning":"Le","reasoning_details":[{"type":"reasoning.text","index":0,"text":"Le"}]}}]}
		{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"t me","signature":"SIGNED"}]}}]}` + chatCalls), Say("Done."),
		`"reasoning_details":[{"index":0,"signature":"SIGNED","text":"Let me","type":"reasoning.text"}]`},
	"gemini": {chatPath, "Authorization", sse(strings.Replace(chatCalls, `"id":"a"`, `"id":"a","extra_content":{"google":{"thought_signature":"SIGNED"}}`, 1)), Say("Done."),
		`"extra_content":{"google":{"thought_signature":"SIGNED"}}`},
	"deepseek": {chatPath, "Authorization", sse(`{"choices":[{"delta":{"reasoning_content":"SIGNED"}}]}` + chatCalls), Say("Done."), `"content":"","reasoning_content":"SIGNED"`},
	"vllm":     {chatPath, "Authorization", sse(`{"choices":[{"delta":{"reasoning":"SIGNED"}}]}` + chatCalls), Say("Done."), `"reasoning":"SIGNED"`},
	"azure":    {chatPath, "Api-Key", sse(`{"choices":[],"prompt_filter_results":[]}` + chatCalls), Say("Done."), `"max_completion_tokens":`},
	"ollama":   {chatPath, "Authorization", sse(chatCalls), Say("Done."), `"max_tokens":`},
}

// These have no index, and the finish reason of a final answer.
const chatCalls = `
	{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"read_file","arguments":"{\"path\":\"a\"}"}},{"id":"b","function":{"name":"repo_map","arguments":"{}"}}]},"finish_reason":"stop"}]}
	{"usage":{"prompt_tokens":1300,"completion_tokens":20,"total_tokens":1350,"prompt_tokens_details":{"cached_tokens":1000}}}`

var formats = map[string]string{chatPath: "chat", "/v1/responses": "responses", "/v1/messages": "messages"}

func TestEachProviderGetsItsReasoningBack(t *testing.T) {
	for provider, wire := range wires {
		t.Run(provider, func(t *testing.T) {
			h := newHarness(t)
			h.Env = append(h.Env, "AGENTD_API_KEY=made-up-key")
			h.Write("a", "apples\n")
			h.serve(wire.path, nil, fmt.Sprintf("model.provider = %q", provider), "model.temperature = 0", fmt.Sprintf("model.wire = %q", formats[wire.path]))
			result := h.run(agent.Request{}, wire.calls, wire.final)
			rig.Equal(t, []any{result.Stop, result.Text, result.Usage.CachedTokens}, []any{event.Completed, "Done.", 1000})
			rig.Contains(t, h.body(1), wire.echo, "apples", `"temperature":0,`)
			rig.Contains(t, h.Model.Requests()[0].Header.Get(wire.header), "made-up-key")
			rig.Equal(t, strings.Contains(h.body(0), "cache_control"), provider == "anthropic")

			// Each request extends the last, after a restart too. Only what closes it differs.
			h.run(agent.Request{Session: "last", Prompt: "more"}, wire.final)
			for i := range 2 {
				end := strings.LastIndex(h.body(i), "]")
				switch provider {
				case "anthropic":
					end = len(h.body(i)) - len("]}]}")
				case "openai":
					end = strings.LastIndex(h.body(i), "}]") + 1
				}
				rig.Equal(t, h.body(i + 1)[:end], h.body(i)[:end])
				rig.Equal(t, json.Valid([]byte(h.body(i+1))), true)
			}

			// Any other provider can take the session on, and gets nobody else's signatures.
			for next, other := range wires {
				if next != provider && (next == "anthropic" || next == "openai" || next == "gemini") {
					h.serve(other.path, nil, fmt.Sprintf("model.provider = %q", next))
					rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "go on"}, other.final).Stop, event.Completed)
					body := h.body(len(h.Model.Requests()) - 1)
					rig.Contains(t, body, "apples")
					rig.Lacks(t, body, "SIGNED")
				}
			}
		})
	}
}

func TestErrorsOfTheOtherFormats(t *testing.T) {
	for _, c := range []struct {
		provider string
		reply    Reply
		stop     event.Stop
		requests int
	}{
		{"anthropic", refuse(529, `{"type":"error","error":{"type":"overloaded_error","message":"Words"}}`), "provider", 3},
		{"anthropic", sse(`{"type":"error","error":{"type":"rate_limit_error","message":"Words"}}`), "rate_limit", 3},
		{"anthropic", refuse(400, `{"error":{"message":"Words: your credit balance is too low"}}`), "quota", 1},
		{"openai", sse(`{"type":"error","code":"insufficient_quota","message":"Words"}`), "quota", 1},
		{"openai", sse(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Words"}}}`), "provider", 3},
		{"openrouter", refuse(400, `{"error":{"message":"Error","metadata":{"raw":"Words: rate-limited upstream"}}}`), "provider", 3},
	} {
		h := newHarness(t)
		h.serve(wires[c.provider].path, nil, fmt.Sprintf("model.provider = %q", c.provider))
		result := h.run(agent.Request{}, times(5, c.reply)...)
		rig.Equal(t, []any{result.Stop, len(h.Model.Requests())}, []any{c.stop, c.requests})
		rig.Contains(t, result.Detail, "Words")
	}
}

func TestACallThatWasCutOffIsNeverRun(t *testing.T) {
	const call = `{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"write_file","arguments":"{\"path\":\"a\",\"content\":\"half\""}}]},"finish_reason":`
	h := newHarness(t)
	for _, end := range []string{`"length"}]}`, `"tool_calls"}],"usage":{"prompt_tokens":9,"completion_tokens":16384}}`} {
		rig.Contains(t, h.complete(sse(call + end))[0], "error: invalid_args: ", "cut off")
	}
	h.complete(sse(call + `"abort"}]}`))
	rig.Equal(t, h.Has("a"), false)
}

func TestALongCallIDIsShortenedOnBothSides(t *testing.T) {
	h := newHarness(t)
	h.complete(sse(strings.Replace(chatCalls, `"id":"a"`, `"id":"`+strings.Repeat("z", 46)+`"`, 1)))
	rig.Lacks(t, h.body(1), "zzzz")
	rig.Equal(t, strings.Count(h.body(1), `id":"call_`), 2)
}

func TestACutStreamMayHaveReasonedUpToItsLimit(t *testing.T) {
	h := newHarness(t)
	h.Env = append(h.Env, "AGENTD_MODEL=anthropic/claude-haiku-4.5")
	h.serve(chatPath, nil, `model.provider = "openrouter"`, "# no _price", "limits.cost = 0.12")
	result := h.run(agent.Request{}, times(5, sse(`{"choices":[{"delta":{"content":"Cut"}}]}`))...)
	billed := 0.0
	for _, request := range h.Model.Requests() {
		billed += float64(request.MaxTokens) * 5 / 1e6
	}
	rig.Equal(t, []any{result.Stop, 0 < billed && billed <= *result.Cost && *result.Cost <= 0.12}, []any{event.CostLimit, true})
}

func TestACutStreamOfAMakerCostsWhatItHadTimeToThink(t *testing.T) {
	h := newHarness(t)
	h.Env = append(h.Env, "AGENTD_MODEL=claude-opus-5-5")
	anthropic := wires["anthropic"]
	h.serve(anthropic.path, nil, `model.provider = "anthropic"`, unpriced)
	result := h.run(agent.Request{}, sse(`{"type":"content_block_delta","delta":{"type":"text_delta","text":"Cut"}}`), anthropic.final)
	rig.Equal(t, h.Model.Requests()[0].MaxTokens, 128000)
	rig.Equal(t, []any{result.Estimated, 0.08 < *result.Cost && *result.Cost < 2.56}, []any{true, true})
}

func TestARequestThatIsTurnedAwayCostsOnlyWhatWasReported(t *testing.T) {
	const overloaded = `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	h := newHarness(t)
	h.serve(wires["anthropic"].path, nil, `model.provider = "anthropic"`, "model.input_price = 1", "model.output_price = 15")
	result := h.run(agent.Request{}, sse(overloaded), sse(`{"type":"error","error":{"type":"rate_limit_error","message":"Wait"}}`),
		sse(`{"type":"message_start","message":{"usage":{"input_tokens":1000}}}`+"\n"+overloaded))
	rig.Equal(t, []any{result.Stop, *result.Cost}, []any{event.Stop("provider"), 0.001})
}

func TestCallsThatComeWholeCountTowardsTheLimitOnAReply(t *testing.T) {
	h := newHarness(t)
	h.serve(wires["openai"].path, nil, `model.provider = "openai"`)
	call := `{"type":"response.output_item.done","item":{"type":"function_call","name":"bash","arguments":"` + strings.Repeat("x", 3<<20) + `"}}`
	rig.Contains(t, h.run(agent.Request{}, sse(strings.Repeat(call+"\n", 3))).Detail, "past the limit of 8 MiB")
}

func TestALocalServerIsAskedForItsContext(t *testing.T) {
	for name, endpoints := range map[string]map[string]string{
		"llama.cpp": {"/props": `{"default_generation_settings":{"n_ctx":4000}}`},
		"vllm":      {"/v1/models": `{"data":[{"id":"other","max_model_len":9},{"id":"scripted","max_model_len":4000}]}`},
		"lmstudio":  {"/api/v0/models": `{"data":[{"id":"scripted","max_context_length":99999,"loaded_context_length":4000}]}`},
		"ollama":    {"/api/ps": `{"models":[{"name":"scripted:latest","context_length":4000}]}`},
		"Ollama":    {"/api/ps": `{"models":[]}`, "/api/show": `{"parameters":"stop x\nnum_ctx   4000"}`},
	} {
		h := newHarness(t)
		h.serve(chatPath, endpoints, fmt.Sprintf("model.provider = %q", name))
		h.Write("long", h.sh("seq 5000"))
		rig.Contains(t, h.one(Read("long")), "Cut to fit your context")
		for _, request := range h.Model.Requests() {
			rig.Equal(t, len(request.Body)/4+request.MaxTokens <= 4000, true)
		}
		result := h.run(agent.Request{Prompt: h.Read("long")})
		rig.Equal(t, []any{result.Stop, len(h.Model.Requests())}, []any{event.Stop("provider"), 2})
		rig.Contains(t, result.Detail, "context only 4000")
	}
}

func TestWhereTheCostComesFrom(t *testing.T) {
	cost := func(h *harness, script ...Reply) string {
		result := h.run(agent.Request{}, script...)
		if result.Cost == nil {
			return "unknown"
		}
		rig.Equal(t, *h.stats().Cost >= *result.Cost, true)
		return fmt.Sprintf("%.6f", *result.Cost)
	}
	anthropic := wires["anthropic"]
	final := sse(`{"type":"content_block_delta","delta":{"type":"text_delta","text":"Done."}}
		{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":100,"cache_read_input_tokens":1000,"cache_creation_input_tokens":200,"output_tokens":50}}`)

	h := newHarness(t)
	h.serve(anthropic.path, nil, `model.provider = "anthropic"`, unpriced)
	rig.Equal(t, cost(h, final), "unknown")
	rig.Contains(t, fmt.Sprint(h.events), "a cautious $10 and $50")
	h.Env = append(h.Env, "AGENTD_MODEL=claude-haiku-4-5-20251001")
	rig.Equal(t, cost(h, final), "0.000700") // 100 + 1000 × 0.1 + 200 × 1.25 + 50 × 5
	h.Configure(`model.provider = "anthropic"`, "model.input_price = 2", "model.output_price = 10")
	rig.Equal(t, cost(h, final), "0.000700") // those prices are another model's
	h.Env = h.Env[:len(h.Env)-1]
	rig.Equal(t, cost(h, final), "0.001400")
	rig.Equal(t, h.stats().Usage, event.Usage{PromptTokens: 5200, CompletionTokens: 200, CachedTokens: 4000})

	h = newHarness(t)
	h.serve(chatPath, map[string]string{"/v1/generation": `{"data":{"total_cost":0.25}}`}, `model.provider = "openrouter"`, unpriced)
	rig.Equal(t, cost(h, sse(`{"id":"gen-1","choices":[{"delta":{"content":"Cut"}}]}`),
		sse(`{"choices":[{"delta":{"content":"Whole"},"finish_reason":"stop"}],"usage":{"prompt_tokens":-5,"cost":0.5}}`)), "0.750000")
}

func TestAHigherBillStopsTheRunAtOnce(t *testing.T) {
	h := newHarness(t, "limits.cost = 1")
	result := h.run(agent.Request{}, sse(`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"write_file","arguments":"{\"path\":\"a\",\"content\":\"\"}"}}]},"finish_reason":"stop"}],"usage":{"cost":2}}`))
	rig.Equal(t, []any{result.Stop, *result.Cost, h.Has("a")}, []any{event.CostLimit, 2.0, false})
	rig.Equal(t, h.run(agent.Request{Session: "last"}).Stop, event.Completed) // the budget is the run's
}

func TestAWaitCountsDownAndIsNoStep(t *testing.T) {
	h := newHarness(t)
	result := h.run(agent.Request{}, Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "Fri, 01 Jan 2010 00:00:00 GMT")
		w.WriteHeader(http.StatusTooManyRequests)
	}})
	rig.Equal(t, []any{result.Stop, result.Steps}, []any{event.Completed, 1})

	data := strings.Replace(h.Read("../settings/config.toml"), `"1ms"`, `"2m"`, 1)
	rig.Must(t, os.WriteFile(h.Config, []byte(data), 0o600))
	h.onEvent = func(run *agent.Run, e event.Event) {
		if countdown, ok := e.(event.Countdown); ok && countdown.Seconds > 0 {
			rig.Contains(t, h.view.Status().Doing+h.view.Status().Retry, "Trying again in 1:", "Busy")
			run.Stop()
		}
	}
	rig.Equal(t, h.run(agent.Request{}, refuse(503, "Busy")).Stop, event.Cancelled)
	rig.Equal(t, len(h.Model.Requests()), 3)
}
