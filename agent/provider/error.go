package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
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

	temporary  bool
	busy       bool // the server has turned the request away for now
	retryAfter *time.Duration
	context    int // of an overflow: the size that the server named, if it did
}

func (e *Error) Error() string { return e.Message }

// asError describes a failure to talk to the server.
func (c *Client) asError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	_, unanswered := errors.AsType[*url.Error](err)
	op, _ := errors.AsType[*net.OpError](err)
	cause := err
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	switch {
	case errors.Is(err, errSilent):
		return &Error{Kind: Provider, temporary: true, Message: fmt.Sprintf("the model at %s went silent. If it is only slow, raise retry.stall or retry.first_byte", c.model.URL())}
	case op != nil && (op.Op == "dial" || op.Op == "proxyconnect"), unanswered && text.Mentions(err.Error(), "tls:", "HTTPS client", "invalid header"):
		// An address that has never worked is far more likely wrong than briefly down.
		return &Error{Kind: Provider, temporary: c.server.answered, Message: fmt.Sprintf(
			"cannot reach the model at %s (%v). Check that its server is running, or choose another with `agentd setup`", c.model.URL(), cause)}
	}
	return &Error{Kind: Provider, temporary: true, Message: fmt.Sprintf("the connection to %s was lost (%v)", c.model.URL(), cause)}
}

// A complaint is the error in a server's JSON.
type complaint struct {
	Message  string `json:"message"`
	Type     string `json:"type"`
	Code     any    `json:"code"`
	Context  int    `json:"n_ctx"` // from llama.cpp
	Metadata struct {
		Raw any `json:"raw"` // the words of OpenRouter's upstream
	} `json:"metadata"`
}

func (c *complaint) Error() string { return c.Message }

// parseComplaint finds {"error": {…}} or {"error": "…"}, also inside a list.
func parseComplaint(data []byte) (complaint, bool) {
	var body struct {
		Error json.RawMessage `json:"error"`
	}
	if json.Unmarshal(bytes.Trim(data, "[] \r\n"), &body) != nil || len(body.Error) == 0 || string(body.Error) == "null" {
		return complaint{}, false
	}
	var c complaint
	if json.Unmarshal(body.Error, &c.Message) != nil {
		_ = json.Unmarshal(body.Error, &c)
	}
	c.Message = cmp.Or(c.Message, string(body.Error))
	if raw, ok := c.Metadata.Raw.(string); ok {
		c.Message += ": " + raw
	}
	return c, true
}

// errorEvent returns the error in a successful response's event, or nil.
func (c *Client) errorEvent(data []byte) error {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return nil
	}
	said, ok := parseComplaint(data)
	if !ok {
		return nil
	}
	return c.streamError(said)
}

// streamError describes an error that came under a status of success.
func (c *Client) streamError(said complaint) *Error {
	status, err := strconv.Atoi(fmt.Sprint(said.Code))
	if err != nil || status < 400 {
		kind := fmt.Sprint(said.Type, said.Code)
		status = http.StatusInternalServerError
		for word, code := range map[string]int{"rate_limit": 429, "authentication": 401, "permission": 403, "billing": 402, "invalid_": 400} {
			if strings.Contains(kind, word) && (status == http.StatusInternalServerError || code > status) {
				status = code
			}
		}
	}
	return c.classify(status, said)
}

// refusal describes a response whose status is not a success.
func (c *Client) refusal(resp *http.Response, body []byte) *Error {
	said, ok := parseComplaint(body)
	if !ok && json.Unmarshal(body, &said) != nil || said.Message == "" {
		said.Message = cmp.Or(resp.Header.Get("Location"), string(body))
	}
	e := c.classify(resp.StatusCode, said)
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil && seconds >= 0 {
		e.retryAfter = new(time.Duration(min(seconds, 1e9) * float64(time.Second)))
	} else if at, err := http.ParseTime(after); err == nil {
		e.retryAfter = new(max(time.Until(at), 0))
	}
	return e
}

func (c *Client) classify(status int, said complaint) *Error {
	words := text.Brief(Redact(said.Message, c.key), 500)
	e := &Error{Kind: Provider, Message: strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", c.model.URL(), status, cmp.Or(words, http.StatusText(status))), ".")}
	e.busy = status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(said.Type+words), "overload")
	switch {
	case status != http.StatusTooManyRequests && (said.Code == "context_length_exceeded" || status == http.StatusRequestEntityTooLarge || text.Mentions(strings.ToLower(words), overflowWords...)):
		e.Kind, e.context = Overflow, cmp.Or(said.Context, namedContext(words))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		e.Kind = Auth
		switch {
		case c.key != "":
			e.Message += ". Check the key"
		case c.model.APIKeyEnv != "":
			e.Message += ". No key was sent, since " + c.model.APIKeyEnv + " is not set"
		default:
			e.Message += ". No key was sent: name its variable with `agentd setup`"
		}
	case status == http.StatusPaymentRequired, said.Code == "insufficient_quota", said.Type == "insufficient_quota", strings.Contains(words, "credit balance is too low"):
		e.Kind = Quota
	case status == http.StatusTooManyRequests:
		e.Kind, e.temporary = RateLimit, true
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		e.temporary = true
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		e.temporary = text.Mentions(strings.ToLower(words), "overload", "rate limit", "rate-limit", "upstream", "capacity", "busy", "try again")
	case status == http.StatusNotFound && !strings.Contains(c.model.URL(), "/v1"):
		e.Message += ". model.base_url has no /v1, which most servers need at its end"
	case status == http.StatusNotFound:
		e.Message += ". Check model.name, and model.base_url, which usually ends in /v1"
	case status/100 == 3:
		e.Message += ". Redirects are not followed: put the final address in model.base_url"
	}
	return e
}
