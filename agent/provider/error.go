package provider

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"agentd/internal/text"
)

// A Kind of failure is also the stop of the run that it ends.
type Kind string

// The kinds of failure.
const (
	Auth      Kind = "auth"
	Quota     Kind = "quota"
	RateLimit Kind = "rate_limit"
	Provider  Kind = "provider"
	Empty     Kind = "empty"
	CostLimit Kind = "cost_limit"

	// Overflow means that the prompt does not fit the model's context. It is no stop: compact,
	// and try again.
	Overflow Kind = "overflow"
)

// An Error is a failed call. Its message is one line, with the provider's own words.
type Error struct {
	Kind    Kind
	Message string
	Daily   bool // of a CostLimit: it is that of all runs together, which no answer raises

	status        int    // of the server's refusal, if it is one
	refusal       string // the server's words, if they may be about the form of the request
	temporary     bool   // another attempt may succeed
	busy          bool   // the server has turned the request away for now
	retryAfter    *time.Duration
	contextTokens int // of an overflow: the size that the server named, if it did
}

func (e *Error) Error() string { return e.Message }

func isNotFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.status == http.StatusNotFound
}

// asError describes, for the user, whatever went wrong in talking to the server.
func (c *Client) asError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if said, ok := errors.AsType[*complaint](err); ok {
		return c.classify(said.impliedStatus(), said)
	}
	address := c.profile.url
	e := &Error{Kind: Provider}
	stray, isStray := errors.AsType[*notAStream](err)
	switch {
	case isStray:
		e.Message = fmt.Sprintf("%s did not answer with an event stream. Check model.base_url, which usually ends in /v1. It sent: %s", address, c.quote(string(stray.body), 300))
	case errors.Is(err, errSilent):
		e.Message = fmt.Sprintf("the model at %s went silent. If it is only slow, raise retry.stall or retry.first_byte", address)
		e.temporary = true
	case neverConnected(err):
		e.Message = fmt.Sprintf("cannot reach the model at %s (%v). Check that its server is running, or choose another with `agentd setup`", address, rootCause(err))
		// An address that has never worked is far more likely wrong than briefly down.
		e.temporary = c.answered
	default:
		e.Message = fmt.Sprintf("the connection to %s was lost (%v)", address, rootCause(err))
		e.temporary = true
	}
	return e
}

// neverConnected reports whether a request failed before it could be sent.
func neverConnected(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return true
	}
	_, unanswered := errors.AsType[*url.Error](err)
	return unanswered && text.Mentions(err.Error(), "tls:", "HTTPS client", "invalid header")
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
