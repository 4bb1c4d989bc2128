package event

import (
	"cmp"
	"fmt"
	"slices"

	"agentd/internal/text"
	"agentd/workspace/changes"
)

// An Undo is the taking back of one turn's changes.
type Undo struct {
	Session string           `json:"session"`
	Turn    int              `json:"turn"`
	Prompt  string           `json:"prompt"` // the start of the turn's own
	Files   []changes.Undone `json:"files"`

	// FromStep is set if only the end of the turn was taken back, as the way out of a loop.
	FromStep int `json:"from_step,omitempty"`

	// In an isolated session, one of these is set.
	Apply  int  `json:"apply,omitempty"`   // it took back the apply of this number, and no turn
	InCopy bool `json:"in_copy,omitempty"` // it changed the copy, and not the workspace
}

func (Undo) Type() string { return "undo" }

// Account says what was done.
func (u Undo) Account() Account {
	account := accountOf(u.Files)
	account.Headline = u.headline(account.Done, account.LeftAlone)
	return account
}

// accountOf returns an account without its headline.
func accountOf(files []changes.Undone) Account {
	const most = 200
	var alone, done []string
	var rescued string
	var guessed bool
	for _, f := range files {
		rescued = cmp.Or(rescued, f.Rescued)
		guessed = guessed || f.Guessed
		switch f.Outcome {
		case changes.Conflict, changes.Failed:
			alone = append(alone, fmt.Sprintf("%s: %s is left alone: %s", f.Outcome, f.Name, f.Reason))
		case changes.Partly:
			alone = append(alone, fmt.Sprintf("conflict: %s is only partly taken back: %s", f.Name, f.Reason))
		case changes.Uncovered:
			alone = append(alone, fmt.Sprintf("not covered: %s: %s", f.Name, f.Reason))
		default:
			done = append(done, describeDone(f))
		}
	}
	lines := slices.Concat(alone, done[:min(len(done), most)])
	if len(done) > most {
		lines = append(lines, "and "+text.Count(len(done)-most, "more file"))
	}
	if guessed {
		lines = append(lines, "A command's changes were found by comparing, so what another program saved while it ran was undone too.")
	}
	if rescued != "" && (guessed || len(alone) > 0) {
		lines = append(lines, "What was removed or replaced is kept in "+rescued)
	}
	return Account{Lines: lines, Done: len(done), LeftAlone: len(alone), Rescued: rescued}
}

func describeDone(f changes.Undone) string {
	switch {
	case f.Theirs > 0:
		return fmt.Sprintf("%s %s, in which %s had been written since: see %s", f.Outcome, f.Name, text.Count(f.Theirs, "file"), f.Rescued)
	case f.Outcome == changes.Unchanged && f.Unsaved:
		return f.Name + " is as it was already in the editor, which has not saved it"
	case f.Outcome == changes.Unchanged:
		return f.Name + " is as it was already"
	case f.Unsaved:
		return f.Outcome + " " + f.Name + " in the editor, which has not saved it"
	}
	return f.Outcome + " " + f.Name
}

func (u Undo) headline(done, leftAlone int) string {
	switch {
	case u.FromStep > 0 && leftAlone == 0:
		return "Rewound the files to before the loop."
	case u.FromStep > 0 && done == 0:
		return "Rewound the conversation, but " + countNotRewound(leftAlone)
	case u.FromStep > 0:
		return "Rewound to before the loop, but " + countNotRewound(leftAlone)
	case HasFailure(u.Files):
		return fmt.Sprintf("Not all of %q could be undone.", u.Prompt)
	case done == 0 && leftAlone > 0 && !slices.ContainsFunc(u.Files, func(f changes.Undone) bool { return f.Outcome == changes.Partly }):
		return fmt.Sprintf("Nothing of %q could be undone. The next undo takes back the turn before it.", u.Prompt)
	case u.Apply != 0:
		return fmt.Sprintf("Undid the apply of %q.", u.Prompt)
	case u.InCopy:
		return fmt.Sprintf("Undid %q in its copy of the workspace.", u.Prompt)
	}
	return fmt.Sprintf("Undid %q.", u.Prompt)
}

func countNotRewound(files int) string {
	if files == 1 {
		return "1 file was not rewound."
	}
	return fmt.Sprintf("%d files were not rewound.", files)
}

// String returns the account as plain text.
func (u Undo) String() string { return u.Account().String() }
