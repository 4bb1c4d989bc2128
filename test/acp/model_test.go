package acp_test

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"agentd/test/rig"
)

const nothingDone = "\n\n> No file changed, no check seen to pass.\n\n"

func imageBlock(data []byte) object {
	return object{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString(data)}
}

func TestImagesInAPrompt(t *testing.T) {
	c := start(t, rig.Seeing)
	first, second := rig.PNG(40, 40, 1), rig.PNG(40, 40, 2)
	rig.Contains(t, c.send("see", imageBlock(first[:900])), "broken PNG")
	rig.Contains(t, c.send("see", object{"type": "image", "mimeType": "image/png", "data": "?"}), "not base64")
	rig.Contains(t, c.send("hear", object{"type": "audio", "mimeType": "audio/wav", "data": ""}), "only text and images")
	rig.Equal(t, len(c.Model.Requests()), 0)

	resource := object{"uri": "file://" + c.Path("b.png"), "blob": base64.StdEncoding.EncodeToString(second)}
	rig.Equal(t, c.send(imageBlock(first), object{"type": "resource", "resource": resource}), "end_turn")
	rig.Equal(t, rig.ImagesIn(c.LastRequest()), [][]byte{first, second})
	c.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})
	rig.Contains(t, c.screen().user, "b.png (image)")
}

func TestAnImageThatIsLongerThanTheLibraryTakes(t *testing.T) {
	c := start(t, rig.Seeing)
	photo := append(rig.PNG(40, 40, 1), make([]byte, 8<<20)...) // it is quick to decode
	rig.Equal(t, c.send("see", imageBlock(photo)), "end_turn")
	rig.Equal(t, len(rig.ImagesIn(c.LastRequest())), 1)
}

func (c *client) thoughts() (all string) {
	c.with(func() {
		for _, u := range c.updates {
			if u.AgentThoughtChunk != nil {
				all += u.AgentThoughtChunk.Content.Text.Text
			}
		}
		c.updates = nil
	})
	return all
}

func TestReasoningComesAsThoughts(t *testing.T) {
	c := start(t)
	answer := make(chan string, 1)
	answer <- "It is nine."
	c.complete(rig.Thinking(answer, "Four ", "and ", "five."))
	rig.Equal(t, []string{c.screen().agent, c.thoughts()}, []string{"It is nine." + nothingDone, "Four and five."})
	c.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})
	rig.Equal(t, []string{c.screen().agent, c.thoughts()}, []string{"It is nine." + nothingDone, "Four and five."})
}

func TestSwitchingTheModelAndItsEffort(t *testing.T) {
	t.Parallel()
	p := rig.NewProject(t)
	listed := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/models" {
			p.Model.ServeHTTP(w, r)
			return
		}
		<-listed
		_, _ = io.WriteString(w, `{"data":[{"id":"large"},{"id":"scripted"}]}`)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL + "/v1"
	p.Configure("model.input_price = 0.25", "model.output_price = 1")
	c := connect(t, p, true, true).open(p.Dir)

	// The session has opened without the list, which comes as an update.
	close(listed)
	var offered []byte
	rig.Await(t, "the models", func() bool {
		c.with(func() {
			for _, u := range c.updates {
				if u.ConfigOptionUpdate != nil {
					offered, _ = json.Marshal(u.ConfigOptionUpdate.ConfigOptions)
				}
			}
		})
		return offered != nil
	})
	rig.Contains(t, string(offered), `"value":"large"`, "$0.25", `"currentValue":"scripted"`, `"category":"thought_level"`)

	c.must("session/set_config_option", object{"configId": "model", "value": "large"})
	options := c.must("session/set_config_option", object{"configId": "effort", "value": "high"})["configOptions"].([]any)
	rig.Equal(t, []any{options[1].(object)["currentValue"], options[2].(object)["currentValue"]}, []any{"large", "high"})
	_, err := c.call("session/set_config_option", object{"configId": "effort", "value": "lots"})
	rig.Contains(t, words(err), "not one of the efforts")
	c.complete()
	events, err := p.Command("show", "--json").Output()
	rig.Must(t, err)
	rig.Contains(t, string(events), `"model":"large","effort":"high"`)
}

func TestTextThatTurnsOutToBeReasoningIsMarkedAndNotSentAgain(t *testing.T) {
	c := start(t)
	done := make(chan struct{})
	close(done)
	c.complete(rig.Musing("Four and five.\n", done, "It is nine."))
	rig.Contains(t, c.screen().agent, "Four and five.\n\n\n> The text above was the model", "not its answer.\n\nIt is nine.")
	rig.Equal(t, c.thoughts(), "")
	c.must("session/load", object{"cwd": c.Dir, "mcpServers": []any{}})
	rig.Equal(t, []string{c.screen().agent, c.thoughts()}, []string{"It is nine." + nothingDone, "Four and five.\n"})
}
