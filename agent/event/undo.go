package event

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/changes"
)

// An Undo is the taking back of one turn's changes.
type Undo struct {
	Session string           `json:"session"`
	Turn    int              `json:"turn"`
	Prompt  string           `json:"prompt"` // the start of the turn's own
	Files   []changes.Undone `json:"files"`

	// FromStep is set if only the end of the turn was taken back, by a rewind.
	FromStep int `json:"from_step,omitempty"`
}

func (Undo) Type() string { return "undo" }

// Failed reports whether something went wrong that another try could mend.
func (u Undo) Failed() bool {
	return slices.ContainsFunc(u.Files, func(f changes.Undone) bool { return f.Outcome == changes.Failed })
}

// Partial reports whether some file was left alone.
func (u Undo) Partial() bool {
	return slices.ContainsFunc(u.Files, func(f changes.Undone) bool { return f.Reason != "" })
}

// Account says what was done to each file, those that were left alone first. The user and the model both read it.
func (u Undo) Account() (headline string, lines []string) {
	const most = 200
	var alone, done []string
	var rescued string
	var guessed bool
	for _, f := range u.Files {
		rescued = cmp.Or(rescued, f.Rescued)
		guessed = guessed || f.Guessed
		switch f.Outcome {
		case changes.Conflict, changes.Failed:
			alone = append(alone, fmt.Sprintf("%s: %s is left alone: %s", f.Outcome, f.Name, f.Reason))
		case changes.Uncovered:
			alone = append(alone, fmt.Sprintf("not covered: %s: %s", f.Name, f.Reason))
		case changes.Unchanged:
			done = append(done, f.Name+" is as it was already")
		default:
			done = append(done, f.Outcome+" "+f.Name)
		}
	}
	lines = slices.Concat(alone, done[:min(len(done), most)])
	if len(done) > most {
		lines = append(lines, "and "+text.Count(len(done)-most, "more file"))
	}
	if guessed {
		lines = append(lines, "A command's changes were found by comparing, so what another program saved while it ran was undone too.")
	}
	if rescued != "" && (guessed || len(alone) > 0) {
		lines = append(lines, "What was removed or replaced is kept in "+rescued)
	}
	switch {
	case u.Failed():
		headline = fmt.Sprintf("Not all of %q could be undone.", u.Prompt)
	case len(done) == 0 && len(alone) > 0:
		headline = fmt.Sprintf("Nothing of %q could be undone. Undo again for the turn before it.", u.Prompt)
	case u.FromStep > 0:
		headline = "Rewound the files to before the loop."
	default:
		headline = fmt.Sprintf("Undid %q.", u.Prompt)
	}
	return headline, lines
}

// String returns the account as plain text.
func (u Undo) String() string {
	headline, lines := u.Account()
	return strings.Join(slices.Insert(lines, 0, headline), "\n  ")
}
