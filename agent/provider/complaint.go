package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"agentd/internal/text"
)

// A complaint is an error as a server puts it in JSON.
type complaint complaintFields

// complaintFields is a complaint without its UnmarshalJSON.
type complaintFields struct {
	Message       string `json:"message"`
	Type          string `json:"type"`
	Param         string `json:"param"` // the field of the request that is at fault
	Code          any    `json:"code"`  // a word, or an HTTP status
	ContextTokens int    `json:"n_ctx"` // from llama.cpp
	Metadata      struct {
		Raw any `json:"raw"` // the words of OpenRouter's upstream
	} `json:"metadata"`
}

func (c *complaint) Error() string { return c.Message }

// UnmarshalJSON takes an object or a string, and keeps anything else as the message. It never
// fails, since an error in an odd form must still reach the user.
func (c *complaint) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
		return nil
	case '"':
		_ = json.Unmarshal(data, &c.Message)
	case '{':
		_ = json.Unmarshal(data, (*complaintFields)(c))
	}
	c.Message = cmp.Or(c.Message, string(data))
	if upstream, ok := c.Metadata.Raw.(string); ok {
		c.Message += ": " + upstream
	}
	return nil
}

// findComplaint returns the "error" of a body, which may be inside a list, or nil.
func findComplaint(body []byte) *complaint {
	var envelope struct {
		Error *complaint `json:"error"`
	}
	if err := json.Unmarshal(bytes.Trim(body, "[] \r\n"), &envelope); err != nil {
		return nil
	}
	return envelope.Error
}

// statusWords are parts of an error's type or code, with the status for which each stands.
// The first that matches counts.
var statusWords = []struct {
	word   string
	status int
}{
	{"rate_limit", http.StatusTooManyRequests},
	{"permission", http.StatusForbidden},
	{"billing", http.StatusPaymentRequired},
	{"authentication", http.StatusUnauthorized},
	{"invalid_", http.StatusBadRequest},
}

// isVerdict reports whether the server has judged the request's content, as in bio_policy or image_too_large.
func (c *complaint) isVerdict() bool {
	code, _ := c.Code.(string)
	return text.Mentions(code, "policy", "content_filter", "invalid_prompt", "image", "data_residency")
}

// impliedStatus returns the status that a complaint would have had, had it come before the stream began.
func (c *complaint) impliedStatus() int {
	code := fmt.Sprint(c.Code)
	if status, err := strconv.Atoi(code); err == nil && status >= http.StatusBadRequest {
		return status
	}
	if c.isVerdict() {
		return http.StatusBadRequest
	}
	for _, entry := range statusWords {
		if strings.Contains(c.Type, entry.word) || strings.Contains(code, entry.word) {
			return entry.status
		}
	}
	return http.StatusInternalServerError
}
