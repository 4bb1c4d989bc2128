package agent_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// inFormat returns a reply with signed thinking, and then the call or the text of a scripted one.
func inFormat(wire string, n int, reply Reply, signature string) Reply {
	call := ToolCall{}
	if len(reply.Calls) > 0 {
		call = reply.Calls[0]
	}
	var thought, text, called, end string
	switch wire {
	case "chat":
		thought = `{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"Hm","signature":%q}]}}]}`
		text = `{"choices":[{"delta":{"content":%q}}]}`
		called = `{"choices":[{"delta":{"tool_calls":[{"id":"c%d","function":{"name":%q,"arguments":%q}}]}}]}`
		end = `{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":900,"completion_tokens":9}}`
	case "responses":
		thought = `{"type":"response.output_item.done","item":{"type":"reasoning","summary":[],"encrypted_content":%q}}`
		text = `{"type":"response.output_text.delta","delta":%q}`
		called = `{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c%d","name":%q,"arguments":%q}}`
		end = `{"type":"response.completed","response":{"usage":{"input_tokens":900,"output_tokens":9}}}`
	case "messages":
		thought = `{"type":"content_block_start","content_block":{"type":"thinking","thinking":"Hm","signature":%q}}`
		text = `{"type":"content_block_delta","delta":{"type":"text_delta","text":%q}}`
		called = `{"type":"content_block_start","content_block":{"type":"tool_use","id":"c%d","name":%q}}` + "\n" +
			`{"type":"content_block_delta","delta":{"type":"input_json_delta","partial_json":%q}}`
		end = `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":900,"output_tokens":9}}`
	}
	body := fmt.Sprintf(text, reply.Text)
	if call.Name != "" {
		body = fmt.Sprintf(called, n, call.Name, call.Arguments)
	}
	return sse(fmt.Sprintf(thought, signature) + "\n" + body + "\n" + end)
}

// A signer is a server that refuses thinking after anything but the tools and messages that it followed, as Claude does.
type signer struct {
	wire     string
	script   []Reply
	bodies   []map[string]json.RawMessage
	refusals int
}

func (s *signer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	var body map[string]json.RawMessage
	if json.Unmarshal(data, &body) != nil {
		http.NotFound(w, r)
		return
	}
	var messages []json.RawMessage
	_ = json.Unmarshal(body["messages"], &messages)
	signature := func(count int) string {
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, body["model"], body["system"], body["tools"], messages[:count])))
	}
	for i, m := range messages {
		if bytes.Contains(m, []byte(`"signature"`)) && !bytes.Contains(m, []byte(signature(i))) {
			s.refusals++
			http.Error(w, "Invalid `signature` in `thinking` block", http.StatusBadRequest)
			return
		}
	}
	s.bodies = append(s.bodies, body)
	reply := Say("Done.")
	if len(s.script) > 0 {
		reply = s.script[0]
		s.script = s.script[1:]
	}
	if reply.Before != nil {
		reply.Before()
	}
	inFormat(s.wire, len(s.bodies), reply, signature(len(messages))).Raw(w, r)
}

func signed(t *testing.T, wire string, script ...Reply) (*harness, *signer) {
	server := &signer{wire: wire, script: script}
	listening := httptest.NewServer(server)
	t.Cleanup(listening.Close)
	h := newHarness(t)
	h.URL = listening.URL + "/v1"
	h.Configure(fmt.Sprintf("model.wire = %q", wire), `model.effort = "high"`, "sandbox.enabled = false", "auto.cost = 100", auto)
	return h, server
}

var claude = map[string]any{"model.name": "claude-tide"}

// A cache holds as long as each request is the last one and more. Here that survives a folder's instructions,
// the user's edit, the guard's warning, a plan, a new turn, and a restart.
func TestTheCachedPrefixSurvivesAWholeRunInEachFormat(t *testing.T) {
	for wire, list := range map[string]string{"chat": "messages", "responses": "input", "messages": "messages"} {
		t.Run(wire, func(t *testing.T) {
			h, server := signed(t, wire)
			h.Write("api/AGENTS.md", "Name every berth after a bird.\n")
			h.Write("api/a.txt", "one\n")
			server.script = []Reply{
				MakePlan("Mend", "Check"), Read("api/a.txt"), Edit("api/a.txt", "one", "two"),
				Bash("cat api/a.txt").After(func() { h.Write("api/a.txt", "mine\n") }),
				Read("api/a.txt"), Read("api/a.txt"), Read("api/a.txt"), Read("none"), Mark(1, "done"), Say("Half."), Mark(2, "done"), Say("All."),
				MakePlan("More"), Mark(1, "done"),
			}
			rig.Equal(t, h.run(agent.Request{Auto: true, Settings: claude}).Stop, event.Completed)
			rig.Equal(t, h.run(agent.Request{Auto: true, Session: "last", Prompt: "More", Settings: claude}).Stop, event.Completed)

			rig.Equal(t, []int{len(server.bodies), server.refusals}, []int{15, 0})
			last := string(server.bodies[14][list])
			rig.Contains(t, last, "after a bird", "mine", "progress_guard_warning")
			rig.Equal(t, strings.Count(last, `"signature"`)+strings.Count(last, `"encrypted_content"`), 14)
			for i, body := range server.bodies[1:] {
				for name, before := range server.bodies[i] {
					if name == list {
						rig.Equal(t, bytes.HasPrefix(body[name], bytes.TrimRight(before, "]}")), true)
					} else {
						rig.Equal(t, string(body[name]), string(before))
					}
				}
			}
		})
	}
}

func TestAChangeOfToolsModeOrModelNeverKillsASession(t *testing.T) {
	for _, wire := range []string{"messages", "chat"} {
		h, server := signed(t, wire, Read("a"))
		next := func(req agent.Request, script ...Reply) (thoughts int) {
			server.script = script
			req.Session = "last"
			req.Prompt = "Go on"
			if req.Settings == nil {
				req.Settings = claude
			}
			rig.Equal(t, h.run(req).Stop, event.Completed)
			return strings.Count(string(server.bodies[len(server.bodies)-1]["messages"]), `"signature"`)
		}
		h.run(agent.Request{Settings: claude})
		rig.Equal(t, next(agent.Request{}), 2)
		rig.Equal(t, next(agent.Request{Auto: true}, MakePlan("Mend"), Mark(1, "done")), 2)
		rig.Equal(t, next(agent.Request{Settings: map[string]any{"model.name": "claude-other"}}), 0)
		rig.Equal(t, next(agent.Request{}), 3)
		h.Write(".agents/skills/tides/SKILL.md", "---\ndescription: Tide tables\n---\nHigh at six.\n")
		rig.Equal(t, next(agent.Request{}), 0)
		rig.Equal(t, server.refusals, 0)
	}
}
