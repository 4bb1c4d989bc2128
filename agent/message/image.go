package message

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"agentd/internal/picture"
)

// NewImages takes in the content of an image file. It returns one image, or the parts of a long
// page, and a caption that says what the file was and how it is shown.
func NewImages(name string, file []byte) (images []Image, caption string, err error) {
	prepared, err := picture.Prepare(name, file)
	for i, p := range prepared.Pictures {
		image := Image{Name: name, Width: p.Width, Height: p.Height, MediaType: p.MediaType, Data: p.Data}
		image.Digest = fmt.Sprintf("%x", sha256.Sum256(p.Data))
		if len(prepared.Pictures) > 1 {
			image.Name = fmt.Sprintf("%s, part %d", name, i+1)
		}
		images = append(images, image)
	}
	return images, prepared.Caption, err
}

// With returns the message with images at its end.
func (m Message) With(images []Image) Message {
	m.Parts = slices.Clip(m.Parts)
	for _, image := range images {
		m.Parts = append(m.Parts, image)
	}
	return m
}

// WithoutImages returns the message with some words in the place of each image for which instead
// returns any. In a message of a tool they end the result, since no format has room for text beside that.
func (m Message) WithoutImages(instead func(Image) string) Message {
	if len(m.Images()) == 0 {
		return m
	}
	var forResult string
	m = m.Map(func(part Part) Part {
		image, ok := part.(Image)
		if !ok {
			return part
		}
		words := instead(image)
		switch {
		case words == "":
			return part
		case m.Role == Tool:
			forResult += "\n" + words
			return nil
		}
		return Text{Text: "\n" + words}
	})
	return m.Map(func(part Part) Part {
		if result, ok := part.(Result); ok {
			result.Text += forResult
			return result
		}
		return part
	})
}
