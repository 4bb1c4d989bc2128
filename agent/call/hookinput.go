package call

import (
	"bytes"
	"encoding/json"

	"agentd/workspace/changes"
)

// A HookInput is what a hook reads on its standard input.
type HookInput struct {
	Event     string `json:"event"`
	Session   string `json:"session"`
	Workspace string `json:"workspace"`

	Tool      string   `json:"tool,omitempty"`
	Arguments any      `json:"arguments,omitempty"`
	Result    *string  `json:"result,omitempty"`
	Paths     []string `json:"paths"`

	Stop    string  `json:"stop,omitempty"`
	Title   string  `json:"title,omitempty"`
	Text    *string `json:"text,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Encode returns the input as one line of JSON, without secrets. It escapes no more than it
// must, so that grep finds `&&` and `>`.
func (in HookInput) Encode(redact func(string) string) []byte {
	if in.Paths == nil {
		in.Paths = []string{}
	}
	// Each string is redacted by itself, since escapes would keep a secret from being found.
	var plain any
	data, _ := json.Marshal(in) // its arguments have come from JSON
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&plain)

	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(redactStrings(plain, redact))
	return line.Bytes()
}

func redactStrings(value any, redact func(string) string) any {
	switch value := value.(type) {
	case string:
		return redact(value)
	case []any:
		for i, item := range value {
			value[i] = redactStrings(item, redact)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = redactStrings(item, redact)
		}
	}
	return value
}

// ChangedPaths names the files that some deltas leave changed, but for what commands wrote and git ignores.
func ChangedPaths(deltas []changes.Delta) []string {
	var names []string
	for _, d := range work(deltas) {
		names = append(names, d.Name)
	}
	return names
}
