package guard

import (
	"cmp"
	"time"
)

// A Class is what a call is for.
type Class string

// The classes.
const (
	Exploration Class = "exploration"
	Mutation    Class = "mutation" // it really changed the workspace
	Validation  Class = "validation"
	Status      Class = "status" // git status or git diff
	Other       Class = "other"
)

// An Observation is one finished call, reduced to digests so that it can be stored.
type Observation struct {
	// What is known before the call runs:
	Step    int    `json:"step"` // it grows with each reply of the model's
	Tool    string `json:"tool"`
	Class   Class  `json:"class"`
	Call    Digest `json:"call"`              // of the arguments, however they were spelled
	Command Digest `json:"command,omitempty"` // of one that does more than read, without the filters on its output
	Target  Digest `json:"target,omitempty"`  // of what an exploring call looks at

	// What came of it:
	Result  Digest `json:"result"`          // without its noise
	Shape   Digest `json:"shape,omitempty"` // of a command's failure, without all that could be random
	Gist    Digest `json:"gist,omitempty"`  // of the arguments of a call that failed: see [GistDigest]
	Text    Text   `json:"text,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Error   bool   `json:"error,omitempty"`   // it failed by a mistake, and its result says which
	Blocked bool   `json:"blocked,omitempty"` // by [Guard.Check]

	// What it did:
	Change Digest        `json:"change,omitempty"` // see [ChangeDigest]
	Files  Digest        `json:"files,omitempty"`  // of the names of those that it changed
	Edit   bool          `json:"edit,omitempty"`   // the call itself spells out its change, which is not a program's work
	Effect bool          `json:"effect,omitempty"` // it may have changed things outside the workspace
	Waited time.Duration `json:"waited,omitempty"` // on purpose

	// How the run stands:
	Cost     float64 `json:"cost,omitempty"`     // in USD, since the last observation
	Budget   float64 `json:"budget,omitempty"`   // 0 if there is none
	Finished bool    `json:"finished,omitempty"` // it is a command, made after the model has said that every task is done
}

// identity is the same for calls that do the same.
func (o Observation) identity() Digest { return DigestOf(o.Tool).With(cmp.Or(o.Command, o.Call)) }

// isFailedCheck reports whether the call is a command that failed. Whatever its name, the model
// will judge its work by it.
func (o Observation) isFailedCheck() bool { return o.Failed && o.Command != 0 }

func (o Observation) isPassedCheck() bool { return o.Class == Validation && !o.Failed }

// failure is the same for calls that failed in the same way. To fail in silence is that only for one and the same call.
func (o Observation) failure() Digest {
	if o.Error {
		return o.Result
	}
	return o.Result.With(o.identity())
}
