package session

import (
	"cmp"
	"maps"
	"slices"

	"agentd/agent/event"
	"agentd/agent/guard"
	"agentd/agent/message"
	"agentd/agent/plan"
	"agentd/workspace/files"
)

// A State is all that a session's log amounts to at one record. Only [State.apply] changes
// it, so it is the same whether the session is live, replayed or resumed.
type State struct {
	Conversation
	Run     Run            // the last, which may be going
	Earlier event.Spending // of the runs before that

	Plan      plan.Plan
	PlanMoves int // counts the changes that closed, added or tried a task

	Changed  Changed
	Work     Work
	LastDiff string            // the last edit of this turn
	Intents  []Intent          // of the call that is running
	Seen     map[string]string // what the agent has seen of the files
	Reverted []files.Amendment // what it has been told of, and Seen lacks
	Started  int               // counts the background processes
	Signals  []Signal          // for the guard

	Isolated bool // it works in a copy, and always will

	Points []Point // one for each of the user's messages

	sightings []map[string]string // what Seen was merged from, in order
	records   int                 // that have been applied
	previous  Run                 // the one before the last
	aside     *moment             // the conversation, while a review has a context of its own
	comebacks []comeback          // for each undo and rewind that stands, the last at the end
}

// Changed says, by name, in which turn the agent last changed each thing.
type Changed struct {
	Files   Turns
	InGit   Turns // branches and the like
	Rebuilt Turns // folders such as node_modules

	InBackground map[string]bool // the files whose last change is a process's, of which the model has not been told
}

// Turns maps names to turns.
type Turns map[string]int

