package provider

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxReplySize = 8 << 20
	maxCalls     = 256
)

// A stream assembles a reply, in whichever format it comes.
type stream struct {
	onText func(string)

	id              string
	text, reasoning strings.Builder
	calls           []*partialCall
	thoughts        []*partialThought
	variant         string
	finish          string // in the words of Chat Completions
	usage           Usage
	size            int  // bytes generated
	callsSize       int  // of the arguments of calls that came whole
	turnedAway      bool // the server refused before it had generated anything
}

type partialCall struct {
	Call
	index     *int
	arguments strings.Builder
}

type partialThought struct {
	fields object
	pieces map[string]*strings.Builder // of the fields that grow
	after  int
}

// details are those of OpenAI's usage.
type details struct {
	Cached    int `json:"cached_tokens"`
	Written   int `json:"cache_write_tokens"`
	Reasoning int `json:"reasoning_tokens"`
}

func (s *stream) say(piece string) {
	if piece != "" {
		s.text.WriteString(piece)
		s.size += len(piece)
		s.onText(piece)
	}
}

func (s *stream) think(piece string) {
	s.reasoning.WriteString(piece)
	s.size += len(piece)
}

func (s *stream) addThought(fields object) {
	s.thoughts = append(s.thoughts, &partialThought{fields, map[string]*strings.Builder{}, len(s.calls)})
	s.size += len(encode(fields))
}

// extend adds a piece to a thought: its named fields are appended, and the rest are set.
func (s *stream) extend(t *partialThought, piece object, growing ...string) {
	for _, name := range growing {
		if more, ok := piece[name].(string); ok {
			if t.pieces[name] == nil {
				start, _ := t.fields[name].(string)
				t.pieces[name] = &strings.Builder{}
				t.pieces[name].WriteString(start)
			}
			t.pieces[name].WriteString(more)
			s.size += len(more)
		}
	}
	for name, value := range piece {
		if _, known := t.fields[name]; !known && t.pieces[name] == nil {
			s.size += len(name) + len(encode(value))
		}
		t.fields[name] = value
	}
}

func (s *stream) checkSize() error {
	if s.size > maxReplySize || len(s.calls) > maxCalls {
		s.finish = ""
		return &Error{Kind: Provider, Message: "the model's reply is past the limit of 8 MiB or 256 tool calls"}
	}
	return nil
}

// reply returns the finished reply. A stream that was cut looks like one that
// ended, so a finish reason is required.
func (s *stream) reply(tools []string) (Reply, error) {
	reply := Reply{
		Message:   Message{Role: Assistant, Text: s.text.String(), Reasoning: s.reasoning.String(), Variant: s.variant},
		Usage:     s.usage,
		Truncated: s.finish == "length",
	}
	for _, t := range s.thoughts {
		for name, whole := range t.pieces {
			t.fields[name] = whole.String()
		}
		reply.Thoughts = append(reply.Thoughts, Thought{encode(t.fields), t.after})
	}
	for i, call := range s.calls {
		call.Name, call.Arguments = cmp.Or(call.Name, "unnamed"), call.arguments.String()
		if call.Cut = reply.Truncated && i == len(s.calls)-1; !call.Cut {
			call.Arguments = mendJSON(call.Arguments)
		}
		reply.Calls = append(reply.Calls, call.Call)
	}
	if len(reply.Calls) == 0 && !reply.Truncated {
		reply.Text, reply.Calls = callsInText(reply.Text, tools)
	}
	empty := strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0
	switch {
	case s.finish == "" && !empty, slices.Contains([]string{"error", "abort", "insufficient_system_resource"}, s.finish):
		return Reply{}, &Error{Kind: Provider, temporary: true, Message: "the model's reply was cut off"}
	case s.finish == "content_filter":
		return Reply{}, &Error{Kind: Provider, Message: "the provider's content filter cut the reply off. Reword the task, or choose another model"}
	case empty && reply.Truncated:
		return Reply{}, &Error{Kind: Empty, Message: "the model used up its output limit before it answered. Raise model.max_output_tokens"}
	case empty:
		return Reply{}, &Error{Kind: Empty, temporary: true, Message: "the model gave an empty answer"}
	}
	return reply, nil
}
