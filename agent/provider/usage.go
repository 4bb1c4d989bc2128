package provider

import "math"

// Usage is what the provider says that a call used. It is stored in this form.
type Usage struct {
	Prompt     int      `json:"prompt_tokens"`     // the cached ones and those written to the cache included
	Completion int      `json:"completion_tokens"` // the reasoning included
	Cached     int      `json:"cached_tokens,omitempty"`
	CacheWrite int      `json:"cache_write_tokens,omitempty"`
	Reasoning  int      `json:"reasoning_tokens,omitempty"`
	Cost       *float64 `json:"cost,omitempty"` // in USD, from the few that report it
}

// usable reports whether the counts were given, and can be true.
func (u Usage) usable() bool {
	if u.Prompt <= 0 || min(u.Completion, u.Cached, u.CacheWrite, u.Reasoning) < 0 {
		return false
	}
	if max(u.Prompt, u.Completion, u.Cached, u.CacheWrite) > math.MaxInt32 {
		return false
	}
	return u.Cached+u.CacheWrite <= u.Prompt
}

func (u *Usage) addTokens(more Usage) {
	u.Prompt += more.Prompt
	u.Completion += more.Completion
	u.Cached += more.Cached
	u.CacheWrite += more.CacheWrite
	u.Reasoning += more.Reasoning
}
