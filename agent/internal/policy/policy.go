// Package policy decides whether a call runs, is asked about, or is refused.
package policy

import (
	"slices"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/workspace"
)

// Files is what a policy needs to know of the workspace.
type Files interface {
	Dir() string
	Name(path string) string
	CheckRead(path string) error
	CheckWrite(path string) error
	Closed(dir string) (paths []string, complete bool)
	ClosedInGit(dir string, changed bool) []string
	IsHook(path string) bool
}

// A Policy is the user's settings, applied to one workspace.
type Policy struct {
	mode        config.Approval
	allow, deny []rule
	files       Files
}

// New returns a policy. allow and deny are prefixes of commands.
func New(mode config.Approval, allow, deny []string, files Files) *Policy {
	return &Policy{mode, parseRules(allow), parseRules(deny), files}
}

// A Decision is what to do with a call. The zero Decision lets it run.
type Decision struct {
	Refusal error  // if set, the call does not run
	Needs   []Need // else, what the user must say yes to

	ReadOnly    bool   // the call changes nothing
	Destructive string // how it destroys work, if it is known to

	// For a command:
	Approved bool // once its needs are met, the user has allowed every part of it
	Git      workspace.GitUse
	WorkTree bool // see [workspace.Command]
}

// A Need is one permission that a call lacks.
type Need struct {
	Reason string // completes "because …"
	Grant  Grant  // what "Always Allow" would remember
}

// Unmet returns the needs that no grant covers.
func (d Decision) Unmet(grants []Grant) []Need {
	return slices.DeleteFunc(slices.Clone(d.Needs), func(n Need) bool { return slices.Contains(grants, n.Grant) })
}

func (d *Decision) need(reason string, grant Grant) {
	if n := (Need{reason, grant}); !slices.Contains(d.Needs, n) {
		d.Needs = append(d.Needs, n)
	}
}

// Read decides about reading a file.
func (p *Policy) Read(path string) Decision {
	d := Decision{ReadOnly: true}
	p.open(&d, path, p.files.CheckRead(path))
	return d
}

// Edit decides about writing or deleting a file.
func (p *Policy) Edit(path string, deletes bool) Decision {
	var d Decision
	if p.mode == config.ReadOnly {
		d.Refusal = fault.New(fault.Denied, "this run is read-only, so no file can be changed. Describe the change in your answer instead")
		return d
	}
	// A link is deleted without being followed, so where it leads does not matter.
	if err := p.files.CheckWrite(path); !deletes || fault.KindOf(err) == fault.Denied {
		p.open(&d, path, err)
	}
	if p.files.IsHook(path) {
		d.need("git runs it as a hook, outside the sandbox", Grant{GrantEdit, p.files.Name(path)})
	}
	if p.mode == config.Ask {
		d.need(`approval is set to "ask"`, Grant{GrantEdit, p.files.Name(path)})
	}
	return d
}

// Rename decides about renaming a symbol of a file, which can change any other.
func (p *Policy) Rename(path string) Decision {
	d := p.Edit(path, false)
	if p.mode == config.Ask {
		d.Needs[len(d.Needs)-1].Grant.Value = "any file by a rename"
	}
	return d
}

// Tool decides about a tool of an MCP server, which may do anything. A rule that is just
// its name allows or denies it.
func (p *Policy) Tool(name string) (d Decision) {
	named := func(r rule) bool { return r.String() == name }
	switch {
	case slices.ContainsFunc(p.deny, named):
		d.Refusal = fault.New(fault.Denied, "the user's settings forbid %s. Do the task without it, and do not work around the rule", name)
	case p.mode == config.ReadOnly:
		d.Refusal = fault.New(fault.Denied, "this run is read-only, and what an MCP tool does cannot be known. Use the other tools")
	case p.mode != config.Auto && !slices.ContainsFunc(p.allow, named):
		d.need("an MCP tool runs outside the sandbox, and can have any effect", Grant{GrantTool, name})
	}
	return d
}

// open adds the outcome of a check on a path: a secret file needs a yes in every
// mode, and anything else that failed is refused.
func (p *Policy) open(d *Decision, path string, err error) {
	if fault.KindOf(err) == fault.Denied {
		name := p.files.Name(path)
		d.need(name+" may hold secrets, which the model would see", Grant{GrantSecret, name})
	} else if d.Refusal == nil {
		d.Refusal = err
	}
}
