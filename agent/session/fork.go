package session

import (
	"fmt"
	"slices"

	"agentd/agent/event"
	"agentd/internal/text"
)

// Forked is the state of a fork that has had no run of its own.
const Forked = "forked"

// PointOf returns the point of one of the user's messages, which count from 1.
func (s *State) PointOf(message int) (Point, error) {
	if message < 1 || message > len(s.Points) {
		return Point{}, fmt.Errorf("there is no message %d: the conversation has %s of yours", message, text.Count(len(s.Points), "message"))
	}
	return s.Points[message-1], nil
}

// Fork makes a new session with the conversation of another up to just before a message, or for 0 with
// all of it. It returns the new id, and the point of that message.
func (s *Store) Fork(from Info, message int) (id string, point Point, err error) {
	log, err := s.Log(from.ID)
	if err != nil {
		return "", Point{}, err
	}
	point.place = len(log)
	if message != 0 {
		if point, err = log.State().PointOf(message); err != nil {
			return "", Point{}, err
		}
	}
	id = NewID()
	records := append(log.inherited(point.place, id), event.Fork{From: from.ID, Message: message})
	records = append(records, log.NewsAt(point)...)
	title := text.Brief("Fork of "+from.Title, 100)
	return id, point, asStoreError(s.db.CreateFrom(from.ID, id, title, encode(records...)))
}

// own returns the records that were not copied from another session.
func (l Log) own() Log {
	for i, record := range slices.Backward(l) {
		if _, isFork := record.(event.Fork); isFork {
			return l[i+1:]
		}
	}
	return l
}

// inherited returns what a fork with an id takes over of the first n records.
func (l Log) inherited(n int, id string) []Record {
	stands := map[int]bool{}
	for _, place := range l.standing() {
		stands[place] = true
	}
	var records []Record
	for i, record := range l[:n] {
		switch r := record.(type) {
		case Intent, Reversal:
			continue
		case Change:
			if !stands[i] {
				continue
			}
			r.Inherited = true
			record = r
		case event.Start:
			r.Session = id
			record = r
		case event.Result:
			r.Session = id
			record = r
		}
		records = append(records, record)
	}
	return records
}
