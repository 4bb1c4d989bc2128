package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Reply is one answer of the model's.
type Reply struct {
	Text   string
	Calls  []ToolCall
	Tokens int // of output; 10 if unset

	Before func()           // runs while agentd waits for the reply
	Raw    http.HandlerFunc // answers in place of the fields above
}

// A ToolCall is a tool's name, and its arguments as they go over the wire.
type ToolCall struct{ Name, Arguments string }

// Say returns a final answer.
func Say(text string) Reply { return Reply{Text: text} }

// Call returns a reply with one call. The arguments are names and values in turn.
func Call(tool string, arguments ...any) Reply {
	object := map[string]any{}
	for i := 0; i+1 < len(arguments); i += 2 {
		object[fmt.Sprint(arguments[i])] = arguments[i+1]
	}
	data, _ := json.Marshal(object)
	return Reply{Calls: []ToolCall{{tool, string(data)}}}
}

// Read calls read_file.
func Read(path string) Reply { return Call("read_file", "path", path) }

// Edit calls edit_file.
func Edit(path, old, repl string) Reply {
	return Call("edit_file", "path", path, "old", old, "new", repl)
}

// Write calls write_file.
func Write(path, content string) Reply { return Call("write_file", "path", path, "content", content) }

// Bash calls bash.
func Bash(command string) Reply { return Call("bash", "command", command) }

// Saying adds text to a reply.
func (r Reply) Saying(text string) Reply {
	r.Text = text
	return r
}

// And adds the calls of other replies.
func (r Reply) And(others ...Reply) Reply {
	for _, other := range others {
		r.Calls = append(slices.Clip(r.Calls), other.Calls...)
	}
	return r
}

// After has something happen while agentd waits for the reply.
func (r Reply) After(action func()) Reply {
	r.Before = action
	return r
}

type object = map[string]any

// Stream sends the reply in pieces, as a real server would, to a request with a number and a size.
func (r Reply) Stream(w http.ResponseWriter, number, requestSize int) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk object) {
		data, _ := json.Marshal(chunk)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(fields object) { send(object{"choices": []object{{"delta": fields}}}) }
	for word := range strings.SplitAfterSeq(r.Text, " ") {
		delta(object{"content": word})
	}
	finish := "stop"
	for i, call := range r.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": fmt.Sprintf("call_%d_%d", number, i), "function": object{"name": call.Name}}}})
		delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": call.Arguments}}}})
		finish = "tool_calls"
	}
	if r.Tokens == 0 {
		r.Tokens = 10
	}
	send(object{"choices": []object{{"finish_reason": finish}}})
	send(object{"usage": object{"prompt_tokens": requestSize / 4, "completion_tokens": r.Tokens}})
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}
