package places

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/workspace/internal/disk"
	"agentd/workspace/paths"
)

// Toolchains returns the files and folders that programs on PATH need in order to run, as
// far as they may be in the home folder.
func (e Env) Toolchains() []string {
	found := slices.Concat(
		e.Sources(),
		within(e.Home(), ".pyenv", ".nvm", ".rbenv", ".rvm", ".asdf", ".sdkman", ".volta", ".fnm", ".ghcup", ".opam", ".deno", ".jdks", ".virtualenvs",
			".local/pipx", ".nix-profile", ".tool-versions", ".python-version", ".nvmrc", ".editorconfig", "sdk", "Android/Sdk"),
		within(e.dataHome(), "fnm", "pipx", "pypoetry"),
	)
	for name := range strings.FieldsSeq("JAVA_HOME GOROOT VIRTUAL_ENV CONDA_PREFIX NVM_DIR ANDROID_HOME DOTNET_ROOT GEM_HOME PYTHONPATH NODE_PATH " +
		"LD_LIBRARY_PATH PKG_CONFIG_PATH CPATH PLAYWRIGHT_BROWSERS_PATH PIP_FIND_LINKS SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS " +
		"REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO PIP_CERT") {
		found = append(found, filepath.SplitList(e.get(name))...)
	}
	for _, dir := range e.Path() {
		if !paths.Within(e.Home(), dir) && dir != "/usr/local/bin" {
			continue // links into the home folder are rare there, and entries are many
		}
		found = append(found, e.installation(dir)...)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink == 0 {
				continue
			}
			if program, err := filepath.EvalSymlinks(filepath.Join(dir, entry.Name())); err == nil {
				found = append(found, program)
				found = append(found, e.installation(filepath.Dir(program))...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(absolute(found))))
}

// installation returns what belongs with a folder of programs.
func (e Env) installation(dir string) []string {
	prefix, name := filepath.Dir(dir), filepath.Base(dir)
	if name != "bin" && name != "shims" && name != "condabin" || prefix == e.Home() {
		return []string{dir}
	}
	if prefix == e.Expand("~/.local") {
		return within(prefix, "bin", "lib", "lib64", "libexec", "include")
	}
	// A folder without a dot may as well be another project of the user's.
	marked := slices.ContainsFunc([]string{"conda-meta", "pyvenv.cfg", "release", "VERSION"}, func(mark string) bool { return paths.Exists(join(prefix, mark)) })
	if marked || strings.HasPrefix(prefix, e.Home()+"/.") {
		return []string{prefix}
	}
	return within(prefix, name, "lib", "lib64", "libexec", "include", "share")
}

// Settings returns the files that tell git and package managers who the user is and where
// packages come from, with the files that those name in turn. Any of them may hold a token.
func (e Env) Settings() []string {
	found := absolute(slices.Concat(
		within(e.Home(), ".gitconfig", ".gitignore", ".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pip/pip.conf", ".condarc", ".gemrc",
			".bundle/config", ".m2/settings.xml"),
		within(e.configHome(), "git/config", "git/ignore", "git/attributes", "go/env", "pip/pip.conf", "uv/uv.toml", "pypoetry/config.toml", "pnpm/rc", "mise/config.toml"),
		within(e.CargoHome(), "config", "config.toml"),
		[]string{join(e.gradleHome(), "gradle.properties"), e.get("GIT_CONFIG_GLOBAL"), e.get("NPM_CONFIG_USERCONFIG"), e.get("PIP_CONFIG_FILE")},
	))
	found = slices.DeleteFunc(found, func(path string) bool { return !paths.Exists(path) })
	for i := 0; i < len(found); i++ {
		for _, path := range e.namedIn(found[i]) {
			if paths.Exists(path) && !slices.Contains(found, path) {
				found = append(found, path)
			}
		}
	}
	return found
}

func (e Env) namedIn(file string) (paths []string) {
	keys := strings.Fields("path excludesfile attributesfile hookspath template templatedir sslcainfo cafile cainfo cert")
	for line := range strings.Lines(disk.ReadSettings(file)) {
		key, value, _ := strings.Cut(line, "=")
		value = e.Expand(strings.Trim(value, " \t\n\""))
		if value == "" || !slices.Contains(keys, strings.ToLower(strings.TrimSpace(key))) {
			continue
		}
		if !filepath.IsAbs(value) {
			value = filepath.Join(filepath.Dir(file), value)
		}
		paths = append(paths, value)
	}
	return paths
}

// Startup returns the files and folders of the user's that a shell, an editor or the
// desktop runs, or takes commands from, by itself.
func (e Env) Startup() []string {
	return absolute(slices.Concat(
		within(e.Home(), ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".bashrc.d", ".zshrc", ".zshenv", ".zprofile", ".zlogin",
			".oh-my-zsh", ".xprofile", ".xinitrc", ".vimrc", ".vim", ".emacs", ".emacs.d", ".tmux.conf", ".vscode/extensions", ".vscode-server", ".local/bin", "bin",
			"Library/LaunchAgents"),
		within(e.configHome(), "fish", "nvim", "helix", "zed", "emacs", "Code/User", "direnv", "tmux", "autostart", "systemd", "environment.d"),
		within(e.dataHome(), "nvim"),
		e.Settings(),
		within(e.Home(), ".gitconfig", ".npmrc"), // be they missing so far
		within(e.configHome(), "git", "pip", "go", "uv"),
	))
}
