package provider

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Role says whose a message is.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// A Message is one entry of a conversation.
type Message struct {
	Role   Role
	Text   string
	CallID string // of a result

	// Of the assistant:
	Calls     []Call
	Reasoning string
	Thoughts  []Thought
	Variant   string // how the server put it, where that must be echoed: the name of the reasoning's field, or the phase
	Origin    string // the model that wrote it, which alone gets its reasoning back
}

// Detach drops the reasoning that holds only after exactly the messages before it. On
// Chat Completions that is Claude's alone, and Gemini insists on getting its own back.
func (m *Message) Detach() {
	if !strings.HasPrefix(m.Origin, "chat ") || strings.Contains(m.Origin, "claude") {
		m.Thoughts = nil
	}
}

// A Call is the model's request to run a tool. It is stored in this form.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`       // as the model wrote them, or as they were mended
	Extra     json.RawMessage `json:"extra,omitempty"` // what the provider wants back with the call
	Cut       bool            `json:"cut,omitempty"`   // the output limit ended it
}

// A Thought is signed or encrypted reasoning, which goes back to the provider as it
// came. It is stored in this form.
type Thought struct {
	Data  json.RawMessage `json:"data"`
	After int             `json:"after,omitempty"` // so many calls of its message
}

// A Tool describes a tool to the model.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  any    `json:"parameters"`
}

// A History is a conversation, for one client. Each message is encoded once, so that a
// step costs the same however many came before, and so that each request extends the
// last byte for byte, which prompt caches need.
type History struct {
	messages []Message
	callIDs  map[string]bool

	encoded []byte
	ends    []int // of each message that is encoded

	// The size of the last request whose tokens the provider reported, and those.
	countedSize, countedTokens int
	countedBeside              int // the size of its tools

	recalled count // stands for those once the history is encoded
}

// A count is the tokens that a model has reported for the first messages.
type count struct {
	origin           string
	messages, tokens int
}

// Recall notes what a model reported for a request with all the messages so far. Without
// it, a history that is read back would have to be reserved for at a token a byte.
func (h *History) Recall(origin string, usage Usage) {
	if h.countedTokens == 0 && usage.usable() {
		h.recalled = count{origin, len(h.messages), usage.Prompt}
	}
}

// Messages returns the messages, which the caller must not change.
func (h *History) Messages() []Message { return h.messages }

// Append adds a message.
func (h *History) Append(m Message) {
	h.messages = append(h.messages, m)
	for _, call := range m.Calls {
		if h.callIDs == nil {
			h.callIDs = map[string]bool{}
		}
		h.callIDs[call.ID] = true
	}
}

// Cut keeps only the first n messages.
func (h *History) Cut(n int) {
	h.recalled.messages = min(h.recalled.messages, n)
	if h.messages = h.messages[:n]; n >= len(h.ends) {
		return
	}
	size := 0
	if h.ends = h.ends[:n]; n > 0 {
		size = h.ends[n-1]
	}
	// What is left has no more tokens than were counted.
	h.encoded, h.countedSize = slices.Clip(h.encoded[:size]), min(h.countedSize, size)
}

// Replace starts over with other messages.
func (h *History) Replace(messages []Message) { *h = History{messages: messages, callIDs: h.callIDs} }

// encodeWith encodes the messages that are new.
func (h *History) encodeWith(c *Client) {
	// A long history that is read back would be copied many times over as it grows.
	size := 0
	for _, m := range h.messages[len(h.ends):] {
		size += len(m.Text)*9/8 + 200
	}
	h.encoded = slices.Grow(h.encoded, size)
	for i := len(h.ends); i < len(h.messages); i++ {
		h.encoded = c.format.appendMessage(h.encoded, c.sendable(h.messages[i]), h.messages[:i])
		h.ends = append(h.ends, len(h.encoded))
	}
	if r := h.recalled; r.messages > 0 && r.origin == c.Origin() {
		h.countedSize, h.countedTokens = h.ends[r.messages-1], r.tokens
	}
	h.recalled = count{}
}

// tokens estimates a request that has so many bytes beside the messages, with so many
// bytes to a token for what the provider has not counted yet. For 1 that is a bound.
func (h *History) tokens(beside, bytesEach int) int {
	if h.countedTokens == 0 {
		return (len(h.encoded) + beside) / bytesEach
	}
	return h.countedTokens + (len(h.encoded)-h.countedSize+max(beside-h.countedBeside, 0))/bytesEach
}

// identify gives a new id to each call whose own is missing or taken.
func (h *History) identify(calls []Call) {
	used := map[string]bool{"": true}
	for i := range calls {
		for n := len(h.callIDs) + i; used[calls[i].ID] || h.callIDs[calls[i].ID]; n++ {
			calls[i].ID = fmt.Sprintf("call%05d", n)
		}
		used[calls[i].ID] = true
	}
}
