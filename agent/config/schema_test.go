package config_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"agentd/agent/config"
	"agentd/test/rig"
)

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	var schema jsonschema.Schema
	rig.Must(t, json.Unmarshal(config.Schema(), &schema))
	validator, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	rig.Must(t, err)
	rig.Equal(t, string(schema.Properties["retry"].Properties["stall"].Default), `"5m0s"`)

	docs, err := os.ReadFile("../../docs/settings.md")
	rig.Must(t, err)
	_, documented, _ := strings.Cut(string(docs), "```toml\n")
	documented, _, _ = strings.Cut(documented, "```")
	for file, valid := range map[string]bool{
		documented: true, "": true,
		`approval = "ask"`: true, `approval = "never"`: false, `approvals = "ask"`: false, `model = "a"`: false,
		`model.provider = "ollama"`: true, `model.provider = "llama"`: false, `model.wire = "messages"`: true, `model.wire = "post"`: false,
		"model.temperature = 0": true, "model.temperature = -1": false, `sandbox.network = "no"`: false,
		"limits.steps = 0": false, "limits.steps = 1.5": false, "limits.steps = 9999999999": false, "limits.cost = 0": true,
		"guard.repeats = 1": false, "guard.tools.bash.repeats = 2": true, "guard.tools.bash.looks = 2": false,
		"rate.per_second = 0.5": true, "rate.per_second = 0": false,
		`retry.waits = ["1h2m", ".5s", "0"]`: true, `retry.waits = ["2"]`: false, `retry.stall = "-1s"`: false, "retry.stall = 90": false,
		`mcp.mine.command = ["serve"]`: true, `mcp.mine.command = [1]`: false,
	} {
		values := map[string]any{}
		rig.Must(t, toml.Unmarshal([]byte(file), &values))
		_, sources := withUserFile(t, file)
		_, _, readerErr := config.Load(sources)
		if schemaErr := validator.Validate(values); (schemaErr == nil) != valid || (readerErr == nil) != valid {
			t.Errorf("%s\nthe schema says: %v\nthe reader says: %v", file, schemaErr, readerErr)
		}
	}
}
