package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"agentd/internal/environ"
	"agentd/internal/secret"
)

// OAuth is the table for a server with which agentd cannot register by itself.
type OAuth struct {
	ClientID     string `key:"client_id"`
	ClientSecret string `key:"client_secret"` // ${NAME} stands for a variable
	CallbackPort int    `key:"callback_port"` // 0 for any that is free
}

// IsOn reports whether there is something to start. A stronger layer switches a server off by taking that away.
func (m MCP) IsOn() bool { return len(m.Command) > 0 || m.URL != "" }

// IsWebAddress reports whether a text starts like the address of a server.
func IsWebAddress(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// Secrets returns those that a server is given: in its settings, or by them from an environment.
func (m MCP) Secrets(env Env) []secret.Value {
	c := secretCollector{env: env}
	for _, table := range []map[string]string{m.Env, m.Headers} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			c.add(name, table[name])
		}
	}
	for _, name := range m.Inherit {
		c.add(name, env.Get(name))
	}
	c.add("client_secret", m.OAuth.ClientSecret)
	c.addAddress(m.URL)
	for i := 1; i < len(m.Command); i++ {
		c.addArgument(m.Command[i-1], m.Command[i])
	}
	return c.found
}

type secretCollector struct {
	env   Env
	found []secret.Value
}

// add goes by the name and the look of a value, and of the variables in it.
func (c *secretCollector) add(name, written string) {
	for _, variable := range environ.Referenced(written) {
		c.addPlain(name, c.env.Get(variable))
		c.addPlain(variable, c.env.Get(variable))
	}
	if value, err := environ.Expand(c.env, written); err == nil {
		c.addPlain(name, value)
	}
}

func (c *secretCollector) addPlain(name, value string) {
	if strings.HasPrefix(value, "{") { // some servers take all their headers in one variable
		c.found = append(c.found, secret.InSettings(name, value)...)
	}
	if scheme, token, ok := strings.Cut(value, " "); ok && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		name = "token"
		value = token
	}
	found, _ := secret.InVariable(strings.ReplaceAll(name, "-", "_"), value)
	c.found = append(c.found, found...)
}

// addAddress adds the user's part and the query, as they are written and as they are meant.
func (c *secretCollector) addAddress(written string) {
	c.add("url", written)
	address, _ := environ.Expand(c.env, written)
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	if _, hasPassword := u.User.Password(); !hasPassword {
		c.addPlain("token", u.User.Username())
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		meant, _ := url.QueryUnescape(value)
		c.addPlain(name, value)
		c.addPlain(name, meant)
	}
}

// addArgument knows the forms --token VALUE, --token=VALUE, TOKEN=VALUE and "Authorization: VALUE".
func (c *secretCollector) addArgument(before, argument string) {
	if IsWebAddress(argument) {
		c.addAddress(argument)
		return
	}
	c.add("command", argument) // under that name, only an unmistakable secret counts
	name, value, assigns := strings.Cut(argument, "=")
	followsFlag := strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !strings.HasPrefix(argument, "-")
	switch {
	case before == "--header" || before == "-H":
		name, value, _ = strings.Cut(argument, ":")
		c.add(name, strings.TrimSpace(value))
	case followsFlag && secret.Named(before):
		c.add(strings.TrimLeft(before, "-"), argument)
	case assigns && secret.Named(name) && !strings.Contains(argument, " "): // with a space, it is a script
		c.add(strings.TrimLeft(name, "-"), value)
	}
}
