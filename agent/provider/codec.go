package provider

import (
	"bytes"
	"maps"
	"strings"

	"agentd/agent/message"
)

// A codec translates to and from one wire format. It does no I/O.
type codec interface {
	// offer returns the item that offers a tool.
	offer(Tool) object
	// appendMessage adds a sendable message to the encoding of those before it, the last of
	// which has the role previous. That is "" for the first message.
	appendMessage(encoded []byte, m message.Message, previous message.Role) []byte
	// fields returns the fields of a request that differ by format, other than its tools and its history.
	fields(request) object
	// conversation returns the fields with the history, in pieces, so that it need not be copied.
	conversation(request) [][]byte
	// decode adds one event to a draft. For an event that reports an error it returns a *complaint.
	decode(d *draft, event []byte) error
}

// A request is what goes into the body of one attempt.
type request struct {
	profile   *Profile
	thinking  thinking
	maxOutput int
	history   []byte // as appendMessage has made it
}

// showsThoughts reports whether to ask the server for the model's thinking.
func (r request) showsThoughts() bool { return r.thinking.expected && r.profile.asksForThoughts }

// body returns the JSON of a request, in pieces.
func (c *Client) body(history *History, maxOutput int) [][]byte {
	p := &c.profile
	r := request{profile: p, thinking: c.thinking(), maxOutput: maxOutput, history: history.encoded}
	fields := p.wire.codec.fields(r)
	fields["stream"] = true
	if !p.modelInPath {
		fields["model"] = p.name
	}
	if p.temperature != nil {
		fields["temperature"] = *p.temperature
	}
	if p.CacheKeyField != "" && c.session != "" {
		fields[p.CacheKeyField] = c.session
	}
	head := encode(merged(fields, c.model.ExtraBody))
	pieces := [][]byte{bytes.TrimSuffix(head, []byte("}")), []byte(","), c.toolsField}
	pieces = append(pieces, p.wire.codec.conversation(r)...)
	return append(pieces, []byte("}"))
}

// merged returns our fields with the user's. Where both have a table, those are merged too,
// unless the user's is of another type.
func merged(ours object, theirs map[string]any) object {
	all := maps.Clone(ours)
	for name, value := range theirs {
		ourTable, _ := ours[name].(object)
		theirTable, _ := value.(map[string]any)
		sameType := theirTable["type"] == nil || object(theirTable).text("type") == ourTable.text("type")
		if ourTable != nil && theirTable != nil && sameType {
			value = merged(ourTable, theirTable)
		}
		all[name] = value
	}
	return all
}

// isBlank reports whether s is only white space, which servers refuse as a block of its own.
func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
