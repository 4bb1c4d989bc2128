package provider

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentd/agent/message"
)

// turns returns the messages that are sent for one, which follows a message of some role. After it
// come the images of the step's results that have no place in those.
func (p *Profile) turns(m message.Message, previous message.Role, stranded []message.Image) []message.Message {
	if !p.vision {
		m = m.WithoutImages(unseen)
	}
	if m.Role == message.Tool && !p.wire.imagesInResults {
		m.Parts = m.Parts[:1]
	}
	all := []message.Message{m}
	if len(stranded) > 0 {
		all = append(all, shownImages(stranded))
	}

	var sent []message.Message
	for _, next := range all {
		outOfTurn := next.Role == message.User && (previous == message.User || previous == message.Tool)
		if outOfTurn && p.StrictTurns {
			sent = append(sent, message.New(message.Assistant, "Noted."))
		}
		sent = append(sent, p.sendable(next))
		previous = next.Role
	}
	return sent
}

// sendable returns a message as the profile's server accepts it. Servers parse the history too,
// and one broken call, or another model's signature, would fail every later request.
func (p *Profile) sendable(m message.Message) message.Message {
	if m.Origin != "" && m.Origin != p.origin {
		m = m.Map(withoutPrivateData)
	}
	m = m.Map(p.wellFormed)
	m.Parts = joinTexts(m.Parts)
	if m.Role == message.Assistant {
		m.Parts = p.withPlaceholders(m.Parts)
	}
	return m
}

// withoutPrivateData takes out of a part what only the model that made it can use.
func withoutPrivateData(part message.Part) message.Part {
	switch part := part.(type) {
	case message.Reasoning:
		return nil
	case message.Text:
		part.Phase = ""
		return part
	case message.Call:
		part.Extra = nil
		return part
	}
	return part
}

func hasPrivateData(m message.Message) bool {
	return slices.ContainsFunc(m.Parts, func(part message.Part) bool {
		call, _ := part.(message.Call)
		reasoning, _ := part.(message.Reasoning)
		return call.Extra != nil || reasoning.Signed != nil
	})
}

func (p *Profile) wellFormed(part message.Part) message.Part {
	switch part := part.(type) {
	case message.Call:
		part.ID = p.safeCallID(part.ID)
		part.Name = PlainName(part.Name)
		if !isObject(part.Arguments) {
			part.Arguments = "{}"
		}
		return part
	case message.Result:
		part.CallID = p.safeCallID(part.CallID)
		part.Text = cmp.Or(part.Text, "(nothing)")
		return part
	}
	return part
}

// joinTexts makes one part of each run of texts, so that no server puts anything between them.
func joinTexts(parts message.Parts) message.Parts {
	joined := make(message.Parts, 0, len(parts))
	for _, part := range parts {
		text, isText := part.(message.Text)
		if last := len(joined) - 1; isText && last >= 0 {
			if before, ok := joined[last].(message.Text); ok && before.Phase == text.Phase {
				before.Text += text.Text
				joined[last] = before
				continue
			}
		}
		joined = append(joined, part)
	}
	return joined
}

// withPlaceholders adds what the provider insists on in a message of the assistant. It may change parts.
func (p *Profile) withPlaceholders(parts message.Parts) message.Parts {
	if p.PlaceholderReasoning != "" && !slices.ContainsFunc(parts, isReasoningText) {
		placeholder := message.Reasoning{Text: p.PlaceholderReasoning}
		parts = append(message.Parts{placeholder}, parts...)
	}
	if first := slices.IndexFunc(parts, isCall); first >= 0 && p.PlaceholderSignature != "" {
		call := parts[first].(message.Call)
		if call.Extra == nil {
			call.Extra = json.RawMessage(p.PlaceholderSignature)
			parts[first] = call
		}
	}
	return parts
}

func isReasoningText(part message.Part) bool {
	reasoning, ok := part.(message.Reasoning)
	return ok && reasoning.Text != ""
}

func isCall(part message.Part) bool {
	_, ok := part.(message.Call)
	return ok
}

// safeCallID returns an id that the server takes. It depends on nothing but the id, so a call
// and its result still match. Where the wire allows it, a model gets its own spelling back.
func (p *Profile) safeCallID(id string) string {
	const maxLength = 40 // at OpenAI and Azure
	const strictLength = 9
	if p.StrictTurns && (len(id) != strictLength || strings.ContainsAny(PlainName(id), "_-")) {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:strictLength]
	}
	if len(id) > maxLength {
		return fmt.Sprintf("call_%.16x", sha256.Sum256([]byte(id)))
	}
	if p.wire.plainCallIDs {
		return PlainName(id)
	}
	return id
}

// PlainName returns a name, whatever the model made of it, as servers accept it.
func PlainName(name string) string {
	const maxLength = 64
	plain := func(r rune) rune {
		if r < utf8.RuneSelf && (r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}
	return strings.Map(plain, name[:min(len(name), maxLength)])
}
