package agent

import (
	"cmp"
	"path/filepath"

	"agentd/agent/config"
	"agentd/agent/custom"
)

// ownSkills returns the user's folders of skills.
func ownSkills(env config.Env) (dirs []string) {
	if dir := userDir(env); dir != "" {
		dirs = append(dirs, filepath.Join(dir, "skills"))
	}
	if home := cmp.Or(env.Get("HOME"), env.Get("USERPROFILE")); home != "" {
		dirs = append(dirs, filepath.Join(home, ".agents", "skills"), filepath.Join(home, ".claude", "skills"))
	}
	return dirs
}

// skills returns those of the workspace and of the user, and what is wrong with any that is left out.
// peek reads the workspace's files.
func (a *Agent) skills(peek func(path string) (string, error)) ([]custom.Prompt, []string) {
	var folders []custom.Folder
	for _, dir := range a.options.Workspace.Folders() {
		for _, owner := range []string{".agentd", ".agents", ".claude"} {
			folders = append(folders, custom.Folder{Path: filepath.Join(dir, owner, "skills"), Read: peek})
		}
	}
	for _, dir := range ownSkills(a.env()) {
		folders = append(folders, custom.Folder{Path: dir, Read: custom.ReadOwn})
	}
	return custom.Skills(folders...)
}
