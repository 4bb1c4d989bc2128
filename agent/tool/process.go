package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/agent/policy"
	"agentd/agent/tool/background"
	"agentd/internal/fault"
)

var process = tool{
	"process",
	"Act on a background process. output returns what is new; wait waits for its end.",
	func() Action { return &processAction{} },
}

type processAction struct {
	Action  string  `json:"action" doc:"output, status, wait or kill"`
	ID      string  `json:"id"`
	Timeout float64 `json:"timeout,omitzero"`
}

func (a *processAction) Validate(Env) (string, error) {
	if !slices.Contains([]string{"output", "status", "wait", "kill"}, a.Action) {
		return "", fault.New(fault.InvalidArgs, "action must be output, status, wait or kill")
	}
	return a.Action + " " + a.ID, checkSeconds(&a.Timeout)
}

func (a *processAction) describe(c *Call, _ Env) { c.Alone, c.Sleeps = true, a.Action == "wait" }

// Decide asks nothing, since the process has had its yes.
func (*processAction) Decide(*policy.Policy) policy.Decision { return policy.Decision{ReadOnly: true} }

func (a *processAction) Preview(Env) (string, string, error) {
	return fmt.Sprintf("Let the agent %s %s?", a.Action, a.ID), "", nil
}

func (a *processAction) Run(ctx context.Context, env Env) (Output, error) {
	p, err := env.Processes.Find(a.ID)
	if err != nil {
		return Output{}, err
	}
	switch a.Action {
	case "status":
		return Output{Text: p.Status()}, nil
	case "kill":
		p.Kill()
	case "wait":
		p.Wait(ctx, seconds(a.Timeout), env.Steered)
	}
	return Output{Text: news(p)}, ctx.Err()
}

// news returns what a process has printed since it was last asked, and its state.
func news(p *background.Process) string {
	status := p.Status() // first, so that all the output of one that has ended is there
	return strings.TrimPrefix(strings.TrimSuffix(p.Output(), "\n")+"\n"+status, "\n")
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
