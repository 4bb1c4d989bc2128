package session

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/message"
	"agentd/agent/provider"
	"agentd/internal/text"
)

//go:embed prompts/compact.txt
var summaryPrompt string

// A Summariser has what it takes to write a summary of the history.
type Summariser struct {
	Model    *provider.Client
	Observer provider.Observer
	Briefing func(most int) string // what the model must still know, in about so many bytes
	Wish     string                // what the user wants the notes to keep, if they have said
}

// notes are what is kept of the model's own work in a summary.
type notes struct {
	text    string
	failure string // why the model wrote none, if it did not; text is then a bare list of its steps
}

func (n notes) warning() string {
	return "The conversation could not be summarised: " + n.failure + ". The model goes on from your messages and a list of its steps, and may have forgotten what it found."
}

// takeNotes has the model write notes on messages, of which it is shown no more than is readable.
// If it cannot, a list of about so many bytes is better than no run. An error is one that would
// end the run at its next call anyway, and leaves the history whole for a resume.
func (with Summariser) takeNotes(ctx context.Context, messages []message.Message, readable, most int) (notes, error) {
	with.Observer.Text = nil
	with.Observer.Reasoning = nil
	observer := &with.Observer
	prompt := summaryPrompt
	if with.Wish != "" {
		prompt = "The user wants these notes to keep, above all: " + with.Wish + "\n" + prompt
	}
	for tries := 1; ; tries++ {
		shown := digest(messages, max(readable-len(prompt), 0))
		written, err := with.Model.Aside(ctx, prompt+shown, observer)
		if err == nil && strings.TrimSpace(written) != "" {
			return notes{text: written}, nil
		}
		if err == nil {
			err = &provider.Error{Kind: provider.Empty, Message: "the model's answer had no text"}
		}
		failure, ok := errors.AsType[*provider.Error](err)
		if !ok || triesFor(failure.Kind) == 0 {
			return notes{}, err
		}
		if tries >= triesFor(failure.Kind) {
			return notes{text: digest(messages, most), failure: strings.TrimSuffix(text.Brief(failure.Message, 400), ".")}, nil
		}
		// Less input fits a smaller context, and takes less thought and a shorter answer.
		readable = len(prompt) + len(shown)/2
		if failure.Kind != provider.Overflow {
			observer = nil // what waiting could mend has been waited for
		}
	}
}

// triesFor returns how often a summary is asked for that fails in some way, or 0 if that ends the run.
func triesFor(failure provider.Kind) int {
	switch failure {
	case provider.Overflow:
		return 4
	case provider.Empty, provider.Provider:
		return 2
	}
	return 0
}

// summary returns the message that stands for those before the one at end: the user's own
// words and the changed files, which agentd keeps itself, and notes of about so many bytes at most.
func (s *Session) summary(n notes, end, most int) string {
	said := s.Said
	for _, m := range slices.Backward(s.History.Messages()[end:]) {
		if isSaid(m, said) {
			said = said[:len(said)-1] // it stays as it is
		}
	}
	opening := "has been summarised."
	heading := "Your notes:"
	if n.failure != "" {
		opening = "has been dropped. No summary could be written (" + s.redact(n.failure) + ")."
		heading = "This is only a list of your steps, each cut short. Read again what you need, and do not guess at what is missing:"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "[agentd] The conversation so far was too long, and %s\n", opening)
	for i, m := range said {
		shorten := trim
		if i == len(s.Said)-1 {
			shorten = trimAttached // the newest words stay whole
		}
		fmt.Fprintf(&b, "\nThe user said:\n%s\n", shorten(m.WithoutImages(droppedImage), max(2*most, 2000)).Text())
	}
	for _, decision := range s.Decided {
		fmt.Fprintf(&b, "\nYou asked: %s\n", decision)
	}
	if changed := s.Changed.Files.Since(0); len(changed) > 0 {
		fmt.Fprintf(&b, "\nFiles that you have changed: %s\n", text.Brief(strings.Join(changed, ", "), max(most, 2000)))
	}
	// Notes end with what the model was about to do, so it is their middle that goes.
	fmt.Fprintf(&b, "\n%s\n%s\n", heading, text.Ends(s.redact(n.text), max(most, 600), "[Cut to fit your context]"))
	return b.String()
}

// digest returns messages as plain text of about so many bytes at most. The first has the
// task or the last summary, so it gets the most room; of too many, the newest stay.
func digest(messages []message.Message, most int) string {
	first := text.Head(messages[0].Text(), most/3) + "\n"
	left := most - len(first)
	share := max(left/len(messages), 200)
	var lines []string
	for _, m := range slices.Backward(messages[1:]) {
		pieces := []string{string(m.Role) + ": " + text.Brief(m.Text(), share)}
		calls := m.Calls()
		for _, call := range calls {
			pieces = append(pieces, call.Name+text.Brief(call.Arguments, share/len(calls)+40))
		}
		line := strings.Join(pieces, " ")
		left -= len(line) + 1
		if left < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return first + strings.Join(lines, "\n")
}
