package files

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Match returns the names of at most so many of the files that a search would see, those first that
// are most like what the user has typed of one. When ctx ends, it returns the best so far.
func (t *Tree) Match(ctx context.Context, typed string, most int) []string {
	type match struct {
		name string
		rank int
	}
	typed = strings.TrimPrefix(strings.ToLower(filepath.ToSlash(typed)), "./")
	selected, err := t.selectFiles("", "")
	if err != nil {
		return nil
	}
	var matches []match
	selected.walk(ctx, func(dir string, names []string) bool {
		for _, base := range names {
			name := t.NameOf(filepath.Join(dir, base))
			if rank, fits := rankName(strings.ToLower(name), typed); fits {
				matches = append(matches, match{name, rank})
			}
		}
		return true
	})
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	names := []string{}
	for _, m := range matches[:min(len(matches), most)] {
		names = append(names, m.name)
	}
	return names
}

// rankName is lower for a better fit. A name fits if it has the typed characters in their order.
func rankName(name, typed string) (rank int, fits bool) {
	base := path.Base(name)
	ways := []bool{
		strings.HasPrefix(name, typed) || strings.HasPrefix(base, typed),
		strings.Contains(base, typed),
		strings.Contains(name, typed),
		hasInOrder(base, typed),
		hasInOrder(name, typed),
	}
	rank = slices.Index(ways, true)
	return rank, rank >= 0
}

func hasInOrder(name, typed string) bool {
	for _, r := range typed {
		var found bool
		if _, name, found = strings.Cut(name, string(r)); !found {
			return false
		}
	}
	return true
}
