// Package plan owns the goal and the tasks of a job. It is pure: a plan is the fold
// of the changes in a session's log.
package plan

import (
	"cmp"
	"slices"
)

// The limits of a plan, which must fit a model's context many times over.
const (
	MaxTasks = 200
	MaxNotes = 50 // of one task
	maxFiles = 1000
)

// Patience is how many attempts at a task may fail before the plan must be revised.
const Patience = 2

// A Status says how far a task has come.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Done       Status = "done"
	Skipped    Status = "skipped"
)

// A Task is one piece of work.
type Task struct {
	ID, Parent   int // ids count from 1; no parent is 0
	Title, Check string
	Status       Status
	Result       string
	Verdict
	Before       Outcome // of its check, without its changes
	Step         int     // of its first change, if its check was run before that
	CheckFailed  bool    // at some time, and the model saw that
	Attempts     int     // that failed
	WasStuck     bool
	Notes, Files []string
}

// Open reports whether the task is still to be done.
func (t *Task) Open() bool { return t.Status == Pending || t.Status == InProgress }

// A Plan is a goal and its tasks. The zero Plan has neither.
type Plan struct {
	Goal  string
	Tasks []*Task // in working order; the subtasks of a task come right after it

	Earlier []*Task // of the plans that this one has replaced
}

// A Draft is a task that is yet to be added.
type Draft struct {
	Title string `json:"title"`
	Check string `json:"check,omitzero" doc:"a shell command that passes only if the task is done"`
}

// A Change is one step in a plan's life. It is stored in this form, and has been checked
// against the plan before it was.
type Change struct {
	Goal   string  `json:"goal,omitempty"` // starts a new plan
	Add    []Draft `json:"add,omitempty"`
	After  int     `json:"after,omitempty"`
	Parent int     `json:"parent,omitempty"`

	Proposal bool `json:"proposal,omitempty"` // the new plan is for the user to accept

	Task        int     `json:"task,omitempty"`    // the one that the rest is about
	Earlier     int     `json:"earlier,omitempty"` // or else its place, from 1, in [Plan.Earlier]; only its verdict changes
	Status      Status  `json:"status,omitempty"`
	Result      string  `json:"result,omitempty"`
	Verdict             // it goes with a status
	Before      Outcome `json:"before,omitempty"`
	Step        int     `json:"step,omitempty"`
	CheckFailed bool    `json:"check_failed,omitempty"`
	Failed      bool    `json:"failed,omitempty"` // an attempt
	Stuck       bool    `json:"stuck,omitempty"`
	Note        string  `json:"note,omitempty"`
	File        string  `json:"file,omitempty"`
}

// Clone returns a copy that shares nothing which a change alters.
func (p *Plan) Clone() Plan {
	return Plan{Goal: p.Goal, Tasks: cloneTasks(p.Tasks), Earlier: cloneTasks(p.Earlier)}
}

func cloneTasks(tasks []*Task) (copies []*Task) {
	for _, t := range tasks {
		copied := *t
		copied.Notes = slices.Clip(t.Notes)
		copied.Files = slices.Clip(t.Files)
		copies = append(copies, &copied)
	}
	return copies
}

// Apply makes a change.
func (p *Plan) Apply(c Change) {
	if c.Goal != "" {
		p.Goal = c.Goal
		if c.Proposal { // a task that the user has had taken out is none that the agent gave up
			p.Tasks = slices.DeleteFunc(p.Tasks, (*Task).Open)
		}
		p.Earlier = append(p.Earlier, p.Tasks...)
		p.Tasks = nil
	}
	for _, draft := range c.Add {
		p.add(draft, p.Find(c.After), p.Find(c.Parent))
	}
	if c.Earlier > 0 {
		p.Earlier[c.Earlier-1].Verdict = c.Verdict
	}
	t := p.Find(c.Task)
	if t == nil {
		return
	}
	if c.Status != "" {
		p.setStatus(t, c.Status)
		t.Result = cmp.Or(c.Result, t.Result)
		t.Verdict = c.Verdict
	}
	t.Before = cmp.Or(c.Before, t.Before)
	t.Step = cmp.Or(c.Step, t.Step)
	t.CheckFailed = t.CheckFailed || c.CheckFailed
	if c.Stuck {
		t.WasStuck = true
	}
	if c.Failed {
		t.Attempts++
	}
	if c.Note != "" {
		t.Notes = append(t.Notes, c.Note)
	}
	t.link(c.File)
}

