package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// The test's own binary is a server when it is started with this argument.
const serverArgument = "be-an-mcp-server"

func serveMCP(manner string) {
	starts, _ := os.OpenFile("starts", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	_, _ = starts.WriteString("+")
	switch manner {
	case "hang":
		time.Sleep(time.Hour)
	case "die":
		fmt.Fprintln(os.Stderr, "no licence found")
		os.Exit(3)
	}
	fmt.Println("a banner, which is no JSON")
	_ = testServer().Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

func testServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{PageSize: 2})
	say := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	add := func(name, schema string, answer func(arguments string) *mcp.CallToolResult) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"` + schema + `}`)}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return answer(string(req.Params.Arguments)), nil
		})
	}
	add("echo", `,"properties":{"n":{"type":"integer"}},"required":["n"]`, say)
	add("odd", `,"$ref":"#","anyOf":[{"properties":{"tags":{"type":"list","required":null}}}]`, say)
	for _, name := range []string{"a.b", "a_b", strings.Repeat("long", 20)} {
		add(name, "", func(string) *mcp.CallToolResult { return say(name) })
	}
	for name, answer := range map[string]func() *mcp.CallToolResult{
		"env":  func() *mcp.CallToolResult { return say(strings.Join(os.Environ(), "\n")) },
		"exit": func() *mcp.CallToolResult { os.Exit(1); return nil },
		"hang": func() *mcp.CallToolResult { time.Sleep(time.Hour); return nil },
		"fail": func() *mcp.CallToolResult {
			return &mcp.CallToolResult{IsError: true, Content: say("no such page").Content}
		},
		"data": func() *mcp.CallToolResult { return &mcp.CallToolResult{StructuredContent: map[string]int{"rows": 3}} },
		"image": func() *mcp.CallToolResult {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: []byte("PNG")}}}
		},
		"grow": func() *mcp.CallToolResult { add("grown", "", say); return say("ok") },
		"flood": func() *mcp.CallToolResult {
			for {
				fmt.Println(strings.Repeat("x", 1<<16))
			}
		},
	} {
		add(name, "", func(string) *mcp.CallToolResult { return answer() })
	}
	return server
}

func server(name, manner string) string {
	program, _ := os.Executable()
	return fmt.Sprintf("mcp.%s.command = [%q, %q, %q]", name, program, serverArgument, manner)
}

func TestAnMCPServerOverStandardInput(t *testing.T) {
	h := newAuto(t, server("s", ""), `mcp.s.env = { TOKEN = "${ITS_TOKEN}", MODE = "fast" }`)
	h.Env = append(h.Env, "ITS_TOKEN=a-token-of-the-server", "OTHER=private")
	results := h.complete(
		Reply{Calls: []ToolCall{{Name: "mcp_s_echo", Arguments: `{"n":9007199254740993}`}}}, Call("mcp_s_echo", "n", "one"), Call("mcp_s_fail"),
		Call("mcp_s_image"), Call("mcp_s_data"), Call("mcp_s_a_b"), Call("mcp_s_env"), Call("mcp_s_nope"), Call("mcp_s_odd"))
	rig.Equal(t, results[0], `{"n":9007199254740993}`)
	rig.Failed(t, results[1], "invalid_args")
	rig.Equal(t, results[2:6], []string{"error: failed: no such page", "[Not shown: the image from image is not an image in a known format: PNG, JPEG, GIF, WebP, BMP or TIFF]", `{"rows":3}`, "a.b"})
	rig.Contains(t, results[6], "PATH=", "MODE=fast", "TOKEN=")
	rig.Lacks(t, results[6], "OTHER", "AGENTD", "a-token-of-the-server")
	rig.Failed(t, results[7], "unknown_tool")
	rig.Equal(t, results[8], "{}")
	rig.Contains(t, h.body(8), `{"properties":{"tags":{"items":{},"type":"array"}},"type":"object"}`)

	var request struct {
		Tools []struct{ Function struct{ Name string } }
	}
	h.complete()
	requests := h.Model.Requests()
	rig.Must(t, json.Unmarshal(requests[len(requests)-1].Body, &request))
	names := map[string]bool{}
	for _, tool := range request.Tools {
		if name := tool.Function.Name; strings.HasPrefix(name, "mcp_s_") && len(name) <= 64 && !strings.Contains(name, ".") {
			names[name] = true
		}
	}
	rig.Equal(t, []any{len(names), h.Read("starts")}, []any{13, "+"}) // the second run did not start it
}

func TestAChangedListOfToolsReachesTheModel(t *testing.T) {
	h := newAuto(t, server("s", ""))
	h.complete(Call("mcp_s_grow"), Read("a").After(func() {
		rig.Await(t, "the new list", func() bool { return strings.Contains(h.sh("cat ../state/mcp/*"), "grown") })
	}), Call("mcp_s_grown"))
	rig.Contains(t, h.body(2), `"mcp_s_grown"`)
	rig.Equal(t, h.Results()[2], "{}")
}

