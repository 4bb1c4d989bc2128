package agent

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"agentd/agent/config"
	"agentd/internal/environ"
	"agentd/internal/secret"
)

// expandHeaders returns a model's headers with the variables filled in.
func expandHeaders(env config.Env, model config.Model) (map[string]string, error) {
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(model.Headers)) {
		value, err := environ.Expand(env, model.Headers[name])
		if err != nil {
			return nil, fmt.Errorf("model.headers.%s %w", name, err)
		}
		headers[name] = strings.TrimSpace(value)
	}
	return headers, nil
}

// addModelSecrets adds what lets someone use the model: its key, and what looks secret in its
// headers, its query and its extra fields.
func (a *Agent) addModelSecrets(secrets *secret.Set, model config.Model) {
	secrets.AddKey(a.env().Key(model))
	secrets.AddKey(a.keyring.get(model.APIKeyCommand))

	headers, _ := expandHeaders(a.env(), model) // if that fails, no run starts
	for name, value := range headers {
		// What the user keeps out of the settings file is a secret, whatever its name.
		for _, variable := range environ.Referenced(model.Headers[name]) {
			addHidable(secrets, variable, a.env().Get(variable))
		}
		if strings.EqualFold(name, "Cookie") {
			for cookie := range strings.SplitSeq(value, ";") {
				_, content, _ := strings.Cut(cookie, "=")
				addHidable(secrets, name, content)
			}
		}
		addIfSecret(secrets, name, value[strings.LastIndexByte(value, ' ')+1:]) // without a scheme such as Bearer
	}
	query, _ := url.ParseQuery(model.Query())
	for name := range query {
		if slices.Contains([]string{"code", "sig", "signature"}, strings.ToLower(name)) { // as Azure names its keys
			addHidable(secrets, name, query.Get(name))
		}
		addIfSecret(secrets, name, query.Get(name))
	}
	addIfSecret(secrets, "", model.ExtraBody)
}

func addHidable(secrets *secret.Set, name, value string) {
	if secret.Hidable(value) {
		secrets.Add(secret.Value{Name: name, Text: value})
	}
}

// addIfSecret goes by the name and the look of a value, or of each in a table.
func addIfSecret(secrets *secret.Set, name string, value any) {
	switch value := value.(type) {
	case string:
		found, _ := secret.InVariable(strings.ReplaceAll(name, "-", "_"), value)
		secrets.Add(found...)
	case map[string]any:
		for name, inner := range value {
			addIfSecret(secrets, name, inner)
		}
	}
}
