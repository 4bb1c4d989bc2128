package config

import (
	"time"

	"agentd/agent/guard"
)

// Guard is the [guard] table. See [guard.Limits] for the meaning of each key.
type Guard struct {
	Enabled bool `key:"enabled" trust:"needed"`
	Loop
	Tools       map[string]Loop `key:"tools" trust:"needed"`
	Exploration int             `key:"exploration" min:"1" trust:"lower"`
	Checkpoint  int             `key:"checkpoint" min:"1" trust:"lower"`
	Looks       int             `key:"looks" min:"2" trust:"lower"`
	Status      int             `key:"status" min:"2" trust:"lower"`
	Patience    time.Duration   `key:"patience" trust:"lower"`
}

// Loop is the part of [Guard] that can be set for each tool.
type Loop struct {
	Repeats int `key:"repeats" min:"2" trust:"lower"`
	Limit   int `key:"limit" min:"2" trust:"lower"`
}

// Limits returns the table in the guard's terms.
func (g Guard) Limits() guard.Limits {
	tools := map[string]guard.Loop{}
	for name, loop := range g.Tools {
		tools[name] = guard.Loop(loop)
	}
	return guard.Limits{
		Loop:        guard.Loop(g.Loop),
		Tools:       tools,
		Exploration: g.Exploration,
		Checkpoint:  g.Checkpoint,
		Looks:       g.Looks,
		Status:      g.Status,
		Patience:    g.Patience,
	}
}
