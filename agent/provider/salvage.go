package provider

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/agent/message"
)

// A Situation helps to tell a call that a model has written out from an example of one. The zero
// value suits a caller that runs nothing.
type Situation struct {
	Asked  string // the user's last words
	Begun  string // the answer so far, if the model is to go on with it
	Warned bool   // the model has had the advice of a [Slip] with WroteCall

	// Harmless reports whether a call only reads. If it is nil, every call is taken to.
	Harmless func(message.Call) bool
}

var (
	asksForExample = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:show|give|tell)\b.{0,40}\b(?:an?|some|one) (?:\w+ )?(?:example|sample)|\b(?:example|sample)s?\b.{0,40}\b(?:tool.call|a call|\w+_\w+ call)|` +
			`\b(?:call|json)s?\b.{0,60}\blooks? like|\bhow (?:would|do) you call`)
	})
	announcesExample = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\bfor (?:example|instance)\b|\ban example\b|\bexample(?: call)?\W*$|\be\.g\.|\blooks? like\W*(?:this\W*)?$|\bwould (?:be|look|write|send|use|call)\b`)
	})
)

// A salvage looks in a reply without calls for those that its server has failed to take out of the words.
// docs/replies.md has a table of what becomes of each kind.
type salvage struct {
	Situation
	client *Client
}

// calls returns the calls to run, and the text without them. A call that is not run, and that
// cannot be the answer either, is a [*Slip].
func (s salvage) calls(said, thought string, truncated bool) (string, []message.Call, error) {
	var place quoting
	place.read(s.Begun)
	if found := findMarkup(said, place); found != nil {
		calls, err := s.fromMarkup(found, truncated)
		return found.prose, calls, err
	}
	if truncated {
		return said, nil, nil
	}
	if isBlank(said) || strings.HasSuffix(strings.TrimSpace(said), ":") {
		calls, err := s.fromThought(thought, said)
		return said, calls, err
	}
	calls, err := s.fromJSON(said)
	if len(calls) > 0 {
		said = ""
	}
	return said, calls, err
}

// fromThought is for a reply that has no answer, or only leads up to something.
func (s salvage) fromThought(thought, said string) ([]message.Call, error) {
	found := findMarkup(thought, quoting{})
	if found == nil || !found.clear && !isBlank(said) {
		return nil, nil
	}
	if !found.clear || !isBlank(said) {
		return nil, newSlip("the model wrote a tool call in its reasoning",
			"Your last reply had a tool call inside its reasoning, where nothing is run. End the reasoning first, and then make the call.")
	}
	return s.fromMarkup(found, false)
}

func (s salvage) fromMarkup(found *marked, truncated bool) ([]message.Call, error) {
	switch {
	case truncated:
		return nil, newSlip("the output limit cut off a tool call",
			"The output limit cut off your last reply, so its tool call was not run. Do it in smaller pieces.")
	case len(found.calls) == 0:
		return nil, newSlip("the model wrote a malformed tool call as text",
			"Your last reply had a malformed tool call in its text, so nothing was run. Make the call again, in the exact form that you were given for tools.")
	}
	calls := s.typed(found.calls)
	if name := s.unknownTool(calls); name != "" {
		return nil, newSlip("the model wrote a call of "+name+", which is no tool",
			"Your last reply called "+name+", but there is no such tool. Use one of: "+strings.Join(s.client.toolNames, ", ")+".")
	}
	lastLine := found.prose[strings.LastIndexByte(found.prose, '\n')+1:]
	mayBeExample := asksForExample().MatchString(s.Asked) || announcesExample().MatchString(lastLine)
	switch {
	case !found.clear, mayBeExample && (!s.Warned || !s.harmless(calls)):
		return nil, writtenCallSlip(calls)
	case s.hosted() && !s.Warned && !s.harmless(calls):
		return nil, writtenCallSlip(calls)
	}
	return calls, nil
}

// fromJSON is for a reply that is nothing but the JSON of calls. That is how some small models
// make every call, and also how any model shows one.
func (s salvage) fromJSON(said string) ([]message.Call, error) {
	bare := unfence(said)
	fenced := bare != strings.TrimSpace(said)
	if s.Begun != "" || strings.IndexAny(bare, "{[") != 0 {
		return nil, nil
	}
	calls := s.typed(callsInJSON(bare))
	if len(calls) == 0 || len(calls) > maxCalls || s.unknownTool(calls) != "" || asksForExample().MatchString(s.Asked) {
		return nil, nil
	}
	hosted := s.hosted()
	switch {
	case hosted && (fenced || s.Warned):
		return nil, nil
	case !hosted && (s.harmless(calls) || s.Warned && !fenced):
		return calls, nil
	}
	return nil, writtenCallSlip(calls)
}

func writtenCallSlip(calls []message.Call) *Slip {
	slip := newSlip("the model wrote a call of "+calls[0].Name+" as text",
		"Your last reply had a call of "+calls[0].Name+" written out as text, so it was not run, and the reply was dropped. "+
			"To run it, make a real tool call, with no code fence around it and no words after it. "+
			"To show it as an example, say so in a sentence and put it in a code fence, or else it may be run.")
	slip.WroteCall = true
	return slip
}

func (s salvage) typed(written []writtenCall) []message.Call {
	var calls []message.Call
	for _, call := range written {
		if call.texts != nil {
			call.arguments = typedArguments(call.texts, s.client.parametersOf(call.name))
		}
		calls = append(calls, message.Call{Name: call.name, Arguments: call.arguments})
	}
	return calls
}

// unknownTool returns the first name among calls that no tool has, or "".
func (s salvage) unknownTool(calls []message.Call) string {
	for _, call := range calls {
		if !slices.Contains(s.client.toolNames, call.Name) {
			return PlainName(call.Name)
		}
	}
	return ""
}

// hosted reports whether the model is a service's, which can be expected to make real calls. Of a
// server that is known only by its address, HTTPS is the sign.
func (s salvage) hosted() bool {
	model := s.client.model
	return model.Preset().Hosted() || !model.Preset().Local() && strings.HasPrefix(model.URL(), "https:")
}

func (s salvage) harmless(calls []message.Call) bool {
	return s.Harmless == nil || !slices.ContainsFunc(calls, func(call message.Call) bool { return !s.Harmless(call) })
}
