package provider

import (
	"cmp"
	"encoding/base64"
	"fmt"

	"agentd/agent/message"
)

// ImageLimits are what one request may have of images.
type ImageLimits struct {
	Count int // 0 for a model without vision, which gets a few words in the place of each
	Bytes int // of all together, before they are encoded
}

// ImageLimits returns the limits of the client's model. The usual ones are the least among the
// large providers: 20 images at Bedrock, and a request of 20 MB at Google.
func (c *Client) ImageLimits() ImageLimits {
	if !c.profile.vision {
		return ImageLimits{}
	}
	return ImageLimits{Count: cmp.Or(c.profile.MostImages, 20), Bytes: cmp.Or(c.profile.MostImageBytes, 12<<20)}
}

// ImageTokens returns about how many tokens of the context an image takes.
func ImageTokens(image message.Image) int {
	const pixelsPerToken = 750
	return image.Width*image.Height/pixelsPerToken + 100
}

// imageWeight returns what must be added to an image's encoded size, so that it weighs as much as a text of its tokens.
func imageWeight(image message.Image) int {
	return Bytes(ImageTokens(image)) - base64.StdEncoding.EncodedLen(len(image.Data))
}

func hasImage(m message.Message) bool { return len(m.Images()) > 0 }

func dataURL(image message.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// unseen stands for an image before a model without vision, which must not guess what it shows.
func unseen(image message.Image) string {
	return fmt.Sprintf("[agentd] You cannot see %s (an image of %dx%d), since you have no vision. Do not guess what it shows: say so if it matters.",
		cmp.Or(image.Name, "this"), image.Width, image.Height)
}

func refusedImage(image message.Image) string {
	return fmt.Sprintf("[agentd] You cannot see %s, since the server refused that image. Do not guess what it shows.", cmp.Or(image.Name, "this"))
}

// shownImages returns the message that shows the images of a step's results.
func shownImages(images []message.Image) message.Message {
	return message.New(message.User, "[agentd] These are the images that your calls returned, in order.").With(images)
}
