package guard

import (
	"fmt"

	"agentd/internal/text"
)

// A Kind says what has not moved.
type Kind string

// The kinds. All but the last two are loops.
const (
	Stalled     Kind = "stalled"
	Repeat      Kind = "repeat"
	ToAndFro    Kind = "to_and_fro"
	SameEdit    Kind = "same_edit"
	SameError   Kind = "same_error"
	Attempts    Kind = "failed_attempts"
	SameFailure Kind = "same_failure"
	Rechecks    Kind = "rechecks"
	SameTarget  Kind = "same_target"
	SameStatus  Kind = "same_status"
	Exploring   Kind = "exploring"
	Checkpoint  Kind = "checkpoint"
)

// A Level says what to do about trouble.
type Level int

// The levels, as they escalate.
const (
	Fine Level = iota
	Warn
	Block
	Stuck
)

// A Verdict is the guard's opinion of a call. The zero Verdict is no objection.
type Verdict struct {
	Level   Level
	Kind    Kind
	Tool    string
	Count   int
	Failing bool // the call has failed
	Since   int  // the step at which a loop began
	New     bool // it starts an episode, of which the user has not heard yet

	// Since the last progress:
	Steps int
	Cost  float64
}

// IsLoop reports whether the verdict is about going in circles, and not only about
// exploring for long.
func (v Verdict) IsLoop() bool { return v.Level > Fine && v.Kind != Exploring && v.Kind != Checkpoint }

// String says what the trouble is, with the agent as the subject left out.
func (v Verdict) String() string {
	const leastToMention = 0.01 // USD
	words := v.unmoved()
	if v.IsLoop() && v.Steps > 0 && v.Cost >= leastToMention {
		words += fmt.Sprintf(" (%s spent since the last progress)", text.Dollars(v.Cost))
	}
	return words
}

func (v Verdict) unmoved() string {
	outcome := "result"
	if v.Failing {
		outcome = "failure"
	}
	switch v.Kind {
	case Stalled:
		return fmt.Sprintf("taken %d steps that brought nothing new: no text that was not seen before, no check with another outcome, and no edit that helped", v.Count)
	case Repeat:
		return fmt.Sprintf("made the same %s call %d times, with the same %s and nothing changed", v.Tool, v.Count, outcome)
	case ToAndFro:
		return fmt.Sprintf("changed files to and fro, and come back to the same point with %s %d times", v.Tool, v.Count)
	case SameEdit:
		return fmt.Sprintf("made the same edit with %s %d times", v.Tool, v.Count)
	case SameError:
		return fmt.Sprintf("got the same error from %d %s calls that hardly differ", v.Count, v.Tool)
	case Attempts:
		return fmt.Sprintf("got the same error from %d different calls", v.Count)
	case SameFailure:
		return fmt.Sprintf("got the same failure %d times, and none of the edits between has moved it", v.Count)
	case Rechecks:
		return fmt.Sprintf("run %d more checks that passed in the same words, with nothing changed", v.Count)
	case SameTarget:
		return fmt.Sprintf("looked at the same unchanged thing %d times in a row with %s", v.Count, v.Tool)
	case SameStatus:
		return fmt.Sprintf("asked git for the same unchanged status %d times", v.Count)
	case Exploring, Checkpoint:
		return fmt.Sprintf("made %d exploring calls without an edit or a check", v.Count)
	}
	return ""
}

// Advice returns one line for the model.
func (v Verdict) Advice() string {
	next := "Do not repeat it. Use what you know to take a different step, or say what blocks you."
	switch v.Kind {
	case Stalled, Rechecks:
		next = "If the work is done, give your answer now. If not, take a different step, or say what blocks you."
	case ToAndFro:
		next = "Neither version works. Find the cause before you edit again, or say what blocks you."
	case SameEdit:
		next = "It worked each time, so the file may now have it several times. Read the file, and take out what is too much."
	case SameError, Attempts:
		next = "Read the error: it is the approach that is wrong, not the spelling. Take another, or say what blocks you."
	case SameFailure:
		next = "Find its cause before you edit again, or say what blocks you. If it is no part of your task, leave it out of your check."
	case Exploring:
		next = "If you know enough, act or answer now. If not, name the one thing that you still need."
	case Checkpoint:
		next = "Write a checkpoint before the next call: the facts so far, your hypothesis, and the next decisive action."
	default:
	}
	return fmt.Sprintf("you have %v. %s", v, next)
}
