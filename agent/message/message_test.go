package message

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

var everyPart = Message{Role: Assistant, Origin: "chat p m", Parts: Parts{
	Reasoning{Text: "Hm", Field: "reasoning"},
	Reasoning{Signed: json.RawMessage(`{"z":1,"a":"S"}`), Bound: true},
	Text{Text: "Look", Phase: "commentary"},
	Text{},
	Image{Name: "a.png", Width: 4, Height: 3, MediaType: "image/png", Digest: "ab"},
	Call{ID: "a", Name: "read", Arguments: `{"path`, Extra: json.RawMessage(`{"k":1}`), Cut: true},
	Result{CallID: "a", Text: " here"},
}}

// Sessions hold this form, so it must not change.
const everyPartStored = `{"role":"assistant","parts":[` +
	`{"reasoning":{"text":"Hm","field":"reasoning"}},` +
	`{"reasoning":{"signed":{"z":1,"a":"S"},"bound":true}},` +
	`{"text":{"text":"Look","phase":"commentary"}},` +
	`{"text":{"text":""}},` +
	`{"image":{"name":"a.png","width":4,"height":3,"media_type":"image/png","digest":"ab"}},` +
	`{"call":{"id":"a","name":"read","arguments":"{\"path","extra":{"k":1},"cut":true}},` +
	`{"result":{"call_id":"a","text":" here"}}` +
	`],"origin":"chat p m"}`

func TestAMessageComesBackAsItWasStored(t *testing.T) {
	stored, err := json.Marshal(everyPart)
	if err != nil || string(stored) != everyPartStored {
		t.Fatalf("it is stored as %s, %v", stored, err)
	}
	var read Message
	if err := json.Unmarshal(stored, &read); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(read, everyPart) {
		t.Errorf("got  %#v\nwant %#v", read, everyPart)
	}
}

func TestAnUnknownPartIsRefused(t *testing.T) {
	var read Message
	err := json.Unmarshal([]byte(`{"parts":[{"text":{}},{"audio":{}}]}`), &read)
	if err == nil || !strings.Contains(err.Error(), "part 2") {
		t.Errorf("got %v", err)
	}
}

func TestTextLeavesReasoningOut(t *testing.T) {
	if got := everyPart.Text(); got != "Look here" {
		t.Errorf("got %q", got)
	}
}

func TestMapLeavesTheOriginalAlone(t *testing.T) {
	original := Message{Parts: Parts{Reasoning{Text: "Hm"}, Text{Text: "a"}}}
	changed := original.Map(func(part Part) Part {
		if _, ok := part.(Text); ok {
			return Text{Text: "b"}
		}
		return nil
	})
	if !reflect.DeepEqual(changed.Parts, Parts{Text{Text: "b"}}) {
		t.Errorf("it became %v", changed.Parts)
	}
	if !reflect.DeepEqual(original.Parts, Parts{Reasoning{Text: "Hm"}, Text{Text: "a"}}) {
		t.Errorf("the original became %v", original.Parts)
	}
}
