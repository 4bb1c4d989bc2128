package provider

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

// bytesPerToken is on the low side for code, so that estimates are on the high side.
const bytesPerToken = 3

// overflowWords are how servers say that a prompt is too long, in lower case.
var overflowWords = []string{
	"context length", "context_length", "context window", "context size", "context limit", "maximum model length",
	"prompt is too long", "exceeds the maximum number of tokens", "tokens to keep", "exceed the configured limit",
}

// namedContext returns the size of the context that such a message names, or 0.
func namedContext(words string) int {
	found := regexp.MustCompile(`(?i)(?:context (?:length|size|window)|model length|tokens allowed|configured limit)(?: is| of| only)* \(?(\d{3,})|> (\d{3,})`).FindStringSubmatch(words)
	if found == nil {
		return 0
	}
	size, _ := strconv.Atoi(found[1] + found[2])
	return size
}

// Context returns the size of the model's context in tokens: that of the settings, or
// less if a local server says so when it is first asked.
func (c *Client) Context(ctx context.Context) int {
	if c.server.context == 0 {
		c.server.context = c.model.ContextTokens
		if size := c.askContext(ctx); size > 0 {
			c.server.context, c.server.measured = min(size, c.model.ContextTokens), true
		}
	}
	return c.server.context
}

// Room returns how many tokens the next request has, by estimate, and how many it may
// have and still leave room for the answer.
func (c *Client) Room(ctx context.Context, h *History) (used, allowed int) {
	h.encodeWith(c)
	size := c.Context(ctx)
	return h.tokens(len(c.tools), bytesPerToken), size - min(c.model.MaxOutputTokens, size/4)
}

// ToolBytes returns the size of the tools in a request.
func (c *Client) ToolBytes() int { return len(c.tools) }

// Bytes returns the bytes that so many tokens are taken to be.
func Bytes(tokens int) int { return tokens * bytesPerToken }

// Learn shrinks the context after the server has refused h with an overflow, so that the
// next request is smaller, in its prompt or in the output that it asks for.
func (c *Client) Learn(ctx context.Context, h *History, overflow error) {
	used, _ := c.Room(ctx, h)
	if e, ok := errors.AsType[*Error](overflow); ok && 0 < e.context && e.context < c.server.context {
		c.server.context = e.context
	} else {
		c.server.context = min(c.server.context*3/4, used)
	}
}

// outputFor returns the most output that fits the context beside h. Some servers would
// cut a prompt that is too long without a word, so that is never sent to one that has
// named its size.
func (c *Client) outputFor(ctx context.Context, h *History) (int, error) {
	used, _ := c.Room(ctx, h)
	left := c.server.context - used
	if left < leastOutput/4 && c.server.measured {
		advice := "Start the server with a larger context"
		if c.model.Provider == "ollama" {
			advice = "Start Ollama with OLLAMA_CONTEXT_LENGTH=32768, or more"
		}
		return 0, &Error{Kind: Provider, Message: fmt.Sprintf("the prompt has about %d tokens, and the model's context only %d. %s", used, c.server.context, advice)}
	}
	return min(c.model.MaxOutputTokens, max(left, leastOutput)), nil
}
