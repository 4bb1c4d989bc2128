package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// SetAside names the places where some changes to a repository have left work that is not checked out: branches, and the stash.
func (g Client) SetAside(ctx context.Context, top string, changes []*Change) (names []string) {
	began := map[string]string{} // where each branch was before the changes
	stashed := 0
	for _, change := range slices.Backward(changes) {
		for _, ref := range change.Refs {
			if strings.HasPrefix(ref.Name, "refs/heads/") {
				began[ref.Name] = ref.Before
			}
		}
		stashed += len(change.StashAfter) - len(change.StashBefore)
	}
	for _, ref := range slices.Sorted(maps.Keys(began)) {
		known := objects(began[ref], g.Commit(ctx, top, head))
		if own, _ := g.runUntil(ctx, top, "", append([]string{"rev-list", "-1", ref, "--not"}, known...)...); own != "" {
			names = append(names, refName(ref))
		}
	}
	if stashed > 0 {
		names = append(names, stashName)
	}
	return names
}
