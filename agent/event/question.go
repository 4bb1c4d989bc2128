package event

// A Question is an event that the run waits on, until it is answered.
type Question struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind"`
	Text    string   `json:"text"`              // the question on one line, and then why it is asked
	Details string   `json:"details,omitempty"` // a diff, a command or the last errors
	Choices []string `json:"choices"`
	Diff    bool     `json:"diff,omitempty"` // the details are a unified diff
	Edit    *Edit    `json:"-"`              // the same, if it is of one file

	// Parts of the text, for where there is no room for all of it.
	Command     string `json:"-"`
	Destructive bool   `json:"-"`

	// Prefix is set if "Always Allow" can remember a start of the command that the user
	// chooses. It is the one to suggest, and Prefixes are all that would do.
	Prefix   string   `json:"prefix,omitempty"`
	Prefixes []string `json:"-"`

	// The code that it is about, as far as that is known: an absolute path, and a line from 1.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// TakesGuidance reports whether words of the user's answer the question. At a limit they
// do not, since only "Continue" grants more.
func (q Question) TakesGuidance() bool { return q.Kind != LimitQuestion }

// The kinds of [Question].
const (
	ApprovalQuestion = "approval"
	RecoveryQuestion = "recovery"
	StuckQuestion    = "stuck"
	LimitQuestion    = "limit"
	Inquiry          = "inquiry" // the model's own, while it plans
)

// The choices of a [Question]. Plugins and scripts know these words.
const (
	ChoiceAllow      = "Allow"
	ChoiceAlways     = "Always Allow"
	ChoiceEverywhere = "Always Allow Everywhere"
	ChoiceDeny       = "Deny"
	ChoiceReset      = "Reset All & Retry"
	ChoiceContinue   = "Continue"
	ChoiceRewind     = "Rewind"
	ChoiceSkip       = "Skip This Step"
	ChoiceSave       = "Save & Exit"
	ChoiceYouDecide  = "You Decide"
	ChoiceGuide      = "Give Guidance…" // a door adds it, if it can ask for text
)

// Answer says that a [Question] is closed. Choice is empty if none was made.
type Answer struct {
	Question string `json:"question"`
	Choice   string `json:"choice"`
}

func (Question) Type() string { return "question" }
func (Answer) Type() string   { return "answer" }
