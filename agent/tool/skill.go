package tool

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"agentd/agent/custom"
	"agentd/internal/fault"
	"agentd/internal/text"
)

var loadSkill = Spec{
	Name:        "load_skill",
	Description: "Load the instructions of a skill. Do that first when a task fits one of these:",
	Verb:        "Load skill",
	Kind:        Thinks,
	Subject:     "name",
	ReadOnly:    true,
	ForHelper:   true,
	Offered:     func(kit Kit) bool { return len(custom.ForModel(kit.Skills)) > 0 },
	Appendix:    listSkills,
	New:         func(kit Kit) Action { return &skillAction{skills: custom.ForModel(kit.Skills)} },
}

func listSkills(kit Kit) string {
	var b strings.Builder
	for _, skill := range custom.ForModel(kit.Skills) {
		fmt.Fprintf(&b, "\n- %s: %s", skill.Name, skill.Description)
	}
	return b.String()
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

func (a *skillAction) Run(_ context.Context, env Env) (Result, error) {
	body := a.skill.Body
	if len(body) > MaxText-1000 {
		body = text.Opening(body, MaxText-1000) + "\n[Cut here. Read " + env.Files.Name(a.skill.Path) + " for the rest]"
	}
	return Result{Text: custom.SkillText(env.Files.Name(filepath.Dir(a.skill.Path)), body)}, nil
}
