package terminal

import (
	"slices"
	"strings"

	"agentd/agent/present"
	"agentd/internal/text"
)

func proposes(ending present.Row) bool {
	return slices.Contains(ending.Ending.Actions, present.StartPlan)
}

// proposal prints the plan that a run ends with, and how each task is to be checked.
func (s *Screen) proposal(ending present.Row) {
	if !proposes(ending) || len(s.plan.Tasks) == 0 {
		return
	}
	s.line(bold, "\nPlan: "+text.Brief(s.plan.Goal, 400))
	for _, task := range s.plan.Tasks {
		indent := strings.Repeat("  ", task.Depth+1)
		s.line(plain, indent+task.Line)
		if task.Check != "" {
			s.line(faint, indent+"    check: "+task.Check)
		}
	}
}

// nextSteps says what can be done with a plan that has just been proposed.
func (s *Screen) nextSteps(ending present.Row, session string) {
	if !proposes(ending) || s.replay {
		return
	}
	s.line(plain, "To start it:       agentd run --resume "+session)
	s.line(plain, "To start it alone: agentd run --auto --resume "+session)
	s.line(plain, "To revise it:      agentd run --plan --resume "+session+" TEXT")
}
