package provider

import (
	"encoding/json"
	"strings"
	"testing"

	"agentd/agent/message"
	"agentd/internal/scripted"
)

// Whatever a server sends, the reply is an error, or can be stored and sent back.
func FuzzStream(f *testing.F) {
	for wire, events := range []string{
		`{"choices":[{"delta":{"content":"Hi","reasoning_details":[{"type":"t","text":"x"}],"tool_calls":[{"index":0,"id":"a","extra_content":{},"function":{"name":"f","arguments":"{\"a\""}}]}}]}
{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":":1}"}}]},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":3,"cost":0.1}}
[DONE]`,
		`{"type":"response.output_text.delta","delta":"Hi"}
{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"x"}}
{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}
{"type":"response.completed","response":{"usage":{"input_tokens":3}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}
{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"x"}}
{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f"}}
{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{}"}}
{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}}
{"type":"message_stop"}`,
	} {
		f.Add(uint8(wire), "data: "+strings.ReplaceAll(events, "\n", "\n\ndata: ")+"\n\n")
	}
	f.Fuzz(func(t *testing.T, wire uint8, body string) {
		server := &scripted.Model{}
		server.Play(raw(200, body, "Content-Type", "text/event-stream"))
		o := options("http://scripted.invalid")
		o.Transport = server
		o.Retry.Waits = nil
		o.Model.Wire = []string{"chat", "responses", "messages"}[wire%3]
		o.Tools = []Tool{{Name: "f"}}
		o.Model.InputPrice = new(1.0)
		o.Model.OutputPrice = new(1.0)
		c := New(o)
		var h History
		h.Append(message.New(message.User, "hello"))
		reply, err := c.Complete(t.Context(), &h, Observer{})
		if _, unfit := json.Marshal([]any{reply.Message, reply.Usage, reply.Cost, c.Ledger.Spent()}); unfit != nil || *c.Ledger.Spent() < 0 {
			t.Fatalf("it cannot be stored, or has earned money: %v", unfit)
		}
		if err != nil {
			return
		}
		h.Append(reply.Message)
		for _, call := range reply.Calls() {
			h.Append(message.NewResult(call.ID, ""))
		}
		c.Ledger.Raise(1e9)
		_, err = c.Complete(t.Context(), &h, Observer{})
		if len(server.Requests()) < 2 && !strings.Contains(err.Error(), "limit") { // it takes only JSON
			t.Fatalf("it cannot be sent back: %v", err)
		}
	})
}

func FuzzSalvage(f *testing.F) {
	for _, seed := range []string{
		"```json\n{path: 'a\n', \"n\": True,}\n```", `<tool_call>{"name":"f","arguments":{"a":1}}</tool_call>`, "<function=f><parameter=a>\n1\n</parameter></function>", `[{"name":"f","parameters":"{}"}]`,
		`<invoke name="f"><parameter name="a">1</parameter></invoke>`, "So.\nf<arg_key>a</arg_key><arg_value>1</arg_value></tool_call>", "[TOOL_CALLS]f[ARGS]{}",
		"[f(a=1)]", `So. {"name":"f","arguments":{}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, said string) {
		if mended := mendJSON(said); mended != said && (isObject(said) || !isObject(mended)) {
			t.Fatalf("it was mended into %q", mended)
		}
		o := options("http://scripted.invalid")
		o.Tools = []Tool{{Name: "f"}}
		rest, calls, err := salvage{client: New(o)}.calls(said, "", false)
		for _, call := range calls {
			if call.Name != "f" || !isObject(call.Arguments) {
				t.Fatalf("a call of %q with %q", call.Name, call.Arguments)
			}
		}
		if err == nil && len(calls) == 0 && rest != said {
			t.Fatalf("the answer became %q", rest)
		}
	})
}
