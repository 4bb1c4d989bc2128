package agent_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

func showing(images ...[]byte) (req agent.Request) {
	for _, image := range images {
		req.Context = append(req.Context, agent.Focus{Image: image})
	}
	return req
}

// sees checks the images of the last request.
func (h *harness) sees(want ...[]byte) {
	h.t.Helper()
	if got := rig.ImagesIn(h.LastRequest()); !slices.EqualFunc(got, want, slices.Equal) {
		h.t.Errorf("the model got %d images, which are not the %d that it should", len(got), len(want))
	}
}

// shown returns the rows of the last run's session as text.
func (h *harness) shown() (all string) {
	for _, row := range h.view.Rows() {
		all += fmt.Sprintln(row.Kind+":", row.String(), row.About)
	}
	return all
}

func TestAnImageIsStoredOnceAndComesBack(t *testing.T) {
	h := newHarness(t, rig.Seeing)
	shot := rig.PNG(100, 100, 1)
	h.Write("shot.png", string(shot))
	first := h.run(showing(shot), Read("shot.png")).Session
	h.sees(shot, shot)
	rig.Contains(t, h.shown(), "[pasted (image)]")
	printed, _ := json.Marshal(h.events)
	rig.Equal(t, len(printed) < 10_000, true)
	second := h.run(showing(shot)).Session
	rig.Equal(t, strings.Count(h.stored(), string(shot[1000:1040])), 1)
	rig.Lacks(t, h.stored(), base64.StdEncoding.EncodeToString(shot[:300]))

	rig.Must(t, os.Remove(h.Path("shot.png")))
	rig.Must(t, h.delete(second))
	h.run(agent.Request{Session: first, Prompt: "again"})
	h.sees(shot, shot)
	rig.Must(t, h.delete(first))
	rig.Equal(t, strings.Contains(h.stored(), string(shot[1000:1040])), false)
}

func TestALostCopyDoesNotEndASession(t *testing.T) {
	h := newHarness(t, rig.Seeing)
	shot := rig.PNG(40, 40, 1)
	h.Write("shot.png", string(shot))
	h.run(showing(shot), Read("shot.png"))
	rig.Must(t, os.RemoveAll(filepath.Join(h.State, "copies")))
	rig.Equal(t, h.run(agent.Request{Session: "last", Prompt: "again"}, Read("shot.png")).Stop, event.Completed)
	h.sees(shot)
	rig.Contains(t, h.shown(), "warning: The model no longer sees the pasted image, shot.png")

	// The copy is back, and what the model was told stays as it was.
	h.run(agent.Request{Session: "last", Prompt: "more"})
	h.sees(shot)
	rig.Equal(t, strings.Count(string(h.LastRequest().Body), "its copy has been lost"), 2)
}

func TestABadImageIsRefusedBeforeAnythingStarts(t *testing.T) {
	h := newHarness(t, rig.Seeing)
	shot := rig.PNG(40, 40, 1)
	h.with(func(a *agent.Agent) {
		for want, req := range map[string]agent.Request{
			"broken PNG": showing(shot, shot[:900]), "is empty": showing([]byte{}), "20 is the most": showing(slices.Repeat([][]byte{shot}, 21)...),
		} {
			_, err := a.Start(t.Context(), req)
			rig.Contains(t, fmt.Sprint(err), want)
		}
		sessions, err := a.Sessions(true)
		rig.Equal(t, []any{len(sessions), err, len(h.Model.Requests())}, []any{0, nil, 0})
	})
}

func TestSteeringWithAnImage(t *testing.T) {
	h := newHarness(t, rig.Seeing)
	shot := rig.PNG(40, 40, 1)
	steered := make(chan struct{})
	h.onEvent = func(run *agent.Run, e event.Event) {
		if step, ok := e.(event.Step); ok && step.Number == 1 {
			rig.Contains(t, fmt.Sprint(run.Steer("see", agent.Focus{Image: shot[:900]})), "broken PNG")
			rig.Must(t, run.Steer("", agent.Focus{Path: h.Path("a, b.png"), Image: shot}))
			close(steered)
		}
	}
	h.complete(Say("Done.").After(func() { <-steered }))
	h.sees(shot)
	rig.Contains(t, h.shown(), "[a, b.png (image)]")
}

func TestClosedImagesStayClosed(t *testing.T) {
	h := newHarness(t, rig.Seeing, `permissions.protected = ["private", "/**/scans"]`)
	shot := rig.PNG(40, 40, 1)
	var req agent.Request
	for _, name := range []string{"private/a.png", ".ssh/qr.png", "../scans/b.png", "../home/.aws/qr.png"} {
		req.Context = append(req.Context, agent.Focus{Path: h.Write(name, string(shot)), Image: shot, Selected: true})
	}
	h.run(req, Read("private/a.png"), Read(".ssh/qr.png"))
	h.sees()
	rig.Equal(t, strings.Count(h.shown(), "is not sent to the model"), 4)
	rig.Failed(t, h.Results()[0], "protected")
	rig.Failed(t, h.Results()[1], "denied")
}