func TestAServerThatFailsCostsOnlyItsOwnTools(t *testing.T) {
	h := newAuto(t, server("s", ""), server("dead", "die"), server("slow", "hang"), `mcp.gone.command = ["no such program"]`)
	echo := func(n int) Reply { return Call("mcp_s_echo", "n", n) }
	results := h.complete(Call("mcp_s_exit"), echo(1), Call("mcp_s_flood"), echo(2), Call("mcp_dead_x"), Call("mcp_gone_x"))
	rig.Contains(t, results[0], "error: failed", "has exited")
	rig.Contains(t, results[2], "error: failed", "more than 16 MiB")
	rig.Equal(t, []string{results[1], results[3]}, []string{`{"n":1}`, `{"n":2}`})
	rig.Contains(t, results[4], "could not be started", "exit status 3", "no licence found")
	rig.Contains(t, results[5], "not on PATH")

	h.Configure(auto, server("s", ""), `mcp.s.timeout = "2s"`, "breaker.failures = 1")
	results = h.complete(Call("mcp_s_hang"), Call("mcp_s_hang", "again", true), echo(3))
	rig.Failed(t, results[0], "timeout")
	rig.Failed(t, results[1], "circuit_open")
	rig.Equal(t, results[2], `{"n":3}`)
}

func TestMCPToolsTakeTheWayOfAnyOther(t *testing.T) {
	h := newHarness(t, server("s", ""), `permissions.allow = ["mcp_s_data"]`, `permissions.deny = ["mcp_s_image"]`)
	echo := Call("mcp_s_echo", "n", 1)
	results := h.complete(echo, Call("mcp_s_data"), Call("mcp_s_image"))
	rig.Failed(t, results[0], "denied")
	rig.Worked(t, results[1])
	rig.Contains(t, results[2], "denied", "forbid")

	h.answers = []string{"Always Allow"}
	results = h.complete(echo, echo, echo)
	rig.Equal(t, []any{h.questions[0].Details, h.questions[0].Diff}, []any{"{\n  \"n\": 1\n}", false})
	rig.Contains(t, results[2], "progress_guard_warning")

	h.run(agent.Request{ReadOnly: true}, Call("mcp_s_data"))
	rig.Contains(t, h.Results()[0], "denied", "read-only")
}

func TestAnMCPServerOverHTTP(t *testing.T) {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return testServer() }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer its-own-long-token" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer remote.Close()
	h := newAuto(t, fmt.Sprintf(`mcp.web = { url = %q, tools = ["echo"], headers.Authorization = "Bearer ${WEB}" }`, remote.URL))
	env := h.Env
	for variables, want := range map[string]string{
		"WEB=its-own-long-token": `{"n":1}`, "WEB=wrong": "Unauthorized", "": "needs ${WEB}, which is not set",
		"WEB=its-own-long-token AGENTD_API_KEY=its-own-long-token": "would hold the model's key",
	} {
		h.Env = append(strings.Fields(variables), env...)
		rig.Contains(t, h.one(Call("mcp_web_echo", "n", 1)), want)
	}
	rig.Lacks(t, h.body(len(h.Model.Requests())-1), "mcp_web_env")
}

func TestAServersSecretsStayOutOfItsErrors(t *testing.T) {
	const secret = "made-up-1234567890"
	dropping := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer dropping.Close()
	h := newAuto(t, `mcp.a = { command = ["sh", "-c", "echo bad token $A_TOKEN >&2"], inherit = ["A_TOKEN"] }`,
		fmt.Sprintf(`mcp.b.url = "%s?api_key=%s"`, dropping.URL, secret))
	h.Env = append(h.Env, "A_TOKEN="+secret)
	for _, result := range h.complete(Call("mcp_a_x"), Call("mcp_b_x")) {
		rig.Contains(t, result, "[key]")
		rig.Lacks(t, result, secret)
	}
}

func TestGoplsAsAnMCPServer(t *testing.T) {
	rig.Need(t, "gopls")
	h := newAuto(t, `mcp.go.command = ["gopls", "mcp"]`, `mcp.go.env = { GOTELEMETRY = "off", GO_TELEMETRY_CHILD = "2", GOPROXY = "off" }`)
	h.Write("go.mod", "module example\n\ngo 1.22\n")
	h.Write("a.go", "package example\n\nfunc FindTheNeedle() {}\n")
	h.with(func(a *agent.Agent) {
		findings, err := a.CheckAdditions(t.Context())
		rig.Must(t, err)
		rig.Must(t, findings[0].Err)
	})
	results := h.complete(Call("mcp_go_go_search", "query", "Needle"), Call("mcp_go_go_search"))
	rig.Contains(t, results[0], "FindTheNeedle")
	rig.Failed(t, results[1], "invalid_args")
}