// Since returns, in order, the names whose turn is this one or later.
func (t Turns) Since(turn int) []string {
	names := []string{}
	for name, last := range t {
		if last >= turn {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// A Signal is one thing that the guard must hear of. The guard itself is not part of the
// state, since its limits are those of the run that restores it.
type Signal struct {
	Observed *guard.Observation
	Reset    bool // the user has spoken
	Reprieve bool
	Disturb  bool // someone else has changed files
	Forget   bool // the history has lost results
}

func newState() *State {
	return &State{
		Conversation: Conversation{Instructed: map[string]int{}},
		Changed:      Changed{Files: Turns{}, InGit: Turns{}, Rebuilt: Turns{}, InBackground: map[string]bool{}},
		Seen:         map[string]string{},
	}
}

// Spending returns what all runs of the session have used.
func (s *State) Spending() event.Spending {
	if s.Run.isCounted {
		return s.Earlier
	}
	return s.Earlier.Plus(s.Run.Spending)
}

// HasOpenCall reports whether a call or a check has begun, or is to, and has no result.
func (s *State) HasOpenCall() bool { return len(s.Open) > 0 || len(s.Intents) > 0 }

// apply is the one fold over the log.
func (s *State) apply(record Record) {
	switch r := record.(type) {
	case event.Start:
		s.start(r)
	case event.Tightened:
		s.Run.Approval = r.Approval
		s.Run.Tightened = true
	case event.Turn:
		s.Run.Turn = r.Number
	case event.Spending:
		s.Run.Spending = r
	case event.Result:
		s.end(r)

	case System:
		s.add(message.New(message.System, r.Text))
	case Prompt:
		s.beginTurn(r)
	case Steering:
		s.mark(r.Text, false)
		s.hear(r.Text, r.Attached)
		s.Signals = append(s.Signals, Signal{Reset: true})
	case event.Question:
		s.ask(r)
	case event.Answer:
		s.decide(r.Choice)
	case event.Notice:
		s.tell(r.Text)
	case Note:
		s.note(r)
	case Sightings:
		s.see(r.Seen)
		s.Reverted = s.Reverted[min(r.Adopted, len(s.Reverted)):]
	case Reply:
		s.Run.Steps++
		s.Run.Spending = r.Spending
		s.reply(r)
	case event.CutOff:
		s.add(message.New(message.Assistant, r.Text))
		s.tell("The run was stopped at this point of your answer.")

	case event.ToolCall:
		s.announce(r)
	case Intent:
		s.Intents = append(s.Intents, r)
	case Change:
		s.change(r)
	case Outcome:
		s.finishCall(r)
	case Check:
		s.Intents = nil
		s.Work.check(r.Checked)
	case Refuted:
		s.Run.FailedChecks++
	case PlanChange:
		s.changePlan(r.Change)
	case Reset:
		s.Signals = append(s.Signals, Signal{Reset: !r.Reprieve, Reprieve: r.Reprieve})

	case Compaction:
		s.compact(r)
		s.Signals = append(s.Signals, Signal{Forget: true})
	case LostImages:
		s.loseImages(r)
	case Rollback:
		s.rollBack(r.To)
		s.Signals = append(s.Signals, Signal{Forget: true})
	case event.Undo:
		s.undo(r)
	case event.Rewind:
		s.rewind(r)
	case event.Redo:
		s.redo(r)
	case event.Fork:
		s.forked()
	case event.Discard:
		s.discard()
	}
	s.records++
}

func (s *State) beginTurn(p Prompt) {
	s.mark(cmp.Or(p.Typed, p.Text), true)
	if s.Run.Kind == event.Reviewing {
		s.setAside()
	}
	s.Turns++
	s.ReadOnly = p.ReadOnly
	s.LastDiff = ""
	s.Work.beginTurn()
	s.Run.Tightened = false
	s.Run.FailedChecks = 0
	if s.Plan.Current() == nil {
		s.Plan = plan.Plan{} // a finished plan says nothing of the next job
		s.Planned = false
	}
	s.hear(p.Text, p.Attached)
	s.Signals = append(s.Signals, Signal{Reset: true})
}

func (s *State) see(seen map[string]string) {
	if len(seen) > 0 {
		s.sightings = append(s.sightings, seen)
		maps.Copy(s.Seen, seen)
	}
}

func (s *State) note(n Note) {
	if n.Folder != "" {
		s.Instructed[n.Folder] = len(s.History.Messages())
	}
	s.add(message.New(message.User, n.Text))
	s.see(n.Seen)
	s.Reverted = append(s.Reverted, n.Reverted...)
	if n.Seen != nil || n.Reverted != nil {
		s.Signals = append(s.Signals, Signal{Disturb: true})
	}
	for name := range n.Seen {
		delete(s.Changed.InBackground, name)
	}
}

func (s *State) finishCall(o Outcome) {
	s.answerCall(message.NewResult(o.ID, o.Text).With(o.Images))
	s.Intents = nil
	s.Work.check(o.Checked)
	s.LastDiff = cmp.Or(o.Diff, s.LastDiff)
	s.see(o.Seen)
	if o.Started != "" {
		s.Started++
	}
	if o.Plan != nil {
		s.changePlan(*o.Plan)
	}
	if o.Observed != nil {
		s.Signals = append(s.Signals, Signal{Observed: o.Observed})
	}
}

func (s *State) changePlan(c plan.Change) {
	s.Plan.Apply(c)
	s.Planned = s.Planned || c.Proposal
	if len(c.Add) > 0 || c.Failed || c.Status == plan.Done || c.Status == plan.Skipped {
		s.PlanMoves++
	}
}

func (s *State) change(c Change) {
	if c.Apply != 0 || c.Shared != nil {
		return // a merge is no work of the model's
	}
	if !c.Background {
		s.Intents = nil
	}
	s.Work.change(c)
	for _, d := range c.Deltas {
		name, _, _ := d.Versions()
		switch {
		case d.IsFile():
			s.Changed.Files[name] = c.Turn
			s.Changed.InBackground[name] = c.Background
			if !d.Ignored {
				s.Plan.Link(name)
			}
		case d.IsRebuilt():
			s.Changed.Rebuilt[name] = c.Turn
		case d.Git != nil:
			for _, ref := range d.Git.Names() {
				s.Changed.InGit[ref] = c.Turn
			}
		case d.InGit != "":
			s.Changed.InGit["files in "+string(d.InGit)] = c.Turn
		}
	}
}
