package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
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

	encoded    []byte
	ends       []end // one for each message that is encoded
	encodedFor encoding
	distrusted int // the server has refused reasoning among so many of the first messages
	withheld   int // and an image among so many

	counted countedRequest
}

// An end is how the encoding stands after a message.
type end struct {
	bytes int
	// weight is bytes, but with an image at what a text of its tokens would have.
	weight int
	role   message.Role // of the last that was sent, which need not be the message's own
	seal   string       // a digest of the tools and all bytes so far, if the profile is sealed
}

// An encoding is what the bytes depend on, beside the messages.
type encoding struct {
	origin      string
	vision      bool
	concessions int
	tools       []byte
}

// A countedRequest is the last request whose tokens a model reported.
type countedRequest struct {
	origin    string
	tokens    int // 0 if there was none
	messages  int
	toolBytes int
}

// Messages returns the messages, which the caller must not change.
func (h *History) Messages() []message.Message { return h.messages }

// Clone returns a copy that shares the messages so far, but no later one.
func (h *History) Clone() History {
	return History{messages: slices.Clip(h.messages), callIDs: h.callIDs, counted: h.counted}
}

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
	h.distrusted = min(h.distrusted, n)
	h.withheld = min(h.withheld, n)
	// What is left has no more tokens than were counted.
	h.counted.messages = min(h.counted.messages, n)
	h.cutEncoding(n)
}

func (h *History) cutEncoding(n int) {
	if n >= len(h.ends) {
		return
	}
	// The transport may still be reading the old bytes, so they are not written over.
	h.encoded = slices.Clip(h.encoded[:h.endOf(n).bytes])
	h.ends = h.ends[:n]
}

// endOf returns how the encoding stands after the first n messages.
func (h *History) endOf(n int) end {
	if n == 0 {
		return end{}
	}
	return h.ends[n-1]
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
	alreadyNoted := h.counted.origin == origin && h.counted.messages == len(h.messages)
	if !alreadyNoted && usage.usable() {
		h.counted = countedRequest{origin: origin, tokens: usage.Prompt, messages: len(h.messages)}
	}
}

// noteUsage takes the provider's count for the request that was just made.
func (h *History) noteUsage(usage Usage, toolBytes int) {
	if usage.usable() {
		h.counted = countedRequest{origin: h.encodedFor.origin, tokens: usage.Prompt, messages: len(h.ends), toolBytes: toolBytes}
	}
}

// encodeFor encodes the messages that are new, or all of them if the encoding has changed.
func (h *History) encodeFor(profile *Profile, tools []byte) {
	was := h.encodedFor
	if was.origin != profile.origin || was.vision != profile.vision || was.concessions != profile.concessions || !bytes.Equal(was.tools, tools) {
		h.cutEncoding(0)
	}
	h.encodedFor = encoding{origin: profile.origin, vision: profile.vision, concessions: profile.concessions, tools: tools}
	// Another model's count says nothing, since it has other tokens.
	if h.counted.origin != profile.origin {
		h.counted = countedRequest{}
	}

	// A long history that is read back would be copied many times over as it grows.
	expected := 0
	for _, m := range h.messages[len(h.ends):] {
		expected += len(m.Text())*9/8 + 200
	}
	h.encoded = slices.Grow(h.encoded, expected)
	for len(h.ends) < len(h.messages) {
		h.encodeNext(profile)
	}
}

func (h *History) encodeNext(profile *Profile) {
	i := len(h.ends)
	before := h.endOf(i)
	m := h.shown(i)
	switch {
	case i < h.distrusted:
		m = m.Map(withoutPrivateData)
	case profile.sealed && m.Seal != "" && m.Seal != before.seal: // without one, the server decides
		m = m.WithoutBoundReasoning()
	}

	after := before
	for _, sent := range profile.turns(m, before.role, h.strandedImages(i, profile)) {
		h.encoded = profile.wire.codec.appendMessage(h.encoded, sent, after.role)
		after.role = sent.Role
		for _, image := range sent.Images() {
			after.weight += imageWeight(image)
		}
	}
	after.bytes = len(h.encoded)
	after.weight += after.bytes - before.bytes
	if profile.sealed {
		after.seal = h.sealAfter(before)
	}
	h.ends = append(h.ends, after)
}

// sealAfter extends a seal by the bytes that have been encoded since. Claude signs its thinking
// together with the tools and all that came before, and refuses a request in which any of that
// differs. Going by the bytes covers each cause: a new tool, a compaction, another model's turn.
func (h *History) sealAfter(before end) string {
	digest := sha256.New()
	if before.bytes == 0 {
		digest.Write(h.encodedFor.tools)
	}
	digest.Write([]byte(before.seal))
	digest.Write(h.encoded[before.bytes:])
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// seal returns the seal for a reply to the whole history.
func (h *History) seal() string { return h.endOf(len(h.ends)).seal }

// strandedImages returns the images of a step's results at the last of those, if the wire has no place for them in a result.
func (h *History) strandedImages(i int, profile *Profile) []message.Image {
	isResult := func(i int) bool { return 0 <= i && i < len(h.messages) && h.messages[i].Role == message.Tool }
	if profile.wire.imagesInResults || !profile.vision || isResult(i+1) {
		return nil
	}
	var images []message.Image
	for ; isResult(i); i-- {
		images = append(h.shown(i).Images(), images...)
	}
	return images
}

// distrustReasoning leaves out all reasoning so far, and reports whether there was any.
func (h *History) distrustReasoning() bool {
	had := slices.ContainsFunc(h.messages[h.distrusted:], hasPrivateData)
	if had {
		h.distrusted = len(h.messages)
	}
	return had
}

// withholdImages leaves out some images, and reports whether there were any. A refusal does not say
// which it is about, so the newest are given up last.
func (h *History) withholdImages() bool {
	var places []int
	for i := h.withheld; i < len(h.messages); i++ {
		if hasImage(h.messages[i]) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return false
	}
	h.withheld = places[max(len(places)-2, 0)] + 1
	return true
}

// shown returns a message without the images that are withheld.
func (h *History) shown(i int) message.Message {
	if i < h.withheld {
		return h.messages[i].WithoutImages(refusedImage)
	}
	return h.messages[i]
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
	return h.endOf(len(h.ends)).weight - h.endOf(h.counted.messages).weight + max(toolBytes-h.counted.toolBytes, 0)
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
