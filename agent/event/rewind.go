package event

import (
	"fmt"
	"slices"
	"strings"

	"agentd/workspace/changes"
)

// A Rewind takes a session back to just before one of the user's messages.
type Rewind struct {
	Session string           `json:"session"`
	Message int              `json:"message"`        // from 1, among those that the conversation had
	Prompt  string           `json:"prompt"`         // the start of that message
	Only    string           `json:"only,omitempty"` // [OnlyFiles] or [OnlyConversation]; empty for both
	Files   []changes.Undone `json:"files"`

	// The changes from this turn and step on are the ones that came after the message.
	Turn     int `json:"turn"`
	FromStep int `json:"from_step,omitempty"`
}

// What a [Rewind] can be limited to.
const (
	OnlyFiles        = "files"
	OnlyConversation = "conversation"
)

// TakesFiles reports whether the files go back.
func (r Rewind) TakesFiles() bool { return r.Only != OnlyConversation }

// TakesConversation reports whether the conversation goes back.
func (r Rewind) TakesConversation() bool { return r.Only != OnlyFiles }

// Account says what was done.
func (r Rewind) Account() Account {
	account := accountOf(r.Files)
	what := "the conversation and the files"
	switch {
	case !r.TakesFiles():
		what = "the conversation, but not the files,"
	case !r.TakesConversation():
		what = "the files, but not the conversation,"
	}
	account.Headline = fmt.Sprintf("Rewound %s to before %q.", what, r.Prompt)
	switch {
	case HasFailure(r.Files):
		account.Headline = fmt.Sprintf("Not all files could be rewound to before %q.", r.Prompt)
	case account.LeftAlone > 0:
		account.Headline += " Not all of it could be taken back."
	case r.TakesFiles() && len(r.Files) == 0:
		account.Headline += " No change of the agent's was left to take back."
	}
	return account
}

// A Redo takes back the last undo or rewind.
type Redo struct {
	Session      string           `json:"session"`
	Of           string           `json:"of"`                     // "undo" or "rewind"
	Prompt       string           `json:"prompt"`                 // as that had it
	Conversation bool             `json:"conversation,omitempty"` // its messages are back too
	Applied      bool             `json:"applied,omitempty"`      // what is back is an apply
	Files        []changes.Undone `json:"files"`
}

// Account says what was done.
func (r Redo) Account() Account {
	account := accountOf(r.Files)
	switch {
	case HasFailure(r.Files):
		account.Headline = fmt.Sprintf("Not all of %q could be redone.", r.Prompt)
	case r.Applied:
		account.Headline = fmt.Sprintf("Redid the apply of %q.", r.Prompt)
	case r.Of == (Undo{}).Type():
		account.Headline = fmt.Sprintf("Redid %q.", r.Prompt)
	default:
		account.Headline = fmt.Sprintf("Took back the rewind to before %q.", r.Prompt)
	}
	if account.LeftAlone > 0 && !HasFailure(r.Files) {
		account.Headline += " Not all of it came back."
	}
	return account
}

// A Fork ends the part of a session that was copied from another.
type Fork struct {
	From    string `json:"from"`
	Message int    `json:"message,omitempty"` // the first that was left out, if any was
}

func (Rewind) Type() string { return "rewind" }
func (Redo) Type() string   { return "redo" }
func (Fork) Type() string   { return "fork" }

// An Account says what an undo, a rewind or a redo has done. The user and the model both read it.
type Account struct {
	Headline  string
	Lines     []string // one for each file, those that were left alone first
	Done      int
	LeftAlone int
	Rescued   string // the folder that holds what was removed or replaced, if anything was
}

// String returns the account as plain text.
func (a Account) String() string {
	return strings.Join(append([]string{a.Headline}, a.Lines...), "\n  ")
}

// HasFailure reports whether something went wrong with files that another try could mend.
func HasFailure(files []changes.Undone) bool {
	return slices.ContainsFunc(files, func(f changes.Undone) bool { return f.Outcome == changes.Failed })
}
