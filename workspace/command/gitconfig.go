package command

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/permission"
	"agentd/internal/script"
	"agentd/workspace/command/sandbox"
	"agentd/workspace/git"
	"agentd/workspace/paths"
)

// git's configuration can make it run anything later, outside the sandbox. git changes it by
// writing a new file and renaming that, so at the rename we can see which keys change.

func (c *Confinement) ruleOnConfig(ctx context.Context, a sandbox.Attempt, config string) sandbox.Ruling {
	c.approvedConfig = nil
	if a.Op != sandbox.Rename || a.Path != config+".lock" || !c.isGit(a.Caller) {
		return c.block(config, nil)
	}
	client := c.runner.Git()
	current, _ := os.ReadFile(config)
	proposed, err := os.ReadFile(a.Path)
	before, beforeErr := client.Settings(current)
	after, afterErr := client.Settings(proposed)
	if errors.Join(err, beforeErr, afterErr) != nil {
		return c.block(config, nil)
	}
	isNew := c.Made(config) // as that of a submodule
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if slices.Equal(before[key], after[key]) || script.HarmlessGitSetting(key) || isNew && describesClone(key) {
			continue
		}
		if key == "core.worktree" && len(after[key]) == 1 && c.isSubmoduleTree(config, after[key][0]) {
			continue
		}
		if c.skipsInstaller(a) {
			_, _ = c.take(a, func([]byte) bool { return true })
			return sandbox.Done
		}
		if !c.permits.obtain(ctx, permission.Need{
			Reason: "it wants to set " + key + " in git's configuration, which steers your own git outside the sandbox",
			Grant:  permission.Grant{Kind: permission.GitSetting, Value: key},
		}) {
			return sandbox.Refuse
		}
	}
	c.approvedConfig = append([]byte{}, proposed...)
	return sandbox.Proceed
}

// isSubmoduleTree reports whether a configuration is that of a submodule, and a folder in the workspace.
func (c *Confinement) isSubmoduleTree(config, tree string) bool {
	resolved, err := paths.Resolve(filepath.Dir(config), tree, true)
	return err == nil && strings.Contains(config, "/modules/") && paths.InAny(c.site.folders, resolved)
}

func describesClone(key string) bool {
	return key == "core.worktree" || strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url")
}

// writeConfig does git's rename by writing in place, which keeps the file's read-only mount.
func (c *Confinement) writeConfig(a sandbox.Attempt) sandbox.Ruling {
	content, err := c.take(a, func(content []byte) bool { return bytes.Equal(content, c.approvedConfig) })
	if err != nil {
		return sandbox.Refuse
	}
	file, err := os.OpenFile(a.To, os.O_WRONLY, 0)
	if err != nil {
		return sandbox.Refuse
	}
	_, err = file.Write(content)
	if errors.Join(err, file.Truncate(int64(len(content))), file.Close()) != nil {
		return sandbox.Refuse
	}
	return sandbox.Done
}

// Finish is called once the command has ended. A repository that it has made could be written
// freely, but an editor runs git in any that it finds. So what would have git run a program
// there is switched off. Finish returns notes for the model.
func (c *Confinement) Finish() (notes []string) {
	if c.skipped {
		notes = append(notes, "An install script's change to git's hooks was left out. The user can run that script to set them up.")
	}
	for _, dotGit := range slices.Sorted(maps.Keys(c.made)) {
		if !c.made[dotGit] || !c.spec.Confined || filepath.Base(dotGit) != ".git" || !paths.Exists(dotGit) {
			continue
		}
		repository, found := git.Find(filepath.Dir(dotGit))
		if !found {
			continue
		}
		var disabled []string
		for _, dir := range repository.GitDirs() {
			existing := c.GitDirOf(dir) != "" && !c.made[c.GitDirOf(dir)]
			if !existing && c.spec.Access(dir) == sandbox.CanWrite && c.command.Git != GitConfigures {
				disabled = append(disabled, c.disarm(dir)...)
			}
		}
		if len(disabled) > 0 {
			notes = append(notes, "In the new "+c.runner.files.NameOf(dotGit)+", what could make git run a program was switched off: "+strings.Join(disabled, ", ")+".")
		}
	}
	return notes
}

// disarm switches off the hooks and settings of a git folder, and returns their names.
func (c *Confinement) disarm(gitDir string) (disabled []string) {
	root, err := os.OpenRoot(gitDir)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat("hooks"); err == nil && !info.IsDir() && root.Rename("hooks", "hooks.sample") == nil {
		disabled = append(disabled, "hooks")
	}
	hooks, _ := os.ReadDir(filepath.Join(gitDir, "hooks"))
	for _, hook := range hooks {
		name := filepath.Join("hooks", hook.Name())
		if !strings.HasSuffix(name, ".sample") && root.Rename(name, name+".disabled.sample") == nil {
			disabled = append(disabled, name)
		}
	}
	config := filepath.Join(gitDir, "config")
	if info, err := os.Lstat(config); err == nil && !info.Mode().IsRegular() && root.Remove("config") == nil {
		return append(disabled, "config")
	}
	content, _ := root.ReadFile("config")
	settings, _ := c.runner.Git().Settings(content)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !script.HarmlessGitSetting(key) && !describesClone(key) && c.runner.Git().Unset(config, key) == nil {
			disabled = append(disabled, key)
		}
	}
	return disabled
}
