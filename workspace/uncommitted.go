package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/git"
	"agentd/workspace/paths"
)

// DropsUncommitted names those of some pending files from which the copy has taken work that the user has never
// committed, as `git reset --hard` and `git clean` do. What it has reworded, or moved elsewhere, does not count.
func (p *Parting) DropsUncommitted(ctx context.Context, pending []string) (names []string) {
	remaining := sync.OnceValue(func() lineSet { return p.linesOf(pending) })
	client := p.copy.Commands.Git()
	asCopied := changes.NewBase(p.origin, nil, nil) // with none of the agent's work from an earlier apply
	trees := map[string]git.Tree{}
	for _, name := range pending {
		own := paths.Abs(p.copy.Copy.Relocation.Original, name)
		repository, found := git.Find(filepath.Dir(own))
		if !found || !paths.Exists(own) {
			continue
		}
		if trees[repository.Top] == nil {
			trees[repository.Top] = client.Committed(repository.Top)
		}
		tree := trees[repository.Top]
		if tree.Has(own) {
			continue
		}
		pair := asCopied.PairOf(p.side(), name)
		if !pair.After.Absent && pair.After.Content == nil {
			continue // it is too large to hold
		}
		committed := lineSet{}
		committed.add(client.Content(ctx, filepath.Dir(own), "HEAD", filepath.Base(own)))
		if dropsOwnLines(pair, committed, remaining()) {
			names = append(names, pair.Shown)
		}
	}
	return names
}

// linesOf returns the lines that some files have in the copy.
func (p *Parting) linesOf(names []string) lineSet {
	lines := lineSet{}
	for _, name := range names {
		lines.add(string(p.PairOf(name).After.Content))
	}
	return lines
}

// dropsOwnLines reports whether a line that is neither committed nor remains anywhere has gone, with nothing new in its place.
func dropsOwnLines(pair changes.Pair, committed, remaining lineSet) bool {
	before := string(pair.Before.Content)
	isLost := func(line string) bool { return committed.lacks(line) && remaining.lacks(line) }
	return slices.ContainsFunc(text.LineEdits(before, string(pair.After.Content)), func(edit text.Edit) bool {
		return slices.ContainsFunc(text.Lines(before[edit.Start:edit.End]), isLost) && !slices.ContainsFunc(text.Lines(edit.New), committed.lacks)
	})
}

// A lineSet knows lines without the space around them, and has the empty one from the start.
type lineSet map[string]bool

func (s lineSet) add(content string) {
	for line := range strings.Lines(content) {
		s[strings.TrimSpace(line)] = true
	}
}

func (s lineSet) lacks(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !s[line]
}
