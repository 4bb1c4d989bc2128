package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// A chatChunk is not go-openai's, which drops signed reasoning, the cost, and errors.
type chatChunk struct {
	ID      string `json:"id"`
	Choices []struct {
		Delta  chatDelta `json:"delta"`
		Finish string    `json:"finish_reason"`
	} `json:"choices"`
	Usage *chatUsage `json:"usage"`
	Error *complaint `json:"error"`
}

type chatDelta struct {
	Content          chatPieces  `json:"content"`
	Refusal          string      `json:"refusal"`
	ReasoningContent string      `json:"reasoning_content"`
	Reasoning        string      `json:"reasoning"`
	ReasoningDetails []object    `json:"reasoning_details"`
	Calls            []callDelta `json:"tool_calls"`
	Extra            any         `json:"extra_content"`
}

// chatPieces are the content of a delta: a string, or from Mistral a list of parts.
type chatPieces []chatPiece

type chatPiece struct {
	Text     string     `json:"text"`
	Thinking chatPieces `json:"thinking"`
}

func (p *chatPieces) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]chatPiece)(p))
	}
	*p = chatPieces{{}}
	return json.Unmarshal(data, &(*p)[0].Text)
}

// isThought reports whether Gemini has marked the content as reasoning.
func (delta chatDelta) isThought() bool {
	extra, _ := delta.Extra.(map[string]any)
	google, _ := extra["google"].(map[string]any)
	return google["thought"] == true
}

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string         `json:"name"`
		Arguments argumentsPiece `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// An argumentsPiece comes as a string, or from some servers as the object itself.
type argumentsPiece string

func (a *argumentsPiece) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(a))
	}
	*a = argumentsPiece(data)
	return nil
}

type chatUsage struct {
	Prompt      int      `json:"prompt_tokens"`
	Completion  int      `json:"completion_tokens"`
	Total       int      `json:"total_tokens"`
	CacheHits   int      `json:"prompt_cache_hit_tokens"` // from DeepSeek
	Cost        *float64 `json:"cost"`                    // from OpenRouter
	OwnKey      bool     `json:"is_byok"`                 // its cost is then only its fee
	CostDetails struct {
		Upstream *float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
	CostTicks         *float64                           `json:"cost_in_usd_ticks"` // from xAI
	PromptDetails     openai.ResponseInputTokensDetails  `json:"prompt_tokens_details"`
	CompletionDetails openai.ResponseOutputTokensDetails `json:"completion_tokens_details"`
}

func (u *chatUsage) usage() Usage {
	// Gemini bills its thinking, but counts it in the total alone.
	unlisted := 0
	if u.Completion >= 0 {
		unlisted = max(u.Total-u.Prompt-u.Completion, 0)
	}
	return Usage{
		Prompt:     u.Prompt,
		Completion: u.Completion + unlisted,
		Cached:     cmp.Or(u.PromptDetails.CachedTokens, u.CacheHits),
		CacheWrite: u.PromptDetails.CacheWriteTokens,
		Reasoning:  cmp.Or(u.CompletionDetails.ReasoningTokens, unlisted),
		Cost:       u.bill(),
	}
}

func (u *chatUsage) bill() *float64 {
	const ticksPerDollar = 1e10
	if u.CostTicks != nil {
		return new(*u.CostTicks / ticksPerDollar)
	}
	return wholeBill(u.Cost, u.OwnKey, u.CostDetails.Upstream)
}

func (chatCodec) decode(d *draft, event []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(event, &chunk); err != nil {
		return err
	}
	if chunk.Error != nil {
		return chunk.Error
	}
	d.id = cmp.Or(d.id, chunk.ID)
	if chunk.Usage != nil {
		d.usage = chunk.Usage.usage()
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	delta := choice.Delta
	addChatReasoning(d, delta)
	addChatContent(d, delta)
	for _, call := range delta.Calls {
		addCallDelta(d, call)
	}
	d.finish = cmp.Or(finishReasonOf(choice.Finish), d.finish)
	return nil
}

func addChatContent(d *draft, delta chatDelta) {
	for _, piece := range delta.Content {
		for _, inner := range piece.Thinking {
			d.addThought(inner.Text)
		}
		// Gemini mostly puts tags around what it marks, and those must be read too.
		tagged := d.speech.inside != nil || d.speech.held != "" || strings.HasPrefix(piece.Text, "<")
		if delta.isThought() && !tagged {
			d.addThought(piece.Text)
		} else {
			d.addText(piece.Text)
		}
	}
	d.addText(delta.Refusal)
}

func addChatReasoning(d *draft, delta chatDelta) {
	plain := cmp.Or(delta.ReasoningContent, delta.Reasoning)
	if delta.ReasoningContent == "" && plain != "" {
		d.reasoningField = shortReasoningField
	}
	d.reasoning.WriteString(plain)
	d.size += len(plain)
	passReasoning(d, plain, d.reasoning.Len())
	for _, detail := range delta.ReasoningDetails {
		addReasoningDetail(d, detail)
	}
}

// passReasoning shows a piece of the plain reasoning or of the details, which brings that to a
// size, as far as the other has not shown it already.
func passReasoning(d *draft, piece string, size int) {
	if size <= d.reasoningPassed {
		return
	}
	unseen := piece[len(piece)-(size-d.reasoningPassed):]
	d.reasoningPassed = size
	d.speech.think(strings.ToValidUTF8(unseen, ""))
}

// addReasoningDetail takes a piece of OpenRouter's reasoning_details. Text comes in pieces,
// and its signature holds only for the whole.
func addReasoningDetail(d *draft, piece object) {
	if len(piece) == 0 {
		return
	}
	last := d.lastBlock()
	continues := last != nil &&
		piece.text("type") != "reasoning.encrypted" &&
		piece.text("type") == last.fields.text("type") &&
		reflect.DeepEqual(piece["index"], last.fields["index"])
	if !continues && d.reasoning.Len() == 0 {
		d.speech.newThought = true
	}
	words := piece.text("text") + piece.text("summary")
	d.detailsSize += len(words)
	passReasoning(d, words, d.detailsSize)
	if !continues {
		d.addBlock(piece)
		return
	}
	// Each piece repeats every field, and an empty one must not wipe out what came before.
	maps.DeleteFunc(piece, func(_ string, value any) bool { return value == nil || value == "" })
	d.extendBlock(last, piece, "text", "summary")
}

func addCallDelta(d *draft, delta callDelta) {
	call := continuedCall(d.calls, delta)
	if call == nil {
		call = &draftCall{index: delta.Index}
		d.calls = append(d.calls, call)
	}
	call.id = cmp.Or(call.id, delta.ID)
	call.name = cmp.Or(call.name, delta.Function.Name)
	if bytes.HasPrefix(delta.Extra, []byte("{")) {
		call.extra = delta.Extra
	}
	d.size += len(delta.ID) + len(delta.Function.Name) + len(delta.Extra)
	d.addArguments(call, string(delta.Function.Arguments))
}

// continuedCall returns the call that delta adds to, or nil if it starts one. Some
// servers send no index, and some the same index or id for every call.
func continuedCall(calls []*draftCall, delta callDelta) *draftCall {
	for _, call := range slices.Backward(calls) {
		otherIndex := delta.Index != nil && call.index != nil && *delta.Index != *call.index
		otherID := delta.ID != "" && call.id != "" && delta.ID != call.id
		if otherIndex || otherID {
			continue
		}
		if delta.ID != "" && delta.Function.Arguments == "" {
			return call // it only repeats the call's heading
		}
		namedAgain := delta.Function.Name != "" && call.name != ""
		if namedAgain && json.Valid([]byte(call.arguments.String())) {
			return nil
		}
		return call
	}
	return nil
}
