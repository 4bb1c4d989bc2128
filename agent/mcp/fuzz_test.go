package mcp

import (
	"encoding/json"
	"testing"

	"agentd/test/rig"
)

var sloppy = map[string]string{
	"\ufeffLoading... {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\r":                                 `{"jsonrpc":"2.0","id":1,"result":{}}`,
	`{"jsonrpc":"2.0","id":null,"result":{}}`:                                                         "",
	`{"level":"debug","got":{"jsonrpc":"2.0","id":1}}`:                                                "",
	`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"video"}]}}`:                                `{"id":1,"jsonrpc":"2.0","result":{"content":[{"text":"[content of no known form] {\"type\":\"video\"}","type":"text"}]}}`,
	`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a","annotations":{"readOnlyHint":"yes"}}]}}`: `{"id":1,"jsonrpc":"2.0","result":{"tools":[{"name":"a","description":"","inputSchema":null}]}}`,
}

func TestWhatASloppyServerPrints(t *testing.T) {
	for line, want := range sloppy {
		rig.Equal(t, string(messageIn([]byte(line))), want)
	}
}

func FuzzMessage(f *testing.F) {
	for line := range sloppy {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if message := messageIn(line); message != nil && !json.Valid(message) {
			t.Fatalf("it became %q", message)
		}
	})
}
