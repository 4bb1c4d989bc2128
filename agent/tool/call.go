package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"agentd/agent/guard"
	"agentd/agent/guard/classify"
	"agentd/agent/message"
	"agentd/agent/policy"
	"agentd/internal/text"
)

const maxSubject = 200

// A Call is a request of the model's that has been decoded and validated.
type Call struct {
	Action
	spec   Spec
	remark string // ends its result

	Subject   string   // such as the path or the command
	Circuits  []string // the breakers that answer for it; the first takes the blame for a breakdown
	Canonical string   // the arguments, the same however the model spelled them
	Script    string   // of a command
	Path      string   // of the file that it is about, as the model gave it
	Line      int      // in that file, from 1; 0 if it is about none
	Alone     bool     // it does not run beside other calls, even if it changes no file
	Foreign   bool     // it is an MCP server's

	Check    string // the command, if the call could be taken for a run of a check
	Verifies bool   // its status says whether the work is sound

	// For the guard:
	classify.Nature
	Source  string   // the real path of the one file whose text it shows
	Outputs []string // the files that a command is redirected to
	Sleeps  bool     // it waits on purpose
}

// What an [Action] can do beyond what it must.
type (
	// A Decider says of each call whether it runs, needs a yes or is refused.
	Decider interface {
		Decide(*policy.Policy) policy.Decision
	}
	// A previewer says what the call would do, as a question and its details. It changes nothing.
	previewer interface {
		Preview(Env) (question, details string, err error)
	}
	// A describer fills in more of its [Call].
	describer interface{ describe(*Call, Env) }
	// A replaceable action knows what to call instead when a circuit of its own is open.
	replaceable interface{ fallback(circuit string) string }
)

func validated(spec Spec, action Action, env Env) (Call, error) {
	subject, err := action.Validate(env)
	if err != nil {
		return Call{}, err
	}
	canonical, err := json.Marshal(action)
	c := Call{Action: action, spec: spec, Subject: subject, Circuits: []string{spec.Name}, Canonical: string(canonical)}
	c.Edit = spec.Kind == Edits || spec.Kind == Deletes
	if d, ok := action.(describer); ok {
		d.describe(&c, env)
	}
	// First, so that no part of a secret is left where the cut goes through it.
	c.Subject = text.Brief(env.Secrets.Redact(subject), maxSubject)
	return c, err
}

func (c *Call) explores(target string) {
	c.Class = guard.Exploration
	c.Target = target
}

// Decide says whether the call runs, needs a yes or is refused.
func (c Call) Decide(p *policy.Policy) policy.Decision {
	if decider, ok := c.Action.(Decider); ok {
		return decider.Decide(p)
	}
	if c.spec.ReadOnly {
		return policy.Decision{ReadOnly: true}
	}
	return p.Tool(c.spec.Name)
}

// Run carries out the call.
func (c Call) Run(ctx context.Context, env Env) (Result, error) {
	result, err := c.Action.Run(ctx, env)
	if c.remark != "" {
		result.Text = text.Join("\n", strings.TrimSuffix(result.Text, "\n"), c.remark)
	}
	return result, err
}

// Preview says what the call would do, as a question and its details. It changes nothing.
func (c Call) Preview(env Env) (question, details string, err error) {
	if p, ok := c.Action.(previewer); ok {
		return p.Preview(env)
	}
	return text.Join(" ", c.spec.Verb, c.Subject) + "?", "", nil
}

// Fallback tells the model what to call in place of a call whose circuit is open.
func (c Call) Fallback(circuit string) string {
	advice := ""
	if r, ok := c.Action.(replaceable); ok {
		advice = r.fallback(circuit)
	}
	return cmp.Or(advice, "Take another way: a different program or tool, or a smaller part of the work.")
}

func useInstead(tool string, arguments map[string]string) string {
	maps.DeleteFunc(arguments, func(_, value string) bool { return value == "" })
	data, _ := json.Marshal(arguments)
	return fmt.Sprintf("Use %s with %s instead.", tool, data)
}

// SubjectOf returns what a call is about that was not validated, or was not valid.
func SubjectOf(call message.Call) string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.Arguments), &arguments)
	switch subject := arguments[Lookup(call.Name).Subject].(type) {
	case string, float64:
		return text.Brief(fmt.Sprint(subject), maxSubject)
	}
	return ""
}
