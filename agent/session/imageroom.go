package session

import (
	"fmt"

	"agentd/agent/message"
	"agentd/agent/provider"
)

// An imageQueue is the images of a history in the order in which a compaction drops them, which is
// the oldest first. Those that the model has yet to see go only if the request could not be made with them.
type imageQueue struct {
	images  []message.Image
	seen    int // so many came before the model's last reply
	dropped int
}

func queueImages(messages []message.Message) *imageQueue {
	q := &imageQueue{}
	for _, m := range messages {
		if m.Role == message.Assistant {
			q.seen = len(q.images)
		}
		q.images = append(q.images, m.Images()...)
	}
	return q
}

// A load is what some images take of a request.
type load struct {
	count int
	bytes int
	size  int // as [sizeOf] counts
}

func loadOf(images []message.Image) (l load) {
	for _, image := range images {
		l.count++
		l.bytes += len(image.Data)
		l.size += imageSize(image)
	}
	return l
}

// imageSize returns the bytes of text that would take as much of the context as an image.
func imageSize(image message.Image) int { return provider.Bytes(provider.ImageTokens(image)) }

func (q *imageQueue) left() load { return loadOf(q.images[q.dropped:]) }

// dropSeen drops images that the model has seen, until what is left is little enough.
func (q *imageQueue) dropSeen(fits func(load) bool) {
	for q.dropped < q.seen && !fits(q.left()) {
		q.dropped++
	}
}

// dropAny is like dropSeen, but goes on to those that it has not.
func (q *imageQueue) dropAny(fits func(load) bool) {
	for q.dropped < len(q.images) && !fits(q.left()) {
		q.dropped++
	}
}

// keepWithin drops images if a request may not have them all. It then goes down to half the
// limits, or each further image would cost the provider's cache again.
func (q *imageQueue) keepWithin(limits provider.ImageLimits) {
	allowed := func(l load) bool { return l.count <= limits.Count && l.bytes <= limits.Bytes }
	if allowed(q.left()) {
		return
	}
	q.dropSeen(func(l load) bool { return l.count <= limits.Count/2 && l.bytes <= limits.Bytes/2 })
	q.dropAny(allowed)
}

// shed drops seen images until the rest take so much less of the context.
func (q *imageQueue) shed(excess int) {
	most := q.left().size - excess
	q.dropSeen(func(l load) bool { return l.size <= most })
}

// note puts what has been dropped into a compaction.
func (q *imageQueue) note(c *Compaction) {
	c.Images = q.dropped
	c.Unseen = max(q.dropped-q.seen, 0)
}

// imageDropper returns a function for [message.Message.WithoutImages], which must be shown all images of the history in order.
func (c Compaction) imageDropper() func(message.Image) string {
	passed := 0
	return func(image message.Image) string {
		passed++
		switch {
		case passed > c.Images:
			return ""
		case passed > c.Images-c.Unseen:
			return fmt.Sprintf("[You cannot see %s: the request had no room for it. Look at fewer or smaller images at a time]", image.Name)
		}
		return droppedImage(image)
	}
}

func droppedImage(image message.Image) string {
	return fmt.Sprintf("[An image was dropped here to save room: %s]", image.Name)
}
