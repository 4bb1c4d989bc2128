package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK hangs up on anything that is not quite the protocol, and many servers are not.

// keepMessages passes on the messages among what a server prints, and the rest to others.
func keepMessages(messages io.Writer, printed io.Reader, others io.Writer) error {
	lines := bufio.NewScanner(printed)
	lines.Buffer(nil, maxBytes)
	for lines.Scan() {
		line := lines.Bytes()
		to := others
		if message := messageIn(line); message != nil {
			line = message
			to = messages
		}
		if _, err := to.Write(append(slices.Clip(line), '\n')); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errFlood
	}
	return lines.Err()
}

type fields = map[string]json.RawMessage

// messageIn returns the message that ends a line, mended as far as need be, or nil.
func messageIn(line []byte) []byte {
	start := bytes.IndexByte(line, '{')
	if start < 0 {
		return nil
	}
	line = bytes.TrimSpace(line[start:])
	var message fields
	if err := json.Unmarshal(line, &message); err != nil || string(message["jsonrpc"]) != `"2.0"` {
		return nil
	}
	id := string(message["id"])
	if message["method"] == nil && (id == "" || id == "null") {
		return nil // an answer to a notification
	}
	var result fields
	if err := json.Unmarshal(message["result"], &result); err != nil {
		return line
	}
	mendedContent := mendEach(result, "content", mendBlock)
	mendedTools := mendEach(result, "tools", mendTool)
	if mendedContent || mendedTools {
		message["result"], _ = json.Marshal(result)
		line, _ = json.Marshal(message)
	}
	return line
}

// mendEach replaces the items of a list for which mend returns something, and reports
// whether there were any.
func mendEach(result fields, list string, mend func(item json.RawMessage) any) (mended bool) {
	var items []json.RawMessage
	_ = json.Unmarshal(result[list], &items)
	for i, item := range items {
		if better := mend(item); better != nil {
			items[i], _ = json.Marshal(better)
			mended = true
		}
	}
	if mended {
		result[list], _ = json.Marshal(items)
	}
	return mended
}

func mendBlock(block json.RawMessage) any {
	const most = 4000
	if json.Unmarshal([]byte(`{"content":[`+string(block)+`]}`), &sdk.CallToolResult{}) == nil {
		return nil
	}
	return map[string]string{"type": "text", "text": "[content of no known form] " + string(block[:min(len(block), most)])}
}

func mendTool(tool json.RawMessage) any {
	if json.Unmarshal(tool, &sdk.Tool{}) == nil {
		return nil
	}
	var essentials struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Schema      any    `json:"inputSchema"`
	}
	_ = json.Unmarshal(tool, &essentials) // it takes the fields that fit
	return essentials
}
