package tool

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/agent/custom"
	"agentd/agent/policy"
	"agentd/internal/fault"
	"agentd/internal/text"
)

// WithSkills returns the set with a tool that lists the skills and loads one, if there are any.
func (s Set) WithSkills(skills []custom.Prompt) Set {
	if len(skills) == 0 {
		return s
	}
	var b strings.Builder
	b.WriteString("Load the instructions of a skill. Do that first when a task fits one of these:")
	for _, skill := range skills {
		fmt.Fprintf(&b, "\n- %s: %s", skill.Name, skill.Description)
	}
	return Set{append(slices.Clip(s.tools), tool{"load_skill", b.String(), func() Action { return &skillAction{skills: skills} }})}
}

type skillAction struct {
	Name string `json:"name"`

	skills []custom.Prompt
	skill  custom.Prompt
}

func (a *skillAction) Validate(Env) (string, error) {
	var known bool
	if a.skill, known = custom.Find(a.skills, a.Name); !known {
		return "", fault.New(fault.NotFound, "there is no skill %q. The tool's description lists them", text.Brief(a.Name, 80))
	}
	return a.skill.Name, nil
}

func (*skillAction) Decide(*policy.Policy) policy.Decision { return policy.Decision{ReadOnly: true} }

func (a *skillAction) Preview(Env) (string, string, error) {
	return "Load the skill " + a.skill.Name + "?", "", nil
}

func (a *skillAction) Run(_ context.Context, env Env) (Output, error) {
	body := a.skill.Body
	if len(body) > MaxText-1000 {
		body = text.Head(body, MaxText-1000) + "\n[Cut here. Read " + env.Files.Name(a.skill.Path) + " for the rest]"
	}
	return Output{Text: fmt.Sprintf("The skill's own files are in %s, and the paths in it start there.\n\n%s", env.Files.Name(filepath.Dir(a.skill.Path)), body)}, nil
}
