package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agentd/agent/provider"
)

// Stats sum up one session or several.
type Stats struct {
	Sessions       int         `json:"sessions"`
	Steps          int         `json:"steps"`
	Tools          []ToolStats `json:"tools"` // the most called first
	Warnings       int         `json:"guard_warnings"`
	OpenedCircuits int         `json:"opened_circuits"`
	Discarded      Discarded   `json:"discarded"`

	Usage      Usage    `json:"usage"`
	FirstToken float64  `json:"first_token_seconds"` // the mean over the steps
	Cost       *float64 `json:"cost"`                // in USD, of the runs whose price is known; nil if there are none
}

// ToolStats sum up the calls of one tool. A command that ran is a success, whatever
// its exit status.
type ToolStats struct {
	Tool        string  `json:"tool"`
	Calls       int     `json:"calls"`
	Successes   int     `json:"successes"`
	Failures    int     `json:"failures"`
	SuccessRate float64 `json:"success_rate"` // from 0 to 1
	Seconds     float64 `json:"seconds"`
}

// Stats sums up sessions.
func (a *Agent) Stats(sessions ...Session) (Stats, error) {
	s, err := a.openStore()
	if err != nil {
		return Stats{}, err
	}
	stats, tools := Stats{Sessions: len(sessions), Tools: []ToolStats{}}, map[string]ToolStats{}
	for _, session := range sessions {
		log, err := readLog(s, session.ID)
		if err != nil {
			return Stats{}, err
		}
		for _, r := range log {
			stats.add(r, tools)
		}
		stats.addBills(log)
	}
	stats.FirstToken /= float64(max(stats.Steps, 1))
	stats.Tools = slices.AppendSeq(stats.Tools, maps.Values(tools))
	slices.SortFunc(stats.Tools, func(a, b ToolStats) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Tool, b.Tool)) })
	return stats, nil
}

func (s *Stats) add(r record, tools map[string]ToolStats) {
	switch r := r.(type) {
	case replyRecord:
		s.Steps, s.FirstToken = s.Steps+1, s.FirstToken+r.FirstToken
	case rollbackRecord:
		if r.Discarded != nil {
			s.Discarded.add(*r.Discarded)
		}
	case resultRecord:
		t := tools[r.Tool]
		if t.Tool, t.Calls, t.Seconds = r.Tool, t.Calls+1, t.Seconds+r.Seconds; r.Error == "" {
			t.Successes++
		}
		t.Failures, t.SuccessRate = t.Calls-t.Successes, float64(t.Successes)/float64(t.Calls)
		tools[r.Tool] = t
		// Records of the first formats say so only in their text.
		if r.Warning != "" || r.Observed == nil && strings.Contains(r.Text, adviceMark) {
			s.Warnings++
		}
		if r.Opened != "" {
			s.OpenedCircuits++
		}
	}
}

// addBills adds what each run of a log used. Its result has all of that, retries and
// summaries included; for a run that was killed there are only its replies.
func (s *Stats) addBills(log []record) {
	counted := false // going backwards, the present run has a result with its usage
	for _, r := range slices.Backward(log) {
		var cost *float64
		switch r := r.(type) {
		case Start:
			if counted && r.Auto != nil && r.Auto.Spent > 0 {
				cost = new(-r.Auto.Spent) // its result includes the run that it took over
			}
			counted = false
		case Result:
			u := r.Usage
			counted, cost = u != Usage{} || r.FirstToken > 0, r.Cost
			s.Usage.add(provider.Usage{Prompt: u.PromptTokens, Completion: u.CompletionTokens, Cached: u.CachedTokens, Reasoning: u.ReasoningTokens})
		case resultRecord:
			if !counted && r.Cost > 0 {
				cost = &r.Cost
			}
		case replyRecord:
			if !counted {
				if s.Usage.add(r.Usage); r.Cost > 0 {
					cost = &r.Cost
				}
			}
		}
		if cost != nil {
			s.Cost = new(*cmp.Or(s.Cost, new(0.0)) + *cost)
		}
	}
}
