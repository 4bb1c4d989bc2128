package provider

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sashabaranov/go-openai"
)

// A format is one way to talk to a server.
type format interface {
	// tool returns the item that offers a tool.
	tool(Tool) object
	// appendMessage adds m to the encoding of the messages before it.
	appendMessage(encoded []byte, m Message, before []Message) []byte
	// open makes a request.
	open(ctx context.Context, c *Client, h *History, maxOutput int) (events, error)
	// decode adds one event to a reply.
	decode(s *stream, event []byte) error
}

// events are the data of a server's event stream.
type events interface {
	RecvRaw() ([]byte, error) // go-openai's Recv would drop the fields that it does not know
	Close() error
}

var formats = map[string]format{"chat": chatFormat{}, "responses": responsesFormat{}, "messages": messagesFormat{}}

// sendable returns a message as any server accepts it. Servers parse the history too,
// and one broken call, or another model's signature, would fail every later request.
func (c *Client) sendable(m Message) Message {
	foreign := m.Origin != c.Origin() && m.Origin != ""
	if foreign {
		m.Reasoning, m.Thoughts, m.Variant = "", nil, ""
	}
	if m.Role == Assistant && m.Reasoning == "" && c.model.Preset().Name == "deepseek" {
		m.Reasoning = " " // it insists on some
	}
	m.Calls = slices.Clone(m.Calls)
	for i := range m.Calls {
		call := &m.Calls[i]
		call.ID = shortID(call.ID)
		if call.Name = PlainName(call.Name); !isObject(call.Arguments) {
			call.Arguments = "{}"
		}
		if foreign {
			call.Extra = nil
		}
		if i == 0 && call.Extra == nil && c.model.Provider == "gemini" {
			call.Extra = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		}
	}
	if m.CallID = shortID(m.CallID); m.Role == Result && m.Text == "" {
		m.Text = "(nothing)"
	}
	return m
}

// temperature returns that field with a comma after it, if it is set. Many models refuse it.
func (c *Client) temperature() []byte {
	if c.model.Temperature == nil {
		return nil
	}
	return fmt.Appendf(nil, `"temperature":%s,`, encode(*c.model.Temperature))
}

// shortID keeps a call's id to the 40 bytes that OpenAI and Azure take.
func shortID(id string) string {
	if len(id) <= 40 {
		return id
	}
	return fmt.Sprintf("call_%.16x", sha256.Sum256([]byte(id)))
}

func isObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}

// PlainName returns a name or an id, whatever the model made of it, as servers accept it.
func PlainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, name[:min(len(name), 64)])
}

// inOrder calls thought and call with the parts of a message in the order in which the
// model made them, and text where that goes: after the thoughts that came first.
func inOrder(m Message, thought func(json.RawMessage), text func(), call func(Call)) {
	for i := range len(m.Calls) + 1 {
		for _, t := range m.Thoughts {
			if min(t.After, len(m.Calls)) == i {
				thought(t.Data)
			}
		}
		if i == 0 && strings.TrimSpace(m.Text) != "" {
			text()
		}
		if i < len(m.Calls) {
			call(m.Calls[i])
		}
	}
}

// appendItem adds a value to the inside of a JSON list.
func appendItem(list []byte, v any) []byte {
	if len(list) > 0 && list[len(list)-1] != '[' {
		list = append(list, ',')
	}
	return append(list, encode(v)...)
}

type object = map[string]any

// encode returns v as JSON. It is for values that cannot fail to encode.
func encode(v any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// openAI returns a go-openai client whose requests have fields, which are encoded
// already, in place of the named one. go-openai would encode the history anew each
// step, lose fields that servers want back, and refuse some by the model's name.
func (c *Client) openAI(placeholder string, fields ...[]byte) *openai.Client {
	settings := openai.DefaultConfig("")
	settings.BaseURL, settings.HTTPClient = c.model.URL(), splicer{c, []byte(`"` + placeholder + `":null`), fields}
	return openai.NewClientWithConfig(settings)
}

type splicer struct {
	client      *Client
	placeholder []byte
	fields      [][]byte
}

func (s splicer) Do(req *http.Request) (*http.Response, error) {
	envelope, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	before, after, ok := bytes.Cut(envelope, s.placeholder)
	if !ok {
		return nil, errors.New("go-openai's request has no place for the messages")
	}
	return s.client.post(req.Context(), req.URL.String(), slices.Concat([][]byte{before}, s.fields, [][]byte{after})...)
}
