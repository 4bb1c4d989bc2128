package files

import (
	"path"
	"strings"
)

// startupFiles maps each program to the files of a project that it runs, or takes commands
// from, without being told to.
var startupFiles = []struct{ runner, names string }{
	{"an editor", ".vscode/tasks.json .vscode/launch.json .vscode/settings.json .vscode/mcp.json .devcontainer.json .devcontainer/devcontainer.json " +
		".zed/tasks.json .zed/settings.json .zed/debug.json .helix/languages.toml .helix/config.toml .idea/workspace.xml .idea/watchertasks.xml " +
		".nvim.lua .nvimrc .exrc .vimrc .lvimrc .lazy.lua .neoconf.json .dir-locals.el .dir-locals-2.el"},
	{"an agent", ".mcp.json"},
	{"another agent", ".cursor/mcp.json .cursor/hooks.json .claude/settings.json .claude/settings.local.json .codex/config.toml .gemini/settings.json"},
	{"a shell", ".envrc .envrc.local .autoenv .autoenv.zsh .rvmrc mise.toml .mise.toml mise.local.toml .mise.local.toml"},
	{"git", ".pre-commit-config.yaml lefthook.yml .lefthook.yml lefthook-local.yml"},
}

// RunBy says what runs a file of a project by itself, outside any sandbox, or returns "".
// The name is slash-separated.
func RunBy(name string) string {
	name = strings.ToLower(name)
	base := path.Base(name)
	withFolder := path.Base(path.Dir(name)) + "/" + base
	if path.Ext(base) == ".code-workspace" {
		return "an editor"
	}
	for _, kind := range startupFiles {
		if oneOf(base, kind.names) || oneOf(withFolder, kind.names) {
			return kind.runner
		}
	}
	return ""
}

// HoldsStartupFiles reports whether a folder of this name can hold a file that [RunBy]
// knows. A link in its place would put that file anywhere.
func HoldsStartupFiles(name string) bool {
	folder := " " + strings.ToLower(path.Base(name)) + "/"
	for _, kind := range startupFiles {
		if strings.Contains(" "+kind.names, folder) {
			return true
		}
	}
	return false
}
