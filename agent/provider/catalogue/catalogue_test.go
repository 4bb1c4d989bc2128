package catalogue

import (
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestEveryLineCanBeFoundAndIsSane(t *testing.T) {
	_, lines, _ := strings.Cut(table, "\n")
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		entry, ok := Find(fields[0], fields[1])
		rig.Equal(t, ok, true)
		for i, tier := range entry.Prices {
			if tier.Input <= 0 || tier.Output <= 0 || tier.CacheWrite < tier.Input || (i == 0) != (tier.Above == 0) {
				t.Errorf("odd prices in %s", line)
			}
		}
	}
}

func TestASnapshotFindsItsModelAndNoOtherNameDoes(t *testing.T) {
	for name, want := range map[string]bool{
		"claude-opus-5-5":            true,
		"claude-opus-5-5-20270101":   true,
		"claude-opus-5-5-2027-01-01": true,
		"claude-opus-5-5@20270101":   true,
		"claude-opus-5-5-20b":        false,
		"claude-opus":                false,
		"":                           false,
	} {
		_, found := Find("anthropic", name)
		rig.Equal(t, []any{name, found}, []any{name, want})
	}
}
