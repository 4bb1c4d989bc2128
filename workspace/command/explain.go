package command

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentd/internal/permission"
	"agentd/internal/script"
	"agentd/internal/text"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/paths"
)

// A Hindrance is how a command's bounds got in its way. Mounts and variables are fixed once
// it runs, so for those a yes means to run it again.
type Hindrance struct {
	Needs   []permission.Need  // with which a second run may get further
	Barred  []string           // the files that it tried to write, and that no yes opens
	Granted []permission.Grant // what it has been allowed so far
	Refused []permission.Need  // what it asked for in vain while it ran
}

// An explanation is a hindrance that is being worked out, with notes for the model.
type explanation struct {
	Hindrance
	notes []string
}

// Refusals returns notes on what the command was refused while it ran, since the last call.
func (c *Confinement) Refusals() (notes []string) {
	for _, need := range c.permits.news() {
		notes = append(notes, fmt.Sprintf("Not allowed without the user's yes, and there was none: %s. Do not work around that. Go on without it, or say what must be allowed.", need.Reason))
	}
	return notes
}

// Explain works out, from what an ended command printed, whether its bounds made it fail. It
// also returns notes for the model.
func (c *Confinement) Explain(printed string, failed bool) (Hindrance, []string) {
	h := &explanation{notes: c.Refusals()}
	h.Granted = c.permits.all()
	h.Refused = c.permits.allRefused()
	// The first cause that is found is enough.
	if len(h.notes) == 0 && c.spec.Confined {
		c.explainFiles(h, printed, failed)
	}
	if len(h.notes) == 0 && failed {
		c.explainSecrets(h, printed)
	}
	return h.Hindrance, h.notes
}

func (h *explanation) stopped(what string, needs ...permission.Need) {
	h.notes = append(h.notes, fmt.Sprintf("The sandbox stopped the command from %s. Work within the workspace and a folder from mktemp, or tell the user what the task needs.", what))
	h.Needs = append(h.Needs, needs...)
}

func (c *Confinement) explainFiles(h *explanation, printed string, failed bool) {
	lower := strings.ToLower(printed)
	level := c.spec.Level
	refused := strings.Contains(lower, "read-only file system") ||
		level == sandbox.Landlock && strings.Contains(lower, "permission denied") ||
		level == sandbox.Seatbelt && strings.Contains(lower, "operation not permitted")
	outside := func(what string) permission.Need {
		return permission.Need{
			Reason: "the sandbox stopped it from " + what + ", and it would run outside the sandbox",
			Grant:  permission.Grant{Kind: permission.Outside, Value: script.In(c.runner.files.NameOf(c.spec.Dir), c.command.Script)},
		}
	}
	unseen := c.unseenIn(printed)
	switch {
	case len(c.blocked) > 0 && (failed || refused):
		c.explainWrites(h, printed, refused)
	case unseen != "" && c.wouldLend(unseen):
		h.stopped("reading "+unseen, *c.command.Login)
	case unseen != "":
		need, possible := c.runner.hiddenReadNeed(unseen)
		if possible && !paths.InAny(c.site.folders, unseen) {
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

func (c *Confinement) explainWrites(h *explanation, printed string, refused bool) {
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
		h.notes = append(h.notes, "Only git itself writes .git. If a script runs git, run that git command directly.")
	}
}

// wouldLend reports whether a path is among the credentials that the command could be granted.
func (c *Confinement) wouldLend(resolved string) bool {
	login := c.command.Login
	return login != nil && paths.InAny(c.runner.files.RealPaths(c.runner.env.Logins()[login.Grant.Value].Paths), resolved)
}

var pathInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\.\.|~)?/[^\s:'"‘’,()]+`) })

// unseenIn returns a hidden file that the command says it could not find, or "".
func (c *Confinement) unseenIn(printed string) string {
	for line := range strings.Lines(printed) {
		if !text.Mentions(strings.ToLower(line), "no such file", "not found", "cannot find", "can't open", "does not exist", "does not appear", "enoent", "permission denied", "operation not permitted") {
			continue
		}
		named := pathInText().FindAllString(line, 8)
		for i, path := range named {
			if strings.HasPrefix(path, "..") {
				named[i] = script.Path(c.spec.Dir, path)
			}
		}
		for _, path := range c.runner.files.RealPaths(named) {
			if c.spec.Access(path) == sandbox.Unseen && paths.Exists(path) {
				return path
			}
		}
	}
	return ""
}

func (c *Confinement) explainSecrets(h *explanation, printed string) {
	unknown := text.Mentions(strings.ToLower(printed), "permission denied (publickey", "could not read username", "could not read password", "host key verification failed",
		"authentication failed", "failed to sign", "couldn't load public key", "e401", "e403", "eneedauth", "401 unauthorized", "401 error", "403 forbidden", "got 401",
		"status code: 401", "user for ", "unable to locate credentials", "no token found", "pull access denied", "gh auth login")
	switch login := c.command.Login; {
	case c.permits.hasKind(permission.Credentials):
	case login != nil && unknown:
		h.notes = append(h.notes, "The command did not get the user's credentials.")
		h.Needs = append(h.Needs, *login)
	case unknown && c.spec.Confined:
		h.notes = append(h.notes, "Commands do not get the user's credentials. If git, gh or a package manager needs them, run it as a command of its own, and the user is asked.")
	default:
		for _, name := range c.withheld {
			if regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(printed) {
				h.notes = append(h.notes, "The command did not get the variable "+name+", which looks secret.")
				h.Needs = append(h.Needs, variableNeed(name))
			}
		}
	}
}
