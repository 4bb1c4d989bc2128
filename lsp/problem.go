package lsp

import (
	"errors"

	"agentd/agent"
	"agentd/agent/config"
)

// A problem is an error, with what a plugin needs to offer the way out.
type problem struct {
	Kind    string `json:"kind"`
	Message string `json:"message,omitempty"`

	// Where faulty settings are.
	Source config.Source `json:"source,omitempty"`
	Path   string        `json:"path,omitempty"`
	Line   int           `json:"line,omitzero"`
}

const noModel = "no_model"

func problemOf(err error) problem {
	p := problem{Kind: "failed", Message: err.Error()}
	faulty, inSettings := errors.AsType[*config.Error](err)
	switch {
	case inSettings:
		p.Kind = "settings"
		p.Source = faulty.Source
		p.Path = faulty.Path
		p.Line = faulty.Line
	case errors.Is(err, agent.ErrNoModel):
		p.Kind = noModel
	case agent.IsWrongKey(err):
		p.Kind = "auth"
	}
	return p
}
