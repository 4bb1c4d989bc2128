package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	"agentd/agent/present"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func quote(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

// These each return a line for sse, in Chat Completions.
func chatDelta(fields string) string { return `{"choices":[{"delta":{` + fields + "}}]}\n" }
func chatText(piece string) string   { return chatDelta(`"content":` + quote(piece)) }
func chatThought(piece string) string {
	return chatDelta(`"reasoning_content":` + quote(piece))
}
func chatEnd(reason string) string { return `{"choices":[{"finish_reason":"` + reason + "\"}]}\n" }

func cutText(piece string) Reply { return sse(chatText(piece) + chatEnd("length")) }

// speaking returns a harness whose model is a provider's.
func speaking(t *testing.T, provider string) *harness {
	h := newHarness(t)
	h.Env = append(h.Env, "AGENTD_API_KEY=made-up-key")
	h.serve(wires[provider].path, nil, fmt.Sprintf("model.provider = %q", provider))
	return h
}

// spokenRows returns the rows of reasoning, of answers and of retries.
func (h *harness) spokenRows() string {
	var rows []string
	for _, row := range h.view.Rows() {
		switch row.Kind {
		case present.ReasoningRow, present.AnswerRow:
			rows = append(rows, row.Kind+" "+row.String())
		case present.RetryRow:
			rows = append(rows, row.Kind)
		}
	}
	return strings.Join(rows, "|")
}

func TestReasoningIsShownOnceAndSentBackAtMostOnce(t *testing.T) {
	const responsesEnd = `{"type":"response.output_text.delta","delta":"Nine."}` + "\n" + `{"type":"response.completed","response":{}}`
	nine := chatText("Nine.") + chatEnd("stop")
	for name, c := range map[string]struct {
		provider, stream, thought string
		sentBack                  int
	}{
		"plain":       {"deepseek", chatThought("Ebb") + chatThought(" tide") + nine, "Ebb tide", 1},
		"interleaved": {"deepseek", chatThought("Ebb") + chatText("Ni") + chatThought(" tide") + chatText("ne.") + chatEnd("stop"), "Ebb tide", 1},
		"sentences":   {"deepseek", chatThought("Ebb.") + chatText("Ni") + chatThought("Flow.") + chatText("ne.") + chatEnd("stop"), "Ebb.\n\nFlow.", 1},
		"late":        {"vllm", chatText("Ni") + chatDelta(`"reasoning":"Ebb"`) + chatText("ne.") + chatEnd("stop"), "Ebb", 1},
		"both fields": {"openrouter", chatDelta(`"reasoning":"Ebb","reasoning_details":[{"type":"reasoning.text","text":"Ebb"}]`) +
			chatDelta(`"reasoning_details":[{"type":"reasoning.text","text":" tide","signature":"S"}]`) + nine, "Ebb tide", 1},
		"summaries": {"openrouter", chatDelta(`"reasoning_details":[{"type":"reasoning.summary","index":0,"summary":"Ebb"}]`) +
			chatDelta(`"reasoning_details":[{"type":"reasoning.summary","index":1,"summary":"Flow"}]`) + nine, "Ebb\n\nFlow", 1},
		"list of parts": {"vllm", chatDelta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Ebb"}]},{"type":"reference","reference_ids":[1]}]`) +
			chatDelta(`"content":[{"type":"text","text":"Ni"}]`) + chatText("ne.") + chatEnd("stop"), "Ebb", 0},
		"tags":         {"ollama", chatText("<thi") + chatText("nk>Ebb</") + chatText("think>\n\n") + nine, "Ebb", 0},
		"closing only": {"ollama", chatText("Ebb") + chatText("</think>\n\n") + nine, "Ebb", 0},
		"marked tags": {"gemini", chatDelta(`"content":"<thought>Ebb","extra_content":{"google":{"thought":true}}`) +
			chatDelta(`"content":" tide","extra_content":{"google":{"thought":true}}`) + chatText("</thought>") + nine, "Ebb tide", 0},
		"marked": {"gemini", chatDelta(`"content":"Ebb","extra_content":{"google":{"thought":true}}`) + nine, "Ebb", 0},
		"blocks": {"anthropic", `{"type":"content_block_start","content_block":{"type":"thinking","thinking":"Ebb","signature":"S"}}
			{"type":"content_block_delta","delta":{"type":"text_delta","text":"Nine."}}
			{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}
			{"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Flow"}}
			{"type":"content_block_delta","delta":{"type":"signature_delta","signature":"S"}}
			{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, "Ebb\n\nFlow", 1},
		"summary parts": {"openai", `{"type":"response.reasoning_summary_text.delta","delta":"Ebb"}
			{"type":"response.reasoning_summary_part.added"}
			{"type":"response.reasoning_summary_text.delta","delta":"Flow"}
			{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"S","summary":[{"text":"Ebb"},{"text":"Flow"}]}}
			` + responsesEnd, "Ebb\n\nFlow", 1},
		"reasoning text": {"openai", `{"type":"response.reasoning_text.delta","delta":"Ebb"}` + "\n" + responsesEnd, "Ebb", 0},
		"whole item":     {"openai", `{"type":"response.output_item.done","item":{"type":"reasoning","content":[{"text":"Ebb"}]}}` + "\n" + responsesEnd, "Ebb", 0},
	} {
		t.Run(name, func(t *testing.T) {
			h := speaking(t, c.provider)
			rig.Equal(t, h.run(agent.Request{}, sse(c.stream)).Text, "Nine.")
			rig.Equal(t, h.spokenRows(), "reasoning "+c.thought+"|answer Nine.")
			h.run(agent.Request{Session: "last", Prompt: "more"}, wires[c.provider].final)
			rig.Equal(t, strings.Count(h.body(1), "Ebb"), c.sentBack)
		})
	}
}

func TestReasoningIsVoidAfterAFailure(t *testing.T) {
	h := newHarness(t)
	broken := sse(chatThought("Lost") + chatText("Half"))
	h.run(agent.Request{}, broken, sse(chatThought("Lost")), sse(chatThought("Kept")+chatText("Nine.")+chatEnd("stop")))
	rig.Equal(t, h.spokenRows(), "retry|retry|reasoning Kept|answer Nine.")
	h.run(agent.Request{}, times(3, broken)...)
	rig.Equal(t, h.spokenRows(), "retry|retry")
}

func TestATagThatWasOnlyAWordGoesBackIntoTheAnswer(t *testing.T) {
	h := newHarness(t)
	rig.Equal(t, h.run(agent.Request{}, Say("<think> tags hold reasoning.")).Text, "<think> tags hold reasoning.")
	rig.Equal(t, h.spokenRows(), "answer <think> tags hold reasoning.")
}

func TestTagsStayInAnAnswerWhereNoThoughtIsLikely(t *testing.T) {
	const (
		verdict = "<reasoning>It is pure.</reasoning>\n<verdict>safe</verdict>"
		closed  = "It ends here.\n</think>\nNine."
		tagged  = "<think>Ebb</think>Nine."
	)
	chat := func(said string) string { return chatText(said) + chatEnd("stop") }
	streams := map[string]func(string) string{
		"vllm":     chat,
		"deepseek": func(said string) string { return chatThought("Hm") + chat(said) },
		"anthropic": func(said string) string {
			return `{"type":"content_block_delta","delta":{"type":"text_delta","text":` + quote(said) + "}}\n" + `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`
		},
		"openai": func(said string) string {
			return `{"type":"response.output_text.delta","delta":` + quote(said) + "}\n" + `{"type":"response.completed","response":{}}`
		},
	}
	for _, c := range []struct{ provider, asked, said, want string }{
		{"anthropic", "Judge it", verdict, verdict},
		{"anthropic", "Go", closed, closed},
		{"openai", "Go", closed, closed},
		{"openai", "Use <think>", tagged, tagged},
		{"openai", "Go", tagged, "Nine."},
		{"deepseek", "Judge it", verdict, verdict},
		{"deepseek", "Go", closed, closed},
		{"vllm", "Use <reasoning> and <verdict>", verdict, verdict},
		{"vllm", "Mend the parser of <think>", tagged, "Nine."},
	} {
		result := speaking(t, c.provider).run(agent.Request{Prompt: c.asked}, sse(streams[c.provider](c.said)))
		rig.Equal(t, c.provider+": "+result.Text, c.provider+": "+c.want)
	}
}

func TestAStopInMidThoughtKeepsItForTheUserAlone(t *testing.T) {
	h := newHarness(t)
	stopAt[event.Reasoning](h)
	rig.Equal(t, h.run(agent.Request{}, begins("<think>Ebb tide")).Stop, event.Cancelled)
	rig.Equal(t, h.spokenRows(), "reasoning Ebb tide")
	stopAt[event.Text](h)
	h.run(agent.Request{Session: "last"}, begins("<think>Flow</think>It is"))
	rig.Equal(t, h.spokenRows(), "reasoning Ebb tide|reasoning Flow|answer It is (stopped in mid-answer)")
	h.run(agent.Request{Session: "last"})
	rig.Lacks(t, h.body(2), "Ebb", "Flow", `"content":""`)
}

func TestNoSecretLeavesInAStreamOrStaysInASignedBlock(t *testing.T) {
	const password = `made<up"7Qx9vLm2`
	stream := `{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}` + "\n"
	for _, kind := range []string{"thinking", "text"} {
		for _, r := range "It is " + password + ", not made" {
			stream += fmt.Sprintf(`{"type":"content_block_delta","delta":{"type":"%s_delta",%[1]q:%s}}`+"\n", kind, quote(string(r)))
		}
	}
	stream += `{"type":"content_block_delta","delta":{"type":"signature_delta","signature":"SIGNED"}}
		{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"SIGNED"}}
		{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`
	h := speaking(t, "anthropic")
	h.Env = append(h.Env, "DB_PASSWORD="+password)
	h.run(agent.Request{}, sse(stream))
	rig.Equal(t, h.spokenRows(), "reasoning It is [secret:DB_PASSWORD], not made|answer It is [secret:DB_PASSWORD], not made")
	for _, e := range h.events {
		rig.Lacks(t, fmt.Sprint(e), "7Qx", `<up`)
		rig.Equal(t, e.Type() == "revised", false)
	}
	h.run(agent.Request{Session: "last", Prompt: "more"}, wires["anthropic"].final)
	rig.Lacks(t, h.body(1), "7Qx", "SIGNED")
	stored, _ := filepath.Glob(filepath.Join(h.State, "agentd.db*"))
	rig.Equal(t, len(stored) > 0, true)
	for _, path := range stored {
		data, err := os.ReadFile(path)
		rig.Must(t, err)
		rig.Equal(t, strings.Contains(string(data), "7Qx"), false)
	}
}

func TestAWrittenCallRunsAndLeavesTheText(t *testing.T) {
	h := newHarness(t)
	h.Write("a", "apples\n")
	const call = `<invoke name="read_file"><parameter name="path">a</parameter></invoke>`
	results := h.complete(Say("Looking.\n"+call), sse(chatThought(call)+chatEnd("stop")))
	rig.Equal(t, len(results), 2)
	rig.Contains(t, results[0], "apples")
	rig.Equal(t, h.spokenRows(), "answer Looking.|reasoning "+call+"|answer done")
}

func TestAnExampleDeletesNothing(t *testing.T) {
	const call = `{"name":"delete_file","arguments":{"path":"a"}}`
	for _, provider := range []string{"deepseek", "ollama"} {
		h := speaking(t, provider)
		h.Write("a", "mine\n")
		for _, said := range []string{call, "```json\n" + call + "\n```", "<tool_call>" + call + "</tool_call>"} {
			h.run(agent.Request{Prompt: "Show me an example of a call"}, times(9, Say(said))...)
			rig.Equal(t, h.Has("a"), true)
		}
		for _, said := range []string{call, "```json\n" + call + "\n```", "Etwa so:\n<tool_call>" + call + "</tool_call>"} {
			h.run(agent.Request{Prompt: "Zeig mir ein Beispiel"}, Say(said), Say("Etwa so: `"+call+"`"))
			rig.Equal(t, h.Has("a"), true)
		}
	}
}

func TestToPointACallOutHoldsForOneStep(t *testing.T) {
	const call = `<tool_call>{"name":"delete_file","arguments":{"path":"a"}}</tool_call>`
	for _, example := range []string{call, "Done. For reference, the format is:\n" + call} {
		h := speaking(t, "deepseek")
		h.Write("a", "mine\n")
		h.complete(Say(call), Read("a"), Say(example))
		rig.Equal(t, h.Has("a"), true)
	}
}

func TestASmallModelThatOnlyWritesJSONConfirmsEachChange(t *testing.T) {
	h := speaking(t, "ollama")
	write := func(path string) Reply {
		return Say(`{"name":"write_file","arguments":{"path":"` + path + `","content":"x"}}`)
	}
	h.complete(write("a"), write("a"), write("b"), write("b"))
	rig.Equal(t, []any{h.Has("a"), h.Has("b"), h.spokenRows()}, []any{true, true, "retry|retry|answer done"})
}

// loops answers with the same event until it is hung up on.
func loops(first, again string) Reply {
	return Reply{Raw: func(w http.ResponseWriter, r *http.Request) {
		for line := first; r.Context().Err() == nil; line = again {
			if _, err := fmt.Fprintf(w, "data: %s\n\n", strings.TrimSpace(line)); err != nil {
				return
			}
		}
	}}
}

func TestASlipIsPointedOutAFewTimes(t *testing.T) {
	const sentence = "I will check the tide. "
	arguments := func(piece string) string {
		return chatDelta(`"tool_calls":[{"index":0,"function":{"arguments":` + quote(piece) + `}}]`)
	}
	for name, c := range map[string]struct {
		reply  Reply
		advice string
		stop   event.Stop
	}{
		"malformed":      {Say(`<tool_call>{"name": "the tide`), "malformed tool call", event.Provider},
		"unknown tool":   {Say(`<tool_call>{"name":"fly","arguments":{"to":"the tide"}}`), "no such tool. Use one of: ", event.Provider},
		"cut markup":     {cutText(`<tool_call>{"name":"write_file","arguments":{"path":"a","content":"the tide"`), "smaller pieces", event.Provider},
		"only thought":   {sse(chatThought("the tide") + chatEnd("length")), "Think only briefly", event.Empty},
		"only tags":      {cutText("<think>the tide"), "Think only briefly", event.Empty},
		"text loops":     {loops(chatText("So. "), chatText(sentence)), "repeating itself", event.Provider},
		"thought loops":  {loops(chatThought("So. "), chatThought(sentence)), "repeating itself", event.Provider},
		"argument loops": {loops(arguments(`{"content":"`), arguments(sentence)), "repeating itself", event.Provider},
		"loops to limit": {cutText(strings.Repeat(sentence, 60)), "repeating itself", event.Provider},
		"refused":        {refuse(400, `{"error":{"message":"Tool call validation failed: missing path","code":"tool_use_failed"}}`), "missing path", event.Provider},
		"refused late":   {sse(chatThought("the tide") + `{"error":{"message":"Odd words","code":"tool_use_failed"}}`), "Odd words", event.Provider},
		"not parsed":     {refuse(500, `{"error":"error parsing tool call: raw='context length'"}`), "error parsing", event.Provider},
		"bad finish":     {sse(chatEnd("function_call_filter: MALFORMED_FUNCTION_CALL")), "malformed call", event.Provider},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			result := h.run(agent.Request{}, c.reply)
			rig.Equal(t, []any{result.Stop, result.Text, h.spokenRows()}, []any{event.Completed, "done", "retry|answer done"})
			rig.Contains(t, h.lastRequest("user"), c.advice)
			rig.Lacks(t, h.body(1), "the tide")

			result = h.run(agent.Request{}, times(9, c.reply)...)
			rig.Equal(t, []any{result.Stop, result.Text, len(h.Model.Requests())}, []any{c.stop, "", 2 + 4})
		})
	}
}

func TestALoopIsPaidFor(t *testing.T) {
	h := newHarness(t, "model.input_price = 0", "model.output_price = 10")
	result := h.run(agent.Request{}, loops(chatText("So. "), chatText("I will check the tide. ")))
	rig.Equal(t, []any{result.Stop, result.Estimated, *result.Cost > 0.01}, []any{event.Completed, true, true})
}

func TestAnAnswerThatWasCutOffGoesOn(t *testing.T) {
	h := newHarness(t)
	result := h.run(agent.Request{}, cutText("The fee"), refuse(503, "Busy"), cutText(" is ni"), Say("ne."))
	rig.Equal(t, []any{result.Stop, result.Text}, []any{event.Completed, "The fee is nine."})
	rig.Contains(t, h.lastRequest(""), "The fee\n[agentd] The output limit cut your reply off")

	rig.Equal(t, h.run(agent.Request{}, cutText("I will read"), Read("a")).Text, "done")

	h.Write("a", "mine\n")
	const example = "<tool_call>{\"name\":\"delete_file\",\"arguments\":{\"path\":\"a\"}}</tool_call>"
	rig.Equal(t, h.run(agent.Request{}, cutText("```\n"), Say(example)).Text, "```\n"+example)
	rig.Equal(t, h.Has("a"), true)

	result = h.run(agent.Request{}, times(9, cutText("On. "))...)
	rig.Equal(t, []any{result.Stop, result.Text}, []any{event.Provider, strings.Repeat("On. ", 6)})
	rig.Contains(t, result.Detail, "max_output_tokens")
}

func TestOnlyAnOrdinaryFinishReasonCompletesAnAnswer(t *testing.T) {
	h := newHarness(t)
	for want, reasons := range map[string][]string{
		"completed Half":     {"stop", "eos", "STOP"},
		"completed Halfdone": {"model_context_window_exceeded", "model_length", "MAX_TOKENS", "pause_turn"},
		"completed done":     {"network_error", "abort", "OTHER", "schema_enforcement_failed"},
		"provider ":          {"sensitive", "SAFETY", "content_filter: RECITATION", "guardrail_intervened"},
	} {
		for _, reason := range reasons {
			result := h.run(agent.Request{}, sse(chatText("Half")+chatEnd(reason)))
			rig.Equal(t, reason+": "+string(result.Stop)+" "+result.Text, reason+": "+want)
		}
	}
	h = speaking(t, "anthropic")
	paused := sse(`{"type":"content_block_delta","delta":{"type":"text_delta","text":"So. "}}
		{"type":"message_delta","delta":{"stop_reason":"pause_turn"}}`)
	rig.Equal(t, h.run(agent.Request{}, paused, wires["anthropic"].final).Text, "So. Done.")
}

func TestAResponsesCallThatWasCutOffIsNeitherRunNorTheEnd(t *testing.T) {
	const (
		begun = `{"type":"response.output_text.delta","delta":"Writing."}
			{"type":"response.output_item.added","output_index":1,"item":{"type":"function_call","call_id":"c","name":"write_file"}}
			{"type":"response.function_call_arguments.delta","output_index":1,"delta":"{\"path\":\"a\",\"content\":\"half\""}` + "\n"
		ended = `{"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","status":"incomplete"}}` + "\n"
		cut   = `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`
	)
	for _, stream := range []string{begun + cut, begun + ended + cut} {
		h := speaking(t, "openai")
		result := h.run(agent.Request{}, sse(stream), wires["openai"].final)
		rig.Equal(t, []any{result.Text, h.Has("a")}, []any{"Done.", false})
		rig.Contains(t, h.body(1), "cut off by the output limit")
	}
}

func TestAThoughtThatWasCutBeforeItsSignatureIsNotSentBack(t *testing.T) {
	h := speaking(t, "anthropic")
	result := h.run(agent.Request{}, sse(`{"type":"content_block_delta","delta":{"type":"text_delta","text":"So. "}}
		{"type":"content_block_start","content_block":{"type":"thinking","thinking":"Ebb","signature":""}}
		{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`), wires["anthropic"].final)
	rig.Equal(t, result.Text, "So. Done.")
	rig.Lacks(t, h.body(1), "Ebb")
}

func TestAStreamWithoutAFinishReasonIsWholeOnlyIfItWasCountedAndClosed(t *testing.T) {
	const usage = `{"choices":[],"usage":{"prompt_tokens":22,"completion_tokens":5}}` + "\n"
	h := newHarness(t)
	for stream, want := range map[string]string{usage + "[DONE]": "Nine.", usage: "done", "[DONE]": "done"} {
		rig.Equal(t, h.run(agent.Request{}, sse(chatText("Nine.")+stream)).Text, want)
	}
}

func TestOnlyACallsOwnArgumentsJoinItInTheMessagesAPI(t *testing.T) {
	h := speaking(t, "anthropic")
	h.Write("a", "apples\n")
	h.run(agent.Request{}, sse(`{"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"read_file","input":{"path":"a"}}}
		{"type":"content_block_start","content_block":{"type":"server_tool_use","id":"b","name":"web_search"}}
		{"type":"content_block_delta","delta":{"type":"input_json_delta","partial_json":"{\"query\":\"tide\"}"}}
		{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`), wires["anthropic"].final)
	rig.Contains(t, h.body(1), "apples")
}
