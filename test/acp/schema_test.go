package acp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"agentd/test/rig"
)

const library = "github.com/coder/acp-go-sdk"

// A message is one line of the wire.
type message struct {
	ID     json.RawMessage
	Method string
	Params any
	Result any
	Error  any
}

// official is the folder of the schemas that the protocol's own package ships.
const official = "node_modules/@agentclientprotocol/sdk/schema/v1"

// schemaFolder returns the official one. Without `npm ci`, the Go library's older copy has to do.
func schemaFolder() (string, error) {
	if _, err := os.Stat(official); err == nil || os.Getenv("CI") != "" {
		return official, err
	}
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", library).Output()
	return filepath.Join(strings.TrimSpace(string(dir)), "schema"), err
}

var (
	stable   = sync.OnceValues(func() (*jsonschema.Resolved, error) { return protocol("schema.json") })
	unstable = sync.OnceValues(func() (*jsonschema.Resolved, error) { return protocol("schema.unstable.json") })
)

// protocol returns a schema for what an agent sends, by "METHOD" for parameters, "METHOD result"
// and "error". The schema as a whole would not do: it takes anything for an extension.
func protocol(file string) (*jsonschema.Resolved, error) {
	dir, err := schemaFolder()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return nil, err
	}
	var whole jsonschema.Schema
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	parts := map[string]*jsonschema.Schema{"error": {Ref: "#/$defs/Error"}}
	for name, def := range whole.Defs {
		method, _ := def.Extra["x-method"].(string)
		switch response, agents := strings.HasSuffix(name, "Response"), def.Extra["x-side"] == "agent"; {
		case response && agents:
			parts[method+" result"] = &jsonschema.Schema{Ref: "#/$defs/" + name}
		case method != "" && !response && !agents:
			parts[method] = &jsonschema.Schema{Ref: "#/$defs/" + name}
		}
	}
	return (&jsonschema.Schema{Defs: whole.Defs, Properties: parts, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}).Resolve(nil)
}

// validate checks one part against the stable schema, unless it is the one that agentd takes from the unstable.
func validate(part map[string]any) error {
	load := stable
	if _, isFork := part["session/fork result"]; isFork {
		load = unstable
	}
	schema, err := load()
	if err != nil {
		return err
	}
	return schema.Validate(part)
}

// conform checks each line that agentd sent against the schema, given those that it got.
func conform(got, sent string) error {
	methods := map[string]string{}
	for line := range strings.Lines(got) {
		if m := (message{}); json.Unmarshal([]byte(line), &m) == nil && m.Method != "" {
			methods[string(m.ID)] = m.Method
		}
	}
	for line := range strings.Lines(sent) {
		var m message
		err := json.Unmarshal([]byte(line), &m)
		part := map[string]any{m.Method: m.Params}
		if m.Error != nil {
			part = map[string]any{"error": m.Error}
		} else if m.Method == "" {
			part = map[string]any{methods[string(m.ID)] + " result": m.Result}
		}
		if err == nil {
			err = validate(part)
		}
		if err != nil {
			return fmt.Errorf("%.1000s\nbreaks the schema: %.1000s", line, err.Error())
		}
	}
	return nil
}

func TestTheSchemaCheckCanFail(t *testing.T) {
	const prompt = `{"id":1,"method":"session/prompt"}`
	rig.Must(t, conform(prompt, `{"id":1,"result":{"stopReason":"end_turn"}}`))
	for _, bad := range []string{
		`{"id":1,"result":{"stopReason":"stuck"}}`,
		`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"plan","entries":null}}}`,
		`{"method":"agentd/event","params":{}}`,
	} {
		rig.Contains(t, fmt.Sprint(conform(prompt, bad)), "breaks the schema")
	}
}
