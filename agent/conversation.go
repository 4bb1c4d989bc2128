package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"agentd/agent/config"
	"agentd/agent/plan"
	"agentd/agent/provider"
	"agentd/agent/tool"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// A conversation is the fold of a log.
type conversation struct {
	history  provider.History
	open     []provider.Call // calls that have no result yet
	answered bool            // the last message is a final answer
	readOnly bool            // the last turn is
	lastDiff string          // its last edit
	prompts  []string        // all that the user has said
	changed  map[string]int  // the files that the agent has changed, and in which turn it last did
	inGit    map[string]int  // the same for branches and the like, by name
	rebuilt  map[string]int  // and for folders such as node_modules
	marks    []int           // where each step starts in the history
	steers   int             // of the prompts, so many came in mid-turn
	started  int             // background processes
	intents  []intentRecord  // of the call that is running

	instructed map[string]int // the folders whose instructions are in the history, and where

	dir       string
	auto      bool            // the last run is autonomous
	approval  config.Approval // its mode
	cutShort  bool            // it has no result, or its editor went away
	plan      plan.Plan
	planMoves int // counts the changes that closed, added or tried a task
}

func (c *conversation) turns() int { return len(c.prompts) - c.steers }

// steps returns the number of the model's replies, those that were rolled back included.
func (c *conversation) steps() int { return len(c.marks) }

func (c *conversation) fold(r record) {
	if change := planChange(r); change != nil {
		if c.plan.Apply(*change); len(change.Add) > 0 || change.Failed || change.Status == plan.Done || change.Status == plan.Skipped {
			c.planMoves++
		}
	}
	var m provider.Message
	switch r := r.(type) {
	case systemRecord:
		m = provider.Message{Role: provider.System, Text: r.Text}
	case promptRecord:
		m = provider.Message{Role: provider.User, Text: r.Text + r.Context}
		c.readOnly, c.prompts, c.lastDiff = r.ReadOnly, append(c.prompts, m.Text), ""
		if c.plan.Current() == nil {
			c.plan = plan.Plan{} // a finished plan says nothing of the next job
		}
	case steerRecord:
		m = provider.Message{Role: provider.User, Text: r.Text + r.Context}
		c.prompts, c.steers = append(c.prompts, m.Text), c.steers+1
	case Notice:
		m = provider.Message{Role: provider.User, Text: "[agentd] " + r.Text}
	case Start:
		c.dir, c.auto, c.approval, c.cutShort = r.Workspace, r.Auto != nil, config.Approval(r.Approval), true
		return
	case Result:
		c.cutShort = r.abandoned()
		return
	case intentRecord:
		c.intents = append(c.intents, r)
		return
	case changeRecord:
		c.foldChange(r)
		return
	case compactRecord:
		c.history.Replace(r.apply(c.history.Messages()))
		if r.Summary != "" {
			clear(c.instructed)
		}
		for i, mark := range c.marks {
			c.marks[i] = r.shift(mark)
		}
		return
	case rollbackRecord:
		if 0 < r.To && r.To <= len(c.marks) {
			c.history.Cut(min(c.marks[r.To-1], len(c.history.Messages())))
		}
		maps.DeleteFunc(c.instructed, func(_ string, at int) bool { return at >= len(c.history.Messages()) })
		c.open, c.answered = nil, false
		return
	case Undo:
		if r.FromStep > 0 {
			return // a rewind has a note of its own
		}
		m = provider.Message{Role: provider.User, Text: "[agentd] The user has undone the changes of one of your turns. Do not make them again unless asked.\n" + text.Head(r.String(), 4000)}
	case noteRecord:
		if m = (provider.Message{Role: provider.User, Text: r.Text}); r.Folder != "" {
			if c.instructed == nil {
				c.instructed = map[string]int{}
			}
			c.instructed[r.Folder] = len(c.history.Messages())
		}
	case replyRecord:
		m = provider.Message{Role: provider.Assistant, Text: r.Text, Calls: r.Calls, Reasoning: r.Reasoning, Thoughts: r.Thoughts, Origin: r.Origin, Variant: r.Variant}
		c.history.Recall(r.Origin, r.Usage)
		c.open, c.marks = r.Calls, append(c.marks, len(c.history.Messages()))
	case resultRecord:
		m = provider.Message{Role: provider.Result, Text: r.Text, CallID: r.ID}
		c.open = c.open[min(1, len(c.open)):] // results are written in the order of the calls
		if c.lastDiff, c.intents = cmp.Or(r.Diff, c.lastDiff), nil; r.Started != "" {
			c.started++
		}
	case checkRecord:
		c.intents = nil
		return
	default:
		return
	}
	c.history.Append(m)
	c.answered = m.Role == provider.Assistant && len(m.Calls) == 0
}

func (c *conversation) foldChange(r changeRecord) {
	if !r.Background {
		c.intents = nil
	}
	if c.changed == nil {
		c.changed, c.inGit, c.rebuilt = map[string]int{}, map[string]int{}, map[string]int{}
	}
	for _, d := range r.Deltas {
		switch path, _, _ := d.Versions(); {
		case d.IsFile():
			c.changed[path] = r.Turn
			if !d.Ignored {
				c.plan.Link(nameIn(c.dir, path))
			}
		case d.IsRebuilt():
			c.rebuilt[nameIn(c.dir, path)] = r.Turn
		case d.Git != nil:
			for _, name := range d.Git.Names() {
				c.inGit[name] = r.Turn
			}
		case d.InGit != "":
			c.inGit["files in "+nameIn(c.dir, string(d.InGit))] = r.Turn
		}
	}
}

// nameIn returns a real path as the model knows it.
func nameIn(dir, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
}

// interrupted returns a result for each call that has none, so that the next
// request is well formed however the last run ended.
func (c *conversation) interrupted() []record {
	err := fault.New(fault.Interrupted, "the run ended before this call had a result. It may have run in part: check before you repeat it")
	var results []record
	for _, call := range c.open {
		results = append(results, resultRecord{ToolResult: ToolResult{ID: call.ID, Tool: call.Name, Subject: tool.Subject(call), Text: fault.Result(err), Error: string(fault.Interrupted)}})
	}
	return results
}

// seenIn returns what a session's agent has seen of the workspace.
func seenIn(log []record) map[string]string {
	all := map[string]string{}
	for _, r := range log {
		var seen map[string]string
		switch r := r.(type) {
		case resultRecord:
			seen = r.Seen
		case noteRecord:
			seen = r.Seen
		}
		maps.Copy(all, seen)
	}
	return all
}
