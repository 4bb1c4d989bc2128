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
	Asked string // the user's last words
	Begun string // the answer so far, if the model is to go on with it
	// PointedOut are the Tools of the [Slip] that this very reply answers, if it answers one.
	PointedOut []string

	// Harmless reports whether a call only reads. If it is nil, every call is taken to.
	Harmless func(message.Call) bool
}

// asksForExample only adds to the rules that need no language: it stops a model that repeats its example when asked about it.
var asksForExample = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:show|give|tell)\b.{0,40}\b(?:an?|some|one) (?:\w+ )?(?:example|sample)|\b(?:example|sample)s?\b.{0,40}\b(?:tool.call|a call|\w+_\w+ call)|` +
		`\b(?:call|json)s?\b.{0,60}\blooks? like|\bhow (?:would|do) you call`)
})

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
	if isBlank(said) {
		calls, err := s.fromThought(thought)
		return said, calls, err
	}
	if asksForExample().MatchString(s.Asked) {
		return said, nil, nil
	}
	if calls := s.onlyJSON(said); len(calls) > 0 {
		return s.fromJSON(said, calls)
	}
	return said, nil, s.doubtAnswer(said, thought, place)
}

// fromThought is for a reply that has no text.
func (s salvage) fromThought(thought string) ([]message.Call, error) {
	found := findMarkup(thought, quoting{})
	if found == nil {
		return nil, nil
	}
	if !found.clear {
		return nil, thoughtCallSlip(nil)
	}
	calls := s.typed(found.calls)
	if s.unknownTool(calls) != "" {
		return s.fromMarkup(found, false)
	}
	// A thought shows nobody an example, but the model may only have weighed the call.
	if !s.harmless(calls) && !s.confirmed(calls) {
		return nil, thoughtCallSlip(calls)
	}
	return calls, nil
}

// doubtAnswer returns a slip for an answer that may have been meant to come with a call. What the model says to that stands.
func (s salvage) doubtAnswer(said, thought string, place quoting) error {
	if len(s.PointedOut) > 0 {
		return nil
	}
	if found := findUnmarked(said, place); found != nil {
		if calls := s.typed(found.calls); s.unknownTool(calls) == "" {
			return writtenCallSlip(calls)
		}
	}
	if found := findMarkup(thought, quoting{}); found != nil && found.clear {
		return thoughtCallSlip(s.typed(found.calls))
	}
	return nil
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
	if !s.mayRun(found, calls) {
		return nil, writtenCallSlip(calls)
	}
	return calls, nil
}

// mayRun tells calls in markup from examples. Words around a call can make it an example in any
// language, and so can the user's, so one that changes something must stand alone. A local server's
// own parser would run it then. A service's would have, so there it must also be confirmed.
func (s salvage) mayRun(found *marked, calls []message.Call) bool {
	askedFor := asksForExample().MatchString(s.Asked)
	switch {
	case !found.clear:
		return false
	case s.harmless(calls):
		return s.confirmed(calls) || !askedFor && !found.announced
	}
	return !askedFor && found.prose == "" && (!s.hosted() || s.confirmed(calls))
}

// confirmed reports whether the model has written calls again that it has just been asked about.
// It is not shown the reply that was dropped, so their arguments may differ.
func (s salvage) confirmed(calls []message.Call) bool {
	return !slices.ContainsFunc(calls, func(call message.Call) bool { return !slices.Contains(s.PointedOut, call.Name) })
}

// onlyJSON returns the calls of a reply that is nothing but their JSON. That is how some small
// models make every call, and also how any model shows one.
func (s salvage) onlyJSON(said string) []message.Call {
	bare := unfence(said)
	if s.Begun != "" || strings.IndexAny(bare, "{[") != 0 {
		return nil
	}
	calls := s.typed(callsInJSON(bare))
	if len(calls) > maxCalls || s.unknownTool(calls) != "" {
		return nil
	}
	return calls
}

func (s salvage) fromJSON(said string, calls []message.Call) (string, []message.Call, error) {
	fenced := unfence(said) != strings.TrimSpace(said)
	hosted := s.hosted()
	switch {
	case hosted && (fenced || len(s.PointedOut) > 0):
		return said, nil, nil
	case !hosted && (s.harmless(calls) || s.confirmed(calls) && !fenced):
		return "", calls, nil
	}
	return "", nil, writtenCallSlip(calls)
}

func writtenCallSlip(calls []message.Call) *Slip {
	slip := newSlip("the model wrote a call of "+calls[0].Name+" as text",
		"Your last reply had a call of "+calls[0].Name+" written out as text, so it was not run, and the reply was dropped. "+
			"If you want it run, make a real tool call as your whole reply, with no words and no code fence around it. "+
			"If it was an example, give your answer again with the call in a code fence, after a sentence that says so.")
	slip.Tools = toolsOf(calls)
	return slip
}

func thoughtCallSlip(calls []message.Call) *Slip {
	slip := newSlip("the model wrote a tool call in its reasoning",
		"Your last reply had a tool call inside its reasoning, so it was not run, and the reply was dropped. "+
			"If you want it run, end the reasoning first, and then make the call as your whole reply. If not, give your answer.")
	slip.Tools = toolsOf(calls)
	return slip
}

func toolsOf(calls []message.Call) []string {
	var names []string
	for _, call := range calls {
		names = append(names, call.Name)
	}
	return names
}

// isOnlyCall reports whether a reply makes a call, in any form, and says next to nothing beside it.
func (s salvage) isOnlyCall(reply message.Message) bool {
	const longestLeadIn = 200
	said := reply.Text()
	if found := findMarkup(said, quoting{}); found != nil {
		return len(found.prose)+len(found.rest) <= longestLeadIn
	}
	if found := findUnmarked(unfence(said), quoting{}); found != nil && s.unknownTool(s.typed(found.calls)) == "" {
		return len(found.prose)+len(found.rest) <= longestLeadIn
	}
	return len(reply.Calls()) > 0 && len(said) <= longestLeadIn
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
