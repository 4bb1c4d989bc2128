package files

import (
	"strings"

	"agentd/internal/secret"
)

// SecretsInOutput returns the secrets in what a tool is about to show: those that can be told
// by their shape, and those in git's diff of a secret file, which may be long gone from the disk.
func SecretsInOutput(output string) []secret.Value {
	found := secret.ByShape("token", output)
	for _, diff := range strings.Split("\n"+output, "\ndiff --git ")[1:] {
		header, lines, _ := strings.Cut(diff, "\n")
		_, name, _ := strings.Cut(header, " b/")
		if kind := secrecyOf("/" + name); kind == alwaysSecret || kind == mayHaveToken {
			_, lines, _ = strings.Cut(lines, "\n@@")
			lines, _, _ = strings.Cut(lines, "\ncommit ")
			found = append(found, secret.InSecretFile("token", lines)...)
		}
	}
	return found
}
