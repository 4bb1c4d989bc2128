package tool

import (
	"context"
	"fmt"
	"strings"

	"agentd/agent/plan"
	"agentd/internal/fault"
	"agentd/internal/script"
	"agentd/internal/text"
)

// The plan's tools only read it. Each returns its change, which takes effect when the
// result is recorded.

func whilePlanning(kit Kit) bool { return kit.Plan }

const maxTitle, maxPlanText = 500, 4000

// A planning is the part of an [Action] that the plan's tools share.
type planning struct{}

func (planning) describe(c *Call, _ Env) { c.Alone = true }

// checkText trims an argument, and refuses one that is empty or too long.
func checkText(name string, value *string, most int) error {
	switch *value = strings.TrimSpace(*value); {
	case *value == "":
		return fault.New(fault.InvalidArgs, "%s is empty. Say it in a few words", name)
	case len(*value) > most:
		return fault.New(fault.TooLarge, "%s has %d bytes, and may have %d. Say it more briefly", name, len(*value), most)
	}
	return nil
}

func checkDraft(d *plan.Draft) error {
	if d.Check = strings.TrimSpace(d.Check); d.Check != "" {
		if err := checkText("check", &d.Check, maxPlanText); err != nil {
			return err
		}
		if script.DropsStatus(d.Check) {
			return fault.New(fault.InvalidArgs, "the check `%s` would pass even if its command failed. Give the command alone, with no filter, echo or & after it", text.Brief(d.Check, 200))
		}
	}
	return checkText("title", &d.Title, maxTitle)
}

// findTask is for Run and not for Validate, since an earlier call of the same reply may
// be the one that adds the task.
func findTask(p *plan.Plan, id int) (*plan.Task, error) {
	switch t := p.Find(id); {
	case t != nil:
		return t, nil
	case len(p.Tasks) == 0:
		return nil, fault.New(fault.NotFound, "there is no plan yet. Call create_plan first")
	}
	return nil, fault.New(fault.NotFound, "there is no task %d. The ids go from 1 to %d, and list_tasks shows them", id, len(p.Tasks))
}

var createPlan = Spec{
	Name:        "create_plan",
	Description: "Make the plan for the whole job. Its tasks get the ids 1, 2, …",
	Verb:        "Plan",
	Kind:        Plans,
	Subject:     "goal",
	ReadOnly:    true,
	Offered:     whilePlanning,
	New:         func(Kit) Action { return &createPlanAction{} },
}

type createPlanAction struct {
	planning
	Goal  string       `json:"goal"`
	Tasks []plan.Draft `json:"tasks"`
}

func (a *createPlanAction) Validate(Env) (string, error) {
	switch {
	case len(a.Tasks) == 0:
		return "", fault.New(fault.InvalidArgs, "the plan has no tasks. Give at least one, with a title")
	case len(a.Tasks) > plan.MaxTasks:
		return "", fault.New(fault.TooLarge, "the plan has %d tasks, and may have %d. Make fewer, larger ones", len(a.Tasks), plan.MaxTasks)
	}
	for i := range a.Tasks {
		if err := checkDraft(&a.Tasks[i]); err != nil {
			return "", fault.New(fault.KindOf(err), "task %d: %v", i+1, err)
		}
	}
	return a.Goal, checkText("goal", &a.Goal, maxPlanText)
}

func (a *createPlanAction) Run(_ context.Context, env Env) (Result, error) {
	isProposal := env.Checks == nil
	for _, t := range env.Plan.Tasks {
		if t.Open() && t.Attempts > 0 && !isProposal {
			return Result{}, fault.New(fault.InvalidArgs, "task %d of the present plan has failed, and is still open. Revise that plan with add_task, or skip the task and say why", t.ID)
		}
	}
	var created plan.Plan
	change := plan.Change{Goal: a.Goal, Add: a.Tasks, Proposal: isProposal}
	created.Apply(change)
	next := "Now work on task 1."
	if isProposal {
		next = "The user is shown this. Start none of it, and give your answer."
	}
	return Result{Text: created.Listing(MaxText/2) + next, Plan: &change}, nil
}

var addTask = Spec{
	Name:        "add_task",
	Description: "Add a task to the plan, by default at the end.",
	Verb:        "Add task",
	Kind:        Plans,
	Subject:     "title",
	ReadOnly:    true,
	Offered:     whilePlanning,
	New:         func(Kit) Action { return &addTaskAction{} },
}

