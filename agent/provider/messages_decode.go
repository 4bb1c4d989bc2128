package provider

import (
	"cmp"
	"encoding/json"
)

type messagesEvent struct {
	Type    string `json:"type"`
	Block   object `json:"content_block"`
	Delta   object `json:"delta"`
	Message struct {
		Usage messagesUsage `json:"usage"`
	} `json:"message"`
	Usage messagesUsage `json:"usage"`
	Error *complaint    `json:"error"`
}

type messagesUsage struct {
	Input      *int `json:"input_tokens"` // without those read from or written to the cache
	CacheRead  int  `json:"cache_read_input_tokens"`
	CacheWrite int  `json:"cache_creation_input_tokens"`
	Output     int  `json:"output_tokens"`
}

// update keeps the figures that this report leaves out: the first event has the prompt's, and
// the last need not repeat them.
func (u messagesUsage) update(usage *Usage) {
	if u.Input != nil {
		usage.Cached = cmp.Or(u.CacheRead, usage.Cached)
		usage.CacheWrite = cmp.Or(u.CacheWrite, usage.CacheWrite)
		usage.Prompt = *u.Input + usage.Cached + usage.CacheWrite
	}
	usage.Completion = cmp.Or(u.Output, usage.Completion)
}

func (messagesCodec) decode(d *draft, data []byte) error {
	var event messagesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	if event.Error != nil {
		return event.Error
	}
	event.Message.Usage.update(&d.usage)
	event.Usage.update(&d.usage)
	if event.Type == "content_block_start" {
		startContentBlock(d, event.Block)
	} else {
		addMessagesDelta(d, event.Delta)
	}
	return nil
}

func startContentBlock(d *draft, block object) {
	d.openCall = nil // a tool that the server runs itself has arguments too
	switch block.text("type") {
	case "text":
		d.addText(block.text("text"))
	case "thinking", "redacted_thinking":
		d.addBlock(block)
		d.speech.newThought = true
		d.speech.think(block.text("thinking"))
	case "tool_use":
		call := &draftCall{id: block.text("id"), name: block.text("name")}
		// Some other servers of this format send the arguments here, whole.
		if input, _ := block["input"].(map[string]any); len(input) > 0 {
			call.initial = string(encode(input))
		}
		d.calls = append(d.calls, call)
		d.openCall = call
		d.size += len(call.name) + len(call.initial)
	}
}

// addMessagesDelta needs no index, since blocks come one after another.
func addMessagesDelta(d *draft, delta object) {
	switch delta.text("type") {
	case "text_delta":
		d.addText(delta.text("text"))
	case "thinking_delta", "signature_delta":
		d.speech.think(delta.text("thinking"))
		if block := d.lastBlock(); block != nil {
			delete(delta, "type") // the block keeps its own
			d.extendBlock(block, delta, "thinking", "signature")
		}
	case "input_json_delta":
		if d.openCall != nil {
			d.addArguments(d.openCall, delta.text("partial_json"))
		}
	}
	if reason := delta.text("stop_reason"); reason != "" {
		d.finish = finishReasonOf(reason)
	}
}
