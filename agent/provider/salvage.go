package provider

import (
	"encoding/json"
	"slices"
	"strings"

	"agentd/agent/message"
)

// callMarks are how chat templates begin a call, which a server may fail to take out of the text.
var callMarks = []string{"<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<function="}

// callsInText returns the calls that a reply spells out, and its text without them. They
// must be marked as calls and end the reply, or be all of it. Anything else could be an
// example in an answer.
func callsInText(text string, toolNames []string) (string, []message.Call) {
	prose, marked := splitAtCallMark(text)
	marked = strings.NewReplacer("</tool_call>", "", "[TOOL_CALLS]", "", "<|python_tag|>", "").Replace(marked)
	var calls []message.Call
	for piece := range strings.SplitSeq(marked, "<tool_call>") {
		piece = unfence(piece)
		if piece == "" {
			continue
		}
		found := parseCalls(piece)
		if len(found) == 0 {
			return text, nil
		}
		calls = append(calls, found...)
	}
	if len(calls) == 0 || len(calls) > maxCalls {
		return text, nil
	}
	for _, call := range calls {
		if !slices.Contains(toolNames, call.Name) || !isObject(call.Arguments) {
			return text, nil
		}
	}
	return prose, calls
}

// splitAtCallMark cuts text at a mark that is not quoted as code. With none, all of it could be a call.
func splitAtCallMark(text string) (prose, marked string) {
	for _, mark := range callMarks {
		before, _, found := strings.Cut(text, mark)
		inCode := strings.Count(before, "`")%2 == 1
		if found && !inCode {
			return strings.TrimSpace(before), text[len(before):]
		}
	}
	return "", unfence(text)
}

func parseCalls(s string) []message.Call {
	if strings.HasPrefix(s, "<function=") {
		return callInTags(s)
	}
	return callsInJSON(s)
}

// callsInJSON reads {"name": …, "arguments": …}, or a list of those.
func callsInJSON(s string) []message.Call {
	if !strings.HasPrefix(s, "[") {
		s = "[" + mendJSON(s) + "]"
	}
	var list []struct {
		Name       string
		Arguments  json.RawMessage
		Parameters json.RawMessage // Llama's word for them
	}
	if err := json.Unmarshal([]byte(s), &list); err != nil {
		return nil
	}
	var calls []message.Call
	for _, item := range list {
		// With both, this is no object, and so the call is not taken.
		arguments := string(item.Arguments) + string(item.Parameters)
		calls = append(calls, message.Call{Name: item.Name, Arguments: mendJSON(arguments)})
	}
	return calls
}

// callInTags reads <function=NAME><parameter=KEY>VALUE</parameter>…</function>.
func callInTags(s string) []message.Call {
	name, body, _ := strings.Cut(strings.TrimPrefix(s, "<function="), ">")
	body, closed := strings.CutSuffix(body, "</function>")
	if !closed {
		return nil
	}
	body = strings.TrimSpace(body)
	if strings.HasPrefix(body, "{") {
		return []message.Call{{Name: name, Arguments: mendJSON(body)}}
	}
	arguments := object{}
	for body != "" {
		rest, isParameter := strings.CutPrefix(body, "<parameter=")
		key, rest, _ := strings.Cut(rest, ">")
		value, rest, closed := strings.Cut(rest, "</parameter>")
		if !isParameter || !closed {
			return nil
		}
		// The template puts a value on lines of its own.
		arguments[key] = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		body = strings.TrimSpace(rest)
	}
	return []message.Call{{Name: name, Arguments: string(encode(arguments))}}
}
