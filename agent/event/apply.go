package event

import (
	"fmt"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/changes"
)

// An Apply is the bringing of an isolated session's work into the workspace, or onto a branch.
type Apply struct {
	Session string            `json:"session"`
	Prompt  string            `json:"prompt"` // the start of the session's first
	Files   []changes.Brought `json:"files"`

	Branch  string   `json:"branch,omitempty"`  // that was made, in place of a change to the files
	Commits int      `json:"commits,omitempty"` // that it is ahead of where the copy began
	Aside   []string `json:"aside,omitempty"`   // the branches, or the stash, whose work is still in the copy alone
	Notes   []string `json:"notes,omitempty"`   // what else the user should know
}

// A Discard is the removal of an isolated session's copy.
type Discard struct {
	Session   string `json:"session"`
	Prompt    string `json:"prompt"`    // the start of the session's first
	Unapplied int    `json:"unapplied"` // so many files had changes that were in the copy alone

	Aside []string `json:"aside,omitempty"` // the branches, or the stash, whose work went with it
}

// CatchUp says that the workspace's newer changes have been merged into an isolated session's copy.
type CatchUp struct {
	Files []changes.Brought `json:"files"`
}

func (Apply) Type() string   { return "apply" }
func (Discard) Type() string { return "discard" }
func (CatchUp) Type() string { return "catch_up" }

// Conflicts returns the names of the files whose two versions could not be merged.
func (a Apply) Conflicts() []string { return namesOf(a.Files, changes.Conflict, changes.Marked) }

// IsRefused reports whether a conflict has kept every file as it was.
func (a Apply) IsRefused() bool {
	return len(a.Conflicts()) > 0 && len(namesOf(a.Files, changes.Written, changes.Removed, changes.Marked)) == 0
}

// HasUnmarkedConflict reports whether a file with a conflict was left as it is.
func (a Apply) HasUnmarkedConflict() bool { return len(namesOf(a.Files, changes.Conflict)) > 0 }

func namesOf(files []changes.Brought, outcomes ...string) (names []string) {
	for _, file := range files {
		for _, outcome := range outcomes {
			if file.Outcome == outcome {
				names = append(names, file.Name)
			}
		}
	}
	return names
}

// Account says what was done.
func (a Apply) Account() Account {
	account := accountOfBrought(a.Files)
	conflicts := text.Count(len(a.Conflicts()), "file")
	switch {
	case a.Branch != "":
		account.Headline = fmt.Sprintf("Made the branch %s from %q, with %s.", a.Branch, a.Prompt, text.Count(a.Commits, "commit"))
	case a.IsRefused():
		account.Headline = fmt.Sprintf("Nothing of %q was applied, because of a conflict in %s. Your files and the copy are as they were.", a.Prompt, conflicts)
	case len(a.Conflicts()) > 0:
		account.Headline = fmt.Sprintf("Applied %q, with a conflict in %s for you to settle.", a.Prompt, conflicts)
	case account.LeftAlone > 0:
		account.Headline = fmt.Sprintf("Applied only a part of %q. The rest is still in the copy.", a.Prompt)
	default:
		account.Headline = fmt.Sprintf("Applied %q.", a.Prompt)
	}
	account.Lines = append(account.Lines, a.Notes...)
	return account
}

// Account says what was done.
func (c CatchUp) Account() Account {
	account := accountOfBrought(c.Files)
	account.Headline = "Merged the workspace's newer changes into the copy."
	return account
}

// accountOfBrought returns an account without its headline.
func accountOfBrought(files []changes.Brought) Account {
	const most = 200
	var unsettled, done []string
	for _, f := range files {
		switch {
		case f.Outcome == changes.Marked:
			unsettled = append(unsettled, "conflict: "+f.Name+" has both versions, between markers")
		case f.Reason != "":
			unsettled = append(unsettled, fmt.Sprintf("%s: %s: %s", f.Outcome, f.Name, f.Reason))
		case f.Outcome == changes.Unchanged:
			done = append(done, f.Name+" had the change already")
		case f.Unsaved:
			done = append(done, f.Outcome+" "+f.Name+" in the editor, which has not saved it")
		default:
			done = append(done, f.Outcome+" "+f.Name)
		}
	}
	account := Account{Done: len(done), LeftAlone: len(unsettled)}
	for _, lines := range [][]string{unsettled, done} {
		account.Lines = append(account.Lines, lines[:min(len(lines), most)]...)
		if len(lines) > most {
			account.Lines = append(account.Lines, "and "+text.Count(len(lines)-most, "more file"))
		}
	}
	return account
}

// String says what was done.
func (d Discard) String() string {
	lost := slices.Clone(d.Aside)
	if d.Unapplied > 0 {
		lost = slices.Insert(lost, 0, text.Count(d.Unapplied, "file"))
	}
	if len(lost) == 0 {
		return fmt.Sprintf("Removed the copy of %q.", d.Prompt)
	}
	return fmt.Sprintf("Discarded the copy of %q, with its changes to %s.", d.Prompt, strings.Join(lost, ", "))
}

// How the copy of an isolated session stands.
const (
	CopyUnchanged = "unchanged"
	CopyUnapplied = "unapplied"
	CopyApplied   = "applied"
	CopyConflict  = "conflict"
	CopyDiscarded = "discarded"
)

// HoldsWork reports whether a copy in some state has work that is nowhere else.
func HoldsWork(copyState string) bool { return copyState == CopyUnapplied || copyState == CopyConflict }

// CopyState returns how the copy stands after the apply.
func (a Apply) CopyState() string {
	switch {
	case a.IsRefused():
		return CopyConflict
	case len(namesOf(a.Files, changes.Conflict, changes.Failed, changes.Skipped)) > 0, len(a.Aside) > 0:
		return CopyUnapplied
	}
	return CopyApplied
}

// HasFailed reports whether something went wrong with files that another try could mend.
func (a Apply) HasFailed() bool { return len(namesOf(a.Files, changes.Failed)) > 0 }
