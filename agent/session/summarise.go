package session

import (
	"context"

	"agentd/agent/event"
	"agentd/agent/provider"
)

// Summarise replaces the whole history by a summary, because the user wants that. Nothing forces it,
// so if the summary fails or saves no room, the history stays as it is.
func (s *Session) Summarise(ctx context.Context, with Summariser) error {
	const longest = 12_000 // bytes, of the notes
	used, allowed := with.Model.Room(ctx, &s.History)
	messages := asSent(s.History.Messages(), with.Model)
	most := min(provider.Bytes(allowed)/6, longest)
	notes, err := with.takeNotes(ctx, messages[1:], provider.Bytes(allowed)*2/3, most)
	if err != nil {
		return err
	}
	if notes.failure != "" {
		return &event.Ending{Stop: event.Provider, Detail: "the conversation could not be summarised, and stays as it is: " + s.redact(notes.failure)}
	}
	c := Compaction{Compaction: event.Compaction{Kind: event.Summary, Tokens: used, Asked: true}, Before: len(messages)}
	c.Summary = s.summary(notes, len(messages), most) + with.Briefing(most)
	if sizeOf(c.apply(messages)) >= sizeOf(messages) {
		return s.Append(event.Warning{Text: "A summary would be no shorter than the conversation, so that stays as it is."})
	}
	return s.Append(c)
}