type addTaskAction struct {
	planning
	plan.Draft
	After  int `json:"after,omitzero" doc:"the id of the task that it follows"`
	Parent int `json:"parent,omitzero" doc:"the id of the task that it is a part of"`
}

func (a *addTaskAction) Validate(Env) (string, error) { return a.Title, checkDraft(&a.Draft) }

func (a *addTaskAction) Run(_ context.Context, env Env) (Result, error) {
	p := env.Plan
	for _, id := range []int{1, a.After, a.Parent} {
		if _, err := findTask(p, id); id != 0 && err != nil {
			return Result{}, err
		}
	}
	change := plan.Change{Add: []plan.Draft{a.Draft}, After: a.After, Parent: a.Parent}
	switch {
	case len(p.Tasks) >= plan.MaxTasks:
		return Result{}, fault.New(fault.TooLarge, "the plan has %d tasks already, which is the most. Do this as a part of one of them", plan.MaxTasks)
	case a.After == a.Parent:
		change.After = 0
	case a.After != 0 && a.Parent != 0 && p.Find(a.After).Parent != a.Parent:
		return Result{}, fault.New(fault.InvalidArgs, "task %d is no part of task %d. Give only one of after and parent", a.After, a.Parent)
	}
	return Result{Text: fmt.Sprintf("Added task %d.", len(p.Tasks)+1), Plan: &change}, nil
}

var addTaskNote = Spec{
	Name:        "add_task_note",
	Description: "Keep a finding or a reason with a task.",
	Verb:        "Note on task",
	Kind:        Plans,
	Subject:     "note",
	ReadOnly:    true,
	Offered:     whilePlanning,
	New:         func(Kit) Action { return &noteAction{} },
}

type noteAction struct {
	planning
	ID   int    `json:"id"`
	Note string `json:"note"`
}

func (a *noteAction) Validate(Env) (string, error) {
	return fmt.Sprintf("%d: %s", a.ID, a.Note), checkText("note", &a.Note, maxPlanText)
}

func (a *noteAction) Run(_ context.Context, env Env) (Result, error) {
	t, err := findTask(env.Plan, a.ID)
	if err != nil {
		return Result{}, err
	}
	if len(t.Notes) >= plan.MaxNotes {
		return Result{}, fault.New(fault.TooLarge, "task %d has %s already, which is the most. Go on without this one", a.ID, text.Count(len(t.Notes), "note"))
	}
	return Result{Text: fmt.Sprintf("Noted for task %d.", a.ID), Plan: &plan.Change{Task: a.ID, Note: a.Note}}, nil
}

var linkTaskFile = Spec{
	Name:        "link_task_file",
	Description: "Link a file to a task. The files that you change are linked for you.",
	Verb:        "Link to task",
	Kind:        Plans,
	Subject:     "path",
	ReadOnly:    true,
	Offered:     whilePlanning,
	New:         func(Kit) Action { return &linkAction{} },
}

type linkAction struct {
	planning
	ID   int    `json:"id"`
	Path string `json:"path"`
}

func (a *linkAction) Validate(env Env) (string, error) {
	err := checkText("path", &a.Path, maxPlanText)
	return fmt.Sprintf("%d: %s", a.ID, env.Files.Name(a.Path)), err
}

func (a *linkAction) Run(_ context.Context, env Env) (Result, error) {
	if _, err := findTask(env.Plan, a.ID); err != nil {
		return Result{}, err
	}
	if err := env.Files.CheckRead(a.Path); err != nil && fault.KindOf(err) != fault.Denied { // a secret file's name is no secret
		return Result{}, err
	}
	name := env.Files.Name(a.Path)
	return Result{Text: fmt.Sprintf("Linked %s to task %d.", name, a.ID), Plan: &plan.Change{Task: a.ID, File: name}}, nil
}

var listTasks = Spec{
	Name:        "list_tasks",
	Description: "Show the plan, with its notes and files.",
	Verb:        "List tasks",
	Kind:        Plans,
	ReadOnly:    true,
	Offered:     whilePlanning,
	New:         func(Kit) Action { return &listTasksAction{} },
}

type listTasksAction struct{ planning }

func (*listTasksAction) Validate(Env) (string, error) { return "", nil }

func (*listTasksAction) Run(_ context.Context, env Env) (Result, error) {
	return Result{Text: env.Plan.Listing(MaxText - 5000)}, nil
}
