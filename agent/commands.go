package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentd/agent/config"
	"agentd/agent/custom"
	"agentd/agent/mcp"
	"agentd/internal/text"
	"agentd/workspace"
)

// A Command is a prompt that the user calls by name: a file of theirs, a skill, or an MCP server's.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Arguments   string `json:"arguments,omitempty"` // such as "<ticket> [focus]", if it names them
}

// Commands returns those of the workspace and of the user, then the skills that only the user can
// call, then the known prompts of MCP servers. It also says what is wrong with any file that is left out.
func (a *Agent) Commands() (commands []Command, problems []string) { return a.CommandsWith(nil) }

// CommandsWith is like Commands, for runs that have more settings: see [Request.Settings].
func (a *Agent) CommandsWith(settings map[string]any) (commands []Command, problems []string) {
	commands = []Command{}
	add := func(c Command) {
		if !slices.ContainsFunc(commands, func(earlier Command) bool { return strings.EqualFold(earlier.Name, c.Name) }) {
			commands = append(commands, c)
		}
	}
	own, problems := a.commands()
	for _, p := range own {
		add(Command{Name: p.Name, Description: p.Description})
	}
	skills, _ := a.skills(a.peek) // each run reports those that are left out
	for _, skill := range skills {
		if skill.UserOnly {
			add(Command{Name: skill.Name, Description: skill.Description})
		}
	}
	for _, p := range promptsOf(a.serversOf(a.options.Workspace.Folders(), settings)) {
		add(p.command())
	}
	return commands, problems
}

// HasCommand reports whether the user has a command of some name, or why theirs cannot be read. The
// prompts of MCP servers count only if that is asked for, since they are not the user's own work.
func (a *Agent) HasCommand(name string, settings map[string]any, withServers bool) (bool, error) {
	if _, found, err := a.findOwn(name); found || err != nil || !withServers {
		return found, err
	}
	servers := a.serversOf(a.options.Workspace.Folders(), settings)
	isServers := func(server *mcp.Server) bool { return mayHavePrompt(server, name) }
	isNamed := func(p serverPrompt) bool { return strings.EqualFold(p.shortName(), name) }
	return slices.ContainsFunc(servers, isServers) || slices.ContainsFunc(promptsOf(servers), isNamed), nil
}

// IsCommand reports whether a request calls a command, and so can only start a run and not steer one.
func (a *Agent) IsCommand(req Request) bool {
	name, _ := req.calledCommand()
	if name == "" {
		return false
	}
	isOwn, err := a.HasCommand(name, req.Settings, true)
	return isOwn || err != nil || isBuiltIn(name)
}

// An ownCommand is a file of the user's or a skill.
type ownCommand struct {
	custom.Prompt
	isSkill bool
}

// findOwn returns the command or the skill of some name, or what is wrong with its file.
func (a *Agent) findOwn(name string) (own ownCommand, found bool, err error) {
	commands, problems := a.commands()
	if own.Prompt, found = custom.Find(commands, name); found {
		return own, true, nil
	}
	if err := problemWith(problems, name+".m"); err != nil {
		return own, false, err
	}
	skills, problems := a.skills(a.peek)
	if own.Prompt, found = custom.Find(skills, name); found {
		own.isSkill = true
		return own, true, nil
	}
	return own, false, problemWith(problems, filepath.Join(name, "skill.md"))
}

func (a *Agent) commands() ([]custom.Prompt, []string) {
	var folders []custom.Folder
	for _, dir := range a.options.Workspace.Folders() {
		folders = append(folders, custom.Folder{Path: filepath.Join(dir, ".agentd", "commands"), Read: a.peek})
	}
	if dir := userDir(a.env()); dir != "" {
		folders = append(folders, custom.Folder{Path: filepath.Join(dir, "commands"), Read: custom.ReadOwn})
	}
	return custom.Commands(folders...)
}

// peek reads a file of the workspace outside any run.
func (a *Agent) peek(path string) (string, error) {
	dir, err := a.folder(path)
	if err != nil {
		return "", err
	}
	rules := workspace.Rules{Private: []string{a.env().UserFile(), a.env().StateDir()}}
	checkout := a.options.Workspace.Open(workspace.ProjectAt(dir), rules, nil)
	defer checkout.Close()
	return checkout.Files.Peek(path)
}

// calledCommand returns the command that a request names, or with whose name and a slash its prompt starts.
func (req Request) calledCommand() (name, arguments string) {
	if req.Command != "" {
		return req.Command, req.Prompt
	}
	rest, slashed := strings.CutPrefix(req.Prompt, "/")
	if !slashed {
		return "", ""
	}
	end := strings.IndexFunc(rest+" ", unicode.IsSpace)
	return rest[:end], strings.TrimSpace(rest[end:])
}

// expand puts a command's prompt in a request that calls one.
func (a *Agent) expand(ctx context.Context, req *Request) error {
	name, arguments := req.calledCommand()
	if name == "" || req.Compact {
		return nil
	}
	req.typed = text.Join(" ", "/"+name, arguments)
	own, found, err := a.findOwn(name)
	if err != nil {
		return err
	}
	if found {
		req.Prompt = own.Expand(arguments)
		req.ReadOnly = req.ReadOnly || own.ReadOnly
		if own.isSkill {
			req.Prompt = custom.SkillText(filepath.Dir(own.Path), req.Prompt)
		}
		return nil
	}

	_, dir, err := a.place(*req)
	if err != nil {
		return err
	}
	prompt, found, err := findPrompt(ctx, a.serversOf([]string{dir}, req.Settings), name)
	switch {
	case err != nil:
		return err
	case found:
		req.Prompt, err = prompt.expand(ctx, arguments)
		return err
	case isBuiltIn(name):
		req.Prompt = req.typed
		return a.expandBuiltIn(ctx, req, dir, name, arguments)
	case req.Command != "":
		return fmt.Errorf("there is no command %q. It would be a Markdown file of that name in .agentd/commands", name)
	}
	req.typed = ""
	return nil // a task may well start with a path
}

// problemWith returns the problem with a file whose name starts so, or nil.
func problemWith(problems []string, name string) error {
	for _, problem := range problems {
		if strings.Contains(strings.ToLower(problem), strings.ToLower(string(filepath.Separator)+name)) {
			return errors.New(problem)
		}
	}
	return nil
}

// userDir returns the folder of the user's settings, or "".
func userDir(env config.Env) string {
	if env.UserFile() == "" {
		return ""
	}
	return filepath.Dir(env.UserFile())
}
