package provider

import (
	"encoding/base64"
	"slices"
	"strings"

	"agentd/agent/message"
)

// A codec translates to and from one wire format. It does no I/O.
type codec interface {
	// offer returns the item that offers a tool.
	offer(Tool) object
	// appendMessage adds a sendable message to the encoding of those before it, the last of
	// which has the role previous. That is "" for the first message.
	appendMessage(encoded []byte, m message.Message, previous message.Role) []byte
	// body returns a request's JSON in pieces, so that the history need not be copied.
	body(request) [][]byte
	// decode adds one event to a draft. For an event that reports an error it returns a *complaint.
	decode(d *draft, event []byte) error
}

// A request is what goes into the body of one attempt.
type request struct {
	model       string
	profile     *Profile
	maxOutput   int
	temperature *float64
	toolsField  []byte
	history     []byte // as appendMessage has made it
}

// temperatureField is nil unless the user has set one, since many models refuse any.
func (r request) temperatureField() []byte {
	if r.temperature == nil {
		return nil
	}
	return field("temperature", *r.temperature)
}

// isBlank reports whether s is only white space, which servers refuse as a block of its own.
func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

func hasImage(m message.Message) bool {
	return slices.ContainsFunc(m.Parts, func(part message.Part) bool {
		_, isImage := part.(message.Image)
		return isImage
	})
}

func dataURL(image message.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
