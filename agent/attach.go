package agent

import (
	"fmt"
	"slices"
	"strings"

	"agentd/agent/message"
	"agentd/agent/session"
	"agentd/workspace/files"
)

const (
	maxImages = 20 // of one message

	// wordsForImages stand in for those of a message that has only images.
	wordsForImages = "Look at what I have attached."
)

// takeIn returns foci with their images checked and scaled, or why one is refused.
func takeIn(foci []Focus) ([]Focus, error) {
	if count := countImages(foci); count > maxImages {
		return nil, fmt.Errorf("%d images were attached, and %d is the most. The agent can read the others itself, if they are in the workspace", count, maxImages)
	}
	foci = slices.Clone(foci)
	for i := range foci {
		if err := foci[i].TakeIn(); err != nil {
			return nil, err
		}
	}
	return foci, nil
}

func countImages(foci []Focus) (count int) {
	for _, focus := range foci {
		if focus.isImage() {
			count++
		}
	}
	return count
}

// prompt returns the message that the run begins with. It has no text if there is none.
func (l *launch) prompt() (prompt session.Prompt) {
	if l.req.Compact {
		return prompt
	}
	prompt.Text = l.session.Redact(l.req.Prompt)
	prompt.Typed = l.session.Redact(l.req.typed)
	prompt.ReadOnly = l.req.onlyReads()
	prompt.About, prompt.Attached = l.attach(l.req.Foci())
	if l.req.briefing != "" {
		l.secrets.Add(l.req.secrets...)
		prompt.Attached = append(prompt.Attached, message.Text{Text: "\n\n" + l.session.Redact(l.req.briefing)})
	}
	return prompt
}

// attach returns what a message refers to: its names, and the parts that the model gets.
func (l *launch) attach(foci []Focus) (about string, parts message.Parts) {
	tree := l.checkout.Files
	var names []string
	for _, focus := range foci {
		l.secrets.Add(files.SecretsInOutput(focus.Text)...)
		names = append(names, l.session.Redact(focus.about(tree)))
		parts = append(parts, message.Text{Text: "\n" + l.session.Redact(focus.describe(tree))})
		if focus.isClosed(tree) {
			continue
		}
		for _, image := range focus.images {
			image.Name = l.session.Redact(image.Name)
			parts = append(parts, image)
		}
	}
	return strings.Join(names, ", "), parts
}

// warningsAbout tells the user which of the files that they have attached are closed.
func (l *launch) warningsAbout(foci []Focus) (warnings []string) {
	tree := l.checkout.Files
	for _, focus := range foci {
		if (focus.isImage() || focus.Whole) && focus.isClosed(tree) {
			warnings = append(warnings, focus.name(tree)+" is not sent to the model, since it is protected or may hold secrets.")
		}
	}
	return warnings
}
