package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	longestMessage = 10<<20 - 1 // the library ends the connection at a longer one
	longestPrompt  = 64 << 20   // it has room for the largest image, in base64

	asideKey = "agentd/aside" // in the _meta of a prompt whose blocks have been set aside
)

// An input gives the connection the client's messages. It holds the first read until the server
// is ready, and takes a prompt past the library that is too long for it, as one with a photograph is.
type input struct {
	lines *bufio.Reader
	ready chan struct{}
	ended atomic.Bool // the connection has read to the end, and so has not ended for a reason of its own

	unread []byte // of the present message
	err    error  // what follows that
	count  int    // of the prompts that have been set aside
	aside  sync.Map
}

func newInput(client io.Reader) *input {
	return &input{lines: bufio.NewReader(client), ready: make(chan struct{})}
}

func (in *input) Read(p []byte) (int, error) {
	<-in.ready
	if len(in.unread) == 0 && in.err == nil {
		in.unread, in.err = in.readLine()
		if longestMessage < len(in.unread) && len(in.unread) <= longestPrompt {
			in.unread = in.setAside(in.unread)
		}
	}
	if len(in.unread) == 0 {
		in.ended.Store(true)
		return 0, in.err
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// readLine stops short of the end of one that is longer than any prompt.
func (in *input) readLine() ([]byte, error) {
	var line bytes.Buffer
	for line.Len() <= longestPrompt {
		piece, err := in.lines.ReadSlice('\n')
		line.Write(piece)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line.Bytes(), err
		}
	}
	return line.Bytes(), nil
}

// setAside returns a prompt's message without its blocks, which [input.blocksOf] then finds. Any other it leaves as it is.
func (in *input) setAside(line []byte) []byte {
	var message struct {
		Version string            `json:"jsonrpc"`
		ID      json.RawMessage   `json:"id"`
		Method  string            `json:"method"`
		Params  sdk.PromptRequest `json:"params"`
	}
	if json.Unmarshal(line, &message) != nil || message.Method != sdk.AgentMethodSessionPrompt {
		return line
	}
	in.count++
	key := strconv.Itoa(in.count)
	in.aside.Store(key, message.Params.Prompt)
	message.Params.Prompt = []sdk.ContentBlock{}
	message.Params.Meta = sdk.Meta{asideKey: json.RawMessage(key)}
	short, err := json.Marshal(message)
	if err != nil {
		return line
	}
	return append(short, '\n')
}

// blocksOf returns the blocks of a prompt as the client sent them.
func (in *input) blocksOf(prompt sdk.PromptRequest) []sdk.ContentBlock {
	key := string(prompt.Meta[asideKey])
	if blocks, found := in.aside.LoadAndDelete(key); found {
		return blocks.([]sdk.ContentBlock)
	}
	return prompt.Prompt
}
