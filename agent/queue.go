package agent

import (
	"iter"
	"sync"

	"agentd/agent/event"
)

// A queue carries a run's events to its door. Adding never waits, so a slow door
// cannot hold up the run; text or reasoning that is waiting is merged, to keep the queue short.
type queue struct {
	pendingMu sync.Mutex
	pending   []event.Event
	text      []byte // it comes after pending
	reasoning []byte // so does this, and one of the two is empty
	ready     chan struct{}
}

func newQueue() *queue { return &queue{ready: make(chan struct{}, 1)} }

func (q *queue) add(e event.Event) {
	q.pendingMu.Lock()
	switch piece := e.(type) {
	case event.Text:
		q.flushReasoning()
		q.text = append(q.text, piece.Text...)
	case event.Reasoning:
		q.flushText()
		q.reasoning = append(q.reasoning, piece.Text...)
	default:
		q.flushText()
		q.flushReasoning()
		q.pending = append(q.pending, e)
	}
	q.pendingMu.Unlock()
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

func (q *queue) flushText() {
	if len(q.text) > 0 {
		q.pending = append(q.pending, event.Text{Text: string(q.text)})
		q.text = q.text[:0]
	}
}

func (q *queue) flushReasoning() {
	if len(q.reasoning) > 0 {
		q.pending = append(q.pending, event.Reasoning{Text: string(q.reasoning)})
		q.reasoning = q.reasoning[:0]
	}
}

// all yields the events, up to the [event.Result].
func (q *queue) all() iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for range q.ready {
			q.pendingMu.Lock()
			q.flushText()
			q.flushReasoning()
			batch := q.pending
			q.pending = nil
			q.pendingMu.Unlock()
			for _, e := range batch {
				_, last := e.(event.Result)
				if !yield(e) || last {
					return
				}
			}
		}
	}
}
