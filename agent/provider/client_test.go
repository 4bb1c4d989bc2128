package provider

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"agentd/agent/message"

	"agentd/agent/config"
	"agentd/internal/scripted"
	"agentd/test/rig"
)

const key = "made-up-key-for-a-test"

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

func options(url string) Options {
	return Options{
		Model: config.Model{Name: "gpt-5", BaseURL: url + "/", MaxOutputTokens: 1000, ContextTokens: 128000}, Key: key, Budget: 1,
		Retry: config.Retry{Waits: []time.Duration{0, 0}, MaxRetryAfter: time.Minute, FirstByte: rig.Patience, Stall: rig.Patience},
	}
}

func complete(t *testing.T, o Options) (Reply, *Error) {
	c := New(o)
	defer c.Close()
	var h History
	h.Append(message.New(message.User, "hello"))
	reply, err := c.Complete(t.Context(), &h, Observer{})
	failure, _ := errors.AsType[*Error](err)
	return reply, failure
}

func raw(status int, body string, header ...string) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
	}}
}

func deltas(finish string, each ...string) scripted.Reply {
	body := strings.Repeat(": keep-alive\n\n", 400)
	for _, delta := range each {
		body += `data: {"choices":[{"delta":` + delta + "}]}\r\n\r\n"
	}
	return raw(200, body+`data:{"choices":[{"finish_reason":"`+finish+`"}]}`)
}

func TestCallsAreAssembledHoweverTheyAreSplit(t *testing.T) {
	call := func(fields string) string { return `{"tool_calls":[{` + fields + `}]}` }
	const a, b = `"function":{"name":"f","arguments":"{\"n\":1}"}`, `"function":{"name":"f","arguments":"{\"n\":2}"}`
	for name, pieces := range map[string][]string{
		"interleaved": {
			call(`"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\""}`), call(`"index":1,"id":"b","function":{"name":"f"}`),
			call(`"index":0,"function":{"arguments":":1}"}`), call(`"index":1,"function":{"arguments":"{\"n\":2}"}`),
		},
		"no index":      {call(`"id":"a",` + a), call(`"id":"b",` + b)},
		"same index":    {call(`"index":0,"id":"a",` + a), call(`"index":0,"id":"b",` + b)},
		"same id":       {call(`"index":0,"id":"a",` + a), call(`"index":1,"id":"a",` + b)},
		"heading again": {call(`"index":0,"id":"a",` + a), call(`"index":0,"id":"a","function":{"name":"f","arguments":""}`), call(`"index":1,"id":"b",` + b)},
		"nothing":       {call(a), call(b)},
		"JSON, unquote": {call(`"function":{"name":"f","arguments":{"n":1}}`), call(`"function":{"name":"f","arguments":{"n":2}}`)},
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Model.Play(deltas("stop", pieces...))
			reply, failure := complete(t, options(p.URL))
			if failure != nil || len(reply.Calls()) != 2 {
				t.Fatalf("got %+v, %v", reply, failure)
			}
			first := reply.Calls()[0]
			second := reply.Calls()[1]
			rig.Equal(t, first.Arguments+second.Arguments, `{"n":1}{"n":2}`)
			rig.Equal(t, first.ID != "" && second.ID != "" && first.ID != second.ID, true)
			rig.Equal(t, p.Model.Requests()[0].Header.Get("Authorization"), "Bearer "+key)
		})
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		reply    scripted.Reply
		kind     Kind
		requests int
		says     string
	}{
		"bad key":          {raw(401, `{"error":{"message":"Wrong key `+key+`"}}`), Auth, 1, "Wrong key [key]"},
		"no money":         {raw(429, `{"error":{"message":"Pay up","code":"insufficient_quota"}}`), Quota, 1, "Pay up"},
		"rate limit":       {raw(429, `[{"error":{"message":"Slow down"}}]`, "Retry-After", "0"), RateLimit, 3, "Slow down"},
		"a day's wait":     {raw(429, `{"error":"Later"}`, "Retry-After", "86400"), RateLimit, 1, "24 hours"},
		"bad request":      {raw(400, `{"message":"No such field"}`), Provider, 1, "No such field"},
		"busy upstream":    {raw(400, `{"error":{"message":"rate-limited upstream"}}`), Provider, 3, "upstream"},
		"HTML error":       {raw(502, "<html>\n<h1>Bad Gateway</h1>"), Provider, 3, `a web page that says "Bad Gateway"`},
		"HTML success":     {raw(200, "<html>Welcome"), Provider, 1, "model.base_url"},
		"no such path":     {raw(404, ""), Provider, 1, "/v1"},
		"redirect":         {raw(307, "", "Location", "/elsewhere"), Provider, 1, "/elsewhere"},
		"error in stream":  {raw(200, ": hi\n\ndata: {\"id\":1,\"error\":{\"code\":502,\"message\":\"Gone\"}}\n\n"), Provider, 3, "Gone"},
		"error in a list":  {raw(200, `data: [{"error":{"code":429,"message":"Slow"}}]`), RateLimit, 3, "Slow"},
		"error as success": {raw(200, `{"error":"Unloaded"}`), Provider, 3, "Unloaded"},
		"broken event":     {raw(200, "data: {"+key), Provider, 3, "cannot read: {[key]"},
		"cut stream":       {raw(200, `data: {"choices":[{"delta":{"content":"Half"}}]}`), Provider, 3, "cut off"},
		"filtered":         {deltas("content_filter", `{"content":"I will"}`), Provider, 1, "content filter"},
		"empty":            {raw(200, ""), Empty, 3, "empty"},
		"only thought":     {deltas("length", `{"reasoning_content":"Hm"}`), Empty, 1, "max_output_tokens"},
		"endless line":     {raw(200, "data: "+strings.Repeat("x", maxReplySize)), Provider, 1, "8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			p := rig.NewProject(t)
			p.Model.Play(c.reply, c.reply, c.reply)
			_, failure := complete(t, options(p.URL))
			if failure == nil {
				t.Fatal("it did not fail")
			}
			rig.Equal(t, []any{failure.Kind, len(p.Model.Requests())}, []any{c.kind, c.requests})
			rig.Contains(t, failure.Message, c.says)
			rig.Lacks(t, failure.Message, key, "\n")
		})
	}
}

func TestAnAddressThatNeverWorkedFailsAtOnce(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	rig.Must(t, listener.Close())
	o := options("http://" + listener.Addr().String())
	o.Retry.Waits = []time.Duration{time.Hour}
	_, failure := complete(t, o)
	rig.Contains(t, failure.Message, listener.Addr().String(), "refused", "agentd setup")
}

func TestAKeyThatArrivesInPiecesIsStillHidden(t *testing.T) {
	var shown strings.Builder
	stream := &redactor{key: key, emit: func(s string) { shown.WriteString(s) }}
	for _, r := range "It is " + key + ", not made-up" {
		stream.write(string(r))
	}
	stream.flush()
	rig.Equal(t, shown.String(), "It is [key], not made-up")
	rig.Equal(t, Redact("use lm-studio", "lm-studio"), "use lm-studio")
}
