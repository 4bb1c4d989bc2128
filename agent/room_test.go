package agent_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentd/agent"
	"agentd/agent/event"
	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// blank returns an image of many tokens and few bytes.
func blank(side int) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side)))
	return file.Bytes()
}

func TestOldImagesAreDroppedBeforeAnyText(t *testing.T) {
	h := newHarness(t, rig.Seeing, "model.context_tokens = 24000")
	h.Write("notes", strings.Repeat("early text\n", 100))
	script := []Reply{Read("notes")}
	for i := range 12 {
		h.Write(fmt.Sprint(i, ".png"), string(blank(1200+i)))
		script = append(script, Read(fmt.Sprint(i, ".png")))
	}
	for i := range script {
		reply := script[i]
		script[i].Raw = func(w http.ResponseWriter, _ *http.Request) {
			const bytesOfAnImage = 8000 // as the scripted model counts tokens
			reply.Stream(w, i, 10_000+bytesOfAnImage*len(rig.ImagesIn(h.LastRequest())))
		}
	}
	results := h.complete(script...)
	rig.Contains(t, results[0], "early text")
	rig.Contains(t, results[1], "An image was dropped here to save room: 0.png")
	kept := rig.ImagesIn(h.LastRequest())
	rig.Equal(t, kept[len(kept)-1], blank(1211))
	rig.Contains(t, h.shown(), "old images to make room")
	rig.Lacks(t, h.shown(), "tool output", "Summarised")

	h.Configure(rig.Seeing)
	h.run(agent.Request{Session: "last", Prompt: "more"})
	h.sees(kept...)
}

func TestAnImageThatCannotFitIsLeftOutWithAWord(t *testing.T) {
	h := newHarness(t, rig.Seeing, "model.context_tokens = 6000")
	rig.Equal(t, h.run(showing(blank(2000))).Stop, event.Completed)
	h.sees()
	rig.Contains(t, h.lastRequest("user"), "do the task", "no room for it")
	rig.Contains(t, h.shown(), "warning: The model did not get 1 new image")
}

func TestARequestKeepsWithinTheLimitsOnImages(t *testing.T) {
	h := newHarness(t, rig.Seeing, "guard.enabled = false")
	var script []Reply
	for step := range 12 {
		var reply Reply
		for i := range 10 {
			name := fmt.Sprint(10*step+i, ".png")
			h.Write(name, string(rig.PNG(32, 32, byte(10*step+i))))
			reply = reply.And(Read(name))
		}
		script = append(script, reply)
	}
	h.complete(script...)
	kept := rig.ImagesIn(h.LastRequest())
	rig.Equal(t, []any{10 <= len(kept) && len(kept) <= 100, kept[len(kept)-1]}, []any{true, rig.PNG(32, 32, 119)})
	rig.Lacks(t, h.shown(), "did not get")
}

// needSummary plays a session that has to be summarised, with a server that answers requests for a summary from a script.
func (h *harness) needSummary(answers ...Reply) (event.Result, []Request) {
	summaries := &Model{}
	summaries.Play(answers...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"tools":`)) {
			h.Model.ServeHTTP(w, r)
		} else {
			summaries.ServeHTTP(w, r)
		}
	}))
	h.t.Cleanup(server.Close)
	h.URL = server.URL + "/v1"
	h.Configure("model.context_tokens = 12000")
	var script []Reply
	for step := range 12 {
		var musing strings.Builder
		for i := range 200 {
			fmt.Fprintf(&musing, "Thought %d.%d. ", step, i*i)
		}
		script = append(script, Read(fmt.Sprint(step)).Saying(musing.String()))
	}
	return h.run(agent.Request{}, script...), summaries.Requests()
}

func refusing(status int, words string) Reply {
	return Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, words), status)
	}}
}

func TestASummaryIsAskedForAgainWithLess(t *testing.T) {
	h := newHarness(t)
	overflow := refusing(400, "prompt is too long: 12345 tokens > 10000 maximum")
	result, asked := h.needSummary(overflow, overflow, Say("The notes of the model."))
	rig.Equal(t, []any{result.Stop, len(asked), len(asked[2].Body) < len(asked[0].Body)/2}, []any{event.Completed, 3, true})
	rig.Contains(t, h.lastRequest("user"), "The notes of the model.")
	rig.Lacks(t, h.shown(), "could not be summarised")
}

func TestAFailedSummaryIsOwnedUpTo(t *testing.T) {
	h := newHarness(t)
	refusal := refusing(400, "the filter says no")
	result, asked := h.needSummary(refusal, refusal)
	rig.Equal(t, []any{result.Stop, len(asked)}, []any{event.Completed, 2})
	rig.Contains(t, h.shown(), "warning: The conversation could not be summarised", "the filter says no", "by a list")
	rig.Lacks(t, h.shown(), "Summarised")
	rig.Contains(t, h.lastRequest("user"), "No summary could be written", "the filter says no", "only a list", "do the task")
}

func TestASummaryThatIsNotPaidForLeavesTheHistoryWhole(t *testing.T) {
	h := newHarness(t)
	result, _ := h.needSummary(refusing(402, "no credit"))
	rig.Equal(t, result.Stop, "quota")
	rig.Lacks(t, h.shown(), "compaction")
}
