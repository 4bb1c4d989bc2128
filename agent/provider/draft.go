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
	onText      func(string)
	onReasoning func(string)
	started     time.Time
	firstToken  time.Duration

	id             string // the server's, for looking up the bill
	text           strings.Builder
	phase          string
	reasoning      strings.Builder
	reasoningField string
	blocks         []*signedBlock
	calls          []*draftCall

	finish     openai.FinishReason // every format's, in the words of Chat Completions
	usage      Usage
	turnedAway bool // the server refused before it had generated anything

	size               int // bytes generated
	wholeArgumentsSize int // of the calls that came in one piece
}

type draftCall struct {
	id        string
	name      string
	index     *int // the server's, if it gives one
	arguments strings.Builder
	extra     json.RawMessage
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
	if piece == "" {
		return
	}
	d.text.WriteString(piece)
	d.size += len(piece)
	d.onText(piece)
}

func (d *draft) addReasoning(piece string) {
	d.reasoning.WriteString(piece)
	d.size += len(piece)
	d.onReasoning(piece)
}

func (d *draft) addArguments(call *draftCall, piece string) {
	call.arguments.WriteString(piece)
	d.size += len(piece)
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
