package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"agentd/agent/config"
	"agentd/agent/custom"
	"agentd/workspace"
	"agentd/workspace/files"
)

// A Command is a prompt that the user keeps in a file.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Commands returns those of the workspace and of the user in order of name, and what is
// wrong with any file that is left out.
func (a *Agent) Commands() (commands []Command, problems []string) {
	prompts, problems := a.commands()
	commands = []Command{}
	for _, p := range prompts {
		commands = append(commands, Command{Name: p.Name, Description: p.Description})
	}
	return commands, problems
}

func (a *Agent) commands() ([]custom.Prompt, []string) {
	env := a.env()
	var folders []custom.Folder
	for _, dir := range a.options.Workspace.Folders() {
		folders = append(folders, custom.Folder{Path: filepath.Join(dir, ".agentd", "commands"), Read: func(path string) (string, error) {
			checkout := a.options.Workspace.Open(workspace.ProjectAt(dir), workspace.Rules{Private: []string{env.UserFile(), env.StateDir()}}, nil)
			defer checkout.Close()
			return checkout.Files.Peek(path)
		}})
	}
	if dir := userDir(env); dir != "" {
		folders = append(folders, custom.Folder{Path: filepath.Join(dir, "commands"), Read: custom.ReadOwn})
	}
	return custom.Commands(folders...)
}

// expand puts a command's prompt in a request that names one, or whose prompt starts with
// a slash and its name.
func (a *Agent) expand(req *Request) error {
	name := req.Command
	arguments := req.Prompt
	if name == "" {
		rest, slashed := strings.CutPrefix(req.Prompt, "/")
		if !slashed {
			return nil
		}
		end := strings.IndexFunc(rest+" ", unicode.IsSpace)
		name = rest[:end]
		arguments = strings.TrimSpace(rest[end:])
	}
	commands, problems := a.commands()
	if command, found := custom.Find(commands, name); found {
		req.Prompt = command.Expand(arguments)
		req.ReadOnly = req.ReadOnly || command.ReadOnly
		return nil
	}
	for _, problem := range problems {
		if strings.Contains(strings.ToLower(problem), strings.ToLower(string(filepath.Separator)+name+".m")) {
			return errors.New(problem)
		}
	}
	if req.Command != "" {
		return fmt.Errorf("there is no command %q. It would be a Markdown file of that name in .agentd/commands", name)
	}
	return nil // a task may well start with a path
}

// userDir returns the folder of the user's settings, or "".
func userDir(env config.Env) string {
	if env.UserFile() == "" {
		return ""
	}
	return filepath.Dir(env.UserFile())
}

// ownSkills returns the user's folders of skills.
func ownSkills(env config.Env) (dirs []string) {
	if dir := userDir(env); dir != "" {
		dirs = append(dirs, filepath.Join(dir, "skills"))
	}
	if home := env.Get("HOME"); home != "" {
		dirs = append(dirs, filepath.Join(home, ".agents", "skills"))
	}
	return dirs
}

func (a *Agent) skills(tree *files.Tree) ([]custom.Prompt, []string) {
	var folders []custom.Folder
	for _, dir := range a.options.Workspace.Folders() {
		for _, owner := range []string{".agentd", ".agents", ".claude"} {
			folders = append(folders, custom.Folder{Path: filepath.Join(dir, owner, "skills"), Read: tree.Peek})
		}
	}
	for _, dir := range ownSkills(a.env()) {
		folders = append(folders, custom.Folder{Path: dir, Read: custom.ReadOwn})
	}
	return custom.Skills(folders...)
}
