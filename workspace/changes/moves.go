package changes

import (
	"context"
	"path"
	"slices"
	"strings"

	"agentd/internal/text"
)

// moves are the files that one side of a merge has given another name while the other has changed them.
type moves struct {
	ours   map[storedPath]storedPath // the new name for the old
	theirs map[storedPath]storedPath // the old name for the new

	// carried has, by the old name of each file that they have moved, our version that goes to the new one.
	carried map[storedPath]*snapshot
}

func (m *Merge) findMoves(ctx context.Context) moves {
	var theyLost, weLost, theyAdded []storedPath
	for _, changed := range m.Names {
		name := storedPath(changed)
		base := m.Base.snapshotOf(name)
		ours := m.oursOf(name)
		_, theirs, _ := m.From.load(name)
		switch {
		case base == nil && ours == nil:
			theyAdded = append(theyAdded, name)
		case base == nil:
		case theirs == nil && ours != nil && !sameContent(ours, base):
			theyLost = append(theyLost, name)
		case theirs != nil && ours == nil:
			weLost = append(weLost, name)
		}
	}
	found := moves{theirs: map[storedPath]storedPath{}, carried: map[storedPath]*snapshot{}}
	for from, to := range m.successors(theyLost, m.From, theyAdded) {
		found.theirs[to] = from
		found.carried[from] = m.oursOf(from)
	}
	if len(weLost) > 0 {
		found.ours = m.successors(weLost, m.Into, m.addedByUs(ctx))
	}
	return found
}

// addedByUs returns the files that only the side which changes has.
func (m *Merge) addedByUs(ctx context.Context) (added []storedPath) {
	changed, _ := m.Base.Changed(ctx, m.Into, nil) // without them, a move is a conflict
	for _, name := range changed {
		if m.Base.snapshotOf(storedPath(name)) == nil && !slices.Contains(m.Names, name) {
			added = append(added, storedPath(name))
		}
	}
	return added
}

// successors returns for each file that a side has lost the one among those it has added that is most like it.
// As for git, that takes half of their lines. Where there is any doubt, a file has no successor.
func (m *Merge) successors(lost []storedPath, side Side, added []storedPath) map[storedPath]storedPath {
	if len(lost) == 0 {
		return nil
	}
	searches := make([]successorSearch, len(lost))
	for i, name := range lost {
		content, _ := side.Journal.textOf(m.Base.snapshotOf(name))
		searches[i] = successorSearch{name: name, lines: countLines(content)}
	}
	for _, name := range added {
		_, now, _ := side.load(name)
		content, _ := side.Journal.textOf(now)
		lines := countLines(content)
		for i := range searches {
			searches[i].consider(name, lines)
		}
	}
	claims := map[storedPath]int{}
	for _, search := range searches {
		claims[search.best]++
	}
	found := map[storedPath]storedPath{}
	for _, search := range searches {
		if search.best != "" && claims[search.best] == 1 {
			found[search.name] = search.best
		}
	}
	return found
}

// A successorSearch looks for what one file has become.
type successorSearch struct {
	name  storedPath
	lines lineCounts
	best  storedPath // "" also if two are as good
	score float64
}

func (s *successorSearch) consider(name storedPath, lines lineCounts) {
	score := s.lines.likeness(lines)
	if score < 0.5 {
		return
	}
	if path.Base(string(name)) == path.Base(string(s.name)) {
		score++ // its folder has moved
	}
	switch {
	case score > s.score:
		s.best = name
		s.score = score
	case score == s.score:
		s.best = ""
	}
}

// lineCounts says how often a text has each line that is not blank.
type lineCounts struct {
	each  map[string]int
	total int
}

func countLines(content string) lineCounts {
	counts := lineCounts{each: map[string]int{}}
	for line := range text.FileLines(content) {
		if line = strings.TrimSpace(line); line != "" {
			counts.each[line]++
			counts.total++
		}
	}
	return counts
}

// likeness returns the share of the longer text's lines that both have.
func (c lineCounts) likeness(other lineCounts) float64 {
	common := 0
	for line, count := range c.each {
		common += min(count, other.each[line])
	}
	return float64(common) / float64(max(c.total, other.total, 1))
}
