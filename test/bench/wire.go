package main

import (
	"encoding/json"
	"fmt"

	"agentd/internal/scripted"
)

type object = map[string]any

// A wire writes a reply, which is a text or one call, as a stream of events. It gives
// every field that a real server would, since the peers insist on more than agentd does.
type wire func(id string, reply scripted.Reply) []byte

func chatCompletions(id string, reply scripted.Reply) []byte {
	delta, finish := object{"role": "assistant", "content": reply.Text}, "stop"
	for _, call := range reply.Calls {
		delta["tool_calls"] = []object{{
			"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments},
		}}
		finish = "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": id, "object": "chat.completion.chunk", "model": "scripted", "choices": []object{choice}}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": finish})
	last["usage"] = object{"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
	return append(events(chunk(object{"index": 0, "delta": delta}), last), "data: [DONE]\n\n"...)
}

func responses(id string, reply scripted.Reply) []byte {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}}
	for _, call := range reply.Calls {
		item = object{"type": "function_call", "id": "fc_" + id, "call_id": "call_" + id, "name": call.Name, "arguments": call.Arguments}
		if !json.Valid([]byte(call.Arguments)) { // the tool takes free text
			item = object{"type": "custom_tool_call", "id": "ctc_" + id, "call_id": "call_" + id, "name": call.Name, "input": call.Arguments}
		}
	}
	item["status"] = "completed"
	usage := object{"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
	stream := events(
		object{"type": "response.created", "response": object{"id": id, "created_at": 0, "model": "scripted"}},
		object{"type": "response.output_item.added", "output_index": 0, "item": item},
	)
	if reply.Text != "" {
		stream = append(stream, events(object{"type": "response.output_text.delta", "output_index": 0, "item_id": item["id"], "delta": reply.Text})...)
	}
	return append(stream, events(
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": id, "usage": usage}},
	)...)
}

func events(all ...object) (stream []byte) {
	for _, event := range all {
		if name, ok := event["type"]; ok {
			stream = fmt.Appendf(stream, "event: %s\n", name)
		}
		data, _ := json.Marshal(event)
		stream = fmt.Appendf(stream, "data: %s\n\n", data)
	}
	return stream
}
