package terminal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentd/agent/config"
	"agentd/internal/secret"
	"agentd/internal/text"
)

// Trust accepts the .agentd.toml and the .mcp.json of a folder, and shows what that means.
func Trust(env config.Env, dir string) error {
	settings, err := config.Trust(env, dir)
	hasSettings := err == nil
	if hasSettings {
		fmt.Printf("Trusted %s, until it changes:\n%s", filepath.Join(dir, config.WorkspaceFile), indented(settings))
		printHooks(config.HooksIn(settings))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	file, err := config.TrustMCPFile(env, dir)
	isMissing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil:
		printServers(file)
	case isMissing && !hasSettings:
		return fmt.Errorf("there is no %s or %s in %s", config.WorkspaceFile, config.MCPFileName, dir)
	case !hasSettings:
		return err
	case !isMissing:
		Complain(err.Error()) // it may be there only for another agent, and so fails no script
	}
	return nil
}

// printHooks spells out what a file may have hidden in escapes or among its other keys.
func printHooks(hooks []config.Hook) {
	var lines []string
	for _, hook := range hooks {
		where := ", in the sandbox: "
		if hook.Event == config.Notify {
			where = ", outside the sandbox: "
		}
		lines = append(lines, hook.Event+where+quoted(hook.Command))
	}
	if len(lines) > 0 {
		fmt.Printf("These hooks run without asking:\n%s", indented(strings.Join(lines, "\n")))
	}
}

func printServers(file *config.MCPFile) {
	var secrets secret.Set
	for _, value := range file.Secrets() {
		// A file must not hide a script from the one who trusts it, by calling that a secret.
		if !strings.ContainsAny(value.Text, " \t\n;|`") {
			secrets.Add(value)
		}
	}
	show := func(word string) string { return quoted(secrets.Redact(word)) }
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		lines = append(lines, describeServer(name, file.Servers[name], show)...)
		if unread := file.Unread[name]; len(unread) > 0 {
			lines = append(lines, "  agentd does not read its "+text.Brief(strings.Join(unread, ", "), 200))
		}
	}
	if len(lines) == 0 {
		fmt.Printf("Trusted %s, until it changes. It starts no server.\n", file.Path)
	} else {
		fmt.Printf("Trusted %s, until it changes. These servers run outside the sandbox:\n%s", file.Path, indented(strings.Join(lines, "\n")))
	}
	for _, problem := range file.Problems {
		Complain(problem)
	}
}

// describeServer leaves ${NAME} as it is, which shows what a server gets from the user.
func describeServer(name string, server config.MCP, show func(string) string) []string {
	action := "connects to " + show(server.URL)
	if server.URL == "" {
		action = "runs"
		for _, word := range server.Command {
			action += " " + show(word)
		}
	}
	lines := []string{quoted(name) + ": " + action}
	for _, variable := range slices.Sorted(maps.Keys(server.Env)) {
		lines = append(lines, "  with "+quoted(variable)+"="+show(server.Env[variable]))
	}
	for _, header := range slices.Sorted(maps.Keys(server.Headers)) {
		lines = append(lines, "  with the header "+quoted(header)+": "+show(server.Headers[header]))
	}
	if server.OAuth.ClientID != "" {
		lines = append(lines, "  with the OAuth client "+show(server.OAuth.ClientID))
	}
	if server.OAuth.ClientSecret != "" {
		lines = append(lines, "  with the OAuth secret "+show(server.OAuth.ClientSecret))
	}
	return lines
}

// quoted keeps a word from passing for two, or from hiding a part of itself.
func quoted(word string) string {
	inQuotes := strconv.Quote(word)
	if word != "" && inQuotes == `"`+word+`"` && !strings.Contains(word, " ") {
		return word
	}
	return inQuotes
}
