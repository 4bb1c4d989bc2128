package policy

import (
	"fmt"
	"slices"

	"agentd/internal/permission"
	"agentd/internal/script"
)

// commandNeed returns the need to run one command of a line. What would be remembered is the
// narrowest that is still of use, but any start of the command that the user has allowed meets it.
func (p *Policy) commandNeed(c script.Command, line *script.Script, reason string) permission.Need {
	const longestPrefix = 8
	whole := p.lineGrant(line)
	need := permission.Need{Reason: reason, Grant: whole, Others: []permission.Grant{whole}, Rule: c.Start()}
	if c.Static() {
		exact := c.String()
		if dir := p.files.Name(c.Dir); dir != "." {
			exact = "cd " + dir + " && " + exact
		}
		need.Grant = permission.Grant{Kind: permission.Command, Value: exact}
		need.Others = append(need.Others, need.Grant)
	}
	if p.files.CheckWrite(c.Dir) != nil {
		return need // elsewhere the same words run other code
	}
	routine := c.Routine()
	longest := min(len(c.Words), max(longestPrefix, routine))
	for length := 1; length <= longest; length++ {
		if c.Words[length-1].Dynamic {
			break
		}
		start := script.Command{Env: c.Env, Words: c.Words[:length]}
		if routine == 0 && c.Steered() && start.Routine() > 0 {
			continue // a yes to `go test` is none to `go test -exec`
		}
		prefix := permission.Grant{Kind: permission.Prefix, Value: start.String()}
		need.Others = append(need.Others, prefix)
		if length == routine {
			need.Grant = prefix
			need.Rule = prefix.Value
		}
	}
	return need
}

// Standing returns what the settings allow, as grants.
func (p *Policy) Standing() (grants []permission.Grant) {
	for _, path := range p.settings.Readable {
		grants = append(grants, permission.Grant{Kind: permission.Secret, Value: p.files.Name(path)})
	}
	for _, path := range p.settings.Writable {
		name := p.files.Name(path)
		grants = append(grants, permission.Grant{Kind: permission.Edit, Value: name}, permission.Grant{Kind: permission.NoCopy, Value: name})
	}
	for _, r := range p.allow {
		if slices.Equal(r, rule{"git", "push"}) {
			grants = append(grants, permission.AnyPush)
		} else if len(r) == 3 && r[0] == "git" && r[1] == "config" {
			grants = append(grants, permission.Grant{Kind: permission.GitSetting, Value: r[2]})
		}
	}
	return grants
}

// Setting returns the line of settings that would meet a need, or "" if only a yes can.
func Setting(need permission.Need) string {
	key, value := settingFor(need)
	if value == "" {
		return ""
	}
	return fmt.Sprintf("%s = [%q]", key, value)
}

func settingFor(need permission.Need) (key, value string) {
	granted := need.Grant.Value
	switch need.Grant.Kind {
	case permission.Host, permission.Socket:
		return "sandbox.hosts", granted
	case permission.Variable:
		return "sandbox.env", granted
	case permission.Read, permission.Secret:
		return "permissions.readable", granted
	case permission.Write, permission.Edit:
		return "sandbox.writable", granted
	case permission.NoCopy:
		if !need.Once {
			return "sandbox.writable", granted
		}
	case permission.GitSetting:
		return "permissions.allow", "git config " + granted
	case permission.Tool:
		return "permissions.allow", granted
	}
	return "permissions.allow", need.Rule
}
