package provider

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/agent/config"
	"agentd/agent/message"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

var update = flag.Bool("update", false, "rewrite the golden requests")

// events answers with one event for each line.
func events(lines string) scripted.Reply {
	var body strings.Builder
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		fmt.Fprintf(&body, "event: any\ndata: %s\n\n", strings.TrimSpace(line))
	}
	return raw(http.StatusOK, body.String())
}

// richReplies have, for each wire, every kind of part that it can carry.
var richReplies = map[string]scripted.Reply{
	"chat": events(`
		{"choices":[{"delta":{"reasoning":"Hm","reasoning_details":[{"type":"reasoning.text","index":0,"text":"H"}]}}]}
		{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"m","signature":"S1"}]}}]}
		{"choices":[{"delta":{"content":"I <will> look."}}]}
		{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"functions.read:0","extra_content":{"k":"S2"},"function":{"name":"read","arguments":"{'path': 'a',}"}}]}}]}
		{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.encrypted","data":"S3"}]}}]}
		{"choices":[{"delta":{"tool_calls":[{"index":1,"function":{"name":"no such.tool","arguments":"{\"path"}}]},"finish_reason":"tool_calls"}]}
		[DONE]`),
	"responses": events(`
		{"type":"response.output_item.done","item":{"type":"reasoning","id":"r1","status":"completed","summary":[],"encrypted_content":"S1"}}
		{"type":"response.output_text.delta","delta":"I <will> look."}
		{"type":"response.output_item.done","item":{"type":"message","phase":"commentary"}}
		{"type":"response.output_item.done","item":{"type":"function_call","call_id":"functions.read:0","name":"read","arguments":"{\"path\": \"a\"}"}}
		{"type":"response.output_item.done","item":{"type":"reasoning","id":"r2","summary":[],"encrypted_content":"S2"}}
		{"type":"response.output_item.done","item":{"type":"function_call","name":"no such.tool","arguments":"{\"path"}}
		{"type":"response.completed","response":{}}`),
	"messages": events(`
		{"type":"content_block_start","content_block":{"type":"thinking","thinking":"","signature":""}}
		{"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Hm"}}
		{"type":"content_block_delta","delta":{"type":"signature_delta","signature":"S1"}}
		{"type":"content_block_delta","delta":{"type":"text_delta","text":"I <will> look."}}
		{"type":"content_block_start","content_block":{"type":"tool_use","id":"functions.read:0","name":"read","input":{}}}
		{"type":"content_block_delta","delta":{"type":"input_json_delta","partial_json":"{\"path\": \"a\"}"}}
		{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"S2"}}
		{"type":"content_block_start","content_block":{"type":"tool_use","name":"no such.tool","input":{}}}
		{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`),
}

// Prompt caches, and the signatures of stored sessions, hold only while requests keep their bytes.
func TestRequestsKeepTheirBytes(t *testing.T) {
	models := []config.Model{
		{Name: "plain"},
		{Name: "warm", Temperature: new(0.0)},
		{Name: "warm", Temperature: new(0.5), Wire: "responses"},
		{Name: "warm", Temperature: new(0.5), Wire: "messages"},
		{Name: "gpt-4.1", Provider: "openai"},
		{Name: "m", Provider: "openai", Wire: "chat"},
	}
	for _, name := range []string{"openai", "azure", "anthropic", "gemini", "openrouter", "deepseek"} {
		models = append(models, config.Model{Name: "m", Provider: name})
	}
	var got strings.Builder
	for _, model := range models {
		request := lastRequestOfAConversation(t, model)
		fmt.Fprintf(&got, "# provider %q, model %q, wire %q\n", model.Provider, model.Name, model.Wire)
		fmt.Fprintf(&got, "%s\n\n", request)
	}
	path := filepath.Join("testdata", "requests.txt")
	if *update {
		rig.Must(t, os.WriteFile(path, []byte(got.String()), 0o600))
	}
	want, err := os.ReadFile(path)
	rig.Must(t, err)
	wantLines := strings.Split(string(want), "\n")
	gotLines := strings.Split(got.String(), "\n")
	rig.Equal(t, len(gotLines), len(wantLines))
	for i := range min(len(gotLines), len(wantLines)) {
		rig.Equal(t, gotLines[i], wantLines[i])
	}
}

// lastRequestOfAConversation returns the address, headers and body of a request that holds
// a reply of the model's own, and one of another model.
func lastRequestOfAConversation(t *testing.T, model config.Model) string {
	server := &scripted.Model{}
	server.Play(richReplies[model.Format()], richReplies[model.Format()])
	var address string
	o := options("http://scripted.invalid/v1")
	model.BaseURL = o.Model.BaseURL
	model.MaxOutputTokens = o.Model.MaxOutputTokens
	model.ContextTokens = o.Model.ContextTokens
	o.Model = model
	o.Tools = []Tool{{Name: "read", Description: "Reads <a> file", Parameters: object{"type": "object"}}}
	o.Transport = transportFunc(func(r *http.Request) (*http.Response, error) {
		address = r.URL.String()
		return server.RoundTrip(r)
	})
	client := New(o)

	var history History
	history.Append(message.New(message.System, "Be \"brief\" & kind."))
	history.Append(message.Message{Role: message.User, Parts: message.Parts{message.Text{Text: "Read a."}, message.Text{Text: "\nThanks, é"}}})
	reply, err := client.Complete(t.Context(), &history, Observer{})
	rig.Must(t, err)
	history.Append(reply.Message)
	history.Append(message.NewResult(reply.Calls()[0].ID, "1|apples\n"))
	history.Append(message.NewResult(reply.Calls()[1].ID, ""))
	history.Append(message.New(message.User, "[agentd] A note."))

	longID := strings.Repeat("z", 46)
	history.Append(message.Message{Role: message.Assistant, Origin: "chat other model", Parts: message.Parts{
		message.Reasoning{Text: "Foreign"},
		message.Reasoning{Signed: []byte(`{"s":"Foreign"}`)},
		message.Text{Text: " ", Phase: "foreign"},
		message.Call{ID: longID, Name: "read", Arguments: "{}", Extra: []byte(`{"s":"Foreign"}`)},
	}})
	history.Append(message.NewResult(longID, "ok"))
	history.Append(message.New(message.Assistant, "Done."))
	history.Append(message.New(message.User, "More."))
	_, err = client.Complete(t.Context(), &history, Observer{})
	rig.Must(t, err)

	request := server.Requests()[1]
	var headers strings.Builder
	rig.Must(t, request.Header.Write(&headers))
	return address + "\n" + strings.ReplaceAll(headers.String(), "\r", "") + string(request.Body)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
