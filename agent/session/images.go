package session

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/agent/session/internal/store"
	"agentd/internal/text"
)

// A record has only the digest of an image. Its data is among the store's copies, once for
// all sessions, and is read only by the process that is to send it.

// LostImages says that the copies of some images in the history are gone. It is a record so
// that the history stays as the model has seen it since, should the same copy be made again.
type LostImages struct {
	Digests []string `json:"digests"`
}

func (LostImages) Type() string { return "lost_images" }

func imagesOf(record Record) []message.Image {
	switch r := record.(type) {
	case Prompt:
		return message.Message{Parts: r.Attached}.Images()
	case Steering:
		return message.Message{Parts: r.Attached}.Images()
	case Outcome:
		return r.Images
	}
	return nil
}

// keepImages stores the images of records that are about to be written, for as long as a session is kept.
func keepImages(db *store.Store, session string, records ...Record) error {
	for _, record := range records {
		for _, image := range imagesOf(record) {
			if _, err := db.Put(session, bytes.NewReader(image.Data), int64(len(image.Data))); err != nil {
				return storeError{fmt.Errorf("cannot keep a copy of the image %s: %w", image.Name, err)}
			}
		}
	}
	return nil
}

// loadImages gives their data to the images in the history that came from the store, and returns
// those for which there is none. Filling in a part is no change to its message, so it is done in place.
func (s *Session) loadImages() (lost []message.Image) {
	for _, m := range s.History.Messages() {
		for i, part := range m.Parts {
			image, ok := part.(message.Image)
			if !ok || image.Data != nil {
				continue
			}
			var data bytes.Buffer
			if err := s.db.WriteTo(&data, image.Digest); err != nil {
				lost = append(lost, image)
				continue
			}
			image.Data = data.Bytes()
			m.Parts[i] = image
		}
	}
	return lost
}

// settleImages leaves no image in the history without its data.
func (s *Session) settleImages() error {
	lost := s.loadImages()
	if len(lost) == 0 {
		return nil
	}
	var record LostImages
	for _, image := range lost {
		record.Digests = append(record.Digests, image.Digest)
	}
	warning := fmt.Sprintf("The model no longer sees %s, since the copy in the state folder is missing or damaged. Attach it again if it is needed.", namesOf(lost))
	return s.Append(record, event.Warning{Text: warning})
}

// warnOfBlindness tells the user, once, of the images that a model without vision is not
// shown. That waits for the request, since a local server may only then have said what its model can do.
func (s *Session) warnOfBlindness(limits provider.ImageLimits) error {
	var images []message.Image
	messages := s.History.Messages()
	if s.checkedFor != s.Run.Model {
		s.checkedMessages = 0
	}
	for _, m := range messages[min(s.checkedMessages, len(messages)):] {
		images = append(images, m.Images()...)
	}
	s.markChecked()
	if len(images) == 0 || limits.Count > 0 {
		return nil
	}
	advice := "Choose a model with vision, or set model.vision = true if this one has it."
	return s.Append(event.Warning{Text: fmt.Sprintf("%s cannot see images, so it is only told of %s. %s", s.Run.Model, namesOf(images), advice)})
}

func (s *Session) markChecked() {
	s.checkedMessages = len(s.History.Messages())
	s.checkedFor = s.Run.Model
}

func namesOf(images []message.Image) string {
	var names []string
	for _, image := range images {
		names = append(names, image.Name)
	}
	return text.Brief(strings.Join(slices.Compact(names), ", "), 500)
}

func (c *Conversation) loseImages(r LostImages) {
	messages := slices.Clone(c.History.Messages())
	for i, m := range messages {
		messages[i] = m.WithoutBoundReasoning().WithoutImages(func(image message.Image) string {
			if !slices.Contains(r.Digests, image.Digest) {
				return ""
			}
			return fmt.Sprintf("[The image %s was here, but its copy has been lost]", image.Name)
		})
	}
	c.History.Replace(messages)
}
