package session

import "agentd/agent/event"

// A Run is what is known of one run of a session.
type Run struct {
	event.Start
	Steps    int
	Turn     int // of an autonomous run
	Spending event.Spending
	Result   *event.Result // nil while it goes on, and if its process died

	Tightened    bool // its Approval was made stricter in mid-run, or that of a run which it resumes
	FailedChecks int  // at its end, with those of a run that this one takes over

	place     int  // the log had so many records before it
	isCounted bool // its spending is in [State.Earlier]
}

// end gives a run that is taken out of its middle a result, so that it does not pass for one that crashed.
func (r *Run) end() {
	if r.Result == nil {
		r.Result = &event.Result{Stop: event.Cancelled}
	}
}

// CutShort reports whether a run that is not going was ended by a crash or a closed editor.
func (r Run) CutShort() bool { return r.Session != "" && (r.Result == nil || r.Result.Abandoned) }

// KeepsApproval reports whether to resume a run that is not going must not loosen its approval mode.
func (r Run) KeepsApproval() bool { return r.Approval != "" && (r.CutShort() || r.Tightened) }

func (s *State) start(start event.Start) {
	s.leaveSideRun("")
	s.Isolated = s.Isolated || start.Copy != ""
	if !start.IsSideRun() {
		s.Work.follow(s.Run)
	}
	for i := range s.comebacks {
		s.comebacks[i] = comeback{}
	}
	s.Earlier = s.Spending()
	s.previous = s.Run
	s.Run = Run{Start: start, Tightened: s.Run.Tightened, FailedChecks: s.Run.FailedChecks, place: s.records}
	if start.Auto != nil {
		s.Run.Turn = start.Auto.TurnsUsed
	}
}

func (s *State) end(result event.Result) {
	s.Run.Result = &result
	s.Run.Spending = result.Spending
	if !result.Abandoned {
		s.Run.FailedChecks = 0
	}
	s.leaveSideRun(result.Text)
}

// HasProposal reports whether the last run has proposed a plan, which now waits to be started.
func (s *State) HasProposal() bool {
	return s.Run.Kind == event.Planning && s.Run.Result != nil && s.Run.Result.Stop == event.Completed
}
