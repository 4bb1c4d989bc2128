// Package permission owns the names of what a call can need the user's yes for, and the form
// in which a yes is remembered.
package permission

import (
	"slices"

	"agentd/internal/text"
)

// A Grant is one thing that is allowed. "Always Allow" stores it in this form.
type Grant struct{ Kind, Value string }

// The kinds of grant.
const (
	Prefix  = "prefix"  // the commands that start with these words
	Command = "command" // one command with exactly these words
	Script  = "script"  // one command line with exactly this text
	Edit    = "edit"    // changes to one file
	Secret  = "secret"  // opening one secret file
	Outside = "outside" // one command line, outside the sandbox if that stops it
	Tool    = "tool"    // one tool of an MCP server, with any arguments
	Rate    = "rate"    // one tool, however often it is called

	Host        = "host"        // connecting to a host and port
	Socket      = "socket"      // connecting to a Unix socket
	Push        = "push"        // one git push, with exactly these words
	Variable    = "variable"    // an environment variable that looks secret
	Credentials = "credentials" // the user's login for one program, when that runs by itself
	Read        = "read"        // reading a file or a folder of the closed home folder
	Write       = "write"       // writing a file outside the workspace, or a folder if it ends in a slash
	GitSetting  = "git-setting" // changing one key of git's configuration
	NoCopy      = "no-copy"     // changing a file of which no copy can be kept
)

// AnyPush is what a push needs that a script makes, so that its words were not known beforehand.
var AnyPush = Grant{Push, "of any kind"}

func (g Grant) String() string {
	switch g.Kind {
	case Prefix:
		return "`" + g.Value + " …`"
	case Edit:
		return "edits to " + g.Value
	case Secret:
		return "opening " + g.Value
	case Outside:
		return Grant{Value: g.Value}.String() + " outside the sandbox"
	case Tool:
		return "every call of " + g.Value
	case Rate:
		return "any number of " + g.Value + " calls"
	case Host, Socket:
		return "connections to " + g.Value
	case Variable:
		return "the variable " + g.Value
	case Credentials:
		return "your credentials for " + g.Value + " when it runs by itself"
	case Read:
		return "reading " + g.Value
	case Write:
		return "writing to " + g.Value
	case GitSetting:
		return "changing git's " + g.Value
	case NoCopy:
		return "changing " + g.Value + " without a copy"
	}
	return "`" + text.Brief(g.Value, 200) + "`"
}

// A Need is one permission that a call lacks.
type Need struct {
	Reason string  // what is wanted and why that needs a yes; it completes "because …"
	Grant  Grant   // what a yes allows, and "Always Allow" remembers
	Others []Grant // that would meet it too
	Rule   string  // an entry of permissions.allow that would meet it, if there is one
	Once   bool    // a yes holds for this call alone, and no remembered one counts
}

// MetBy reports whether one of the grants meets the need.
func (n Need) MetBy(grants []Grant) bool {
	return !n.Once && slices.ContainsFunc(grants, func(g Grant) bool { return g == n.Grant || slices.Contains(n.Others, g) })
}

// Values returns the values of the grants of one kind.
func Values(grants []Grant, kind string) []string {
	var values []string
	for _, g := range grants {
		if g.Kind == kind {
			values = append(values, g.Value)
		}
	}
	return values
}
