package provider

import "agentd/agent/message"

// ImageLimits are what one request may have of images.
type ImageLimits struct {
	Count int // 0 for a model without vision, which gets a few words in the place of each
	Bytes int // of all together, before they are encoded
}

// ImageLimits returns the limits of the client's model.
func (c *Client) ImageLimits() ImageLimits {
	if c.model.Vision != nil && !*c.model.Vision {
		return ImageLimits{}
	}
	return ImageLimits{Count: 20, Bytes: 12 << 20}
}

// ImageTokens returns about how many tokens of the context an image takes.
func ImageTokens(image message.Image) int {
	const pixelsPerToken = 750
	return image.Width*image.Height/pixelsPerToken + 100
}
