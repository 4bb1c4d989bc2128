package provider

import (
	"errors"
	"strings"
	"time"

	"agentd/internal/text"
)

// A Slip is a reply that is of no use through the model's own mistake. It has been paid for, and
// belongs in no history. Told of the mistake, the model may do better.
type Slip struct {
	Advice string // for the model
	// Tools are those of the written calls that the advice asks about, if it does.
	Tools []string

	failure *Error
}

func (s *Slip) Error() string { return s.failure.Message }

// Unwrap returns the [*Error] that a slip is to a caller who does not ask again.
func (s *Slip) Unwrap() error { return s.failure }

func newSlip(what, advice string) *Slip {
	return &Slip{Advice: advice, failure: &Error{Kind: Provider, Message: what}}
}

func repetitionSlip() *Slip {
	slip := newSlip("the model's reply kept repeating itself",
		"Your last reply kept repeating itself, and was dropped. Take the next step, and be brief. If the task needs that much repeated text, make it with a command.")
	// Chance has a part in a loop, so it is worth asking again even without a word.
	slip.failure.temporary = true
	slip.failure.retryAfter = new(time.Duration(0))
	return slip
}

func overthinkingSlip() *Slip {
	slip := newSlip("the model used up its output limit before it answered. Raise model.max_output_tokens, or lower model.effort",
		"Your last reply reached the output limit while you were still thinking, and was dropped. Think only briefly, and take one small step now.")
	slip.failure.Kind = Empty
	return slip
}

func rejectedCallSlip(words string) *Slip {
	return newSlip("the server rejected the model's tool call: "+words,
		"The server rejected your last reply, so nothing was run: "+text.Brief(words, 500)+
			"\nCall only the tools that you were given, with arguments that match their schemas.")
}

// rejectionWords are how servers say that they could make no call of what the model generated, in lower case.
var rejectionWords = []string{
	// Groq, also through a gateway
	"tool_use_failed", "output_parse_failed", "failed_generation", "tool call validation failed", "failed to call a function", "but model called a tool",
	// Ollama and llama.cpp
	"error parsing tool call", "failed to parse tool call",
	// Gemini
	"malformed_function_call", "unexpected_tool_call",
	// Bedrock
	"invalid sequence as part of tooluse",
}

func isRejection(words string) bool { return text.Mentions(strings.ToLower(words), rejectionWords...) }

// blame returns the failure of an exchange: a slip, if it is the model's mistake and not the server's.
func (c *Client) blame(err error) error {
	failure := c.asError(err)
	words := failure.Message
	code := ""
	if said, ok := errors.AsType[*complaint](err); ok {
		code, _ = said.Code.(string)
	}
	// The server's words may quote the call, and so be classed by what that says.
	mayBeSlip := failure.Kind == Provider || failure.Kind == Overflow
	if !mayBeSlip || !isRejection(code+" "+words) {
		return failure
	}
	if _, own, found := strings.Cut(words, ": "); found {
		words = own // without the server's address
	}
	slip := rejectedCallSlip(words)
	slip.failure.temporary = failure.temporary
	return slip
}
