package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/agent/config"
	"agentd/internal/text"
)

// How servers say things for which they have no status of their own, in lower case.
var (
	overflowWords = []string{
		"context length", "context_length", "context window", "context size", "context limit", "maximum model length",
		"prompt is too long", "exceeds the maximum number of tokens", "tokens to keep", "exceed the configured limit",
	}
	temporaryWords = []string{"overload", "rate limit", "rate-limit", "upstream", "capacity", "busy", "try again"}
)

// refusal describes a response whose status is not a success.
func (c *Client) refusal(resp *http.Response, body []byte) *Error {
	said := findComplaint(body)
	if said == nil {
		// Some servers send the fields with no envelope, and some no JSON at all.
		said = &complaint{}
		_ = json.Unmarshal(body, (*complaintFields)(said))
		said.Message = cmp.Or(said.Message, resp.Header.Get("Location"), string(body))
	}
	e := c.classify(resp.StatusCode, said)
	e.retryAfter = parseRetryAfter(resp.Header.Get("Retry-After"))
	return e
}

// parseRetryAfter takes seconds or a date, and returns nil for anything else.
func parseRetryAfter(header string) *time.Duration {
	const mostSeconds = 1e9 // so that a Duration holds it
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		return new(time.Duration(min(seconds, mostSeconds) * float64(time.Second)))
	}
	if date, err := http.ParseTime(header); err == nil {
		return new(max(time.Until(date), 0))
	}
	return nil
}

// classify decides what kind of failure a complaint is, and adds what the user can do about it.
func (c *Client) classify(status int, said *complaint) *Error {
	words := c.quote(said.Message, 2000)
	lowerWords := strings.ToLower(words)
	summary := fmt.Sprintf("%s answered %d: %s", c.profile.url, status, cmp.Or(words, http.StatusText(status)))
	e := &Error{
		Kind:    Provider,
		status:  status,
		Message: strings.TrimSuffix(summary, "."),
		busy:    status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(said.Type)+lowerWords, "overload"),
	}
	switch {
	case isOverflow(status, said, lowerWords):
		e.Kind = Overflow
		e.contextTokens = cmp.Or(said.ContextTokens, contextNamedIn(words))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		e.Kind = Auth
		e.Message += ". " + c.keyAdvice()
	case isOutOfCredit(status, said, lowerWords):
		e.Kind = Quota
	case status == http.StatusTooManyRequests:
		e.Kind = RateLimit
		e.temporary = true
	case said.isVerdict():
		// It would be the same the next time, and paid for again.
	case strings.Contains(lowerWords, "/v1/responses") && c.model.Format() == config.WireChat:
		e.Message += `. Set model.wire = "responses"`
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		e.temporary = true
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		e.temporary = text.Mentions(lowerWords, temporaryWords...)
	case status == http.StatusNotFound && !strings.Contains(c.profile.url, "/v1"):
		e.Message += ". model.base_url has no /v1, which most servers need at its end"
	case status == http.StatusNotFound:
		e.Message += ". Check model.name, and model.base_url, which usually ends in /v1"
	case status/100 == 3:
		e.Message += ". Redirects are not followed: put the final address in model.base_url"
	}
	// Some servers answer 500 when their chat template objects, and OpenRouter 404 for an ability that a model lacks.
	mendable := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusInternalServerError}
	if e.Kind == Provider && slices.Contains(mendable, status) && !e.busy {
		e.refusal = text.Join(": ", c.quote(said.Param, 100), words)
	}
	return e
}

func isOverflow(status int, said *complaint, lowerWords string) bool {
	if status == http.StatusTooManyRequests {
		return false // a limit on tokens a minute can be worded much the same
	}
	return status == http.StatusRequestEntityTooLarge ||
		said.Code == "context_length_exceeded" ||
		text.Mentions(lowerWords, overflowWords...)
}

func isOutOfCredit(status int, said *complaint, lowerWords string) bool {
	return status == http.StatusPaymentRequired ||
		said.Code == "insufficient_quota" ||
		said.Type == "insufficient_quota" ||
		strings.Contains(lowerWords, "credit balance is too low")
}

// contextNamedIn returns the size of the context that an overflow's message names, or 0.
func contextNamedIn(words string) int {
	const (
		afterName  = `(?:context (?:length|size|window)|model length|tokens allowed|configured limit)(?: is| of| only)* \(?(\d{3,})`
		comparison = `> (\d{3,})`
	)
	found := regexp.MustCompile(`(?i)` + afterName + `|` + comparison).FindStringSubmatch(words)
	if found == nil {
		return 0
	}
	size, _ := strconv.Atoi(cmp.Or(found[1], found[2]))
	return size
}

func (c *Client) keyAdvice() string {
	switch {
	case c.keys != nil:
		return "Check the key that model.api_key_command prints"
	case c.key != "":
		return "Check the key"
	case c.model.APIKeyEnv != "":
		return "No key was sent, since " + c.model.APIKeyEnv + " is not set"
	}
	return "No key was sent: name its variable with `agentd setup`"
}
