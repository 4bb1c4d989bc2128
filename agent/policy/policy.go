// Package policy owns the decision whether a call runs, is asked about, or is refused, and the
// limits on how often a tool is called. It asks nobody and runs nothing itself.
package policy

import (
	"slices"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/workspace"
	"agentd/workspace/command"
	"agentd/workspace/files"
)

// Files is what a policy needs to know of the workspace. See [FilesOf].
type Files interface {
	Name(path string) string
	Path(path string) string
	CheckRead(path string) error
	CheckWrite(path string) error
	OnDisk(path string) string
	Sweep(dir string) files.Sweep
	ClosedInGit(dir string, changed bool) []string
	CanMask() bool
	CanHideSecrets(path string) bool

	StartupNeed(path string) (permission.Need, bool)
	ReadNeed(path string) (permission.Need, bool)
	VariableNeed(name string) (permission.Need, bool)
	LoginNeed(login, program string) (permission.Need, bool)
}

// FilesOf returns what a policy needs to know of a checkout.
func FilesOf(c *workspace.Checkout) Files {
	return struct {
		*files.Boundary
		*command.Runner
	}{&c.Files.Boundary, c.Commands.Runner}
}

// Settings are those of the user's that allow or forbid a call.
type Settings struct {
	Allow, Deny        []string // prefixes of commands
	Readable, Writable []string // paths
}

// A Policy is the user's settings, applied to one workspace.
type Policy struct {
	mode        config.Approval
	settings    Settings
	allow, deny []rule
	files       Files
}

// New returns a policy.
func New(mode config.Approval, settings Settings, files Files) *Policy {
	return &Policy{mode: mode, settings: settings, allow: parseRules(settings.Allow), deny: parseRules(settings.Deny), files: files}
}

// Mode returns the approval mode that the policy applies.
func (p *Policy) Mode() config.Approval { return p.mode }

// A Decision is what to do with a call. The zero Decision lets it run.
type Decision struct {
	Refusal error              // if set, the call does not run
	Needs   []permission.Need  // else, what it needs
	Allowed []permission.Grant // what rules allow this very call

	ReadOnly    bool     // the call changes nothing
	Destructive string   // how it destroys work, if it is known to
	Opens       []string // the real paths of the secret files that it names

	// PrintsSecrets is set if it shows a secret file that only git's history has.
	PrintsSecrets bool

	Command command.Command // of a command, what its text says of its bounds
}

// Unmet returns the needs that neither the settings nor an earlier "Always Allow" meet.
func (p *Policy) Unmet(d Decision, remembered []permission.Grant) []permission.Need {
	allowed := slices.Concat(d.Allowed, p.Standing())
	isMet := func(n permission.Need) bool { return n.MetBy(remembered) || slices.Contains(allowed, n.Grant) }
	return slices.DeleteFunc(slices.Clone(d.Needs), isMet)
}

// need adds a need, unless the decision has it already.
func (d *Decision) need(n permission.Need) {
	for _, known := range d.Needs {
		if known.Reason == n.Reason && known.Grant == n.Grant {
			return
		}
	}
	d.Needs = append(d.Needs, n)
}

func (d *Decision) needGrant(reason, kind, value string) {
	d.need(permission.Need{Reason: reason, Grant: permission.Grant{Kind: kind, Value: value}})
}

// Read decides about reading a file.
func (p *Policy) Read(path string) Decision {
	d := Decision{ReadOnly: true}
	p.applyPathCheck(&d, path, p.files.CheckRead(path))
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
		p.applyPathCheck(&d, path, err)
	}
	if need, needed := p.files.StartupNeed(path); needed {
		d.need(need)
	}
	if p.mode == config.Ask {
		d.needGrant(`approval is set to "ask"`, permission.Edit, p.files.Name(path))
	}
	return d
}

// Rename decides about renaming a symbol of a file, which can change any other.
func (p *Policy) Rename(path string) Decision {
	d := p.Edit(path, false)
	if p.mode == config.Ask {
		// The last need is the mode's, and a yes to this one file must not meet it.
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
		d.needGrant("an MCP tool runs outside the sandbox, and can have any effect", permission.Tool, name)
	}
	return d
}

// applyPathCheck adds the outcome of a check on a path: a secret file needs a yes in every
// mode, and anything else that failed is refused.
func (p *Policy) applyPathCheck(d *Decision, path string, err error) {
	if fault.KindOf(err) == fault.Denied {
		name := p.files.Name(path)
		d.needGrant(name+" may hold secrets", permission.Secret, name)
		d.Opens = append(d.Opens, p.files.Path(path))
	} else if d.Refusal == nil {
		d.Refusal = err
	}
}
