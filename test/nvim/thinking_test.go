package nvim

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

func TestReasoningIsFolded(t *testing.T) {
	e := newEditor(t)
	thoughts := make(chan string, 3)
	e.Model.Play(rig.Pondering(thoughts, scripted.Say("Decided.")))
	wait := e.start(e.Write("notes", notes))
	thoughts <- "The opening line is long enough to be left out of the one that stands for it all.\n\nThen **come** the latest 🎉 words"
	e.signal("unfolded")()
	thoughts <- " and more\nA new line \x1b[31m"
	e.signal("grown")()
	thoughts <- "\n\nThe end.\n"
	close(thoughts)
	wait()
}

func TestALongReasoningIsWrittenOnce(t *testing.T) {
	e := newEditor(t)
	e.play(e.Write("notes", notes))
}

func TestEffortAndCaptions(t *testing.T) {
	e := newEditor(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/models" {
			_, _ = io.WriteString(w, `{"data":[{"id":"scripted"},{"id":"other"}]}`)
			return
		}
		e.Model.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL + "/v1"
	e.Configure("model.input_price = 3", "model.output_price = 15")
	e.Model.Play(scripted.Say("first").After(e.signal("switched")))
	e.play(e.Write("notes", notes))
	e.Env = append(e.Env, "AGAIN=yes")
	e.play("notes")
}

func TestAnImageIsAttachedByPath(t *testing.T) {
	e := newEditor(t)
	e.Configure(rig.Seeing)
	outside, steering := rig.PNG(40, 40, 1), rig.PNG(40, 40, 2)
	e.Write("../home/Screen shot é.png", string(outside))
	e.Write("second.png", string(steering))
	e.Write("cut.png", string(outside[:200]))
	e.Model.Play(scripted.Say("Seen one.").After(e.signal("steered")), scripted.Say("Seen both."))
	e.play(e.Write("notes", notes))
	requests := e.Model.Requests()
	rig.Contains(t, string(requests[0].Body), "my careful words", base64.StdEncoding.EncodeToString(outside))
	rig.Contains(t, string(requests[1].Body), base64.StdEncoding.EncodeToString(steering))
}
