package guard

import "strings"

// A Text says whether a result has anything that the model had not read.
type Text string

// The kinds of text.
const (
	NewText  Text = ""
	SeenText Text = "seen"
	NoText   Text = "none"
)

// Seen is the lines that the model has before it, each with its source, such as a file. The same
// line from another source is news about that one.
type Seen map[Digest]struct{}

// Add takes in a text that is without its noise, and says what it was to the model.
func (s Seen) Add(source Digest, text string) Text {
	kind := NoText
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		digest := source.With(DigestOf(line))
		if _, known := s[digest]; !known {
			s[digest] = struct{}{}
			kind = NewText
		} else if kind == NoText {
			kind = SeenText
		}
	}
	return kind
}
