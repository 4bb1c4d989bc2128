package session

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/event"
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
}

// MakeRoom compacts the history if the next request would not leave room for an answer: by
// dropping old tool output, and if that is not enough by a summary. It goes well below the
// limit, since each compaction costs the provider's cache.
func (s *Session) MakeRoom(ctx context.Context, with Summariser) error {
	used, allowed := with.Model.Room(ctx, &s.History)
	if used <= allowed {
		return nil
	}
	messages := s.History.Messages()
	lastStep := max(lastIndex(messages, func(m message.Message) bool { return m.Role == message.Assistant }), 0)

	// How many bytes the messages after the system prompt may have, going by this model's tokens.
	fixed := sizeOf(messages[:1]) + with.Model.ToolBytes()
	budget := max((sizeOf(messages[1:])+fixed)*allowed/used-fixed, 0) * 2 / 3

	c := Compaction{Compaction: event.Compaction{Kind: event.DroppedOutput, Tokens: used}}
	left := func() int { return sizeOf(c.apply(messages)[1:]) }
	c.Before = resultsToDrop(messages[:lastStep], sizeOf(messages[1:])-budget)
	if sizeOf(messages[lastStep+1:]) > budget*2/3 && left() > budget {
		results := max(len(messages[lastStep].Calls()), 1)
		c.Clip = max(budget*2/3/results, 400)
	}
	if left() > budget && lastStep > 2 {
		summary, err := s.summarise(ctx, with, lastStep, provider.Bytes(allowed)*2/3, budget/3)
		if err != nil {
			return err
		}
		c.Kind = event.Summary
		c.Before = lastStep
		c.Summary = summary
	}
	// One message that is too large must not end the session for good.
	if before := left(); before > budget*3/2 {
		c.Trim = max(budget/3, 1000)
		c.Spare = max(lastIndex(messages, func(m message.Message) bool { return isSaid(m, s.Said) }), 0)
		c.Attached = c.Trim + max(budget-left(), 0)
		c.Trimmed = left() < before
	}
	if left() >= sizeOf(messages[1:]) {
		return nil // there is nothing left to drop
	}
	return s.Append(c)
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

// summarise returns the message that stands for those before the one at end: the user's own
// words and the changed files, which agentd keeps itself, and the model's notes of at most so
// many bytes. The model is shown no more than is readable.
func (s *Session) summarise(ctx context.Context, with Summariser, end, readable, most int) (string, error) {
	messages := s.History.Messages()
	with.Observer.Text = nil
	with.Observer.Reasoning = nil
	notes, err := with.Model.Aside(ctx, summaryPrompt+digest(messages[1:end], readable-len(summaryPrompt)), &with.Observer)
	if failure, ok := errors.AsType[*provider.Error](err); ok && slices.Contains([]provider.Kind{provider.Overflow, provider.Empty, provider.Provider}, failure.Kind) {
		notes = digest(messages[1:end], most) // better a bare list than no run
	} else if err != nil {
		return "", err
	}

	said := s.Said
	for _, m := range slices.Backward(messages[end:]) {
		if isSaid(m, said) {
			said = said[:len(said)-1] // it stays as it is
		}
	}
	var b strings.Builder
	b.WriteString("[agentd] The conversation so far was too long, and has been summarised.\n")
	for i, m := range said {
		shorten := trim
		if i == len(s.Said)-1 {
			shorten = trimAttached // the newest words stay whole
		}
		fmt.Fprintf(&b, "\nThe user said:\n%s\n", shorten(m, max(2*most, 2000)).Text())
	}
	if changed := s.Changed.Files.Since(0); len(changed) > 0 {
		fmt.Fprintf(&b, "\nFiles that you have changed: %s\n", text.Brief(strings.Join(changed, ", "), max(most, 2000)))
	}
	fmt.Fprintf(&b, "\nYour notes:\n%s\n", text.Head(s.redact(notes), max(most, 600)))
	b.WriteString(with.Briefing(max(most, 1000)))
	return b.String(), nil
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
