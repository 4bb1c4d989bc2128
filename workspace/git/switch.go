package git

import (
	"slices"
	"strings"
)

// tip returns the commit that is checked out, among some refs.
func tip(refs map[string]string) string {
	if branch, isBranch := strings.CutPrefix(refs[head], symbolic); isBranch {
		return refs[branch]
	}
	return refs[head]
}

// isBuiltOn reports whether the change switched to another branch or commit, and the refs have gone on from there.
func (c *Change) isBuiltOn(refs map[string]string) bool {
	i := slices.IndexFunc(c.Refs, func(ref RefChange) bool { return ref.Name == head })
	if c.Tip == "" || i < 0 || refs[head] == c.Refs[i].Before {
		return false
	}
	return refs[head] != c.Refs[i].After || tip(refs) != c.Tip
}

// CheckedOutForGood returns the files that some changes have checked out with a switch which [Client.Undo] would leave.
func (g Client) CheckedOutForGood(gitDir string, history []*Change) map[string]bool {
	if !slices.ContainsFunc(history, func(c *Change) bool { return c.Tip != "" }) {
		return nil
	}
	refs, err := repository{g, gitDir}.refs()
	if err != nil {
		return nil // the undo meets the same error
	}
	names := map[string]bool{}
	for _, change := range slices.Backward(history) {
		if change.isBuiltOn(refs) {
			for _, name := range differing(parseIndex(string(change.IndexBefore)), parseIndex(string(change.IndexAfter))) {
				names[name] = true
			}
			continue
		}
		for _, ref := range change.Refs {
			if refs[ref.Name] == ref.After {
				refs[ref.Name] = ref.Before
			}
		}
	}
	return names
}
