// Package tool holds the tools that the model can call, one to a file.
package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/agent/guard"
	"agentd/agent/plan"
	"agentd/agent/policy"
	"agentd/agent/provider"
	"agentd/agent/tool/background"
	"agentd/agent/tool/language"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace"
)

// MaxText is the most that a tool returns. It leaves room in a result of 32 KiB
// for a note on what was cut, and for the guard's advice.
const MaxText = 30 << 10

// An Env is what a tool works with.
type Env struct {
	Files   *workspace.View
	Home    string
	Secrets *secret.Set
	Tools   Set

	Plan      *plan.Plan
	OwnEdits  func(paths []string) string // names those of some files that the agent has changed
	Processes *background.Table
	Steered   <-chan struct{} // yields when the user has something to say
	Delegate  func(ctx context.Context, task string) (Output, error)

	Languages language.Servers // nil without an editor that has them
	ErrorWait time.Duration

	Granted []permission.Grant // what this one command is allowed beyond its bounds
}

// An Output is what a call did.
type Output struct {
	Text    string   // for the model
	Diff    string   // for the user
	Unsaved []string // buffers whose text a command did not see

	// If a command's bounds made it fail: what a second run would need, and what it has had.
	Needs   []permission.Need
	Granted []permission.Grant
	Barred  []string // the files that it tried to write, and that no yes opens

	Plan    *plan.Change
	Started string  // the id of a background process
	Cost    float64 // of a helper's calls to the model, in USD

	// Of a command that ran to its end:
	Status, Printed  int    // its exit status, and the bytes of its output
	Culprit, Symptom string // a program in it that is missing or has crashed, and which of these
}

// An Action is a call's arguments, and what to do with them. Its exported fields
// are the tool's parameters: see [parameters].
type Action interface {
	// Validate checks the arguments, and returns what the call is about in a few words.
	Validate(Env) (subject string, err error)
	Decide(*policy.Policy) policy.Decision
	// Preview says what the call would do, as a question and its details. It changes nothing.
	Preview(Env) (question, details string, err error)
	Run(context.Context, Env) (Output, error)
}

type tool struct {
	name, description string
	action            func() Action
}

// A Set is the tools of one run.
type Set struct{ tools []tool }

// Available returns the tools that can work with this PATH.
func Available(path string) Set {
	tools := []tool{readFile, listDirectory, statFile, grepFiles, repoMap, writeFile, editFile, deleteFile, bash, process, delegate}
	for _, dir := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(dir, "ast-grep")); err == nil && filepath.IsAbs(dir) {
			return Set{append(tools, astGrep(program))}
		}
	}
	return Set{tools}
}

// WithPlan returns the set with the tools of an autonomous run.
func (s Set) WithPlan() Set { return Set{slices.Concat(s.tools, planTools)} }

// WithLanguages returns the set with the tools that need [Env.Languages].
func (s Set) WithLanguages() Set { return Set{slices.Concat(s.tools, languageTools)} }

// Has reports whether the set has a tool.
func (s Set) Has(name string) bool {
	return slices.ContainsFunc(s.tools, func(t tool) bool { return t.name == name })
}

// Definitions returns the tools as the model is told of them.
func (s Set) Definitions() []provider.Tool {
	var all []provider.Tool
	for _, t := range s.tools {
		offer := provider.Tool{Name: t.name, Description: t.description}
		if action, foreign := t.action().(*mcpAction); foreign {
			offer.Parameters = offerable(action.tool.Schema)
		} else {
			offer.Parameters = schema(t.action())
		}
		all = append(all, offer)
	}
	return all
}

// A Call is a request of the model's that has been decoded and validated.
type Call struct {
	Action
	Subject   string   // such as the path or the command
	Circuits  []string // the breakers that answer for it; the first takes the blame for a breakdown
	Canonical string   // the arguments, the same however the model spelled them
	Script    string   // of a command
	Path      string   // of the file that it is about, as the model gave it
	Alone     bool     // it does not run beside other calls, even if it changes no file
	Foreign   bool     // it is an MCP server's

	// For the guard:
	Class   guard.Class
	Target  string   // what an exploring call looks at
	Effect  bool     // it may change things that we cannot see
	Outputs []string // the files that a command is redirected to
	Sleeps  bool     // it waits on purpose
}

// Decode checks a call against its tool's parameters.
func Decode(call provider.Call, env Env) (Call, error) {
	tools := env.Tools.tools
	i := slices.IndexFunc(tools, func(t tool) bool { return t.name == call.Name })
	if i < 0 {
		var names []string
		for _, t := range tools {
			names = append(names, t.name)
		}
		return Call{}, fault.New(fault.UnknownTool, "there is no tool %q. Use one of: %s", text.Brief(call.Name, 80), strings.Join(names, ", "))
	}
	if call.Cut {
		return Call{}, fault.New(fault.InvalidArgs, "the call was cut off by the output limit, so it was not run. Do it in smaller pieces")
	}
	action := tools[i].action()
	if foreign, ok := action.(*mcpAction); ok {
		if err := foreign.decode(call.Arguments); err != nil {
			return Call{}, fault.New(fault.InvalidArgs, "%v. Call it as its schema says", err)
		}
	} else if err := decode(call.Arguments, action); err != nil {
		return Call{}, fault.New(fault.InvalidArgs, "%v. Call it as %s(%s)", err, call.Name, signature(action))
	}
	return validated(call.Name, action, env)
}

// A describer is an [Action] that has more to say of its call than most.
type describer interface{ describe(*Call, Env) }

func validated(name string, action Action, env Env) (Call, error) {
	subject, err := action.Validate(env)
	if err != nil {
		return Call{}, err
	}
	canonical, err := json.Marshal(action)
	c := Call{Action: action, Subject: subject, Circuits: []string{name}, Canonical: string(canonical), Class: guard.Other}
	if d, ok := action.(describer); ok {
		d.describe(&c, env)
	}
	c.Subject = text.Brief(subject, 200)
	return c, err
}

func (c *Call) explores(target string) { c.Class, c.Target = guard.Exploration, target }

// Subject returns what a stored call was about, without validating it.
func Subject(call provider.Call) string {
	var args struct{ Command, Pattern, Path, Goal, Title string }
	_ = json.Unmarshal([]byte(call.Arguments), &args)
	return text.Brief(cmp.Or(args.Command, args.Pattern, args.Path, args.Goal, args.Title), 200)
}

// A reading is the part of an [Action] that the tools which read one path share.
type reading struct {
	Path string `json:"path"`
}

func (a *reading) Validate(env Env) (string, error) { return env.Files.Name(a.Path), nil }

func (a *reading) describe(c *Call, _ Env) {
	c.Path = a.Path
	c.explores(c.Subject)
}

func (a *reading) Decide(*policy.Policy) policy.Decision { return policy.Decision{ReadOnly: true} }

func (a *reading) Preview(env Env) (string, string, error) {
	return "Read " + env.Files.Name(a.Path) + "?", "", nil
}

// A listing collects lines until they would not fit a result.
type listing struct {
	strings.Builder
	lines int
}

func (l *listing) add(line string) bool {
	if l.Len()+len(line) >= MaxText {
		return false
	}
	l.WriteString(line)
	l.WriteByte('\n')
	l.lines++
	return true
}
