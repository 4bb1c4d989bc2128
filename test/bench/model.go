package main

import (
	"bytes"
	"net/http"          //nolint:depguard // this is the model's side
	"net/http/httptest" //nolint:depguard // likewise
	"strconv"
	"sync"
	"time"

	"agentd/internal/scripted"
)

// An exchange is one request and its reply. From arrived to answered, the time is the
// model's; from answered to the next arrival, the agent's own.
type exchange struct {
	request           []byte
	arrived, answered time.Time
}

// A model plays a script, and answers "done" after it. While an agent is being timed it
// only sends and receives: replies are encoded before the run, and requests are looked
// at after it.
type model struct {
	*httptest.Server

	mu        sync.Mutex
	replies   [][]byte
	exchanges []exchange
	atEnd     func() // runs while the agent waits for "done"
}

func newModel() *model {
	m := &model{}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) play(encode wire, script []scripted.Reply, atEnd func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies, m.exchanges, m.atEnd = nil, nil, atEnd
	for i, reply := range script {
		m.replies = append(m.replies, encode(strconv.Itoa(i), reply))
	}
	m.replies = append(m.replies, encode("end", scripted.Say("done")))
}

func (m *model) played() []exchange {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.exchanges
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	arrived := time.Now()
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	last := len(m.replies) - 1
	if len(m.exchanges) == last && m.atEnd != nil {
		m.atEnd()
	}
	reply := m.replies[min(len(m.exchanges), last)]
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
	m.exchanges = append(m.exchanges, exchange{body.Bytes(), arrived, time.Now()})
	_, _ = w.Write(reply)
}
