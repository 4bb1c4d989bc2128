package session

import (
	"cmp"
	"slices"

	"agentd/agent/event"
)

// Stats sum up one session or several.
type Stats struct {
	Sessions       int             `json:"sessions"`
	Steps          int             `json:"steps"`
	Tools          []ToolStats     `json:"tools"` // the most called first
	Warnings       int             `json:"guard_warnings"`
	OpenedCircuits int             `json:"opened_circuits"`
	Discarded      event.Discarded `json:"discarded"`
	FirstToken     float64         `json:"first_token_seconds"` // the mean over the steps
	event.Spending                 // the cost is that of the runs whose price is known
}

// ToolStats sum up the calls of one tool. A command that ran is a success, whatever its exit status.
type ToolStats struct {
	Tool        string  `json:"tool"`
	Calls       int     `json:"calls"`
	Successes   int     `json:"successes"`
	Failures    int     `json:"failures"`
	SuccessRate float64 `json:"success_rate"` // from 0 to 1
	Seconds     float64 `json:"seconds"`
}

// Stats sums up sessions.
func (s *Store) Stats(sessions ...Info) (Stats, error) {
	stats := Stats{Sessions: len(sessions), Tools: []ToolStats{}}
	for _, info := range sessions {
		log, err := s.Log(info.ID)
		if err != nil {
			return Stats{}, err
		}
		stats.Spending = stats.Plus(log.State().Spending())
		for _, record := range log.own() {
			stats.count(record)
		}
	}
	stats.FirstToken /= float64(max(stats.Steps, 1))
	slices.SortFunc(stats.Tools, func(a, b ToolStats) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Tool, b.Tool))
	})
	return stats, nil
}

func (s *Stats) count(record Record) {
	switch r := record.(type) {
	case Reply:
		s.Steps++
		s.FirstToken += r.FirstToken
	case Rollback:
		if r.Discarded != nil {
			s.Discarded.Add(*r.Discarded)
		}
	case Outcome:
		if !r.Steered {
			s.tool(r.Tool).count(r.ToolResult)
		}
		if r.Warning != "" {
			s.Warnings++
		}
		if r.Opened != "" {
			s.OpenedCircuits++
		}
	}
}

func (s *Stats) tool(name string) *ToolStats {
	i := slices.IndexFunc(s.Tools, func(t ToolStats) bool { return t.Tool == name })
	if i < 0 {
		i = len(s.Tools)
		s.Tools = append(s.Tools, ToolStats{Tool: name})
	}
	return &s.Tools[i]
}

func (t *ToolStats) count(result event.ToolResult) {
	t.Calls++
	t.Seconds += result.Seconds
	if result.Error == "" {
		t.Successes++
	} else {
		t.Failures++
	}
	t.SuccessRate = float64(t.Successes) / float64(t.Calls)
}
