// Package message owns the form of a conversation: messages, each a list of typed parts.
// It is the same for every provider, and is what a session stores.
package message

import "strings"

// A Role says whose a message is.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// A Message is one entry of a conversation. Its parts are shared between copies, so they
// are replaced, and never changed in place.
type Message struct {
	Role  Role  `json:"role"`
	Parts Parts `json:"parts"` // in the order in which they were made

	// Origin names the model that wrote the message, which alone gets its reasoning back.
	Origin string `json:"origin,omitempty"`
	// Seal stands for all that the model had been sent, if its bound reasoning holds only after that.
	Seal string `json:"seal,omitempty"`
}

// New returns a message that is only text.
func New(role Role, text string) Message {
	return Message{Role: role, Parts: Parts{Text{Text: text}}}
}

// NewResult returns the message that answers a call.
func NewResult(callID, text string) Message {
	return Message{Role: Tool, Parts: Parts{Result{CallID: callID, Text: text}}}
}

// Text returns what the message says: its text and its results, without reasoning.
func (m Message) Text() string {
	var pieces []string
	for _, part := range m.Parts {
		switch part := part.(type) {
		case Text:
			pieces = append(pieces, part.Text)
		case Result:
			pieces = append(pieces, part.Text)
		}
	}
	return strings.Join(pieces, "")
}

// Reasoning returns what the message shows of the model's thinking.
func (m Message) Reasoning() string {
	var pieces []string
	for _, part := range m.Parts {
		if reasoning, ok := part.(Reasoning); ok {
			pieces = append(pieces, reasoning.Text)
		}
	}
	return strings.Join(pieces, "")
}

// Images returns the images among the parts.
func (m Message) Images() []Image { return partsOf[Image](m) }

// Calls returns the calls among the parts.
func (m Message) Calls() []Call { return partsOf[Call](m) }

func partsOf[T Part](m Message) []T {
	var found []T
	for _, part := range m.Parts {
		if wanted, ok := part.(T); ok {
			found = append(found, wanted)
		}
	}
	return found
}

// WithoutBoundReasoning returns the message as it must be once what came before it has changed.
func (m Message) WithoutBoundReasoning() Message {
	return m.Map(func(part Part) Part {
		if reasoning, ok := part.(Reasoning); ok && reasoning.Bound {
			return nil
		}
		return part
	})
}

// Map returns the message with each part replaced by what change makes of it. A nil part is left out.
func (m Message) Map(change func(Part) Part) Message {
	parts := make(Parts, 0, len(m.Parts))
	for _, part := range m.Parts {
		if changed := change(part); changed != nil {
			parts = append(parts, changed)
		}
	}
	m.Parts = parts
	return m
}
