package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/secret"
	"agentd/internal/text"
	"agentd/workspace/internal/disk"
)

// A secrecy is what the name of a file says of its content.
type secrecy int

const (
	ordinary     secrecy = iota
	unmarked             // it has no extension, as many private keys have none
	mayHaveToken         // settings, which are secret if a token is among them
	mayBeKey             // a private key, unless it turns out to be a certificate or the like
	alwaysSecret
)

// secretFolders hold little but secrets, and what lets someone in.
var secretFolders = []string{".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store"}

// oneOf is asked of every file that a search meets, and most are not even a part of the list.
func oneOf(word, list string) bool {
	return word != "" && strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
}

func secrecyOf(path string) secrecy {
	if InSecretFolder(path) {
		return alwaysSecret
	}
	return secrecyOfName(filepath.Base(path))
}

// secrecyOfName ignores case, as many file systems do.
func secrecyOfName(name string) secrecy {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	data := extension == "" || oneOf(extension, ".json .yml .yaml .toml .ini .xml .properties .txt .csv")
	switch {
	case oneOf(extension, ".example .sample .template .dist .pub .md") || oneOf(stem, "example sample template") || oneOf(filepath.Ext(stem), ".example .sample .template"):
		return ordinary
	case strings.HasPrefix(name, ".env.") && !oneOf(extension, ".js .ts .mjs .cjs .py"), strings.HasPrefix(name, ".envrc"):
		return alwaysSecret
	case oneOf(extension, ".env .p12 .pfx .jks .keystore .ppk .kdbx .tfstate"), strings.HasSuffix(name, ".tfstate.backup"):
		return alwaysSecret
	case oneOf(name, ".git-credentials .pgpass .htpasswd .vault-token .dockercfg .dev.vars .secrets .netrc _netrc kubeconfig"):
		return alwaysSecret
	case oneOf(stem, "id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk"):
		return alwaysSecret
	case data && (oneOf(stem, "credentials .credentials secrets .secrets") || strings.HasPrefix(stem, "client_secret")):
		return alwaysSecret
	case oneOf(extension, ".pem .key .p8"):
		return mayBeKey
	case oneOf(name, ".npmrc .yarnrc .yarnrc.yml .pypirc pip.conf auth.json .my.cnf .s3cfg .terraformrc gradle.properties local.properties"), extension == ".tfvars", data && stem == "secret":
		return mayHaveToken
	case extension == ".json" && text.Mentions(stem, "service-account", "service_account", "serviceaccount", "adminsdk", "credentials"):
		return mayHaveToken
	case extension == "":
		return unmarked
	}
	return ordinary
}

// InSecretFolder reports whether a path is in a folder such as .ssh, where even a new file matters.
func InSecretFolder(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "/.") && slices.ContainsFunc(secretFolders, func(folder string) bool { return strings.Contains(path, "/"+folder+"/") })
}

// NamedSecret reports whether a file of this name would be secret, whatever is in it.
func NamedSecret(path string) bool { return secrecyOf(path) == alwaysSecret }

// MayBeSecret reports, by the name alone, whether [IsSecret] could be true of a file.
func MayBeSecret(path string) bool { return secrecyOf(path) != ordinary }

// IsSecret reports whether the file at an absolute path is one that holds secrets. This is
// the one idea of that for the file tools, for search and for commands.
func IsSecret(path string) bool {
	kind := secrecyOf(path)
	switch kind {
	case ordinary, alwaysSecret:
		return kind == alwaysSecret
	case unmarked:
		const smallest, largest = 100, 16 << 10
		if info, err := os.Stat(path); err != nil || info.Size() < smallest || info.Size() > largest {
			return false
		}
	}
	return kind.holdsSecrets(disk.ReadSettings(path))
}

// holdsSecrets reports whether a file of this kind is secret with some content.
func (kind secrecy) holdsSecrets(content string) bool {
	switch kind {
	case alwaysSecret:
		return true
	case mayHaveToken:
		return secret.Holds(content)
	case mayBeKey:
		if strings.Contains(content, "-----BEGIN ") {
			return strings.Contains(content, "PRIVATE KEY")
		}
		// It is a key in binary or on one line, or has nothing to do with keys.
		return content == "" || secret.Holds(content) || len(secret.InSecretFile("", content)) > 0
	case unmarked:
		first, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
		return strings.HasPrefix(first, "-----BEGIN ") && strings.Contains(first, "PRIVATE KEY")
	default:
		return false
	}
}

// SecretsIn returns the secret values in a file that [IsSecret] or that holds settings.
func SecretsIn(path string) []secret.Value {
	if kind := secrecyOf(path); kind == alwaysSecret || kind == mayBeKey {
		return secret.InSecretFile(filepath.Base(path), disk.ReadSettings(path))
	}
	return secret.InSettings(filepath.Base(path), disk.ReadSettings(path))
}

// SecretsInVersion is like [SecretsIn] and [IsSecret] for a version of any file that is not on disk, such as a commit's.
func SecretsInVersion(path, content string) (values []secret.Value, isSecret bool) {
	if content == "" || !secrecyOf(path).holdsSecrets(content) {
		return SecretsInOutput(content), false
	}
	return secret.InSecretFile(filepath.Base(path), content), true
}
