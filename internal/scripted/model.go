// Package scripted owns the stand-in for a model in the demo and in the tests: a Chat
// Completions server that answers from a script.
package scripted

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
)

// A Model answers each request with the next reply of its script, and with "done"
// after the last. It is an [http.Handler], and for use without a network also an
// [http.RoundTripper].
type Model struct {
	scriptMu sync.Mutex // guards both, so that the order of the requests is that of the replies
	script   []Reply
	requests []Request
}

// Play replaces the rest of the script.
func (m *Model) Play(replies ...Reply) {
	m.scriptMu.Lock()
	defer m.scriptMu.Unlock()
	m.script = replies
}

// Requests returns the requests so far.
func (m *Model) Requests() []Request {
	m.scriptMu.Lock()
	defer m.scriptMu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := Request{Header: r.Header}
	req.Body, _ = io.ReadAll(r.Body)
	if r.Method != http.MethodPost || !json.Valid(req.Body) {
		http.NotFound(w, r)
		return
	}
	_ = json.Unmarshal(req.Body, &req) // a request in another format has only its body
	reply, number := m.nextReply(req)
	if reply.Before != nil {
		reply.Before()
	}
	if reply.Raw != nil {
		reply.Raw(w, r)
	} else {
		reply.Stream(w, number, len(req.Body))
	}
}

// nextReply records a request, and returns its reply and its number, from 1.
func (m *Model) nextReply(req Request) (Reply, int) {
	m.scriptMu.Lock()
	defer m.scriptMu.Unlock()
	m.requests = append(m.requests, req)
	reply := Say("done")
	if len(m.script) > 0 {
		reply = m.script[0]
		m.script = m.script[1:]
	}
	return reply, len(m.requests)
}

// RoundTrip answers in memory.
func (m *Model) RoundTrip(r *http.Request) (*http.Response, error) {
	w := &recorder{response: http.Response{StatusCode: http.StatusOK, Header: http.Header{}}}
	m.ServeHTTP(w, r)
	w.response.Body = io.NopCloser(&w.Buffer)
	return &w.response, nil
}

type recorder struct {
	bytes.Buffer
	response http.Response
}

func (w *recorder) Header() http.Header    { return w.response.Header }
func (w *recorder) WriteHeader(status int) { w.response.StatusCode = status }

// A Request is what the model was asked.
type Request struct {
	Header    http.Header `json:"-"`
	Body      []byte      `json:"-"`
	MaxTokens int         `json:"max_tokens"`
	Messages  []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
		CallID  string `json:"tool_call_id"`
		Calls   []struct {
			ID string `json:"id"`
		} `json:"tool_calls"`
	} `json:"messages"`
}

// Texts returns the content of the messages with this role, or of all for "".
func (r Request) Texts(role string) []string {
	var texts []string
	for _, m := range r.Messages {
		if role == "" || m.Role == role {
			texts = append(texts, m.Content)
		}
	}
	return texts
}

// WellFormed reports whether each call is followed by exactly one result.
func (r Request) WellFormed() bool {
	var open []string
	for _, m := range r.Messages {
		switch {
		case m.Role == "tool" && len(open) > 0 && open[0] == m.CallID:
			open = open[1:]
		case m.Role == "tool" || len(open) > 0:
			return false
		}
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
	}
	return len(open) == 0
}
