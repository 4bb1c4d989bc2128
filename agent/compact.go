package agent

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"agentd/agent/provider"
	"agentd/internal/text"
)

//go:embed prompts/compact.txt
var summaryPrompt string

// A compactRecord shortens the history. The log keeps everything.
type compactRecord struct {
	Compaction
	Before  int    `json:"before"`            // the results before this message are dropped
	Summary string `json:"summary,omitempty"` // if set, it stands for all messages before that one
	Clip    int    `json:"clip,omitempty"`    // if set, the results that stay are cut to so many bytes
	Trim    int    `json:"trim,omitempty"`    // and the other messages to so many,
	Spare   int    `json:"spare,omitempty"`   // but for this one: the newest prompt
}

const droppedResult = "[This output was dropped to save room. Call again if you need it]"

// apply returns the shortened messages.
func (c compactRecord) apply(messages []provider.Message) []provider.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		switch m.Detach(); {
		case m.Role != provider.Result:
			if c.Trim > 0 && i > 0 && i != c.Spare {
				trim(m, c.Trim)
			}
		case i < c.Before && len(m.Text) > len(droppedResult):
			m.Text = droppedResult
		case c.Clip > 0:
			m.Text = ends(m.Text, c.Clip)
		}
	}
	if c.Summary == "" {
		return messages
	}
	return slices.Concat(messages[:1], []provider.Message{{Role: provider.User, Text: c.Summary}}, messages[min(c.Before, len(messages)):])
}

// ends returns s, or its two ends if it has more than so many bytes.
func ends(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return text.Head(s, most/2) + "\n[Cut to fit your context. Ask for less at a time]\n" + strings.ToValidUTF8(s[len(s)-most/2:], "")
}

func trim(m *provider.Message, most int) {
	m.Text, m.Reasoning, m.Calls = ends(m.Text, most), ends(m.Reasoning, most), slices.Clone(m.Calls)
	for i := range m.Calls {
		if len(m.Calls[i].Arguments) > most {
			m.Calls[i].Arguments = `{"note":"The arguments were dropped to save room"}`
		}
	}
}

// shift returns where a message is after the compaction, or where its place has gone.
func (c compactRecord) shift(index int) int {
	if c.Summary == "" {
		return index
	}
	return 2 + max(index-c.Before, 0)
}

func sizeOf(messages ...provider.Message) (size int) {
	const framing = 60
	for _, m := range messages {
		size += framing + len(m.Text) + len(m.Reasoning)
		for _, call := range m.Calls {
			size += framing + len(call.Arguments)
		}
	}
	return size
}

// makeRoom compacts the history if the next request would not leave room for an answer:
// by dropping old tool output, and if that is not enough by a summary. It goes well
// below the limit, since each compaction costs the provider's cache.
func (r *Run) makeRoom(ctx context.Context, observer provider.Observer) error {
	history := &r.conversation.history
	used, allowed := r.model.Room(ctx, history)
	messages := history.Messages()
	if used <= allowed {
		return nil
	}
	last, newest := 0, 0 // where the last step starts, and where the newest prompt is
	prompts := r.conversation.prompts
	for i, m := range messages {
		if m.Role == provider.Assistant {
			last = i
		} else if m.Role == provider.User && m.Text == prompts[len(prompts)-1] {
			newest = i
		}
	}
	// How many bytes the messages after the system prompt may have, going by this model's tokens.
	fixed := sizeOf(messages[0]) + r.model.ToolBytes()
	budget := max((sizeOf(messages[1:]...)+fixed)*allowed/used-fixed, 0) * 2 / 3

	c := compactRecord{Compaction: Compaction{Kind: "dropped_output", Tokens: used}}
	for size := sizeOf(messages[1:]...); c.Before < last && size > budget; c.Before++ {
		if m := messages[c.Before]; m.Role == provider.Result {
			size -= max(len(m.Text)-len(droppedResult), 0)
		}
	}
	if results := len(messages[last].Calls); sizeOf(messages[last+1:]...) > budget*2/3 && sizeOf(c.apply(messages)[1:]...) > budget {
		c.Clip = max(budget*2/3/max(results, 1), 400)
	}
	if sizeOf(c.apply(messages)[1:]...) > budget && last > 2 {
		for _, m := range slices.Backward(messages[last:]) { // these stay as they are
			if n := len(prompts) - 1; n >= 0 && m.Role == provider.User && m.Text == prompts[n] {
				prompts = prompts[:n]
			}
		}
		summary, err := r.summarise(ctx, messages[1:last], prompts, provider.Bytes(allowed)*2/3, budget/3, observer)
		if err != nil {
			return err
		}
		c.Kind, c.Before, c.Summary = "summary", last, summary
	}
	// One message that is too large must not end the session for good.
	if sizeOf(c.apply(messages)[1:]...) > budget*3/2 {
		c.Trim, c.Spare = max(budget/3, 1000), newest
	}
	if sizeOf(c.apply(messages)...) >= sizeOf(messages...) {
		return nil // there is nothing left to drop
	}
	return r.record(c)
}

// summarise returns the message that stands for others: the user's own words and the
// changed files, which agentd keeps itself, and the model's notes of at most so many bytes.
func (r *Run) summarise(ctx context.Context, messages []provider.Message, prompts []string, readable, most int, observer provider.Observer) (string, error) {
	observer.Text = nil
	work := retell(messages, readable-len(summaryPrompt))
	notes, err := r.model.Aside(ctx, summaryPrompt+work, &observer)
	if stop, _ := stopFor(err); stop == Stop(provider.Overflow) || stop == Stop(provider.Empty) || stop == Stop(provider.Provider) {
		notes, err = retell(messages, most), nil // better a bare list than no run
	}
	if err != nil {
		return "", err
	}
	var b strings.Builder
	b.WriteString("[agentd] The conversation so far was too long, and has been summarised.\n")
	for i, prompt := range prompts {
		if i < len(r.conversation.prompts)-1 {
			prompt = ends(prompt, max(2*most, 2000))
		}
		fmt.Fprintf(&b, "\nThe user said:\n%s\n", prompt)
	}
	if changed := r.changedFiles(0); len(changed) > 0 {
		fmt.Fprintf(&b, "\nFiles that you have changed: %s\n", text.Brief(strings.Join(changed, ", "), max(most, 2000)))
	}
	fmt.Fprintf(&b, "\nYour notes:\n%s\n", text.Head(r.redact(notes), max(most, 600)))
	if r.pilot != nil {
		b.WriteString(r.pilot.briefing(max(most, 1000)))
	}
	return b.String(), nil
}

// retell returns messages as plain text of about so many bytes at most. The first has the
// task or the last summary, so it gets the most room; of too many, the newest stay.
func retell(messages []provider.Message, most int) string {
	first := text.Head(messages[0].Text, most/3) + "\n"
	share, left := max((most-len(first))/len(messages), 200), most-len(first)
	var lines []string
	for _, m := range slices.Backward(messages[1:]) {
		line := string(m.Role) + ": " + text.Brief(m.Text, share)
		for _, call := range m.Calls {
			line += " " + call.Name + text.Brief(call.Arguments, share/len(m.Calls)+40) //nolint:modernize // there are few
		}
		if left -= len(line) + 1; left < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return first + strings.Join(lines, "\n")
}
