package provider

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentd/agent/config"
	"agentd/agent/message"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

func fieldsOf(t *testing.T, body []byte) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	rig.Must(t, json.Unmarshal(body, &fields))
	return fields
}

var picture = message.Image{Name: "shot.png", Width: 1500, Height: 1000, MediaType: "image/png", Data: []byte("PNG")}

// afterTwoCalls is a conversation in which the first of two calls returned an image, and then the user spoke.
func afterTwoCalls(origin string) []message.Message {
	withImage := message.NewResult("a", "An image")
	withImage.Parts = append(withImage.Parts, picture)
	return []message.Message{
		message.New(message.User, "Look"),
		{Role: message.Assistant, Origin: origin, Parts: message.Parts{
			message.Reasoning{Signed: []byte(`{"old":"thought"}`)},
			message.Call{ID: "a", Name: "read", Arguments: "{}"},
			message.Call{ID: "b", Name: "read", Arguments: "{}"},
		}},
		withImage,
		message.NewResult("b", "Words"),
		message.New(message.User, "And then"),
	}
}

func TestARefusedRequestIsMendedAtOnce(t *testing.T) {
	for _, c := range []struct {
		wire, refusal, gone, come, warning string
	}{
		{"chat", "Unexpected role 'user' after role 'tool'", `"tool_call_id":"b"`, `{"role":"assistant","content":"Noted."},{"role":"user"`, ""},
		{"chat", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", `"max_tokens"`, `"max_completion_tokens":9000`, ""},
		{"chat", "max_tokens is too large: 9000. This model supports at most 4096 completion tokens", `9000`, `"max_tokens":4096`, ""},
		{"chat", "Extra inputs are not permitted: stream_options", "stream_options", "", ""},
		{"chat", "Unsupported value: 'temperature' does not support 0.2", "temperature", "", "model.temperature"},
		{"chat", `"tide" does not support thinking`, "reasoning_effort", "", "How much the model thinks"},
		{"chat", "This model does not support image input", "image_url", "You cannot see shot.png", "image is not shown"},
		{"responses", "Your organization must be verified to generate reasoning summaries", `"summary"`, `"effort":"high"`, "thinking is not shown"},
		{"responses", "The encrypted content for item r1 could not be verified", `"old"`, "reasoning.encrypted_content", ""},
		{"responses", "Unknown parameter: 'prompt_cache_key'", "prompt_cache_key", "", ""},
		{"messages", "messages.1: Invalid `signature` in `thinking` block", `"old"`, `"adaptive"`, ""},
	} {
		t.Run(c.refusal, func(t *testing.T) {
			server := &scripted.Model{}
			server.Play(raw(http.StatusBadRequest, fmt.Sprintf(`{"error":{"message":%q}}`, c.refusal)), richReplies[c.wire], richReplies[c.wire])
			var warnings []string
			o := options("http://scripted.invalid")
			o.Model = config.Model{Name: "tide", BaseURL: o.Model.BaseURL, Wire: c.wire, Effort: "high", Temperature: new(0.2), Vision: new(true), MaxOutputTokens: 9000}
			o.Retry.Waits = nil
			o.Budget = 100
			o.Session = "s"
			o.Transport = server
			o.Warn = func(words string) { warnings = append(warnings, words) }
			client := New(o)
			var history History
			history.Replace(afterTwoCalls(client.profile.origin))
			for range 2 {
				_, err := client.WithTools(nil).Complete(t.Context(), &history, Observer{})
				rig.Must(t, err)
			}
			requests := server.Requests()
			rig.Contains(t, string(requests[0].Body), c.gone)
			for _, later := range requests[1:] {
				rig.Lacks(t, string(later.Body), c.gone)
				rig.Contains(t, string(later.Body), c.come)
			}
			rig.Equal(t, len(warnings) == 1, c.warning != "")
			rig.Contains(t, strings.Join(warnings, ""), c.warning)
		})
	}
}

func TestARefusalThatNothingMendsIsFinal(t *testing.T) {
	for name, c := range map[string]struct {
		reply    scripted.Reply
		requests int
	}{
		"already mended":   {raw(400, `{"error":"No reasoning_effort here"}`), 2},
		"the model's name": {raw(404, `{"error":"The model k2-thinking does not exist"}`), 1},
		"a policy":         {raw(200, `data: {"error":{"code":"bio_policy","message":"Flagged. Try again with another prompt"}}`), 1},
	} {
		p := rig.NewProject(t)
		p.Model.Play(c.reply, c.reply, c.reply)
		o := options(p.URL)
		o.Model.Name = "k2-thinking"
		o.Model.Effort = "low"
		_, failure := complete(t, o)
		rig.Equal(t, []any{name, failure.Kind, len(p.Model.Requests())}, []any{name, Provider, c.requests})
	}
}

func TestARefusedImageDoesNotTakeANewerOneWithIt(t *testing.T) {
	server := &scripted.Model{}
	server.Play(raw(http.StatusBadRequest, "Could not process image"))
	o := options("http://scripted.invalid")
	o.Model.Vision = new(true)
	o.Transport = server
	newer := picture
	newer.Data = []byte("NEW")
	var history History
	history.Replace(append(afterTwoCalls("other"), message.Message{Role: message.User, Parts: message.Parts{newer}}))
	_, err := New(o).Complete(t.Context(), &history, Observer{})
	rig.Must(t, err)
	again := string(server.Requests()[1].Body)
	rig.Contains(t, again, "base64,TkVX", "the server refused that image")
	rig.Lacks(t, again, "UE5H")
}

func TestTheImagesOfAResultReachEachFormat(t *testing.T) {
	for wire, want := range map[string]string{
		"chat": `"tool_call_id":"a"},{"role":"tool","content":"Words","tool_call_id":"b"},{"role":"user","content":[{"type":"text",` +
			`"text":"[agentd] These are the images that your calls returned, in order."},{"type":"image_url"`,
		"responses": `{"call_id":"a","output":[{"type":"input_text","text":"An image"},{"type":"input_image"`,
		"messages":  `{"content":[{"text":"An image","type":"text"},{"source":{"data":"UE5H"`,
	} {
		_, body := converse(t, config.Model{Wire: wire}, afterTwoCalls("other")...)
		rig.Contains(t, body, want)
		rig.Equal(t, strings.Count(body, "UE5H"), 1)

		_, body = converse(t, config.Model{Wire: wire, Vision: new(false)}, afterTwoCalls("other")...)
		rig.Contains(t, body, `An image\n[agentd] You cannot see shot.png (an image of 1500x1000)`)
		rig.Lacks(t, body, "UE5H")
	}
}

func TestAnImageCountsByItsPixels(t *testing.T) {
	large := picture
	large.Data = make([]byte, 2<<20)
	var history History
	history.Append(message.Message{Role: message.User, Parts: message.Parts{large}})
	used, _ := listing(config.Model{Vision: new(true)}, "").Room(t.Context(), &history)
	rig.Equal(t, 2100 <= used && used < 2200, true)
}

func TestMistralsModelsTakeTurnsWithTheUser(t *testing.T) {
	messages := append(afterTwoCalls("other"), message.New(message.User, "More"))
	_, body := converse(t, config.Model{Provider: "vllm", Name: "mistralai/Devstral-Small"}, messages...)
	var sent []struct {
		Role   string
		CallID string `json:"tool_call_id"`
	}
	rig.Must(t, json.Unmarshal(fieldsOf(t, []byte(body))["messages"], &sent))
	roles := ""
	for _, m := range sent {
		roles += m.Role[:1]
	}
	rig.Equal(t, roles, "uattauauau")
	rig.Equal(t, []int{len(sent[2].CallID), strings.Count(body, sent[2].CallID)}, []int{9, 2})
}
