package places

import (
	"path/filepath"
	"slices"
)

// A Login is what one program needs to act as the user.
type Login struct {
	Paths     []string // files and folders
	Sockets   []string
	Variables []string // globs
}

// Logins returns them by the names under which the user is asked for them.
func (e Env) Logins() map[string]Login {
	home, config := e.Home(), e.configHome()
	keyring := within(e.get("XDG_RUNTIME_DIR"), "bus", "keyring")
	ssh := Login{Paths: within(home, ".ssh"), Sockets: []string{e.get("SSH_AUTH_SOCK")}}
	gh := Login{Paths: []string{e.dir("GH_CONFIG_DIR", join(config, "gh"))}, Sockets: keyring, Variables: []string{"GH_*TOKEN", "GITHUB_*TOKEN"}}
	git := Merge(ssh, gh, Login{
		Paths:     slices.Concat(within(home, ".git-credentials", ".netrc", ".gitconfig"), within(config, "git"), []string{e.dir("GNUPGHOME", "~/.gnupg")}),
		Sockets:   slices.Concat(within(e.get("XDG_RUNTIME_DIR"), "gnupg"), within(e.CacheHome(), "git/credential"), []string{e.get("VSCODE_GIT_IPC_HANDLE")}),
		Variables: []string{"GIT_*"},
	})
	aws := Login{Paths: within(home, ".aws"), Variables: []string{"AWS_*"}}
	gcloud := Login{Paths: []string{join(config, "gcloud"), e.get("GOOGLE_APPLICATION_CREDENTIALS")}, Variables: []string{"GOOGLE_*", "CLOUDSDK_*"}}
	return map[string]Login{
		"ssh": ssh, "gh": gh, "git": git, "aws": aws, "gcloud": gcloud,
		"glab":    {Paths: within(config, "glab-cli"), Sockets: keyring, Variables: []string{"GITLAB_*"}},
		"az":      {Paths: within(home, ".azure"), Variables: []string{"AZURE_*"}},
		"kubectl": {Paths: append(filepath.SplitList(e.get("KUBECONFIG")), join(home, ".kube"))},
		"docker":  {Paths: within(home, ".docker"), Sockets: keyring},
		"go":      Merge(git, Login{Paths: within(config, "go/env"), Variables: []string{"GOPROXY", "GOAUTH"}}),
		"npm": {
			Paths:     slices.Concat(within(home, ".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml"), within(config, "pnpm")),
			Variables: []string{"NPM_*", "npm_config_*", "NODE_AUTH_TOKEN", "YARN_*"},
		},
		"pip": {
			Paths:     slices.Concat(within(home, ".netrc", ".pypirc", ".pip"), within(config, "pip", "uv", "pypoetry")),
			Variables: []string{"PIP_*", "UV_*", "POETRY_*", "TWINE_*"},
		},
		"cargo": {Paths: within(e.CargoHome(), "credentials", "credentials.toml", "config.toml"), Variables: []string{"CARGO_REGISTR*"}},
		"mvn":   {Paths: []string{join(home, ".m2/settings.xml"), join(home, ".m2/settings-security.xml"), join(e.gradleHome(), "gradle.properties")}},
		"gem":   {Paths: []string{join(home, ".gem/credentials"), join(e.dataHome(), "gem/credentials"), join(home, ".bundle/config")}, Variables: []string{"BUNDLE_*", "GEM_HOST_API_KEY"}},
	}
}

// Merge returns the login that has all of some others.
func Merge(logins ...Login) (all Login) {
	for _, login := range logins {
		all.Paths = append(all.Paths, login.Paths...)
		all.Sockets = append(all.Sockets, login.Sockets...)
		all.Variables = append(all.Variables, login.Variables...)
	}
	return all
}

// Credentials returns the usual files and folders with keys, passwords and cookies, and the
// sockets through which a command could act as the user. They are hidden even where the
// folder around them is open.
func (e Env) Credentials() []string {
	return absolute(slices.Concat(
		within(e.Home(), ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".pypirc", ".pgpass", ".gem/credentials",
			".m2/settings-security.xml", ".vault-token", ".password-store", ".terraform.d", ".mozilla", ".bash_history", ".zsh_history", ".hex/hex.config"),
		within(e.dataHome(), "keyrings", "gem/credentials", "uv/credentials"),
		within(e.Expand("~/Library"), "Keychains", "Cookies", "Safari", "Application Support/Google/Chrome", "Application Support/Firefox"),
		within(e.configHome(), "gcloud", "gh", "glab-cli", "op", "rclone", "git/credentials", "google-chrome", "chromium", "pypoetry/auth.toml"),
		within(e.CargoHome(), "credentials", "credentials.toml"),
		within(e.get("XDG_RUNTIME_DIR"), "bus", "systemd", "gnupg", "keyring", "docker.sock", "podman"),
		filepath.SplitList(e.get("KUBECONFIG")),
		[]string{e.get("SSH_AUTH_SOCK"), e.get("GNUPGHOME"), e.get("GOOGLE_APPLICATION_CREDENTIALS"), e.get("NVIM"), e.get("VSCODE_IPC_HOOK_CLI"), "/run/docker.sock"},
	))
}

// TokenFiles returns the files outside a project in which tokens are usually kept as text.
func (e Env) TokenFiles() []string {
	keys, _ := filepath.Glob(join(e.Home(), ".ssh/id_*"))
	return absolute(slices.Concat(
		slices.DeleteFunc(keys, func(path string) bool { return filepath.Ext(path) == ".pub" }),
		within(e.Home(), ".netrc", ".git-credentials", ".pypirc", ".pgpass", ".vault-token", ".aws/credentials", ".docker/config.json", ".gem/credentials", ".kube/config"),
		within(e.configHome(), "gh/hosts.yml", "glab-cli/config.yml", "git/credentials"),
		within(e.CargoHome(), "credentials", "credentials.toml"),
		[]string{e.get("GOOGLE_APPLICATION_CREDENTIALS")},
	))
}
