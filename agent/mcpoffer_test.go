package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// newDock returns a server with instructions, and a tool that returns its arguments.
func newDock(instructions string) *mcp.Server {
	options := &mcp.ServerOptions{Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Resources: &mcp.ResourceCapabilities{}}}
	dock := mcp.NewServer(&mcp.Implementation{Name: "dock"}, options)
	schema := json.RawMessage(`{"type":"object","properties":{"berth":{"type":"integer"},"name":{"type":"string"}}}`)
	dock.AddTool(&mcp.Tool{Name: "echo", InputSchema: schema}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(req.Params.Arguments)}}}, nil
	})
	return dock
}

func handlerOf(server *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func listen(t *testing.T, handler http.Handler) (address string) {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

// withDock returns a harness that has a server under the name dock, and knows what it offers.
func withDock(t *testing.T, dock *mcp.Server, settings ...string) *harness {
	h := newAuto(t, append(settings, fmt.Sprintf("mcp.dock.url = %q", listen(t, handlerOf(dock))))...)
	h.learnServers()
	return h
}

func (h *harness) learnServers() {
	h.with(func(a *agent.Agent) {
		findings, err := a.CheckAdditions(h.t.Context())
		rig.Must(h.t, err)
		for _, finding := range findings {
			rig.Must(h.t, finding.Err)
		}
	})
}

func TestAnMCPToolGetsTypedArgumentsAndTheModelHearsOfUnknownOnes(t *testing.T) {
	h := withDock(t, newDock(""))
	results := h.complete(Call("mcp_dock_echo", "berth", "9007199254740993", "name", "7"), Call("mcp_dock_echo", "birth", 1))
	rig.Equal(t, results[0], `{"berth":9007199254740993,"name":"7"}`)
	rig.Contains(t, results[1], "may have ignored: birth", `{"birth":1}`)
	rig.Lacks(t, h.body(0), "resource", "says this")
}

func TestAServersInstructionsComeOnceAndBounded(t *testing.T) {
	h := withDock(t, newDock("Berths count from one.\n```\n"+strings.Repeat("More. ", 5000)))
	h.complete(Call("mcp_dock_echo"))
	h.run(agent.Request{Session: "last", Prompt: "more"})
	rig.Contains(t, h.body(0), "The MCP server dock says", "Berths count from one.", "[Cut here]")
	rig.Equal(t, strings.Count(h.lastRequest(""), "Berths count"), 1)
	rig.Equal(t, len(h.lastRequest("user")) < 5000, true)
}

func TestTheInstructionsOfALateServerExtendTheConversation(t *testing.T) {
	awake := make(chan struct{})
	dock := handlerOf(newDock("Berths count from one."))
	address := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-awake
		dock.ServeHTTP(w, r)
	}))
	h := newAuto(t, fmt.Sprintf("mcp.dock.url = %q", address))
	rig.Worked(t, h.one(Call("mcp_dock_echo").After(func() { close(awake) })))
	before := h.Model.Requests()[0].Texts("")
	rig.Lacks(t, h.body(0), "Berths count")
	rig.Equal(t, h.Model.Requests()[1].Texts("")[:len(before)], before)
	rig.Contains(t, h.body(1), "Berths count from one.")
}

func TestAServersPromptsAreCommands(t *testing.T) {
	dock := newDock("")
	fill := func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		words := fmt.Sprint(req.Params.Name, " ", req.Params.Arguments)
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: words}}}}, nil
	}
	dock.AddPrompt(&mcp.Prompt{Name: "tides", Description: "Tides of a port", Arguments: []*mcp.PromptArgument{{Name: "port", Required: true}, {Name: "day"}}}, fill)
	dock.AddPrompt(&mcp.Prompt{Name: "fees"}, fill)
	dock.AddPrompt(&mcp.Prompt{Name: "review"}, fill)
	h := newAuto(t, fmt.Sprintf("mcp.dock.url = %q", listen(t, handlerOf(dock))))
	h.Write(".agentd/commands/mcp_dock_review.md", "Mine.")
	for _, c := range [][2]string{
		{`/mcp_dock_tides "Le Havre" next week`, "tides map[day:next week port:Le Havre]"}, // before the server is known
		{"/tides day=Monday Oslo", "tides map[day:Monday port:Oslo]"},
		{"/mcp_dock_fees at night", "fees map[]\n\nat night"},
		{"/mcp_dock_review", "Mine."},
	} {
		h.run(agent.Request{Prompt: c[0]})
		rig.Equal(t, h.lastRequest("user"), c[1])
	}
	h.with(func(a *agent.Agent) {
		commands, _ := a.Commands()
		rig.Equal(t, commands, []agent.Command{
			{Name: "mcp_dock_review", Description: "Mine."},
			{Name: "mcp_dock_fees", Description: "A prompt of the MCP server dock"},
			{Name: "mcp_dock_tides", Description: "Tides of a port", Arguments: "<port> [day]"},
		})
		_, err := a.Start(t.Context(), agent.Request{Command: "mcp_dock_tides"})
		rig.Equal(t, fmt.Sprint(err), "port is missing. Call it as /mcp_dock_tides <port> [day]")
	})
}

func TestAServersResourcesAreListedAndRead(t *testing.T) {
	dock := newDock("")
	serve := func(contents mcp.ResourceContents) mcp.ResourceHandler {
		return func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{new(contents)}}, nil
		}
	}
	dock.AddResource(&mcp.Resource{URI: "dock://log", Name: "log", Description: "Who came"}, serve(mcp.ResourceContents{Text: strings.Repeat("a ship\n", 5000) + "the last"}))
	dock.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "dock://berth/{n}", Name: "berth"}, serve(mcp.ResourceContents{MIMEType: "text/csv", Blob: []byte("free,7")}))
	h := withDock(t, dock)
	read := func(uri string, more ...any) Reply {
		return Call("mcp_dock_read_resource", append(more, "uri", uri)...)
	}
	results := h.complete(Call("mcp_dock_list_resources"), read("dock://berth/7"), read("dock://absent"), read("dock://log"))
	rig.Contains(t, results[0], "dock://log  log: Who came", "dock://berth/{n}")
	rig.Contains(t, results[1], "free,7")
	rig.Contains(t, results[2], "error: ", "not found")
	rig.Lacks(t, results[3], "the last")
	offset := regexp.MustCompile(`offset (\d+)`).FindStringSubmatch(results[3])[1]
	rest := h.one(read("dock://log", "offset", offset))
	rig.Contains(t, rest, "the last")
	rig.Equal(t, strings.Count(results[3]+rest, "a ship\n"), 5000)

	h.run(agent.Request{Settings: map[string]any{"approval": "edits"}}, read("dock://log"))
	rig.Failed(t, h.Results()[0], "denied")

	h = withDock(t, dock, `mcp.dock.tools = ["echo"]`)
	h.complete()
	rig.Lacks(t, h.body(0), "resource")
}
