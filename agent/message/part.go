package message

import (
	"encoding/json"
	"fmt"
)

// A Part is a [Text], an [Image], a [Reasoning], a [Call] or a [Result].
type Part interface{ stored() storedPart }

// Text is what someone says.
type Text struct {
	Text  string `json:"text"`
	Phase string `json:"phase,omitempty"` // a label of the provider's, which it wants back
}

// An Image is a picture for a model that can see. In a message of a tool, it follows the [Result].
type Image struct {
	Name      string `json:"name"` // such as its path, for a model that cannot see it
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	MediaType string `json:"media_type"`
	Digest    string `json:"digest"` // the SHA-256 of Data, by which a session finds its copy
	Data      []byte `json:"-"`
}

// Reasoning is what a model thought: as text, or as a block that its provider has signed.
type Reasoning struct {
	Text  string `json:"text,omitempty"`
	Field string `json:"field,omitempty"` // where the server put Text and wants it back, if not in the usual place

	// Signed goes back to the provider exactly as it came.
	Signed json.RawMessage `json:"signed,omitempty"`
	// Bound is set if the signature holds only after exactly the messages that came before,
	// so that the part must go when those are compacted.
	Bound bool `json:"bound,omitempty"`
}

// A Call is the model's request to run a tool.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`       // as the model wrote them, or as they were mended
	Extra     json.RawMessage `json:"extra,omitempty"` // what the provider wants back with the call
	Cut       bool            `json:"cut,omitempty"`   // the output limit ended it
}

// A Result is the answer to a [Call].
type Result struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
}

// Parts go into JSON as a list of objects, each with one field that names the part's type.
type Parts []Part

type storedPart struct {
	Text      *Text      `json:"text,omitempty"`
	Image     *Image     `json:"image,omitempty"`
	Reasoning *Reasoning `json:"reasoning,omitempty"`
	Call      *Call      `json:"call,omitempty"`
	Result    *Result    `json:"result,omitempty"`
}

func (t Text) stored() storedPart      { return storedPart{Text: &t} }
func (i Image) stored() storedPart     { return storedPart{Image: &i} }
func (r Reasoning) stored() storedPart { return storedPart{Reasoning: &r} }
func (c Call) stored() storedPart      { return storedPart{Call: &c} }
func (r Result) stored() storedPart    { return storedPart{Result: &r} }

// MarshalJSON implements [json.Marshaler].
func (p Parts) MarshalJSON() ([]byte, error) {
	all := make([]storedPart, len(p))
	for i, part := range p {
		all[i] = part.stored()
	}
	return json.Marshal(all)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Parts) UnmarshalJSON(data []byte) error {
	var all []storedPart
	if err := json.Unmarshal(data, &all); err != nil {
		return err
	}
	*p = make(Parts, len(all))
	for i, stored := range all {
		switch {
		case stored.Text != nil:
			(*p)[i] = *stored.Text
		case stored.Image != nil:
			(*p)[i] = *stored.Image
		case stored.Reasoning != nil:
			(*p)[i] = *stored.Reasoning
		case stored.Call != nil:
			(*p)[i] = *stored.Call
		case stored.Result != nil:
			(*p)[i] = *stored.Result
		default:
			return fmt.Errorf("part %d of a message is of a type that this agentd does not know", i+1)
		}
	}
	return nil
}