// add puts a task behind after and all its subtasks, or else behind those of parent, or else
// at the end. Without a parent of its own it is a sibling of after.
func (p *Plan) add(draft Draft, after, parent *Task) {
	t := &Task{ID: len(p.Tasks) + 1, Title: draft.Title, Check: draft.Check, Status: Pending}
	at := len(p.Tasks)
	if parent != nil {
		t.Parent = parent.ID
	} else if after != nil {
		t.Parent = after.Parent
	}
	if before := cmp.Or(after, parent); before != nil {
		at = slices.Index(p.Tasks, before) + 1 + len(p.Below(before))
	}
	p.Tasks = slices.Insert(p.Tasks, at, t)
	p.setStatus(t, Pending) // which opens the tasks that it is a part of
}

// setStatus keeps two things true: one task is worked on at a time, and none is closed while
// a part of it is open.
func (p *Plan) setStatus(t *Task, status Status) {
	t.Status = status
	for _, other := range p.Tasks {
		switch {
		case t.Open() && !other.Open() && p.within(t, other):
			other.Status = Pending
			other.Verdict = Verdict{}
		case status == Skipped && other.Open() && p.within(other, t):
			other.Status = Skipped
		case status == InProgress && other.Status == InProgress && other != t && !p.within(t, other):
			other.Status = Pending
		}
	}
}

// within reports whether t is a subtask of whole, at any depth.
func (p *Plan) within(t, whole *Task) bool {
	for t != nil && t.Parent != whole.ID {
		t = p.Find(t.Parent)
	}
	return t != nil
}

// Below returns the subtasks of t, at any depth.
func (p *Plan) Below(t *Task) []*Task {
	rest := p.Tasks[slices.Index(p.Tasks, t)+1:]
	if end := slices.IndexFunc(rest, func(other *Task) bool { return !p.within(other, t) }); end >= 0 {
		return rest[:end]
	}
	return rest
}

// Find returns the task with an id, or nil.
func (p *Plan) Find(id int) *Task {
	if id < 1 {
		return nil
	}
	for _, t := range p.Tasks {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// Current returns the task that is being worked on, or else the next. It is nil if none
// is left.
func (p *Plan) Current() *Task {
	// Those in progress are a task and the ones that it is a part of, so the last is the innermost.
	candidates := p.Tasks
	for _, t := range p.Tasks {
		if t.Status == InProgress {
			candidates = append([]*Task{t}, p.Below(t)...)
		}
	}
	for _, t := range candidates {
		if t.Open() && !slices.ContainsFunc(p.Below(t), (*Task).Open) {
			return t
		}
	}
	return nil
}

// InHand returns the current task, and those that it is a part of.
func (p *Plan) InHand() (tasks []*Task) {
	for t := p.Current(); t != nil; t = p.Find(t.Parent) {
		tasks = append(tasks, t)
	}
	return tasks
}

// All returns the tasks, with those of the plans that were replaced.
func (p *Plan) All() []*Task { return slices.Concat(p.Earlier, p.Tasks) }

// Link adds a changed file to the current task.
func (p *Plan) Link(file string) {
	if t := p.Current(); t != nil {
		t.link(file)
	}
}

func (t *Task) link(file string) {
	if file != "" && len(t.Files) < maxFiles && !slices.Contains(t.Files, file) {
		t.Files = append(t.Files, file)
	}
}

// Count returns how many tasks have a status.
func (p *Plan) Count(status Status) (n int) {
	for _, t := range p.Tasks {
		if t.Status == status {
			n++
		}
	}
	return n
}