func TestTheUserHearsThatAModelCannotSee(t *testing.T) {
	h := newHarness(t, "model.vision = false")
	shot := rig.PNG(40, 40, 1)
	h.run(showing(shot))
	rig.Contains(t, h.shown(), "warning: scripted cannot see images")

	h.Configure(rig.Seeing)
	h.run(agent.Request{Session: "last", Prompt: "and now?"})
	h.sees(shot)

	// After a switch they hear of the earlier ones, but not at each message. And of one that the model reads.
	h.Configure("model.vision = false")
	h.Write("read.png", string(shot))
	blind := agent.Request{Session: "last", Prompt: "more", Settings: map[string]any{"model.name": "blind"}}
	h.run(blind)
	h.run(blind, Read("read.png"))
	rig.Equal(t, strings.Count(h.said(), "blind cannot see images"), 2)
	rig.Contains(t, h.said(), "only told of read.png.")
}

func TestReadFileGoesByContent(t *testing.T) {
	h := newHarness(t, rig.Seeing)
	shot := rig.PNG(40, 40, 1)
	h.Write("shot.txt", string(shot))
	h.Write("cut.png", string(shot[:900]))
	h.Write("logo.svg", "<svg/>\n")
	h.Write("photo.heic", "\x00\x00\x00\x18ftypheic\x00\x00\x00\x00")
	rig.Must(t, os.Truncate(h.Write("huge.png", string(shot)), 40<<20))
	results := h.complete(Read("cut.png"), Read("logo.svg"), Read("photo.heic"), Read("huge.png"), Read("shot.txt"))
	rig.Contains(t, results[0], "error: binary: cut.png is a broken PNG")
	rig.Equal(t, results[1], "1|<svg/>\n")
	rig.Contains(t, results[2], "Convert it to PNG")
	rig.Contains(t, results[3], "error: too_large:", "Scale it down")
	h.sees(shot)
}

func TestAHelperSeesImages(t *testing.T) {
	h := newHarness(t, rig.Seeing)
	shot := rig.PNG(40, 40, 1)
	h.Write("shot.png", string(shot))
	h.complete(Call("delegate", "task", "look at it"), Read("shot.png"), Say("It is noise."))
	rig.Equal(t, rig.ImagesIn(h.Model.Requests()[2]), [][]byte{shot})
	h.sees()
}

// withCamera adds an MCP server whose one tool returns what shoot does.
func (h *harness) withCamera(shoot func() []mcp.Content) {
	camera := mcp.NewServer(&mcp.Implementation{Name: "camera"}, nil)
	camera.AddTool(&mcp.Tool{Name: "shoot", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: shoot()}, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return camera }, &mcp.StreamableHTTPOptions{Stateless: true}))
	h.t.Cleanup(server.Close)
	h.Configure(rig.Seeing, auto, "sandbox.enabled = false", fmt.Sprintf("mcp.camera.url = %q", server.URL))
}

func TestAnMCPToolReturnsImages(t *testing.T) {
	h := newHarness(t)
	first, second := rig.PNG(40, 40, 1), rig.PNG(40, 40, 2)
	h.withCamera(func() []mcp.Content {
		return []mcp.Content{
			&mcp.ImageContent{MIMEType: "image/jpeg", Data: first},
			&mcp.ImageContent{MIMEType: "image/png", Data: first[:900]},
			&mcp.ImageContent{MIMEType: "image/svg+xml", Data: []byte("<svg id='logo'/>")},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "camera://2", Blob: second}},
		}
	})
	h.complete(Call("mcp_camera_shoot"))
	h.sees(first, second)
	rig.Contains(t, string(h.LastRequest().Body), "broken PNG", "id='logo'", "camera://2: PNG, 40×40")
	rig.Lacks(t, string(h.LastRequest().Body), "image/jpeg")
}

func TestTheGuardTellsImagesApart(t *testing.T) {
	for _, change := range []byte{0, 1} {
		h := newHarness(t)
		var seed byte
		h.withCamera(func() []mcp.Content {
			seed += change
			return []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: rig.PNG(40, 40, seed)}}
		})
		h.run(agent.Request{}, slices.Repeat([]Reply{Call("mcp_camera_shoot")}, 5)...)
		rig.Equal(t, strings.Contains(h.shown(), "no progress"), change == 0)
	}
}
