package places

import (
	"bytes"
	"os"
	"slices"
)

// Credentials returns the usual files and folders with keys, passwords and
// cookies, and the sockets through which a command could act as the user.
func (e Env) Credentials() []string {
	// Most of these hold only settings, without which npm would not find its registry.
	npmrc := e.Expand("~/.npmrc")
	if data, _ := os.ReadFile(npmrc); !bytes.Contains(data, []byte("_auth")) && !bytes.Contains(data, []byte("_password")) {
		npmrc = ""
	}
	return absolute(slices.Concat(
		within(e.Expand("~"), ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".pypirc", ".pgpass",
			".vault-token", ".password-store", ".terraform.d", ".mozilla", ".bash_history", ".zsh_history", ".local/share/keyrings"),
		within(e.Expand("~/Library"), "Keychains", "Cookies", "Safari", "Application Support/Google/Chrome", "Application Support/Firefox"),
		within(e.dir("XDG_CONFIG_HOME", "~/.config"), "gcloud", "gh", "glab-cli", "op", "rclone", "git/credentials", "google-chrome", "chromium"),
		within(e.dir("CARGO_HOME", "~/.cargo"), "credentials", "credentials.toml"),
		within(e.get("XDG_RUNTIME_DIR"), "bus", "systemd", "gnupg", "keyring", "docker.sock", "podman"),
		[]string{npmrc, e.get("SSH_AUTH_SOCK"), e.get("GNUPGHOME"), e.get("NVIM"), e.get("VSCODE_IPC_HOOK_CLI"), "/run/docker.sock"},
	))
}
