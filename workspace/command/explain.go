package command

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/internal/permission"
	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/files"
)

// A Hindrance is how a command's bounds got in its way. Mounts and variables are fixed once
// it runs, so for those a yes means to run it again.
type Hindrance struct {
	Notes   []string           // for the model
	Needs   []permission.Need  // with which a second run may get further
	Barred  []string           // the files that it tried to write, and that no yes opens
	Granted []permission.Grant // what it has been allowed so far
}

// Refusals returns notes on what the command was refused while it ran, since the last call.
func (c *Confinement) Refusals() (notes []string) {
	for _, need := range c.permits.news() {
		notes = append(notes, fmt.Sprintf("Not allowed without the user's yes, and there was none: %s. Do not work around that. Go on without it, or say what must be allowed.", need.Reason))
	}
	return notes
}

// Explain works out, from what an ended command printed, whether its bounds made it fail.
func (c *Confinement) Explain(printed string, failed bool) Hindrance {
	h := Hindrance{Notes: c.Refusals(), Granted: c.permits.all()}
	if len(h.Notes) > 0 {
		return h // that is cause enough
	}
	if c.spec.Confined {
		c.explainFiles(&h, printed, failed)
	}
	if len(h.Notes) == 0 && failed {
		c.explainSecrets(&h, printed)
	}
	return h
}

func (h *Hindrance) stopped(what string, needs ...permission.Need) {
	h.Notes = append(h.Notes, fmt.Sprintf("The sandbox stopped the command from %s. Work within the workspace and $TMPDIR, or tell the user what the task needs.", what))
	h.Needs = append(h.Needs, needs...)
}

func (c *Confinement) explainFiles(h *Hindrance, printed string, failed bool) {
	lower, level := strings.ToLower(printed), c.spec.Level
	refused := strings.Contains(lower, "read-only file system") ||
		level == sandbox.Landlock && strings.Contains(lower, "permission denied") ||
		level == sandbox.Seatbelt && strings.Contains(lower, "operation not permitted")
	outside := func(what string) permission.Need {
		return permission.Need{
			Reason: "the sandbox stopped it from " + what + ", and it would run outside the sandbox",
			Grant:  permission.Grant{Kind: permission.Outside, Value: c.command.Script},
		}
	}
	unseen := c.unseenIn(printed)
	switch {
	case len(c.blocked) > 0 && (failed || refused):
		c.explainWrites(h, printed, refused)
	case unseen != "" && c.wouldLend(unseen):
		h.stopped("reading "+unseen, *c.command.Login)
	case unseen != "":
		need, possible := c.runner.ReadNeed(unseen, c.site.Private)
		if possible && files.Innermost(c.site.Folders, unseen) == "" {
			h.stopped("reading "+unseen, need)
		} else {
			h.stopped("reading " + unseen)
		}
	case refused && !c.watched:
		h.stopped("writing where it may not", outside("writing where it may not"))
	case failed && text.Mentions(lower, "no new privileges", "must be owned by uid 0", "is owned by uid 65534"):
		h.stopped("gaining privileges", outside("gaining privileges"))
	case failed && c.spec.Network == sandbox.Cut &&
		text.Mentions(lower, "unreachable", "resolv", "name resolution", "connection refused", "connect", "enotfound", "eai_again", "dial "):
		h.stopped("using the network", outside("using the network"))
	}
}

func (c *Confinement) explainWrites(h *Hindrance, printed string, refused bool) {
	var (
		names []string
		needs []permission.Need
	)
	for _, write := range c.blocked {
		names = append(names, write.name)
		// A test can fail for its own reasons after a tool has tried to write in vain.
		sure := refused || strings.Contains(printed, filepath.Base(write.name))
		if write.need == nil {
			h.Barred = append(h.Barred, write.name)
		} else if sure && !slices.ContainsFunc(needs, func(n permission.Need) bool { return n.Grant == write.need.Grant }) {
			needs = append(needs, *write.need)
		}
	}
	h.stopped("writing "+strings.Join(names, ", "), needs...)
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(strings.Split(name, "/"), ".git") }) {
		h.Notes = append(h.Notes, "Only git itself writes .git. If a script runs git, run that git command directly.")
	}
}

// wouldLend reports whether a path is among the credentials that the command could be granted.
func (c *Confinement) wouldLend(resolved string) bool {
	login := c.command.Login
	return login != nil && files.Innermost(c.runner.RealPaths(c.runner.env.Logins()[login.Grant.Value].Paths), resolved) != ""
}

var pathInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\.\.|~)?/[^\s:'"‘’,()]+`) })

// unseenIn returns a hidden file that the command says it could not find, or "".
func (c *Confinement) unseenIn(printed string) string {
	for line := range strings.Lines(printed) {
		if !text.Mentions(strings.ToLower(line), "no such file", "not found", "cannot find", "can't open", "does not exist", "does not appear", "enoent", "permission denied", "operation not permitted") {
			continue
		}
		for _, path := range c.runner.RealPaths(pathInText().FindAllString(line, 8)) {
			if c.spec.Access(path) == sandbox.Unseen && files.Exists(path) {
				return path
			}
		}
	}
	return ""
}

func (c *Confinement) explainSecrets(h *Hindrance, printed string) {
	unknown := text.Mentions(strings.ToLower(printed), "permission denied (publickey", "could not read username", "could not read password", "host key verification failed",
		"authentication failed", "failed to sign", "couldn't load public key", "e401", "e403", "eneedauth", "401 unauthorized", "401 error", "403 forbidden", "got 401",
		"status code: 401", "user for ", "unable to locate credentials", "no token found", "pull access denied", "gh auth login")
	switch login := c.command.Login; {
	case c.permits.hasKind(permission.Credentials):
	case login != nil && unknown:
		h.Notes = append(h.Notes, "The command did not get the user's credentials.")
		h.Needs = append(h.Needs, *login)
	case unknown && c.spec.Confined:
		h.Notes = append(h.Notes, "Commands do not get the user's credentials. If git, gh or a package manager needs them, run it as a command of its own, and the user is asked.")
	default:
		for _, name := range c.withheld {
			if regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(printed) {
				h.Notes = append(h.Notes, "The command did not get the variable "+name+", which looks secret.")
				h.Needs = append(h.Needs, variableNeed(name))
			}
		}
	}
}

// ReadNeed returns what a command needs to read a hidden path, and false if no yes opens it.
func (r *Runner) ReadNeed(resolved string, private []string) (permission.Need, bool) {
	need := permission.Need{
		Reason: "it wants to read " + resolved + ", and your home folder is closed to commands",
		Grant:  permission.Grant{Kind: permission.Read, Value: resolved},
	}
	if credentials := files.Innermost(r.machine().credentials, resolved); credentials != "" {
		need.Reason = "it wants to read " + credentials + ", which holds your credentials"
		need.Grant.Value = credentials
		need.Once = true // else any later script would have them
	}
	info, err := os.Stat(resolved)
	isSocket := err == nil && info.Mode()&os.ModeSocket != 0 // which is asked about when it is connected to
	return need, !isSocket && files.Innermost(private, resolved) == ""
}

// Hides reports whether a path outside the workspace is out of commands' sight.
func (r *Runner) Hides(site Site, resolved string) bool {
	c := r.Confine(Command{ReadOnly: true}, site)
	return c.spec.Confined && c.spec.Access(resolved) == sandbox.Unseen
}
