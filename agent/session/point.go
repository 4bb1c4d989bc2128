package session

import (
	"cmp"
	"maps"
	"slices"

	"agentd/agent/event"
	"agentd/agent/message"
	"agentd/agent/plan"
	"agentd/internal/text"
	"agentd/workspace/files"
)

// A Point is a message of the user's, as a place to go back to.
type Point struct {
	Text  string // as the user typed it
	Plans bool   // it was for a planning run

	// The changes from this turn and step on came after it.
	Turn, FromStep int

	Processes int // so many had been started before it

	place  int // the log had so many records before it, and before any run that it began
	before *moment
}

// Input returns the message for the user to edit. One that only planned must not come back as one that works.
func (p Point) Input() string {
	if p.Plans {
		return "/plan " + p.Text
	}
	return p.Text
}

// A moment is the part of a [State] that can go back. Money, and the counts of turns and steps, only go on.
// It is never changed, and shares all that is large with the state, since there is one for every message.
type moment struct {
	conversation Conversation
	run          Run
	plan         plan.Plan
	sightings    []map[string]string
	reverted     []files.Amendment
	aside        *moment
	work         Work // it goes back only together with the files
}

// A comeback is what a redo restores.
type comeback struct {
	moment *moment // nil once a run has come after it
	points []Point
}

func (s *State) moment() *moment {
	return &moment{
		conversation: s.snapshot(), run: s.Run, plan: s.Plan.Clone(),
		sightings: slices.Clip(s.sightings), reverted: slices.Clip(s.Reverted), aside: s.aside, work: s.Work.clone(),
	}
}

// mark notes the point for a message that is about to be heard.
func (s *State) mark(typed string, beginsTurn bool) {
	point := Point{Text: typed, Turn: s.Turns, FromStep: s.Steps() + 1, Processes: s.Started, place: s.records, before: s.moment()}
	point.Plans = s.Run.Kind == event.Planning
	point.before.run.end()
	if beginsTurn {
		point.Turn++
		point.FromStep = 0
		point.before.run = s.previous
	}
	// Mail that an earlier run left unread comes between a run's start and its prompt.
	if beginsTurn && (len(s.Points) == 0 || s.Points[len(s.Points)-1].place < s.Run.place) {
		point.place = s.Run.place
	}
	s.Points = append(slices.Clip(s.Points), point)
}

// returnTo takes the conversation to a moment.
func (s *State) returnTo(m *moment) {
	s.Conversation.returnTo(m.conversation)
	s.Plan = m.plan.Clone()
	s.sightings = m.sightings
	s.Seen = map[string]string{}
	for _, seen := range m.sightings {
		maps.Copy(s.Seen, seen)
	}
	s.Reverted = m.reverted
	s.aside = m.aside
	s.LastDiff = ""
	s.Signals = append(s.Signals, Signal{Reset: true}, Signal{Forget: true})
}

// returnToRun makes an earlier run the last again, so that it is the one which a resume takes up.
func (s *State) returnToRun(run Run) {
	s.Earlier = s.Spending()
	s.Run = run
	s.Run.isCounted = true
}

func (s *State) undo(u event.Undo) {
	if u.Apply != 0 { // the model works in the copy, which is as it was
		s.comebacks = append(s.comebacks, comeback{})
		return
	}
	if u.FromStep == 0 { // the way out of a loop has a note of its own, and no redo
		s.comebacks = append(s.comebacks, comeback{moment: s.moment()})
		s.tell("The user has undone the changes of one of your turns. Do not make them again unless asked.\n" + text.Head(u.String(), 4000))
	}
	s.Work.undo(u)
}

func (s *State) rewind(r event.Rewind) {
	s.comebacks = append(s.comebacks, comeback{moment: s.moment(), points: s.Points})
	if r.Message < 1 || r.Message > len(s.Points) {
		return
	}
	before := s.Points[r.Message-1].before
	if !r.TakesConversation() {
		s.Work.undo(r)
		s.tell("The user has taken back your changes since one of their messages. Do not make them again unless asked.\n" + text.Head(r.Account().String(), 4000))
		return
	}
	s.Points = s.Points[:r.Message-1]
	s.returnTo(before)
	s.returnToRun(before.run)
	if r.TakesFiles() {
		s.Work = before.work.clone()
	}
}

func (s *State) redo(r event.Redo) {
	if len(s.comebacks) == 0 {
		return
	}
	last := s.comebacks[len(s.comebacks)-1]
	s.comebacks = s.comebacks[:len(s.comebacks)-1]
	if r.Applied {
		return
	}
	if last.moment != nil {
		s.Work = last.moment.work.clone()
		s.Plan = last.moment.plan.Clone()
	}
	if r.Conversation && last.moment != nil {
		s.Points = last.points
		s.returnTo(last.moment)
		s.returnToRun(last.moment.run)
		return
	}
	s.tell("The user has brought back changes of yours that they had taken back.\n" + text.Head(r.Account().String(), 4000))
}

// forked starts the session's own life. What the other one had spent stays that one's.
func (s *State) forked() {
	s.leaveSideRun("")
	s.Run.end()
	s.Run.isCounted = true
	s.Earlier = event.Spending{}
	s.comebacks = nil
}

// setAside gives a review its fresh context: the system prompt, and nothing else.
func (s *State) setAside() {
	aside := s.moment()
	system := s.History.Messages()
	s.returnTo(&moment{conversation: Conversation{Instructed: map[string]int{}}, aside: aside})
	if len(system) > 0 {
		s.add(system[0])
	}
}

// leaveSideRun ends a review or a compaction. Neither takes the place of the run before it. Of a
// review, the conversation keeps only what the user said, and the answer.
func (s *State) leaveSideRun(answer string) {
	if aside := s.aside; aside != nil {
		said := s.Said
		s.returnTo(aside)
		s.Work = aside.work.clone()
		for _, m := range said {
			s.hear(wordsOf(m), nil)
		}
		s.add(message.New(message.Assistant, cmp.Or(answer, "The review was stopped before it had any findings.")))
	}
	if s.Run.IsSideRun() {
		s.returnToRun(s.previous)
	}
}
