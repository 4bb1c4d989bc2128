package policy

import (
	"errors"
	"fmt"
	"slices"

	"agentd/agent/config"
	"agentd/internal/fault"
	"agentd/internal/permission"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/command"
)

// A lineDecision is a decision about a command line, as it is made.
type lineDecision struct {
	Decision
	policy *Policy
	line   *script.Script
}

// Command decides about a shell command. Each of its parts needs its own permission. The text
// only lets a question come early: the sandbox holds the command to the same whatever it says.
func (p *Policy) Command(line *script.Script) Decision {
	d := &lineDecision{Decision: Decision{ReadOnly: true}, policy: p, line: line}
	if errors.Is(line.Err, script.ErrTooLong) {
		d.Refusal = fault.New(fault.TooLarge, "the command was not run: %v. Write it to a file with write_file, and run that", line.Err)
	} else if line.Err != nil {
		unparsed := d.wholeLineNeed(fmt.Sprintf("the command cannot be parsed (%v)", line.Err))
		d.noteEffect(unparsed)
		if len(p.deny) > 0 {
			d.need(unparsed)
		}
	}
	for _, what := range line.Opaque {
		d.noteEffect(d.wholeLineNeed("it uses " + what + ", which can have any effect"))
	}
	for _, c := range line.Commands {
		d.checkDeny(c)
		d.checkEffect(c)
	}
	for _, r := range line.Redirects {
		d.checkRedirect(r)
	}
	for _, name := range line.Variables {
		if need, needed := p.files.VariableNeed(name); needed {
			d.need(need)
		}
	}
	d.checkGit()
	d.checkLogin()
	return d.Decision
}

// wholeLineNeed is a need that only a yes to this very line meets.
func (d *lineDecision) wholeLineNeed(reason string) permission.Need {
	return permission.Need{Reason: reason, Grant: d.policy.lineGrant(d.line)}
}

// lineGrant has the folder in it, since the same line does something else in another.
func (p *Policy) lineGrant(line *script.Script) permission.Grant {
	return permission.Grant{Kind: permission.Script, Value: script.In(p.files.Name(line.Dir), line.Source)}
}

// noteEffect notes a part that is not read-only, and so runs unasked only where it is contained.
func (d *lineDecision) noteEffect(need permission.Need) {
	d.ReadOnly = false
	mode := d.policy.mode
	switch {
	case mode == config.ReadOnly && d.Refusal == nil:
		d.Refusal = fault.New(fault.Denied, "this run is read-only, and %s. Use read_file, grep_files or a command that only reads", need.Reason)
	case !mode.RunsCommands():
		d.need(need)
	}
}

func (d *lineDecision) checkEffect(c script.Command) {
	p := d.policy
	if d.Destructive == "" {
		d.Destructive = c.Destructive()
	}
	subject := "`" + text.Brief(c.Program(), 60) + "`"
	if len(d.line.Commands) == 1 {
		subject = "it"
	}
	beyond := d.checkReads(c)
	switch {
	case c.Pushes() && !c.Inner && p.mode != config.ReadOnly:
		d.checkPush(c)
	case c.Inner:
		// The command that runs it answers for it.
	case c.ReadOnly() && beyond == "":
		// It needs nothing.
	case p.allowed(c):
		d.ReadOnly = false
	case c.ReadOnly():
		d.noteEffect(p.commandNeed(c, d.line, subject+" reads "+beyond))
	default:
		d.noteEffect(p.commandNeed(c, d.line, subject+" can change things"))
	}
}

func (d *lineDecision) checkPush(c script.Command) {
	need := d.policy.commandNeed(c, d.line, "it pushes, which cannot be taken back")
	need.Once = !c.Static()
	need.Grant.Kind = permission.Push
	d.ReadOnly = false
	d.need(need)
	if d.policy.allowed(c) {
		d.Allowed = append(d.Allowed, need.Grant)
	}
}

