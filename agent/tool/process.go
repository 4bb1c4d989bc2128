package tool

import (
	"context"
	"slices"
	"strings"
	"time"

	"agentd/agent/tool/background"
	"agentd/internal/fault"
)

var process = Spec{
	Name:        "process",
	Description: "Act on a background process. output returns what is new; wait waits for its end.",
	Verb:        "Process",
	Kind:        Watches,
	Subject:     "id",
	ReadOnly:    true, // the process has had its yes
	New:         func(Kit) Action { return &processAction{} },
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

func (a *processAction) describe(c *Call, _ Env) {
	c.Alone = true
	c.Sleeps = a.Action == "wait"
}

func (a *processAction) Run(ctx context.Context, env Env) (Result, error) {
	p, err := env.Processes.Find(a.ID)
	if err != nil {
		return Result{}, err
	}
	switch a.Action {
	case "status":
		return Result{Text: p.Status()}, nil
	case "kill":
		p.Kill()
	case "wait":
		p.Wait(ctx, seconds(a.Timeout), env.Steered)
	}
	return Result{Text: news(p)}, ctx.Err()
}

// news returns what a process has printed since it was last asked, and its state.
func news(p *background.Process) string {
	status := p.Status() // first, so that all the output of one that has ended is there
	return strings.TrimPrefix(strings.TrimSuffix(p.Output(), "\n")+"\n"+status, "\n")
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
