// Package tool owns the tools that the model can call, one to a file.
//
// A tool is a [Spec] and an [Action]. To add one, write a file like stat.go, and add its
// Spec to [builtIn]. Every door then shows its calls by the Spec's verb and kind.
package tool

import (
	"context"
	"slices"
	"time"

	"agentd/agent/custom"
	"agentd/agent/message"
	"agentd/agent/plan"
	"agentd/agent/tool/background"
	"agentd/agent/tool/language"
	"agentd/internal/permission"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace"
	"agentd/workspace/command"
)

// builtIn lists the tools in the order in which the model is told of them.
var builtIn = []Spec{
	readFile,
	listDirectory,
	statFile,
	grepFiles,
	repoMap,
	writeFile,
	editFile,
	applyPatch,
	deleteFile,
	bash,
	process,
	fetchURL,
	delegate,
	astGrep,
	findDefinition,
	findReferences,
	renameSymbol,
	createPlan,
	updateTask,
	addTask,
	addTaskNote,
	linkTaskFile,
	listTasks,
	askUser,
	loadSkill,
}

// MaxText is the most that a tool returns. It leaves room in a result of 32 KiB
// for a note on what was cut, and for the guard's advice.
const MaxText = 30 << 10

// A Spec is all that the rest of agentd knows of a tool.
type Spec struct {
	// For the model:
	Name        string
	Description string

	// For the user:
	Verb    string
	Kind    Kind
	Subject string // the argument that says what a call is about, if it never gets to be validated

	// A read-only tool runs unasked and beside other calls, and any other needs a yes. An
	// action that is a [Decider] settles that for each call instead.
	ReadOnly  bool
	ForHelper bool // the helper that delegate starts gets it too

	Offered  func(Kit) bool   // nil if every run has it
	Unlisted func(Kit) bool   // the model is not told of it, but may know it from earlier in the session
	Appendix func(Kit) string // if set, it ends the description
	New      func(Kit) Action
}

// A Kind says what a tool does, for a door to choose an icon by.
type Kind string

// The kinds of tool. Any other has none.
const (
	Reads    Kind = "read"
	Lists    Kind = "list"
	Searches Kind = "search"
	Edits    Kind = "edit"
	Deletes  Kind = "delete"
	Runs     Kind = "run"   // a command, which is its subject
	Watches  Kind = "watch" // a command that is running
	Fetches  Kind = "fetch"
	Plans    Kind = "plan"
	Thinks   Kind = "think"
)

// Lookup returns the Spec of a tool. For one of an MCP server's, or one that the model made up, that is only a verb.
func Lookup(name string) Spec {
	if spec, isCheck := ownChecks[name]; isCheck {
		return spec
	}
	if i := slices.IndexFunc(builtIn, func(s Spec) bool { return s.Name == name }); i >= 0 {
		return builtIn[i]
	}
	return Spec{Name: name, Verb: text.Brief(name, 80)}
}

// A Kit is what a run has that some tools depend on.
type Kit struct {
	AstGrep   string // the path of that program, if it is installed
	Languages bool   // there is an [Env.Languages]
	Plan      bool   // the run makes a plan, or works through one
	Asks      bool   // it is planning, and has someone to ask
	Patches   bool   // the model edits with apply_patch, in place of edit_file
	Skills    []custom.Prompt
}

// An Action is a call's arguments, and what to do with them. Its fields with a json tag
// are the tool's parameters: see [parameters].
type Action interface {
	// Validate checks the arguments, and returns what the call is about in a few words.
	Validate(Env) (subject string, err error)
	Run(context.Context, Env) (Result, error)
}

// An Env is what a tool works with.
type Env struct {
	*workspace.Checkout
	Home    string
	Secrets *secret.Set

	Plan      *plan.Plan
	Checks    *Checks                     // nil unless the run works through the plan
	OwnEdits  func(paths []string) string // names those of some files that the agent has changed
	Processes *background.Table
	Steered   <-chan struct{} // yields when the user has something to say
	Delegate  func(ctx context.Context, task string) (Result, error)

	Languages language.Servers // nil without an editor that has them
	ErrorWait time.Duration

	Granted []permission.Grant // what this one command is allowed beyond its bounds
}

// A Result is what a call did.
type Result struct {
	Text    string          // for the model
	Images  []message.Image // they follow the text
	Diff    string          // for the user
	Invalid []string        // a sentence for each file whose syntax it has broken
	command.Unseen

	command.Hindrance // if a command's bounds made it fail

	Plan    *plan.Change
	Verdict plan.Verdict // of a check that has passed, any doubt
	Hook    HookVerdict
	Started string // the id of a background process

	// Of a command that ran to its end:
	ExitCode      *int
	PipedExitCode int    // of a part that failed before a pipe, if that makes the whole a failure
	CutOff        bool   // a check in it met a closed pipe, and so has neither passed nor failed
	Unrecorded    uint64 // a digest of its changes to ignored files, where the journal misses those
	Printed       int    // the bytes of its output
	Culprit       string // a program in it that is missing or has crashed
	Symptom       string // which of these
	Missing       string // the culprit, if it is missing
}

// ExitedBadly reports whether a command ran to its end, and said that it had failed, if only before a pipe.
func (r Result) ExitedBadly() bool {
	return r.ExitCode != nil && *r.ExitCode != 0 || r.PipedExitCode != 0
}
