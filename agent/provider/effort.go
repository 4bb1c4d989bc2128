package provider

import (
	"slices"

	"agentd/agent/config"
	"agentd/agent/provider/catalogue"
)

// thinking is how a request has the model think.
type thinking struct {
	level  string // in the vendors' words; "" leaves it to the model
	budget int    // in tokens, for a model that takes no level
	// expected is set if the model will think, as far as is known. Its thoughts are then asked for.
	expected bool
	// betweenTools stands in for no thinking at all.
	betweenTools bool
}

func (t thinking) off() bool { return t.level == catalogue.NoEffort }

// usualEfforts are those that most servers take, for a model of which nothing is known.
var usualEfforts = []string{catalogue.NoEffort, "low", "medium", "high"}

var budgets = map[config.Effort]int{
	config.EffortLow:    2048,
	config.EffortMedium: 8192,
	config.EffortHigh:   16384,
	config.EffortMax:    24576, // the most that Gemini's smaller models take
}

// thinkingOf returns the nearest to an effort that a model takes.
func thinkingOf(effort config.Effort, known facts) thinking {
	switch {
	case known.described && known.Thinking == "":
		return thinking{}
	case effort == "":
		return thinking{expected: known.Unasked}
	case effort == config.EffortOff && known.BetweenTools:
		return thinking{level: catalogue.NoEffort, betweenTools: true}
	}
	levels := known.Efforts
	if len(levels) == 0 {
		levels = usualEfforts
	}
	t := thinking{level: nearestLevel(effort, levels)}
	t.expected = !t.off()
	if t.expected && known.Thinking == catalogue.ByBudget {
		t.budget = max(budgets[effort], budgets[config.EffortLow])
	}
	return t
}

// nearestLevel takes the higher of two that are as near. Only a wish for no thinking turns it off.
func nearestLevel(effort config.Effort, levels []string) string {
	if effort == config.EffortOff {
		return levels[0]
	}
	all := catalogue.Levels()
	wanted := slices.Index(all, string(effort))
	nearest := ""
	least := len(all)
	for _, level := range levels {
		place := slices.Index(all, level)
		if distance := max(place-wanted, wanted-place); distance <= least && level != catalogue.NoEffort {
			nearest = level
			least = distance
		}
	}
	return nearest
}

// usefulOutput returns the fewest output tokens with which a step is worth paying for. A model
// that thinks can use up a small limit before it has said anything.
func (t thinking) usefulOutput() int {
	switch {
	case !t.expected:
		return 1024
	case t.level == "high" || t.level == "xhigh" || t.level == "max":
		return 8192
	}
	return 4096
}
