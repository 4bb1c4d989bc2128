package event

import "agentd/agent/plan"

// A Plan is the whole plan of an autonomous run. It comes whenever that has changed.
type Plan struct {
	Goal  string `json:"goal"`
	Tasks []Task `json:"tasks"` // in working order; a subtask follows its parent
}

// A Task is one item of a [Plan].
type Task struct {
	ID       int         `json:"id"`
	Title    string      `json:"title"`
	Status   plan.Status `json:"status"`
	Parent   int         `json:"parent,omitempty"`
	Check    string      `json:"check,omitempty"`
	Result   string      `json:"result,omitempty"`
	Verified bool        `json:"verified,omitempty"` // see [plan.Verdict]
	Doubt    plan.Doubt  `json:"doubt,omitempty"`
	Attempts int         `json:"attempts,omitempty"` // that failed
}

// PlanOf returns the event for a plan as it is now.
func PlanOf(p *plan.Plan) Plan { return Plan{Goal: p.Goal, Tasks: TasksOf(p.Tasks)} }

// TasksOf returns a copy of tasks as they are now.
func TasksOf(tasks []*plan.Task) []Task {
	all := make([]Task, len(tasks))
	for i, t := range tasks {
		all[i] = Task{
			ID: t.ID, Title: t.Title, Status: t.Status, Parent: t.Parent,
			Check: t.Check, Result: t.Result, Verified: t.Verified, Doubt: t.Doubt, Attempts: t.Attempts,
		}
	}
	return all
}

func (Plan) Type() string { return "plan" }