func (d *lineDecision) checkRedirect(r script.Redirect) {
	files := d.policy.files
	path := script.Path(r.Dir, r.Target.Text)
	err := files.CheckRead(path)
	if r.Writes {
		err = files.CheckWrite(path)
	}
	outside := fault.KindOf(err) == fault.OutsideWorkspace
	if !outside {
		d.policy.applyPathCheck(&d.Decision, path, err)
	}
	switch {
	case r.Target.Dynamic:
		d.noteEffect(d.wholeLineNeed("it redirects to or from a file that is not known"))
	case r.Writes:
		d.noteEffect(d.wholeLineNeed("it writes " + files.Name(path)))
		if need, needed := files.StartupNeed(path); needed {
			d.need(need)
		}
	case outside:
		d.noteEffect(d.wholeLineNeed("it reads " + r.Target.Text + ", outside the workspace"))
		d.checkHidden(path)
	}
}

// checkGit notes what a line says that it does with git. Its hooks and its configuration can
// make git run anything later, outside the sandbox, so they change only on a yes.
func (d *lineDecision) checkGit() {
	line := d.line
	otherWriter := func(c script.Command) bool { return !c.ReadOnly() && !c.PlainGit() }
	alone := len(line.Opaque) == 0 && !line.RedirectsToFile() && !slices.ContainsFunc(line.Commands, otherWriter)
	for _, c := range line.Commands {
		if c.Program() != "git" {
			continue
		}
		use := command.GitWrites
		configures, keepsBooks := c.ConfiguresGit()
		switch {
		case c.ReadOnly():
			use = command.GitReads
		case configures && !c.Inner:
			use = command.GitConfigures
			d.checkConfiguring(c)
		case keepsBooks && alone:
			use = command.GitKeepsBooks
		}
		d.Command.Git = max(d.Command.Git, use)
	}
	d.Command.GitAlone = alone
}

// checkConfiguring takes no rule or prefix as short as `git config` for a yes.
func (d *lineDecision) checkConfiguring(c script.Command) {
	const shortest = 3
	need := d.policy.commandNeed(c, d.line, "`git "+script.GitSubcommand(c.Args())+"` changes what your own git runs or where it sends your code")
	need.Others = slices.DeleteFunc(need.Others, func(g permission.Grant) bool { return g.Kind == permission.Prefix })
	need.Rule = c.Prefix(shortest)
	d.need(need)
	if slices.ContainsFunc(d.policy.allow, func(r rule) bool { return len(r) >= shortest && r.allows(c) }) {
		d.Allowed = append(d.Allowed, need.Grant)
	}
}

// checkLogin offers the user's credentials only to a line that is one such program, beside
// some that only read. Any other part of it would have them too.
func (d *lineDecision) checkLogin() {
	var (
		users  []script.Command
		login  string
		always bool
	)
	for _, c := range d.line.Commands {
		if c.ReadOnly() && !c.Inner {
			continue
		}
		its, itsAlways := c.Login()
		if its == "" || login != "" && its != login {
			return
		}
		users = append(users, c)
		login = its
		always = always || itsAlways
	}
	if login == "" || len(d.line.Opaque) > 0 {
		return
	}
	last := users[len(users)-1]
	need, exists := d.policy.files.LoginNeed(login, last.Program())
	if !exists {
		return
	}
	need.Rule = last.Start()
	d.Command.Login = &need
	if slices.ContainsFunc(users, d.policy.allowed) {
		d.Allowed = append(d.Allowed, need.Grant)
	}
	if always {
		d.need(need)
	}
}

func (p *Policy) allowed(c script.Command) bool {
	return p.mode != config.ReadOnly && slices.ContainsFunc(p.allow, func(r rule) bool { return r.allows(c) })
}

func (d *lineDecision) checkDeny(c script.Command) {
	for _, r := range d.policy.deny {
		switch r.denies(c) {
		case yes:
			d.Refusal = fault.New(fault.Denied, "the user's settings forbid `%s`. Do the task without it, and do not work around the rule", r)
		case maybe:
			d.need(d.wholeLineNeed("it cannot be checked against permissions.deny unless it is written out"))
		case no:
		}
	}
}
