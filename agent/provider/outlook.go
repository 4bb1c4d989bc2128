package provider

// Steps returns about how many steps the budget buys after a history and so many more bytes, unless they are
// free or too many to matter. It takes each to be typical of an agent's work, with the cache holding.
func (c *Client) Steps(h *History, moreBytes int) (steps int, limited bool) {
	const (
		resultTokens = 1200
		replyTokens  = 500
		mostSteps    = 1000
	)
	ledger := c.Ledger
	h.encodeFor(&c.profile, c.toolsField)
	prompt := h.likelyTokens(c.ToolBytes()) + moreBytes/bytesPerToken
	useful := min(c.profile.thinking.usefulOutput(), c.profile.maxOutput)
	left := ledger.ceiling - ledger.spent
	cached := 0
	for steps := range mostSteps {
		most := prompt
		if !ledger.price.assumed {
			most = cached + Bytes(prompt-cached)
		}
		if left < ledger.worst(most, useful) {
			return steps, true
		}
		left -= ledger.price.of(Usage{Prompt: prompt, Cached: cached, CacheWrite: prompt - cached, Completion: replyTokens})
		cached = prompt
		prompt = min(prompt+resultTokens+replyTokens, max(c.profile.contextTokens, prompt))
	}
	return 0, false
}
