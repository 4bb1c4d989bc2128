package session

import (
	"context"
	"slices"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/provider"
)

// MakeRoom compacts the history if the next request would have too many images, or leave no room
// for an answer: by dropping old images, then old tool output, and if that is not enough by a
// summary. It goes well below the limit, since each compaction costs the provider's cache.
func (s *Session) MakeRoom(ctx context.Context, with Summariser) error {
	used, allowed := with.Model.Room(ctx, &s.History)
	limits := with.Model.ImageLimits()
	if err := s.warnOfBlindness(limits); err != nil {
		return err
	}
	defer s.markChecked() // a compaction moves the messages
	images := &imageQueue{}
	if limits.Count > 0 {
		images = queueImages(s.History.Messages())
		images.keepWithin(limits)
	}
	c := Compaction{Compaction: event.Compaction{Kind: event.DroppedImages, Tokens: used}}
	images.note(&c)
	if used <= allowed && c.Images == 0 {
		return nil
	}
	if used <= allowed {
		return s.Append(c)
	}
	return s.fitContext(ctx, with, c, images, allowed)
}

// fitContext adds to a compaction what it takes to get well below so many tokens, and records it.
func (s *Session) fitContext(ctx context.Context, with Summariser, c Compaction, images *imageQueue, allowed int) error {
	messages := asSent(s.History.Messages(), with.Model)
	lastStep := max(lastIndex(messages, func(m message.Message) bool { return m.Role == message.Assistant }), 0)

	// How many bytes the messages after the system prompt may have, going by this model's tokens.
	fixed := sizeOf(messages[:1]) + with.Model.ToolBytes()
	most := max((sizeOf(messages[1:])+fixed)*allowed/c.Tokens-fixed, 0)
	budget := most * 2 / 3
	left := func() int { return sizeOf(c.apply(messages)[1:]) }

	images.shed(left() - budget)
	images.dropAny(func(l load) bool { return l.size <= most }) // no loss of text would make room for more
	images.note(&c)
	withoutImages := left()

	c.Before = resultsToDrop(messages[:lastStep], withoutImages-budget)
	if sizeOf(messages[lastStep+1:]) > budget*2/3 && left() > budget {
		results := max(len(messages[lastStep].Calls()), 1)
		c.Clip = max(budget*2/3/results, 400)
	}
	if left() < withoutImages {
		c.Kind = event.DroppedOutput
	}
	var warnings []Record
	if left() > budget && lastStep > 2 {
		notes, err := with.takeNotes(ctx, messages[1:lastStep], provider.Bytes(allowed)*2/3, budget/3)
		if err != nil {
			return err
		}
		c.Kind = event.Summary
		c.Before = lastStep
		c.Summary = s.summary(notes, lastStep, budget/3) + with.Briefing(max(budget/3, 1000))
		if notes.failure != "" {
			c.Listed = true
			warnings = append(warnings, event.Warning{Text: s.redact(notes.warning())})
		}
	}
	// One message that is too large must not end the session for good.
	if before := left(); before > most {
		c.Trim = max(budget/3, 1000)
		c.Spare = max(lastIndex(messages, func(m message.Message) bool { return isSaid(m, s.Said) }), 0)
		c.Attached = c.Trim + max(budget-left(), 0)
		c.Trimmed = left() < before
	}
	if c.Trimmed && c.Kind == event.DroppedImages {
		c.Kind = event.DroppedOutput
	}
	forImages := most - (left() - images.left().size)
	images.dropAny(func(l load) bool { return l.size <= forImages })
	images.note(&c)

	if c.Images == 0 && left() >= sizeOf(messages[1:]) {
		return nil // there is nothing left to drop
	}
	return s.Append(append([]Record{c}, warnings...)...)
}

// asSent returns messages for judging their size. A model without vision gets only a few words for an image.
func asSent(messages []message.Message, model *provider.Client) []message.Message {
	if model.ImageLimits().Count > 0 {
		return messages
	}
	messages = slices.Clone(messages)
	for i, m := range messages {
		messages[i] = m.WithoutImages(droppedImage)
	}
	return messages
}

func lastIndex(messages []message.Message, wanted func(message.Message) bool) int {
	for i, m := range slices.Backward(messages) {
		if wanted(m) {
			return i
		}
	}
	return -1
}

// isSaid reports whether a message is the last of those that the user has said.
func isSaid(m message.Message, said []message.Message) bool {
	return len(said) > 0 && m.Role == message.User && wordsOf(m) == wordsOf(said[len(said)-1])
}

// resultsToDrop returns through how many messages results must be dropped to save so many bytes.
func resultsToDrop(messages []message.Message, excess int) int {
	for i, m := range messages {
		if excess <= 0 {
			return i
		}
		if m.Role == message.Tool {
			excess -= max(len(m.Text())-len(droppedResult), 0)
		}
	}
	return len(messages)
}
