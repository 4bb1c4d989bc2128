package session

import (
	"slices"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/internal/text"
)

// A Compaction shortens the history. The log keeps everything.
type Compaction struct {
	event.Compaction
	Before  int    `json:"before"`            // the results before this message are dropped
	Summary string `json:"summary,omitempty"` // if set, it stands for all messages before that one
	Clip    int    `json:"clip,omitempty"`    // if set, the results that stay are cut to so many bytes
	Trim    int    `json:"trim,omitempty"`    // and the other messages to so many,
	Spare   int    `json:"spare,omitempty"`   // but for the user's own words in this one: the newest prompt

	Attached int `json:"attached,omitempty"` // what is attached to that prompt shares so many bytes
}

const (
	droppedResult    = "[This output was dropped to save room. Call again if you need it]"
	droppedArguments = `{"note":"The arguments were dropped to save room"}`
)

// apply returns the shortened messages.
func (c Compaction) apply(messages []message.Message) []message.Message {
	shortened := make([]message.Message, len(messages))
	dropImage := c.imageDropper()
	for i, m := range messages {
		m = m.WithoutBoundReasoning()
		switch {
		case m.Role == message.Tool:
			m = m.Map(func(part message.Part) message.Part { return c.shortenResult(part, i) })
		case m.Role == message.System || c.Trim == 0:
		case i == c.Spare:
			m = trimAttached(m, max(c.Attached, c.Trim))
		default:
			m = trim(m, c.Trim)
		}
		shortened[i] = m.WithoutImages(dropImage)
	}
	if c.Summary == "" {
		return shortened
	}
	summary := message.New(message.User, c.Summary)
	return slices.Concat(shortened[:1], []message.Message{summary}, shortened[min(c.Before, len(shortened)):])
}

func (c Compaction) shortenResult(part message.Part, place int) message.Part {
	result, ok := part.(message.Result)
	switch {
	case !ok:
		return part
	case place < c.Before && len(result.Text) > len(droppedResult):
		result.Text = droppedResult
	case c.Clip > 0:
		result.Text = cutToFit(result.Text, c.Clip)
	}
	return result
}

// trim cuts each part of a message to so many bytes. What is attached to a message shares that much.
func trim(m message.Message, most int) message.Message {
	if m.Role != message.User {
		return m.Map(func(part message.Part) message.Part { return trimPart(part, most) })
	}
	m = trimAttached(m, most)
	if len(m.Parts) > 0 {
		m.Parts[0] = trimPart(m.Parts[0], most)
	}
	return m
}

// trimAttached cuts what follows the user's own words to so many bytes in all. The first files stay
// whole, since the model can do more with some whole files than with the ends of all.
func trimAttached(m message.Message, most int) message.Message {
	const leastShare = 200 // enough to keep the name of a file
	m.Parts = slices.Clone(m.Parts)
	left := most - leastShare*len(m.Parts)
	for i, part := range m.Parts {
		attached, isText := part.(message.Text)
		if i == 0 || !isText {
			continue
		}
		share := max(left, 0) + leastShare
		left -= max(len(attached.Text)-leastShare, 0)
		attached.Text = text.Ends(attached.Text, share, "[Cut to fit your context. Read the file for the rest]")
		m.Parts[i] = attached
	}
	return m
}

func trimPart(part message.Part, most int) message.Part {
	switch part := part.(type) {
	case message.Text:
		part.Text = cutToFit(part.Text, most)
		return part
	case message.Reasoning:
		part.Text = cutToFit(part.Text, most)
		return part
	case message.Call:
		if len(part.Arguments) > most {
			part.Arguments = droppedArguments
		}
		return part
	}
	return part
}

func cutToFit(s string, most int) string {
	return text.Ends(s, most, "[Cut to fit your context. Ask for less at a time]")
}

// sizeOf returns about how many bytes messages take in a request, with each image as the text of as many tokens.
func sizeOf(messages []message.Message) (size int) {
	const framing = 60
	for _, m := range messages {
		size += framing
		for _, part := range m.Parts {
			switch part := part.(type) {
			case message.Text:
				size += len(part.Text)
			case message.Result:
				size += len(part.Text)
			case message.Reasoning:
				size += len(part.Text)
			case message.Image:
				size += imageSize(part)
			case message.Call:
				size += framing + len(part.Arguments)
			}
		}
	}
	return size
}
