package acp_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func TestTheClientsMCPServers(t *testing.T) {
	c := start(t, `mcp.mine.command = []`)
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	server.AddTool(&mcp.Tool{Name: "who", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "you are " + req.Extra.Header.Get("X-Name")}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "greet"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Say hello."}}}}, nil
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	old := httptest.NewServer(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer old.Close()
	defer func() { _ = c.leave() }() // first, since the server waits for its clients
	program := func(name string) object {
		return object{"name": name, "command": "/bin/sh", "args": []string{"-c", `echo "$WORD" > ` + name}, "env": []object{{"name": "WORD", "value": "started"}}}
	}
	c.session = c.must("session/new", object{"cwd": c.Dir, "mcpServers": []object{
		{"type": "http", "name": "The IDE", "url": web.URL, "headers": []object{{"name": "X-Name", "value": "Ada"}}},
		{"type": "sse", "name": "old", "url": old.URL, "headers": []object{}},
		{"type": "http", "name": "nowhere", "url": "no address", "headers": []object{}},
		program("theirs"), program("mine"),
	}})["sessionId"].(string)
	rig.Await(t, "the server's tools", func() bool {
		c.complete()
		requests := c.Model.Requests()
		offered := string(requests[len(requests)-1].Body)
		return strings.Contains(offered, "mcp_The_IDE_who") && strings.Contains(offered, "mcp_old_who") && c.Has("theirs") && c.Read("theirs") == "started\n"
	})
	c.answer("Allow")
	rig.Contains(t, c.complete(Call("mcp_The_IDE_who"))[0], "you are Ada")
	rig.Contains(t, c.screen().agent, `"nowhere" is not used`)
	rig.Equal(t, c.Has("mine"), false)

	rig.Contains(t, strings.Join(c.screen().commands, " "), "mcp_The_IDE_greet mcp_old_greet")
	rig.Equal(t, c.send("/mcp_old_greet"), "end_turn")
	requests := c.Model.Requests()
	rig.Contains(t, string(requests[len(requests)-1].Body), "Say hello.")
}
