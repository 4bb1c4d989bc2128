// Package classify puts calls in the guard's terms. The agent and the replay of
// recorded runs share it, so that the replay measures the product's own rules.
package classify

import (
	"cmp"
	"strings"
	"time"

	"agentd/agent/guard"
	"agentd/internal/script"
	"agentd/internal/text"
)

// LeastError is the fewest bytes in which a command can say what went wrong. To fail
// in silence twice is not to fail in the same way.
const LeastError = 8

// A Nature is what the words of a call tell the guard.
type Nature struct {
	Class   guard.Class
	Target  string // what an exploring call looks at
	Command string // of a command that does more than read: see [script.Script.Unfiltered]
	Edit    bool   // it spells out a change to the files
	Effect  bool   // it may change things that leave no trace in the workspace, as an install does
}

// Command returns the nature of a command.
func Command(s *script.Script) Nature {
	nature := Nature{Class: guard.Other}
	switch s.Purpose() {
	case script.Explore:
		return Nature{Class: guard.Exploration, Target: s.Target()}
	case script.Status:
		return Nature{Class: guard.Status}
	case script.Check:
		nature.Class = guard.Validation
	case script.Unknown, script.Change:
		if s.OnlyWritesText() {
			return Nature{Class: guard.Other, Edit: true} // just as a file tool does
		}
		nature.Effect = true
	case script.Glue:
	}
	nature.Command = s.Unfiltered()
	nature.Edit = s.Writes() || strings.Contains(s.Source, "<<") // a program written on the spot
	return nature
}

// Intent returns what the guard can know of a call before it runs.
func (n Nature) Intent(step int, tool, arguments string) guard.Observation {
	o := guard.Observation{Step: step, Tool: tool, Class: cmp.Or(n.Class, guard.Other), Call: guard.DigestOf(arguments), Edit: n.Edit}
	if n.Command != "" {
		o.Command = guard.DigestOf(n.Command)
	}
	if n.Target != "" {
		o.Target = guard.DigestOf(n.Target)
	}
	return o
}

// Gist returns the digest that is the same for attempts which differ only cosmetically. The numbers
// in a read or an edit are lines or text. Any other may be an id, which makes it another call.
func (n Nature) Gist(arguments string) guard.Digest {
	isFileTool := n.Command == "" && (n.Edit || n.Class == guard.Exploration)
	return guard.GistDigest(arguments, !isFileTool)
}

// Outcome returns the class of a finished call. What it did counts for more than its name.
func Outcome(named guard.Class, changed, ran bool) guard.Class {
	switch {
	case changed:
		return guard.Mutation
	case !ran && named == guard.Validation:
		return guard.Other
	}
	return named
}

var (
	failure   = text.Pattern(`(?m)^(--- )?FAIL|^not ok|^Traceback|\b[1-9]\d* (failed|failing|errors?)\b|\b(exit|status|rc|code)[=: ]+[1-9]`)
	byProduct = text.Pattern(`(?i)(report|junit|coverage|results?)[^/]*$|\.log$`)
)

// ShowsFailure reports whether the output of a check says that it has failed. It is for one whose exit status the shell has hidden.
func ShowsFailure(output string) bool { return failure().MatchString(output) }

// IsByProduct reports whether a file is named like what a check writes about itself.
func IsByProduct(name string) bool { return byProduct().MatchString(name) }

// Wait returns a pause if it is long enough to be a wait for something, and else 0.
func Wait(pause time.Duration) time.Duration {
	if pause < time.Second {
		return 0
	}
	return pause
}
