package provider

import (
	"context"
	"errors"
	"fmt"
)

// bytesPerToken is on the low side for code, so that estimates are on the high side.
const bytesPerToken = 3

// Bytes returns the bytes that so many tokens are taken to be.
func Bytes(tokens int) int { return tokens * bytesPerToken }

// ToolBytes returns the size of the tools in a request.
func (c *Client) ToolBytes() int { return len(c.toolsField) }

// Context returns the size of the model's context in tokens: that of the settings, or
// less if a local server says so when it is first asked.
func (c *Client) Context(ctx context.Context) int {
	if c.server.contextTokens > 0 {
		return c.server.contextTokens
	}
	c.server.contextTokens = c.model.ContextTokens
	if size := c.probeContext(ctx); size > 0 {
		c.server.contextTokens = min(size, c.model.ContextTokens)
		c.server.namedContext = true
	}
	return c.server.contextTokens
}

// Room returns how many tokens the next request has, by estimate, and how many it may
// have and still leave room for the answer.
func (c *Client) Room(ctx context.Context, h *History) (used, allowed int) {
	h.encodeFor(&c.profile)
	size := c.Context(ctx)
	forAnswer := min(c.model.MaxOutputTokens, size/4)
	return h.likelyTokens(c.ToolBytes()), size - forAnswer
}

// Learn shrinks the context after the server has refused h with an overflow, so that the
// next request is smaller, in its prompt or in the output that it asks for.
func (c *Client) Learn(ctx context.Context, h *History, overflow error) {
	used, _ := c.Room(ctx, h)
	believed := c.server.contextTokens
	if e, ok := errors.AsType[*Error](overflow); ok && 0 < e.contextTokens && e.contextTokens < believed {
		c.server.contextTokens = e.contextTokens
		return
	}
	c.server.contextTokens = min(believed*3/4, used)
}

// outputFor returns the most output that fits the context beside h. Some servers would
// cut a prompt that is too long without a word, so that is never sent to one that has
// named its size.
func (c *Client) outputFor(ctx context.Context, h *History) (int, error) {
	used, _ := c.Room(ctx, h)
	size := c.server.contextTokens
	left := size - used
	if left < leastOutput/4 && c.server.namedContext {
		return 0, &Error{Kind: Provider, Message: fmt.Sprintf("the prompt has about %d tokens, and the model's context only %d. %s", used, size, c.profile.ContextAdvice)}
	}
	return min(c.model.MaxOutputTokens, max(left, leastOutput)), nil
}
