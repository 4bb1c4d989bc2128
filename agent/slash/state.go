package slash

import (
	"maps"

	"agentd/agent"
	"agentd/agent/config"
)

// A State is where a conversation is, and what the user has chosen for it.
type State struct {
	Session string // empty before the first message
	Switches
	Kind     Kind
	Settings map[string]any // more of the door's, for each run
}

// Switches are what the user has chosen in place of the settings. One that is empty is left to them.
type Switches struct {
	Model    string `json:"model,omitempty"`
	Effort   string `json:"effort,omitempty"`
	Approval string `json:"approval,omitempty"`
	Isolated bool   `json:"isolated,omitempty"` // a conversation that has changed nothing yet works in a copy
}

// OwnEffort is the switch that leaves the effort to the model whatever the settings say.
const OwnEffort = "default"

// A Kind says which kind of run a message starts.
type Kind string

// The kinds.
const (
	Chat Kind = ""
	Plan Kind = "plan"
	Auto Kind = "auto"
)

// Flags returns the switches as the strongest layer of settings.
func (w Switches) Flags() map[string]any {
	flags := map[string]any{}
	if w.Model != "" {
		flags["model.name"] = w.Model
	}
	if w.Effort != "" {
		flags["model.effort"] = w.Effort
	}
	if w.Effort == OwnEffort {
		flags["model.effort"] = ""
	}
	if w.Approval != "" {
		flags["approval"] = w.Approval
		flags["auto.approval"] = w.Approval
	}
	return flags
}

// Request returns the one that a message makes. The door adds what is attached, and says whether someone is there.
func (s State) Request(prompt string) agent.Request {
	settings := map[string]any{}
	maps.Copy(settings, s.Settings)
	maps.Copy(settings, s.Flags())
	return agent.Request{Prompt: prompt, Session: s.Session, Plan: s.Kind == Plan, Auto: s.Kind == Auto, Isolated: s.Isolated, Settings: settings}
}

// A Setup is what the next run gets.
type Setup struct {
	Folder   string
	Model    string // empty if none is chosen
	Effort   string // empty for the model's own
	Approval string
	Isolated bool
}

// Describe returns what the next run of a conversation gets, from the settings and the switches together.
func Describe(a *agent.Agent, s State) (Setup, error) {
	settings, folder, err := a.Settings(s.Request("").Settings)
	if err != nil {
		return Setup{Folder: folder}, err
	}
	switch s.Kind {
	case Auto:
		settings.Approval = settings.Auto.Approval
	case Plan:
		settings.Approval = config.ReadOnly
	}
	return Setup{Folder: folder, Model: settings.Model.Name, Effort: string(settings.Model.Effort), Approval: string(agent.ApprovalHere(settings)), Isolated: s.Isolated}, nil
}
