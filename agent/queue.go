package agent

import (
	"iter"
	"sync"

	"agentd/agent/event"
)

// A queue carries a run's events to its door. Adding never waits, so a slow door
// cannot hold up the run; text that is waiting is merged, to keep the queue short.
type queue struct {
	pendingMu sync.Mutex
	pending   []event.Event
	text      []byte // it comes after pending
	isThought bool   // that text is reasoning
	ready     chan struct{}
}

func newQueue() *queue { return &queue{ready: make(chan struct{}, 1)} }

func (q *queue) add(e event.Event) {
	q.pendingMu.Lock()
	switch piece := e.(type) {
	case event.Text:
		q.addText(piece.Text, false)
	case event.Reasoning:
		q.addText(piece.Text, true)
	default:
		q.flushText()
		q.pending = append(q.pending, e)
	}
	q.pendingMu.Unlock()
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

func (q *queue) addText(piece string, isThought bool) {
	if isThought != q.isThought {
		q.flushText()
	}
	q.isThought = isThought
	q.text = append(q.text, piece...)
}

func (q *queue) flushText() {
	switch {
	case len(q.text) == 0:
	case q.isThought:
		q.pending = append(q.pending, event.Reasoning{Text: string(q.text)})
	default:
		q.pending = append(q.pending, event.Text{Text: string(q.text)})
	}
	q.text = q.text[:0]
}

// all yields the events, up to the [event.Result].
func (q *queue) all() iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for range q.ready {
			q.pendingMu.Lock()
			q.flushText()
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
