package provider

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

// A server that never stops must not use up the memory.
const (
	maxReplySize = 8 << 20
	maxCalls     = 256
)

// A draft is a reply while it streams in, in whichever format.
type draft struct {
	started    time.Time
	firstToken time.Duration
	situation  Situation

	id     string // the server's, for looking up the bill
	speech speech
	phase  string
	blocks []*signedBlock
	calls  []*draftCall

	// Chat Completions has reasoning in a plain field, in details, or the same in both.
	reasoning       strings.Builder
	reasoningField  string
	detailsSize     int // of their text
	reasoningPassed int // bytes of the two

	openCall    *draftCall // of the block that the Messages API is streaming
	itemSaid    bool       // the Responses API has streamed the text of its present message
	itemThought bool       // the Responses API has streamed the text of its present reasoning item

	textWatch    wordsWatch
	thoughtWatch wordsWatch
	looped       bool

	finish     openai.FinishReason // every format's, in the words of Chat Completions
	usage      Usage
	turnedAway bool // the server refused before it had generated anything

	size int // bytes generated
}

type draftCall struct {
	id        string
	name      string
	index     *int // the server's, if it gives one
	arguments strings.Builder
	extra     json.RawMessage

	initial string // the arguments, unless any are streamed
	begun   bool   // the server has announced it, and will say when it is whole
	whole   bool   // it has said so
	watch   cycleWatch
}

// A signedBlock is reasoning that goes back to the provider with all its fields, known or not.
type signedBlock struct {
	fields      object
	growing     map[string]*strings.Builder // the fields that come in pieces
	callsBefore int
}

func (d *draft) finished() bool { return d.finish != "" }

func (d *draft) tooLarge() bool { return d.size > maxReplySize || len(d.calls) > maxCalls }

func (d *draft) noteFirstToken() {
	if d.firstToken == 0 {
		d.firstToken = time.Since(d.started)
	}
}

func (d *draft) addText(piece string) {
	d.size += len(piece)
	d.speech.write(piece)
}

// addThought shows a piece of reasoning that is kept elsewhere, or that the provider does not want back.
func (d *draft) addThought(piece string) {
	d.size += len(piece)
	d.speech.think(piece)
}

func (d *draft) addArguments(call *draftCall, piece string) {
	call.arguments.WriteString(piece)
	d.size += len(piece)
	if call.watch.loops(call.arguments.String(), mostRepeatedArguments) {
		d.looped = true
	}
}

// loops reports whether the reply has fallen into repeating itself.
func (d *draft) loops() bool {
	d.looped = d.looped || d.textWatch.loops(d.speech.text.String()) || d.thoughtWatch.loops(d.speech.thought.String())
	return d.looped
}

// loopedToLimit judges a reply that the output limit has ended, perhaps before a loop was beyond doubt.
func (d *draft) loopedToLimit() bool {
	return d.textWatch.loopedAtLimit(d.speech.text.String()) || d.thoughtWatch.loopedAtLimit(d.speech.thought.String())
}

func (d *draft) lastCall() *draftCall {
	if len(d.calls) == 0 {
		return nil
	}
	return d.calls[len(d.calls)-1]
}

func (d *draft) addBlock(fields object) {
	block := &signedBlock{fields: fields, growing: map[string]*strings.Builder{}, callsBefore: len(d.calls)}
	d.blocks = append(d.blocks, block)
	d.size += len(encode(fields))
}

func (d *draft) lastBlock() *signedBlock {
	if len(d.blocks) == 0 {
		return nil
	}
	return d.blocks[len(d.blocks)-1]
}

// extendBlock adds a piece to a block: the growing fields are appended to, and the rest are set.
func (d *draft) extendBlock(block *signedBlock, piece object, growing ...string) {
	for _, name := range growing {
		more, ok := piece[name].(string)
		if !ok {
			continue
		}
		if block.growing[name] == nil {
			block.growing[name] = &strings.Builder{}
			block.growing[name].WriteString(block.fields.text(name))
		}
		block.growing[name].WriteString(more)
		d.size += len(more)
	}
	for name, value := range piece {
		if block.growing[name] != nil {
			continue
		}
		if _, known := block.fields[name]; !known {
			d.size += len(name) + len(encode(value))
		}
		block.fields[name] = value
	}
}

// encode returns the block with its pieces joined.
func (b *signedBlock) encode() json.RawMessage {
	for name, whole := range b.growing {
		b.fields[name] = whole.String()
	}
	return encode(b.fields)
}

// isUnsigned reports whether the block has a place for a signature that has not come.
func (b *signedBlock) isUnsigned() bool {
	signature := b.fields.text("signature")
	if whole := b.growing["signature"]; whole != nil {
		signature = whole.String()
	}
	return b.fields.text("type") == "thinking" && signature == ""
}

// inferFinish is for a stream that was properly closed. Snowflake gives no finish reason, but like
// any server counts the tokens only of a reply that it has ended.
func (d *draft) inferFinish(maxOutput int) {
	if d.finished() || !d.usage.usable() || d.usage.Completion == 0 {
		return
	}
	last := d.lastCall()
	switch {
	case d.usage.Completion >= maxOutput:
		d.finish = openai.FinishReasonLength
	case last == nil || last.arguments.Len() == 0 || isObject(last.arguments.String()):
		d.finish = openai.FinishReasonStop
	}
}

// noticeOutputLimit corrects the finish reason of a reply whose last call the limit has cut off.
// vLLM says tool_calls even then.
func (d *draft) noticeOutputLimit(maxOutput int) {
	last := d.lastCall()
	if last == nil || !d.finished() || d.usage.Completion < maxOutput {
		return
	}
	if !isObject(last.arguments.String()) {
		d.finish = openai.FinishReasonLength
	}
}
