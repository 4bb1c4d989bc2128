package acp_test

import (
	"fmt"
	"strings"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// question returns the title, the content and the options of the nth.
func (c *client) question(n int) (title, content, options string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	q := c.questions[n]
	var all []string
	for _, option := range q.Options {
		all = append(all, fmt.Sprint(option.Name, "=", option.Kind))
	}
	title, _ = q.ToolCall.Title.Value()
	parts, _ := q.ToolCall.Content.Value()
	return title, render(parts), strings.Join(all, ", ")
}

func TestApproval(t *testing.T) {
	c := start(t, `approval = "ask"`)
	c.Write("a", tenLines)
	c.answer("Allow", "Deny", "Always Allow")
	results := c.complete(Edit("a", "1\n2", "one"), Bash("mkdir '[b](c)'"), Bash("touch d"), Bash("touch d"))
	title, content, options := c.question(0)
	rig.Equal(t, []string{title, options}, []string{"Edit a?", "Allow=allow_once, Always Allow=allow_always, Deny=reject_once"})
	rig.Contains(t, content, tenLines+" => one"+tenLines[3:], "Asked because")
	title, content, _ = c.question(1)
	rig.Contains(t, title+content, "mkdir '[b](c)'")
	rig.Failed(t, results[1], "denied")
	rig.Equal(t, c.screen().lines(), []string{
		"completed edit: Edit a /project/a:1", "failed execute: mkdir '[b](c)'", "completed execute: touch d", "completed execute: touch d"})
	rig.Equal(t, len(c.questions), 3)
}

func TestAnAnswerThatIsNoChoiceStopsTheRun(t *testing.T) {
	c := start(t, rig.Asking)
	c.answer("Sure")
	c.Model.Play(Bash("touch a"))
	rig.Equal(t, []any{c.send("work"), c.Has("a")}, []any{"cancelled", false})
	rig.Contains(t, c.screen().agent, "gave no answer")
}

func TestTheRecoveryQuestion(t *testing.T) {
	c := start(t, "breaker.failures = 1")
	c.answer("Reset All & Retry")
	results := c.complete(Call("bash", "command", "sleep 60", "timeout", 0.01), Bash("sleep 0"))
	title, content, options := c.question(0)
	rig.Contains(t, title+content, "sleep keeps failing", "The last errors", "Open circuits: sleep")
	rig.Equal(t, options, "Reset All & Retry=allow_always, Continue=allow_once, Skip This Step=reject_once, Save & Exit=reject_always")
	rig.Worked(t, results[1])
	rig.Equal(t, render(c.screen().calls[2].content), "You chose “Reset All & Retry”.")
}

func TestTheStuckQuestion(t *testing.T) {
	c := start(t)
	c.Write("a", "text\n")
	c.answer("Rewind", "Save & Exit")
	c.complete(times(20, Read("a"))...)
	title, _, options := c.question(0)
	rig.Contains(t, title, "The agent is stuck")
	rig.Equal(t, options, "Continue=allow_once, Rewind=allow_always, Skip This Step=reject_once, Save & Exit=reject_always")
	rig.Contains(t, c.screen().agent, "Saved after", "/resume")
	rig.Lacks(t, strings.Join(c.screen().lines(), "\n"), "in_progress", "pending")
}

func TestTheLimitQuestion(t *testing.T) {
	c := start(t, "limits.steps = 1", "sandbox.enabled = false")
	c.answer("Continue", "Save & Exit")
	c.complete(Read("a"), Read("b"), Read("c"))
	title, _, _ := c.question(1)
	rig.Contains(t, title, "Continue with 1 more step?", "limit of 2 steps")

	c.must("session/set_mode", object{"modeId": "auto"})
	rig.Equal(t, c.send("/resume"), "max_turn_requests")
	rig.Contains(t, c.screen().agent, "Stopped at the step limit")
}

func TestAPatchIsShownFileByFile(t *testing.T) {
	c := start(t, `approval = "ask"`)
	c.Write("a", "one\n")
	c.Write("b", "-- b\n")
	c.answer("Allow")
	c.complete(Call("apply_patch", "patch", "*** Begin Patch\n*** Update File: a\n-one\n+1\n*** Update File: b\n--- b\n+2\n*** End Patch"))
	title, content, _ := c.question(0)
	rig.Equal(t, title, "Edit a, edit b?")
	for _, shown := range []string{content, render(c.screen().calls[0].content)} {
		rig.Contains(t, shown, "one\n => 1\n", "-- b\n => 2\n")
	}
}
