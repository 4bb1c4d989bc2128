package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentd/agent/config"
	"agentd/agent/message"
	"agentd/agent/provider/catalogue"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

// converse sends messages to a model that answers with every kind of part, and returns
// the reply and the request's body.
func converse(t *testing.T, model config.Model, messages ...message.Message) (Reply, string) {
	var body []byte
	server := &scripted.Model{}
	server.Play(richReplies[model.Format()])
	o := options("http://scripted.invalid")
	o.Model.Name = model.Name
	o.Model.Wire = model.Wire
	o.Model.Effort = model.Effort
	o.Model.Provider = model.Provider
	o.Model.Vision = cmp.Or(model.Vision, new(true))
	o.Model.ExtraBody = model.ExtraBody
	o.Model.MaxOutputTokens = 0
	o.Budget = 100
	o.Session = "tide"
	// The scripted model reads only plain text, so the real body is kept from it.
	o.Transport = transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPost {
			body, _ = io.ReadAll(r.Body)
		}
		return server.RoundTrip(httptest.NewRequest(r.Method, r.URL.String(), strings.NewReader("{}")))
	})
	var history History
	history.Replace(messages)
	reply, err := New(o).Complete(t.Context(), &history, Observer{})
	rig.Must(t, err)
	rig.Equal(t, json.Valid(body), true)
	return reply, string(body)
}

func TestImagesKeepTheirPlaceInTheText(t *testing.T) {
	question := message.Message{Role: message.User, Parts: message.Parts{
		message.Text{Text: "What is"},
		message.Text{Text: " this"},
		message.Image{MediaType: "image/png", Data: []byte("\xfb\xffPNG")},
		message.Text{Text: "\n"},
		message.Image{MediaType: "image/jpeg", Data: []byte("JPG")},
		message.Text{Text: "?"},
	}}
	for wire, want := range map[string]string{
		"chat": `"messages":[{"role":"user","content":[{"type":"text","text":"What is this"},` +
			`{"type":"image_url","image_url":{"url":"data:image/png;base64,+/9QTkc="}},` +
			`{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,SlBH"}},` +
			`{"type":"text","text":"?"}]}]`,
		"responses": `"input":[{"role":"user","content":[{"type":"input_text","text":"What is this"},` +
			`{"type":"input_image","detail":"auto","image_url":"data:image/png;base64,+/9QTkc="},` +
			`{"type":"input_image","detail":"auto","image_url":"data:image/jpeg;base64,SlBH"},` +
			`{"type":"input_text","text":"?"}]}]`,
		"messages": `"messages":[{"role":"user","content":[{"text":"What is this","type":"text"},` +
			`{"source":{"data":"+/9QTkc=","media_type":"image/png","type":"base64"},"type":"image"},` +
			`{"source":{"data":"SlBH","media_type":"image/jpeg","type":"base64"},"type":"image"},` +
			`{"text":"?","type":"text"}]}]`,
	} {
		_, body := converse(t, config.Model{Wire: wire}, question)
		rig.Contains(t, body, want)
	}
	rig.Equal(t, question.Parts[0], message.Part(message.Text{Text: "What is"}))
}

func TestAReplyHasItsPartsInOrder(t *testing.T) {
	for _, c := range []struct {
		model config.Model
		want  string
	}{
		{config.Model{Wire: "chat", Name: "google/gemini"}, "signed text: call signed call"},
		{config.Model{Wire: "chat", Name: "anthropic/claude"}, "bound text: call bound call"},
		{config.Model{Wire: "responses"}, "bound text:commentary call bound call"},
		{config.Model{Wire: "messages"}, "bound text: call bound call"},
	} {
		reply, _ := converse(t, c.model, message.New(message.User, "hello"))
		var got []string
		for _, part := range reply.Parts {
			got = append(got, describe(part))
		}
		rig.Equal(t, strings.Join(got, " "), c.want)
		rig.Equal(t, reply.Origin, c.model.Wire+"  "+c.model.Name)
	}
}

func describe(part message.Part) string {
	switch part := part.(type) {
	case message.Text:
		return "text:" + part.Phase
	case message.Call:
		return "call"
	case message.Reasoning:
		if part.Bound {
			return "bound"
		}
		if part.Signed != nil {
			return "signed"
		}
		return part.Field + ":" + part.Text
	}
	return fmt.Sprintf("%T", part)
}

func TestACallIDFromAReplacedHistoryIsNotUsedAgain(t *testing.T) {
	const taken = "functions.read:0"
	earlier := message.Message{Role: message.Assistant, Parts: message.Parts{message.Call{ID: taken, Name: "read"}}}
	reply, _ := converse(t, config.Model{}, earlier, message.NewResult(taken, "ok"))
	rig.Equal(t, reply.Calls()[0].ID, "call00001")
	rig.Equal(t, reply.Calls()[1].ID, "call00002")
}

func TestEveryPresetIsWhole(t *testing.T) {
	for _, preset := range config.Presets() {
		t.Run(preset.Name, func(t *testing.T) {
			profile := profileOf(config.Model{Provider: preset.Name}, report{})
			rig.Equal(t, profile.wire.codec != nil, true)
			rig.Equal(t, preset.Local() || len(catalogue.Names(preset.Name)) > 0, true)
			rig.Equal(t, profile.PlaceholderSignature == "" || isObject(profile.PlaceholderSignature), true)
			found, _ := config.FindPreset(cmp.Or(preset.Alias, preset.Name))
			rig.Equal(t, found, preset)
		})
	}
}

func TestAMessageThatComesOnlyWholeIsRead(t *testing.T) {
	const whole = `{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"%s"}]}}` + "\n"
	p := rig.NewProject(t)
	p.Model.Play(events(`{"type":"response.output_text.delta","delta":"One. "}` + "\n" + fmt.Sprintf(whole, "One. ") + fmt.Sprintf(whole, "Two.") +
		`{"type":"response.completed","response":{}}`))
	o := options(p.URL)
	o.Model.Wire = config.WireResponses
	reply, _ := complete(t, o)
	rig.Equal(t, reply.Text(), "One. Two.")
}
