package provider

import (
	"fmt"
	"slices"

	"agentd/agent/message"
)

// A History is a conversation, for one client and those derived from it. Each message is encoded
// once, so that a step costs the same however many came before, and so that each request
// extends the last byte for byte, which prompt caches need. The zero value is empty.
type History struct {
	messages []message.Message
	callIDs  map[string]bool // all that were ever used, also in messages that are gone

	encoded []byte
	ends    []int // where each message that is encoded ends

	counted  countedRequest
	recalled recalledCount // becomes counted once the history is encoded
}

// A countedRequest is the last request whose tokens the provider reported.
type countedRequest struct {
	tokens       int // 0 if there was none
	historyBytes int
	toolBytes    int
}

// A recalledCount is the tokens that a model once reported for the first messages.
type recalledCount struct {
	origin   string
	messages int
	tokens   int
}

// Messages returns the messages, which the caller must not change.
func (h *History) Messages() []message.Message { return h.messages }

// Append adds a message.
func (h *History) Append(m message.Message) {
	h.messages = append(h.messages, m)
	for _, call := range m.Calls() {
		if h.callIDs == nil {
			h.callIDs = map[string]bool{}
		}
		h.callIDs[call.ID] = true
	}
}

// Cut keeps only the first n messages.
func (h *History) Cut(n int) {
	h.messages = slices.Clip(h.messages[:n])
	h.recalled.messages = min(h.recalled.messages, n)
	if n >= len(h.ends) {
		return
	}
	size := 0
	if n > 0 {
		size = h.ends[n-1]
	}
	h.ends = h.ends[:n]
	// The transport may still be reading the old bytes, so they are not written over.
	h.encoded = slices.Clip(h.encoded[:size])
	// What is left has no more tokens than were counted.
	h.counted.historyBytes = min(h.counted.historyBytes, size)
}

// Replace starts over with other messages.
func (h *History) Replace(messages []message.Message) {
	*h = History{callIDs: h.callIDs}
	for _, m := range messages {
		h.Append(m)
	}
}

// Recall notes what a model reported for a request with all the messages so far. Without
// it, a history that is read back would have to be reserved for at a token a byte.
func (h *History) Recall(origin string, usage Usage) {
	if h.counted.tokens == 0 && usage.usable() {
		h.recalled = recalledCount{origin: origin, messages: len(h.messages), tokens: usage.Prompt}
	}
}

// noteUsage takes the provider's count for the request that was just made.
func (h *History) noteUsage(usage Usage, toolBytes int) {
	if usage.usable() {
		h.counted = countedRequest{tokens: usage.Prompt, historyBytes: len(h.encoded), toolBytes: toolBytes}
	}
}

// encodeFor encodes the messages that are new.
func (h *History) encodeFor(profile *Profile) {
	// A long history that is read back would be copied many times over as it grows.
	expected := 0
	for _, m := range h.messages[len(h.ends):] {
		expected += len(m.Text())*9/8 + 200
	}
	h.encoded = slices.Grow(h.encoded, expected)

	for i := len(h.ends); i < len(h.messages); i++ {
		var previous message.Role
		if i > 0 {
			previous = h.messages[i-1].Role
		}
		h.encoded = profile.wire.codec.appendMessage(h.encoded, profile.sendable(h.messages[i]), previous)
		h.ends = append(h.ends, len(h.encoded))
	}

	// Another model's count says nothing, since it has other tokens.
	if h.recalled.messages > 0 && h.recalled.origin == profile.origin {
		h.counted.historyBytes = h.ends[h.recalled.messages-1]
		h.counted.tokens = h.recalled.tokens
	}
	h.recalled = recalledCount{}
}

// likelyTokens estimates the prompt of the next request.
func (h *History) likelyTokens(toolBytes int) int {
	return h.counted.tokens + h.uncountedBytes(toolBytes)/bytesPerToken
}

// mostTokens bounds the prompt of the next request: no token is shorter than a byte.
func (h *History) mostTokens(toolBytes int) int {
	return h.counted.tokens + h.uncountedBytes(toolBytes)
}

func (h *History) uncountedBytes(toolBytes int) int {
	return len(h.encoded) - h.counted.historyBytes + max(toolBytes-h.counted.toolBytes, 0)
}

// withUniqueCallIDs gives a new id to each call of a reply whose own is missing or taken.
func (h *History) withUniqueCallIDs(reply message.Message) message.Message {
	inReply := map[string]bool{}
	return reply.Map(func(part message.Part) message.Part {
		call, ok := part.(message.Call)
		if !ok {
			return part
		}
		for n := len(h.callIDs) + len(inReply); call.ID == "" || inReply[call.ID] || h.callIDs[call.ID]; n++ {
			call.ID = fmt.Sprintf("call%05d", n)
		}
		inReply[call.ID] = true
		return call
	})
}
