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

// Context returns the size of the model's context in tokens. The first call asks the server.
func (c *Client) Context(ctx context.Context) int {
	c.probe(ctx)
	return c.profile.contextTokens
}

// Room returns how many tokens the next request has, by estimate, and how many it may
// have and still leave room for the answer.
func (c *Client) Room(ctx context.Context, h *History) (used, allowed int) {
	size := c.Context(ctx)
	h.encodeFor(&c.profile, c.toolsField)
	forAnswer := min(c.maxOutput(), size/4)
	return h.likelyTokens(c.ToolBytes()), size - forAnswer
}

// Learn shrinks the context after the server has refused h with an overflow, so that the
// next request is smaller, in its prompt or in the output that it asks for.
func (c *Client) Learn(ctx context.Context, h *History, overflow error) {
	used, _ := c.Room(ctx, h)
	believed := c.profile.contextTokens
	if e, ok := errors.AsType[*Error](overflow); ok && 0 < e.contextTokens && e.contextTokens < believed {
		c.profile.contextTokens = e.contextTokens
		return
	}
	c.profile.contextTokens = min(believed*3/4, used)
}

// demandOf returns the tokens of a call with h, and as much output as fits the context beside it.
// Some servers would cut a prompt that is too long without a word, so that is never sent to one
// that has named its size.
func (c *Client) demandOf(ctx context.Context, h *History) (demand, error) {
	const leastOutput = 256
	used, _ := c.Room(ctx, h)
	size := c.profile.contextTokens
	left := size - used
	if left < leastOutput/4 && c.profile.contextNamed && c.profile.local {
		return demand{}, &Error{Kind: Provider, Message: fmt.Sprintf("the prompt has about %d tokens, and the model's context only %d. %s", used, size, c.profile.ContextAdvice)}
	}
	d := demand{
		prompt: h.mostTokens(c.ToolBytes()),
		output: min(c.maxOutput(), max(left, leastOutput)),
		useful: c.thinking().usefulOutput(),
	}
	if c.profile.price.assumed {
		d.prompt = used // the price is cautious already, and to be so twice would keep a run from starting
	}
	return d, ctx.Err()
}
