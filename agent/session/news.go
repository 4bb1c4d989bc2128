package session

import (
	"slices"
	"strings"

	"agentd/internal/text"
)

// NewsAt returns a note for a conversation that goes on from a point, if changes from before that have
// since been taken back or brought back. The model was told then, in a part that it no longer has.
func (l Log) NewsAt(point Point) []Record {
	then := l[:point.place].standing()
	now := slices.DeleteFunc(l.standing(), func(place int) bool { return place >= point.place })
	news := text.Join(" ", l.describe("taken back", then, now), l.describe("brought back", now, then))
	if news == "" {
		return nil
	}
	return []Record{Note{Text: "[agentd] " + news}}
}

// describe says what the user has done with the changes at those of some places that are not among some others.
func (l Log) describe(done string, places, others []int) string {
	var names []string
	for _, place := range places {
		if _, isAmong := slices.BinarySearch(others, place); isAmong {
			continue
		}
		for _, d := range l[place].(Change).Deltas {
			name, _, _ := d.Versions()
			if d.Git != nil {
				names = append(names, d.Git.Names()...)
			} else if d.IsFile() && !d.Ignored {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return "The user has since " + done + " earlier changes of yours to: " + text.Brief(strings.Join(slices.Compact(names), ", "), 2000) + "."
}
